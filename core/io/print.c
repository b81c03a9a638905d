/* The parallel print.
 *
 * Runs of the module's ops move to empty copies of it, which MLIR's printer prints as tasks. An
 * op's text depends on the rest of its module in four ways:
 *
 *   - Numbers of values and ops run through the whole module only under some flags, or if an op at
 *     the top defines a value. Both are checked beforehand.
 *   - Resources are gathered from the module, and follow its closing brace; no copy may have any.
 *   - Distinct attributes are numbered in the order of printing; no copy may hold one.
 *   - Aliases are named across the module, so the copies' aliases are merged and renamed.
 *
 * No op may involve a dialect whose printer may not be thread-safe, though one may be loaded.
 *
 * Nothing is written until every copy has passed. */
#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/dialects.h"
#include "common.h"
#include "io/aliases.h"
#include "io/parallel.h"
#include "io/scan.h"

#include <stdatomic.h>

enum {
  /* More slices balance better; each one prints the module's header, and its aliases, again. */
  MAX_SLICES = 32,
  /* With more input than this for each op, the module is mostly data. Holding all of its text at
   * once would cost much memory, and the printer's time goes on one op anyway. */
  MAX_BYTES_PER_OP = 1024,
};

typedef struct Slice {
  MlirOperation first;
  size_t start, count; /* among the children of the module */
  const char *why_unsafe;
  MlirOperation shell;
  Text text; /* a whole module: aliases, a header line, the ops, and "}\n" */
  LocalAliases aliases;
} Slice;

typedef struct Print {
  MlirOpPrintingFlags flags;
  bool has_local_scope, has_unsafe_dialect;
  BRAID_ARRAY(Slice) slices;
  uint64_t *sizes, *costs; /* in ops: of each child, and of each slice */
  AliasTable *aliases;
  atomic_bool failed;
} Print;

static const char closing[] = "}\n";
static const char not_plain[] = "it has resources or distinct attributes";

/* Returns the header line of a printed module that is fit to be a slice; else nothing. */
static MlirStringRef header_of(MlirStringRef printed) {
  static const char ending[] = "\n}\n";
  MlirStringRef module = braid__skip_aliases(printed);
  if (!braid__ref_starts_with(module, "module ") ||
      memcmp(module.data + module.length - strlen(ending), ending, strlen(ending)) != 0)
    return (MlirStringRef){0};
  module.length = (size_t)((const char *)rawmemchr(module.data, '\n') + 1 - module.data);
  return module;
}

static MlirWalkResult count_op(MlirOperation op, void *count) {
  (void)op;
  ++*(uint64_t *)count;
  return MlirWalkResultAdvance;
}

static void measure_slice(void *data, size_t index) {
  Print *print = data;
  Slice *slice = &print->slices.items[index];
  MlirOperation op = slice->first;
  for (size_t i = 0; i < slice->count; i++, op = mlirOperationGetNextInBlock(op))
    mlirOperationWalk(op, count_op, &print->sizes[slice->start + i], MlirWalkPostOrder);
  if (print->has_unsafe_dialect)
    slice->why_unsafe = braid__why_unsafe_to_print(slice->first, slice->count);
}

static void print_slice(void *data, size_t index) {
  Print *print = data;
  Slice *slice = &print->slices.items[index];
  if (atomic_load(&print->failed))
    return;
  Text text = {0};
  braid__print_buffered(slice->shell, print->flags, braid__collect, &text);
  if (print->has_local_scope)
    braid__text_puts(&text, "\n");
  if (!header_of(braid__text_ref(&text)).data || braid__may_have_distinct(braid__text_ref(&text)))
    atomic_store(&print->failed, true);
  slice->text = text;
}

static void rename_in_slice(void *data, size_t index) {
  Print *print = data;
  Slice *slice = &print->slices.items[index];
  if (slice->aliases.count == 0)
    return;
  Text renamed = {0};
  braid__rename_aliases(print->aliases, &slice->aliases,
                        braid__skip_aliases(braid__text_ref(&slice->text)), &renamed);
  free(slice->text.data);
  slice->text = renamed;
}

/* This first cut is only for measuring. */
static const char *cut(Print *print, MlirOperation module) {
  size_t count = 0;
  BRAID_EACH_CHILD (op, module) {
    if (mlirOperationGetNumResults(op) > 0)
      return "a value is defined at the top level";
    count++;
  }
  if (count < 2)
    return "there is nowhere to cut it";
  size_t share = (count + MAX_SLICES - 1) / MAX_SLICES, index = 0;
  BRAID_EACH_CHILD (op, module) {
    if (index % share == 0)
      BRAID_PUSH(print->slices, (Slice){op, index, .count = BRAID_MIN(share, count - index)});
    index++;
  }
  print->sizes = BRAID_NEW_ARRAY(uint64_t, count);
  return NULL;
}

