/* MLIR sorts a module's aliases by their depth, kind and name, and breaks ties by first use; each
 * then gets its number. Depth, kind and name belong to the attribute alone. So any module that uses
 * the same attributes for the first time in the same order has the same table.
 *
 * Braid makes such a module. It tells aliases of different texts to be the same by their
 * definitions, lists each where it first appears, and has MLIR parse that list and print it. The
 * result is accepted only if its definitions are, one for one, those that went in. */
#include "io/aliases.h"

#include "bridge/context.h"
#include "io/bridge/source.h"
#include "io/scan.h"

typedef struct Definition {
  ChildEntry entry;   /* the key is its value's text, as an identifier */
  char *working_name; /* "#a12"; values are spelled with these, so that they can be compared */
  MlirStringRef final_name;
} Definition;

typedef struct Local {
  ChildEntry entry; /* the key is its name, as an identifier */
  Definition *definition;
} Local;

struct AliasTable {
  MlirContext context;
  ChildMap by_value;
  BRAID_ARRAY(Definition *) definitions; /* by first appearance */
  Text source;                           /* all of them, under their working names */
  bool is_final;
};

AliasTable *braid__alias_table_create(MlirContext context) {
  AliasTable *table = BRAID_NEW(AliasTable);
  table->context = context;
  return table;
}

void braid__alias_table_destroy(AliasTable *table) {
  BRAID_EACH (definition, table->definitions)
    free((*definition)->working_name);
  braid__child_map_drain(&table->by_value, braid__child_entry_free, NULL);
  free((void *)table->definitions.items);
  free(table->source.data);
  free(table);
}

void braid__local_aliases_destroy(LocalAliases *locals) {
  braid__child_map_drain(&locals->by_name, braid__child_entry_free, NULL);
}

static const void *key_of(const AliasTable *table, MlirStringRef text) {
  return mlirIdentifierGet(table->context, text).ptr;
}

static MlirStringRef between(const char *begin, const char *end) {
  return mlirStringRefCreate(begin, (size_t)(end - begin));
}

/* A name with a dot, or before a '<', is a dialect's. */
static const Definition *find_use(const AliasTable *table, LocalAliases *locals, MlirStringRef name,
                                  const char *end) {
  if (memchr(name.data, '.', name.length) ||
      (name.data + name.length < end && name.data[name.length] == '<'))
    return NULL;
  const Local *local = (Local *)braid__child_map_find(&locals->by_name, key_of(table, name));
  return local ? local->definition : NULL;
}

void braid__rename_aliases(const AliasTable *table, LocalAliases *locals, MlirStringRef text,
                           Text *out) {
  const char *end = text.data + text.length, *copied = text.data;
  braid__text_reserve(out, text.length);
  for (const char *at = text.data; at < end;) {
    _Static_assert('"' == '!' + 1 && '#' == '!' + 2, "one comparison finds all three");
    if ((unsigned char)(*at - '!') > 2) {
      at++;
    } else if (*at == '"') {
      at = braid__skip_string(at, end);
    } else {
      MlirStringRef name = {at, braid__alias_name_length(between(at, end))};
      const Definition *definition = find_use(table, locals, name, end);
      at += name.length;
      if (!definition)
        continue;
      braid__collect(between(copied, name.data), out);
      braid__collect(
          table->is_final ? definition->final_name : braid__ref(definition->working_name), out);
      copied = at;
    }
  }
  braid__collect(between(copied, end), out);
}

MlirStringRef braid__skip_aliases(MlirStringRef printed) {
  const char *at = printed.data, *end = at + printed.length, *newline;
  while (at < end && (*at == '#' || *at == '!') && (newline = memchr(at, '\n', (size_t)(end - at))))
    at = newline + 1;
  return between(at, end);
}

