/* An op that is not known here ties its function to the first part. That part is then translated as
 * the whole module would be, so an unknown op costs only parallelism. */
#include "symbols.h"

#include "analysis/references.h"
#include "loop/loop.h"

#include <ctype.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Dialect/LLVM.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static SymbolKind kind_of(MlirOperation op) {
  MlirStringRef name = braid__op_name(op);
  if (braid__ref_is(name, "llvm.func"))
    return SYMBOL_FUNCTION;
  if (braid__ref_is(name, "llvm.mlir.global"))
    return SYMBOL_GLOBAL;
  if (braid__ref_in(name, LIST("llvm.mlir.alias", "llvm.mlir.ifunc")))
    return SYMBOL_ALIAS;
  if (braid__ref_is(name, "llvm.comdat"))
    return SYMBOL_COMDATS;
  if (braid__ref_is(name, "llvm.comdat_selector"))
    return SYMBOL_COMDAT;
  if (braid__ref_in(name, LIST("omp.private", "omp.declare_reduction", "omp.critical.declare")))
    return SYMBOL_TEMPLATE;
  return braid__ref_is(name, "llvm.module_flags") ? SYMBOL_FLAGS : SYMBOL_OTHER;
}

static bool has_linkage(MlirOperation op, MlirLLVMLinkage linkage) {
  return mlirAttributeEqual(braid__attribute(op, "linkage"),
                            mlirLLVMLinkageAttrGet(mlirOperationGetContext(op), linkage));
}

static bool has_body(MlirOperation op) {
  return mlirOperationGetNumRegions(op) > 0 && !mlirBlockIsNull(braid__body_of(op));
}

static uint64_t bytes_of(MlirAttribute value) {
  if (mlirAttributeIsNull(value))
    return 0;
  if (mlirAttributeIsAString(value))
    return mlirStringAttrGetValue(value).length;
  uint64_t bytes = sizeof(float);
  if (mlirAttributeIsAElements(value))
    return bytes * (uint64_t)mlirElementsAttrGetNumElements(value);
  return mlirAttributeIsAArray(value) ? bytes * (uint64_t)mlirArrayAttrGetNumElements(value)
                                      : bytes;
}

static bool passes_through(MlirOperation function, const char *name) {
  MlirAttribute list = braid__attribute(function, "passthrough");
  for (intptr_t i = 0; !mlirAttributeIsNull(list) && i < mlirArrayAttrGetNumElements(list); i++) {
    MlirAttribute each = mlirArrayAttrGetElement(list, i);
    if (mlirAttributeIsAString(each) && braid__ref_is(mlirStringAttrGetValue(each), name))
      return true;
  }
  return false;
}

static void describe_definition(Symbol *symbol) {
  MlirOperation op = symbol->op;
  MlirAttribute value = braid__attribute(op, "value"),
                address = braid__attribute(op, "unnamed_addr");
  bool is_external =
      has_linkage(op, MlirLLVMLinkageExternal) || has_linkage(op, MlirLLVMLinkageExternWeak);
  if ((symbol->kind != SYMBOL_ALIAS && is_external && !has_body(op) &&
       mlirAttributeIsNull(value)) ||
      has_linkage(op, MlirLLVMLinkageAvailableExternally))
    symbol->kind = SYMBOL_TEMPLATE;
  else if (has_linkage(op, MlirLLVMLinkageAppending))
    symbol->kind = SYMBOL_OTHER;
  else if (has_linkage(op, MlirLLVMLinkagePrivate) || has_linkage(op, MlirLLVMLinkageInternal))
    symbol->linkage = LINKAGE_LOCAL;
  else if (has_linkage(op, MlirLLVMLinkageLinkonce) || has_linkage(op, MlirLLVMLinkageLinkonceODR))
    symbol->linkage = LINKAGE_ONCE;
  else if (!is_external && !has_linkage(op, MlirLLVMLinkageWeakODR))
    symbol->linkage = LINKAGE_INTERPOSABLE;

  enum { UNNAMED_EVERYWHERE = 2 };
  symbol->bytes = bytes_of(value);
  symbol->is_constant =
      braid__has_attribute(op, "constant") && !braid__has_attribute(op, "externally_initialized");
  symbol->ignores_address =
      !mlirAttributeIsNull(address) && mlirIntegerAttrGetValueInt(address) == UNNAMED_EVERYWHERE;
  symbol->always_inlines =
      braid__has_attribute(op, "always_inline") || passes_through(op, "alwaysinline");
  /* A copy of the last would be taken for its equal. */
  symbol->never_inlines = braid__has_attribute(op, "no_inline") || passes_through(op, "noinline") ||
                          has_linkage(op, MlirLLVMLinkageLinkonce);
  /* A program may read a section of variables as an array, in the module's order. */
  symbol->is_unique = braid__has_attribute(op, "section");
  symbol->belongs_first = symbol->is_unique && symbol->kind == SYMBOL_GLOBAL;
}

typedef struct Reading {
  Symbols *symbols;
  Symbol *symbol;
  Use use; /* what the op at hand makes of the symbols that it names */
} Reading;

static void add_use(Reference reference, void *data) {
  Reading *reading = data;
  Use use = reading->use;
  use.symbol = (Symbol *)braid__child_map_find(&reading->symbols->by_name, reference.root.data);
  if (use.symbol && use.symbol->kind == SYMBOL_COMDATS && reference.nested.data)
    use.symbol = (Symbol *)braid__child_map_find(&use.symbol->selectors, reference.nested.data);
  if (use.symbol)
    BRAID_PUSH(reading->symbol->uses, use);
}

static void add_assembly(MlirAttribute text, Text *assembly) {
  braid__collect(mlirStringAttrGetValue(text), assembly);
  braid__text_puts(assembly, "\n");
}

