/* The parallel print.
 *
 * Runs of the module's ops move to empty copies of it, which MLIR's printer prints as tasks. An
 * op's text depends on the rest of its module in four ways, and each is ruled out:
 *
 *   - Numbers of values and ops run through the whole module only under some flags, or if an op at
 *     the top defines a value. Both are checked beforehand.
 *   - Aliases are named across the module, and resources are gathered from it. Either would put
 * text ahead of a copy's header or after its closing brace, so each copy must begin and end exactly
 *     as the empty module does.
 *   - Distinct attributes are numbered in the order of printing, so no copy may hold one.
 *
 * Nothing is written until every copy has passed. */
#include "bridge/context.h"
#include "common.h"
#include "exec/phase.h"
#include "io/parallel.h"

#include <stdatomic.h>

enum {
  /* More slices balance better; each one prints the module's header again. */
  MAX_SLICES = 128,
  /* With more input than this for each op, the module is mostly data. Holding all of its text at
   * once would cost much memory, and the printer's time goes on one op anyway. */
  MAX_BYTES_PER_OP = 1024,
};

typedef struct Slice {
  MlirOperation first;
  size_t count;
  MlirOperation shell;
  Text text;
} Slice;

typedef struct Print {
  MlirOpPrintingFlags flags;
  BRAID_ARRAY(Slice) slices;
  uint64_t *costs;
  Text empty; /* the module with no ops: its header, then `closing` */
  atomic_bool failed;
} Print;

static const char closing[] = "}\n";

static size_t header_length(const Print *print) { return print->empty.length - strlen(closing); }

static bool is_closed(const Text *text) {
  static const char ending[] = "\n}\n";
  return text->length >= strlen(ending) &&
         memcmp(text->data + text->length - strlen(ending), ending, strlen(ending)) == 0;
}

static bool has_distinct(const Text *text) {
  return memmem(text->data, text->length, "distinct[", strlen("distinct[")) != NULL;
}

static MlirWalkResult count_op(MlirOperation op, void *count) {
  (void)op;
  ++*(uint64_t *)count;
  return MlirWalkResultAdvance;
}

static void measure_slice(void *data, size_t index) {
  Print *print = data;
  const Slice *slice = &print->slices.items[index];
  uint64_t ops = 0;
  MlirOperation op = slice->first;
  for (size_t i = 0; i < slice->count; i++, op = mlirOperationGetNextInBlock(op))
    mlirOperationWalk(op, count_op, &ops, MlirWalkPostOrder);
  print->costs[index] = ops;
}

static void print_slice(void *data, size_t index) {
  Print *print = data;
  Slice *slice = &print->slices.items[index];
  if (atomic_load(&print->failed))
    return;
  Text text = {0};
  braid__print_buffered(slice->shell, print->flags, braid__collect, &text);
  if (text.length < print->empty.length || !is_closed(&text) ||
      memcmp(text.data, print->empty.data, header_length(print)) != 0 || has_distinct(&text))
    atomic_store(&print->failed, true);
  slice->text = text;
}

static const char *cut(Print *print, MlirOperation module) {
  size_t count = 0;
  BRAID_EACH_CHILD (op, module) {
    if (mlirOperationGetNumResults(op) > 0)
      return "a value is defined at the top level";
    count++;
  }
  size_t share = (count + MAX_SLICES - 1) / MAX_SLICES, index = 0;
  BRAID_EACH_CHILD (op, module) {
    if (index % share == 0)
      BRAID_PUSH(print->slices, (Slice){.first = op, .count = BRAID_MIN(share, count - index)});
    index++;
  }
  return count < 2 ? "there is nowhere to cut it" : NULL;
}

static const char *measure(Print *print, size_t input_bytes, ParallelIo mode) {
  size_t count = print->slices.count;
  print->costs = BRAID_NEW_ARRAY(uint64_t, count);
  braid__phase_loop(&(BraidLoop){.count = count, .body = measure_slice, .data = print});
  uint64_t ops = 0;
  for (size_t i = 0; i < count; i++)
    ops += print->costs[i];
  bool is_data = mode != PARALLEL_IO_ALWAYS && input_bytes / MAX_BYTES_PER_OP > ops;
  return is_data ? "it is mostly data" : NULL;
}

static const char *print_slices(Print *print, MlirOperation module) {
  BRAID_EACH (slice, print->slices) {
    slice->shell = braid__op_shell(module);
    braid__move_ops(braid__body_of(module), slice->count, braid__body_of(slice->shell));
  }
  braid__phase_loop(&(BraidLoop){
      .count = print->slices.count, .body = print_slice, .data = print, .costs = print->costs});
  BRAID_EACH (slice, print->slices) {
    braid__move_ops(braid__body_of(slice->shell), slice->count, braid__body_of(module));
    mlirOperationDestroy(slice->shell);
  }
  return atomic_load(&print->failed) ? "it has aliases, resources or distinct attributes" : NULL;
}

/* The chunk's printer adds the input's unclaimed resources, and a last newline. */
static const char *print_empty(Print *print, Chunk *chunk, MlirOperation module) {
  MlirOperation shell = braid__op_shell(module);
  braid__chunk_print(chunk, shell, print->flags, braid__collect, &print->empty);
  mlirOperationDestroy(shell);
  print->empty.length--;
  bool is_plain =
      braid__ref_starts_with(braid__ref(braid__text_string(&print->empty)), "module ") &&
      is_closed(&print->empty) && !has_distinct(&print->empty);
  return is_plain ? NULL : "it has aliases, resources or distinct attributes";
}

const char *braid__print_in_parallel(Chunk *chunk, MlirOperation module, MlirOpPrintingFlags flags,
                                     ParallelIo mode, MlirStringCallback write, void *data) {
  const char *reason = braid__why_not_in_parallel(chunk, mlirOperationGetContext(module), mode);
  if (reason)
    return reason;
  if (!braid__op_is_module(module) || !braid__printing_is_local(flags))
    return "its text depends on the whole module, with these flags";
  Print print = {.flags = flags};
  if (!(reason = print_empty(&print, chunk, module)) && !(reason = cut(&print, module)) &&
      !(reason = measure(&print, braid__chunk_text(chunk).length, mode)) &&
      !(reason = print_slices(&print, module))) {
    size_t skip = header_length(&print);
    write(mlirStringRefCreate(print.empty.data, skip), data);
    BRAID_EACH (slice, print.slices)
      write(mlirStringRefCreate(slice->text.data + skip, slice->text.length - print.empty.length),
            data);
    write(braid__ref("}\n\n"), data);
  }
  BRAID_EACH (slice, print.slices)
    free(slice->text.data);
  free(print.slices.items);
  free(print.costs);
  free(print.empty.data);
  return reason;
}