/* A few functions can outweigh thousands of globals, so slices get equal numbers of ops. */
static void balance(Print *print, MlirOperation module, uint64_t ops) {
  print->costs = BRAID_NEW_ARRAY(uint64_t, MAX_SLICES);
  print->slices.count = 0;
  uint64_t share = (ops + MAX_SLICES - 1) / MAX_SLICES;
  size_t index = 0;
  BRAID_EACH_CHILD (op, module) {
    if (index == 0 || print->costs[print->slices.count - 1] >= share)
      BRAID_PUSH(print->slices, (Slice){op, .start = index});
    print->slices.items[print->slices.count - 1].count++;
    print->costs[print->slices.count - 1] += print->sizes[index++];
  }
}

static const char *measure(Print *print, MlirOperation module, size_t input_bytes,
                           ParallelIo mode) {
  braid_phase_loop(print->slices.count, measure_slice, print, NULL);
  uint64_t ops = 0;
  BRAID_EACH (slice, print->slices) {
    if (slice->why_unsafe)
      return slice->why_unsafe;
    for (size_t i = 0; i < slice->count; i++)
      ops += print->sizes[slice->start + i];
  }
  if (mode != PARALLEL_IO_ALWAYS && input_bytes / MAX_BYTES_PER_OP > ops)
    return "it is mostly data";
  balance(print, module, ops);
  return NULL;
}

static const char *print_slices(Print *print, MlirOperation module) {
  BRAID_EACH (slice, print->slices) {
    slice->shell = braid__op_shell(module);
    braid__move_ops(braid__body_of(module), slice->count, braid__body_of(slice->shell));
  }
  braid_phase_loop(print->slices.count, print_slice, print, print->costs);
  BRAID_EACH (slice, print->slices) {
    braid__move_ops(braid__body_of(slice->shell), slice->count, braid__body_of(module));
    mlirOperationDestroy(slice->shell);
  }
  return atomic_load(&print->failed) ? not_plain : NULL;
}

/* The empty module shows whether the header takes just one line, and, as the chunk prints it,
 * whether the input has unclaimed resources. That printer adds a last newline. */
static const char *check_empty(const Print *print, Chunk *chunk, MlirOperation module) {
  Text text = {0};
  MlirOperation shell = braid__op_shell(module);
  braid__chunk_print(chunk, shell, print->flags, braid__collect, &text);
  const char *why_unsafe = braid__why_unsafe_to_print(shell, 1);
  mlirOperationDestroy(shell);
  text.length -= !print->has_local_scope;
  MlirStringRef header = header_of(braid__text_ref(&text));
  bool is_plain =
      header.data && header.data + header.length + strlen(closing) == text.data + text.length;
  free(text.data);
  return is_plain ? why_unsafe : not_plain;
}

/* Leaves no alias definition in the slices, and those of the whole module in `definitions`. */
static const char *merge_aliases(Print *print, MlirContext context, Text *definitions) {
  size_t total = 0;
  BRAID_EACH (slice, print->slices) {
    if (!braid__alias_table_add(print->aliases, braid__text_ref(&slice->text), &slice->aliases))
      return "its aliases cannot be merged";
    total += slice->aliases.count;
  }
  if (total == 0)
    return NULL;
  /* An unknown dialect's text could hold something that only looks like an alias. */
  if (mlirContextGetAllowUnregisteredDialects(context) ||
      !braid__alias_table_finish(print->aliases, print->flags, definitions))
    return "its aliases cannot be merged";
  braid_phase_loop(print->slices.count, rename_in_slice, print, print->costs);
  return NULL;
}

static void write_slices(const Print *print, MlirStringCallback write, void *data) {
  write(header_of(braid__text_ref(&print->slices.items[0].text)), data);
  BRAID_EACH (slice, print->slices) {
    size_t skip = header_of(braid__text_ref(&slice->text)).length;
    write(mlirStringRefCreate(slice->text.data + skip, slice->text.length - skip - strlen(closing)),
          data);
  }
  write(braid__ref(print->has_local_scope ? "}\n" : "}\n\n"), data);
}

const char *braid__print_in_parallel(Chunk *chunk, MlirOperation module, MlirOpPrintingFlags flags,
                                     ParallelIo mode, MlirStringCallback write, void *data) {
  MlirContext context = mlirOperationGetContext(module);
  const char *reason = braid__why_not_in_parallel(chunk, context, mode);
  if (reason)
    return reason;
  if (!braid__op_is_module(module) || !braid__printing_is_local(flags))
    return "its text depends on the whole module, with these flags";
  Print print = {.flags = flags,
                 .has_local_scope = braid__printing_has_local_scope(flags),
                 .has_unsafe_dialect = braid__why_unsafe_to_print_with_loaded(context) != NULL,
                 .aliases = braid__alias_table_create(context)};
  Text definitions = {0};
  if (!(reason = check_empty(&print, chunk, module)) && !(reason = cut(&print, module)) &&
      !(reason = measure(&print, module, braid__chunk_text(chunk).length, mode)) &&
      !(reason = print_slices(&print, module)) &&
      !(reason = merge_aliases(&print, context, &definitions))) {
    write(braid__text_ref(&definitions), data);
    write_slices(&print, write, data);
  }
  BRAID_EACH (slice, print.slices) {
    free(slice->text.data);
    braid__local_aliases_destroy(&slice->aliases);
  }
  braid__alias_table_destroy(print.aliases);
  free(print.slices.items);
  free(print.sizes);
  free(print.costs);
  free(definitions.data);
  return reason;
}
