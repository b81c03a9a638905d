/* The instrument behind --mlir-print-ir-*. A dump is printed to memory on the spot and written out
 * in its turn. The headers and the file names are MLIR's. */
#include "analysis/child_map.h"
#include "braid/instrument.h"
#include "braid/io.h"
#include "bridge/context.h"
#include "common.h"
#include "support/output.h"
#include "support/sized.h"

#include <pthread.h>

/* How many dumps of an op have been written. The key is its directory, as an identifier. */
typedef struct Counter {
  ChildEntry entry;
  size_t dumps;
} Counter;

typedef struct Dumper {
  BraidDumpOptions options;
  pthread_mutex_t lock; /* dumps are written one at a time, but runs may overlap */
  ChildMap counters;
} Dumper;

typedef struct Dump {
  Dumper *dumper;
  MlirLocation location;
  Text text;
  char *pass;
  BRAID_ARRAY(char *) directories; /* of the op and of each op around it, innermost first */
} Dump;

static char *directory_name(MlirOperation op) {
  MlirStringRef name = braid__op_name(op), symbol = braid_op_symbol(op);
  if (!symbol.data)
    symbol = braid__ref("no-symbol-name");
  char *directory = braid__format("%.*s_%.*s", BRAID_REF_ARGS(name), BRAID_REF_ARGS(symbol));
  for (size_t i = 0; directory[i]; i++)
    if (directory[i] == '/' || directory[i] == '\\' || (directory[i] == '.' && i < name.length))
      directory[i] = '_';
  return directory;
}

/* Ops are known by path, not by address, since which address is reused depends on the schedule. */
static size_t next_number(Dump *dump, Text *path, bool is_dumped) {
  MlirIdentifier key =
      mlirIdentifierGet(mlirLocationGetContext(dump->location), braid__text_ref(path));
  Counter *counter = (Counter *)braid__child_map_find(&dump->dumper->counters, key.ptr);
  if (counter)
    return counter->dumps += is_dumped;
  counter = BRAID_NEW(Counter);
  counter->entry.key = key.ptr;
  braid__child_map_insert(&dump->dumper->counters, &counter->entry);
  return 0;
}

static void write_file(Dump *dump) {
  Text path = {0}, numbers = {0};
  braid__text_puts(&path, dump->dumper->options.directory);
  for (size_t i = dump->directories.count; i-- > 0;) {
    braid__text_printf(&path, "/%s", dump->directories.items[i]);
    braid__text_printf(&numbers, "%zu_", next_number(dump, &path, i == 0));
  }
  braid__text_printf(&path, "/%s%s.mlir", braid__text_string(&numbers), dump->pass);
  braid__make_parent_directories(path.data);
  int error = braid__output_save(path.data, dump->text.data, dump->text.length);
  if (error)
    braid_emit(dump->location, MlirDiagnosticError, "cannot write IR dump '%s': %s", path.data,
               strerror(error));
  free(numbers.data);
  free(path.data);
}

static void write_dump(void *data, bool wanted) {
  Dump *dump = data;
  Dumper *dumper = dump->dumper;
  Text printed = dump->text;
  dump->text = (Text){0};
  braid_rename_resources(braid__text_ref(&printed), braid__collect, &dump->text);
  free(printed.data);
  pthread_mutex_lock(&dumper->lock);
  if (wanted && dumper->options.directory)
    write_file(dump);
  else if (wanted)
    fwrite(dump->text.data, 1, dump->text.length, dumper->options.stream);
  pthread_mutex_unlock(&dumper->lock);
  BRAID_EACH (directory, dump->directories)
    free(*directory);
  free((void *)dump->directories.items);
  free(dump->pass);
  free(dump->text.data);
  free(dump);
}