static MlirWalkResult read_op(MlirOperation op, void *data) {
  Reading *reading = data;
  Symbol *symbol = reading->symbol;
  MlirStringRef name = braid__op_name(op);
  reading->use = (Use){.is_tie = symbol->kind == SYMBOL_ALIAS || symbol->kind == SYMBOL_OTHER};
  if (braid__ref_starts_with(name, "llvm.mlir.")) {
    symbol->size += symbol->kind != SYMBOL_FUNCTION;
  } else if (braid__ref_starts_with(name, "llvm.")) {
    symbol->size += !braid__ref_starts_with(name, "llvm.intr.dbg.") &&
                    !braid__ref_starts_with(name, "llvm.intr.lifetime.");
    reading->use.is_call = braid__ref_is(name, "llvm.call") || braid__ref_is(name, "llvm.invoke");
    reading->use.is_tie |= braid__ref_is(name, "llvm.blockaddress");
    symbol->is_unique |= reading->use.is_tie || braid__ref_is(name, "llvm.blocktag");
    if (braid__ref_is(name, "llvm.inline_asm"))
      add_assembly(braid__attribute(op, "asm_string"), &symbol->assembly);
  } else {
    /* OpenMP's translation outlines regions, and numbers those that are offloaded. */
    bool is_intrinsic = memmem(name.data, name.length, ".intr.", strlen(".intr."));
    bool is_local =
        braid__ref_starts_with(name, "omp.") && !braid__ref_starts_with(name, "omp.target");
    symbol->size++;
    symbol->is_unique |= !is_intrinsic;
    symbol->belongs_first |= !is_intrinsic && !is_local;
  }
  braid__op_visit_references(op, add_use, reading);
  return MlirWalkResultAdvance;
}

static void read_symbol(void *data, size_t index) {
  Symbols *symbols = data;
  Symbol *symbol = &symbols->all.items[index];
  if (symbol->kind != SYMBOL_COMDATS)
    mlirOperationWalk(symbol->op, read_op, &(Reading){symbols, .symbol = symbol}, MlirWalkPreOrder);
}

static void mark_names_in(Symbols *symbols, const Text *assembly) {
  for (size_t start = 0, end = 0; start < assembly->length; start = ++end) {
    while (end < assembly->length &&
           (isalnum((unsigned char)assembly->data[end]) || strchr("_.", assembly->data[end])))
      end++;
    Symbol *named =
        braid__symbol_named(symbols, mlirStringRefCreate(assembly->data + start, end - start));
    if (named)
      named->is_named_in_assembly = true;
  }
}

/* Assembly can define labels and macros for other assembly, and name symbols, behind LLVM's back.
 */
static void read_assembly(Symbols *symbols) {
  Text of_module = {0};
  MlirAttribute lines = braid__attribute(symbols->module, "llvm.module_asm");
  for (intptr_t i = 0; !mlirAttributeIsNull(lines) && i < mlirArrayAttrGetNumElements(lines); i++)
    add_assembly(mlirArrayAttrGetElement(lines, i), &of_module);
  mark_names_in(symbols, &of_module);
  BRAID_EACH (symbol, symbols->all) {
    if (symbol->assembly.length == 0)
      continue;
    mark_names_in(symbols, &symbol->assembly);
    symbol->belongs_first |=
        of_module.length > 0 || strpbrk(braid__text_string(&symbol->assembly), ":.");
  }
  free(of_module.data);
}

void braid__symbols_read(Symbols *symbols, MlirOperation module, bool has_data, bool in_turn) {
  *symbols = (Symbols){.module = module};
  BRAID_EACH_CHILD (op, module) {
    BRAID_PUSH(symbols->all, (Symbol){.op = op, .kind = kind_of(op)});
    if (kind_of(op) == SYMBOL_COMDATS)
      BRAID_EACH_CHILD (selector, op)
        BRAID_PUSH(symbols->all, (Symbol){.op = selector, .kind = SYMBOL_COMDAT});
  }
  Symbol *comdats = NULL;
  BRAID_EACH (symbol, symbols->all) {
    symbol->name = braid_op_symbol(symbol->op);
    symbol->entry.key = symbol->name.data;
    if (symbol->kind == SYMBOL_COMDATS)
      comdats = symbol;
    if (symbol->kind == SYMBOL_COMDAT)
      symbol->comdats = comdats;
    if (symbol->name.data)
      braid__child_map_insert(symbol->comdats ? &symbol->comdats->selectors : &symbols->by_name,
                              &symbol->entry);
    if (symbol->kind <= SYMBOL_ALIAS)
      describe_definition(symbol);
    if (symbol->kind == SYMBOL_GLOBAL && has_data)
      symbol->data = braid__data_of(symbol->op);
    if (symbol->data.size > 0)
      symbol->bytes = symbol->data.size;
  }
  braid__references_forget();
  braid__loop_each(braid__strand(), &(BraidLoop){symbols->all.count, read_symbol, .data = symbols},
                   true, in_turn);
  read_assembly(symbols);
}

void braid__symbols_destroy(Symbols *symbols) {
  braid__child_map_drain(&symbols->by_name, NULL, NULL);
  BRAID_EACH (symbol, symbols->all) {
    braid__child_map_drain(&symbol->selectors, NULL, NULL);
    free(symbol->uses.items);
    free(symbol->assembly.data);
  }
  free(symbols->all.items);
}

Symbol *braid__symbol_named(Symbols *symbols, MlirStringRef name) {
  MlirIdentifier interned = mlirIdentifierGet(mlirOperationGetContext(symbols->module), name);
  return name.length
             ? (Symbol *)braid__child_map_find(&symbols->by_name, mlirIdentifierStr(interned).data)
             : NULL;
}