static Definition *define(AliasTable *table, const void *key, const Text *value) {
  Definition *definition = BRAID_NEW(Definition);
  definition->entry.key = key;
  definition->working_name = braid__format("%ca%zu", *value->data, table->definitions.count);
  braid__child_map_insert(&table->by_value, &definition->entry);
  BRAID_PUSH(table->definitions, definition);
  braid__text_puts(&table->source, definition->working_name);
  braid__text_add(&table->source, value->data + 1, value->length - 1);
  return definition;
}

/* Reads one line. With `names_them`, its value must be one that is known but has no name yet. */
static bool read_definition(AliasTable *table, MlirStringRef line, LocalAliases *locals,
                            bool names_them) {
  MlirStringRef name = {line.data, braid__alias_name_length(line)};
  MlirStringRef rest = between(line.data + name.length, line.data + line.length);
  /* Different attributes can be elided to the same text. */
  if (!braid__ref_starts_with(rest, " = ") || memmem(rest.data, rest.length, "__elided__", 10))
    return false;
  Text value = {0};
  braid__text_add(&value, name.data, 1);
  braid__rename_aliases(table, locals, rest, &value);
  const void *key = key_of(table, braid__text_ref(&value));
  Definition *definition = (Definition *)braid__child_map_find(&table->by_value, key);
  if (!definition && !names_them)
    definition = define(table, key, &value);
  free(value.data);
  if (!definition || definition->final_name.data)
    return false;

  MlirIdentifier lasting_name = mlirIdentifierGet(table->context, name);
  if (names_them)
    definition->final_name = mlirIdentifierStr(lasting_name);
  Local *local = BRAID_NEW(Local);
  *local = (Local){{lasting_name.ptr}, definition};
  locals->count++;
  if (braid__child_map_insert(&locals->by_name, &local->entry) == &local->entry)
    return true;
  free(local);
  return false;
}

static bool read_definitions(AliasTable *table, MlirStringRef printed, LocalAliases *locals,
                             bool names_them) {
  const char *end = braid__skip_aliases(printed).data;
  for (const char *at = printed.data, *next; at < end; at = next) {
    next = (const char *)rawmemchr(at, '\n') + 1;
    if (!read_definition(table, between(at, next), locals, names_them))
      return false;
  }
  return true;
}

bool braid__alias_table_add(AliasTable *table, MlirStringRef printed, LocalAliases *locals) {
  return read_definitions(table, printed, locals, false);
}

static Text print_list(AliasTable *table, MlirOpPrintingFlags flags) {
  Text *source = &table->source, printed = {0};
  braid__text_puts(source, "module attributes {builtin.aliases = [unit");
  BRAID_EACH (definition, table->definitions)
    braid__text_printf(source, ", %s", (*definition)->working_name);
  braid__text_puts(source, "]} {}");
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(table->context, braid__swallow, NULL, NULL);
  MlirBlock block =
      braid__parse_block(table->context, braid__ref(""), braid__ref(braid__text_string(source)));
  mlirContextDetachDiagnosticHandler(table->context, handler);
  if (!mlirBlockIsNull(block)) {
    /* Only an op with no parent is printed with aliases. */
    MlirOperation list = mlirBlockGetFirstOperation(block);
    mlirOperationRemoveFromParent(list);
    braid__print_buffered(list, flags, braid__collect, &printed);
    mlirOperationDestroy(list);
    mlirBlockDestroy(block);
  }
  braid__text_string(&printed);
  return printed;
}

bool braid__alias_table_finish(AliasTable *table, MlirOpPrintingFlags flags, Text *header) {
  if (table->definitions.count == 0)
    return true;
  Text printed = print_list(table, flags);
  MlirStringRef all = braid__text_ref(&printed);
  LocalAliases names = {0};
  table->is_final =
      read_definitions(table, all, &names, true) && names.count == table->definitions.count;
  braid__collect(between(all.data, braid__skip_aliases(all).data), header);
  braid__local_aliases_destroy(&names);
  free(printed.data);
  return table->is_final;
}