static void print_op(Text *text, MlirOperation op, bool module_scope) {
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  if (module_scope) {
    MlirStringRef symbol = braid_op_symbol(op);
    braid__text_printf(text, " ('%.*s' operation", BRAID_REF_ARGS(braid__op_name(op)));
    if (symbol.data)
      braid__text_printf(text, ": @%.*s", BRAID_REF_ARGS(symbol));
    braid__text_puts(text, ")");
    while (!mlirOperationIsNull(mlirOperationGetParentOperation(op)))
      op = mlirOperationGetParentOperation(op);
  } else if (!mlirBlockIsNull(mlirOperationGetBlock(op))) {
    mlirOpPrintingFlagsUseLocalScope(flags);
  }
  braid__text_puts(text, " //----- //\n");
  braid_op_print(op, flags, braid__collect, text);
  braid__text_puts(text, "\n\n");
  mlirOpPrintingFlagsDestroy(flags);
}

static void dump_ir(Dumper *dumper, const BraidScope *scope, const char *when) {
  MlirOperation op = braid_scope_op(scope);
  MlirStringRef name = braid_scope_name(scope);
  Dump *dump = BRAID_NEW(Dump);
  dump->dumper = dumper;
  dump->location = mlirOperationGetLocation(op);
  dump->pass = braid__copy_string(name.data, name.length);
  braid__text_printf(&dump->text, "// -----// IR Dump %s %.*s%s (%s)", when,
                     BRAID_REF_ARGS(braid_scope_title(scope)),
                     braid_scope_failed(scope) ? " Failed" : "", dump->pass);
  print_op(&dump->text, op, dumper->options.module_scope);
  for (; dumper->options.directory && !mlirOperationIsNull(op);
       op = mlirOperationGetParentOperation(op))
    BRAID_PUSH(dump->directories, directory_name(op));
  braid_emit_in_order(write_dump, dump);
}

/* Alone, only_on_failure stands for every pass. */
static bool dumps_after(const BraidDumpOptions *options, const BraidScope *scope) {
  return options->after_all || options->only_on_failure ||
         braid__ref_in(braid_scope_name(scope), options->after);
}

static void before_pass(const BraidScope *scope, BraidScopeState *state, void *data) {
  Dumper *dumper = data;
  if (dumper->options.only_on_change && dumps_after(&dumper->options, scope))
    state->numbers[0] = braid__op_fingerprint(braid_scope_op(scope));
  if (dumper->options.before_all || braid__ref_in(braid_scope_name(scope), dumper->options.before))
    dump_ir(dumper, scope, "Before");
}

static void after_pass(const BraidScope *scope, BraidScopeState *state, void *data) {
  Dumper *dumper = data;
  const BraidDumpOptions *options = &dumper->options;
  if (!dumps_after(options, scope))
    return;
  if (!braid_scope_failed(scope) &&
      (options->only_on_failure ||
       (options->only_on_change &&
        state->numbers[0] == braid__op_fingerprint(braid_scope_op(scope)))))
    return;
  dump_ir(dumper, scope, "After");
}

/* Each run numbers its files from the start. */
static void after_pipeline(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)state;
  Dumper *dumper = data;
  const BraidScope *outer = braid_scope_parent(scope);
  while (outer && braid_scope_kind(outer) != BRAID_SCOPE_PIPELINE)
    outer = braid_scope_parent(outer);
  if (outer)
    return;
  pthread_mutex_lock(&dumper->lock);
  braid__child_map_drain(&dumper->counters, braid__child_entry_free, NULL);
  pthread_mutex_unlock(&dumper->lock);
}

static void destroy(void *data) {
  Dumper *dumper = data;
  pthread_mutex_destroy(&dumper->lock);
  free(dumper);
}

MlirLogicalResult braid_runner_dump_ir_sized(BraidRunner *runner, const BraidDumpOptions *options,
                                             size_t size) {
  Dumper *dumper = BRAID_NEW(Dumper);
  dumper->options = BRAID_READ_SIZED(BraidDumpOptions, options, size);
  if (!dumper->options.stream)
    dumper->options.stream = stderr;
  pthread_mutex_init(&dumper->lock, NULL);
  return braid_runner_instrument(runner,
                                 &(BraidInstrument){.after_pipeline = after_pipeline,
                                                    .before_pass = before_pass,
                                                    .after_pass = after_pass,
                                                    .after_pass_failed = after_pass,
                                                    .destroy = destroy,
                                                    .data = dumper,
                                                    .needs_serial = dumper->options.module_scope,
                                                    .reads_failed_ir = true});
}
