/* The parallel parse.
 *
 * The frame and the slices hold every byte of the input between them, and MLIR's parser reads each
 * as a task. If none gives a diagnostic, and each has the shape that the scanner promised, the
 * slices' ops are moved to the marker in the frame. Anything else is left to the serial parser, so
 * every error message is that parser's own.
 *
 * A context loads a dialect when the parser first meets it, with no lock. Guessing the dialects
 * beforehand will not do, since one too many changes what canonicalize does. So each task holds a
 * lock shared while it parses, and trades it for the exclusive one to load a dialect. The others
 * are then between slices, or waiting at the same point of the parser.
 *
 * If a dialect loads whose parser may not be thread-safe, the attempt has failed. A parser cannot
 * be stopped, so the slices that have begun finish one at a time, under the exclusive lock. */
#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/dialects.h"
#include "bridge/passes.h"
#include "io/input.h"
#include "io/parallel.h"
#include "io/slice.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
  /* Below this, starting a worker and locking the context cost more than they save. */
  MIN_INPUT_BYTES = 64 << 10,
  /* Each slice is padded with a newline for every line before it, and reads its aliases again. More
   * slices balance better; fewer repeat less. */
  MAX_SLICES = 32,
  MIN_SLICE_BYTES = 16 << 10,
  BYTES_PER_MICROSECOND = 16,
};

typedef struct Parse {
  MlirContext context;
  MlirStringRef file_name;
  const Slicer *slicer;
  MlirBlock *blocks; /* the frame's, then each slice's */
  pthread_rwlock_t dialects;
  const char *why_unsafe; /* under that lock */
  atomic_bool failed;
} Parse;

static BRAID_THREAD_LOCAL Parse *current;
static BRAID_THREAD_LOCAL unsigned loading_depth; /* a dialect may load others */

static void lock_to_parse(Parse *parse) {
  pthread_rwlock_rdlock(&parse->dialects);
  if (!parse->why_unsafe)
    return;
  pthread_rwlock_unlock(&parse->dialects);
  pthread_rwlock_wrlock(&parse->dialects);
}

static void before_loading(void) {
  if (!current || loading_depth++ > 0)
    return;
  pthread_rwlock_unlock(&current->dialects);
  pthread_rwlock_wrlock(&current->dialects);
}

static void after_loading(void) {
  if (!current || --loading_depth > 0)
    return;
  current->why_unsafe = braid__why_unsafe_to_parse_with_loaded(current->context);
  if (current->why_unsafe)
    atomic_store(&current->failed, true);
  pthread_rwlock_unlock(&current->dialects);
  lock_to_parse(current);
}

static MlirLogicalResult give_up(MlirDiagnostic diagnostic, void *parse) {
  (void)diagnostic;
  atomic_store(&((Parse *)parse)->failed, true);
  return mlirLogicalResultSuccess();
}

static void parse_piece(void *data, size_t index) {
  Parse *parse = data;
  if (atomic_load(&parse->failed))
    return;
  Text text =
      index == 0 ? braid__frame_text(parse->slicer) : braid__slice_text(parse->slicer, index - 1);
  current = parse;
  lock_to_parse(parse);
  /* A piece's own module may differ from the input's by a level. */
  if (!braid__find_too_deep(braid__text_ref(&text), BRAID_MAX_NESTING - 1))
    parse->blocks[index] =
        braid__parse_block(parse->context, parse->file_name, braid__text_ref(&text));
  pthread_rwlock_unlock(&parse->dialects);
  current = NULL;
  if (mlirBlockIsNull(parse->blocks[index]))
    atomic_store(&parse->failed, true);
  free(text.data);
}

/* Returns the body of the block's only op, if that is a module with one plain block; else null. */
static MlirBlock body_of_sole_module(MlirBlock block) {
  MlirOperation op = mlirBlockGetFirstOperation(block);
  if (mlirOperationIsNull(op) || !braid__op_is_module(op) ||
      !mlirOperationIsNull(mlirOperationGetNextInBlock(op)) ||
      mlirOperationGetNumRegions(op) != 1 || mlirOperationGetNumResults(op) != 0)
    return (MlirBlock){NULL};
  MlirBlock body = braid__body_of(op);
  bool is_plain = !mlirBlockIsNull(body) && mlirBlockGetNumArguments(body) == 0 &&
                  mlirBlockIsNull(mlirBlockGetNextInRegion(body));
  return is_plain ? body : (MlirBlock){NULL};
}

/* Returns the block's last op; or null if any op defines a value, whose name other slices share. */
static MlirOperation last_without_values(MlirBlock block) {
  MlirOperation last = {NULL};
  for (MlirOperation op = mlirBlockIsNull(block) ? last : mlirBlockGetFirstOperation(block);
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
    if (mlirOperationGetNumResults(op) > 0)
      return (MlirOperation){NULL};
    last = op;
  }
  return last;
}

/* Returns the module, or null if a piece is not what the scanner took it for. */
static MlirOperation splice(const Parse *parse, const Layout *layout) {
  MlirOperation module = {NULL};
  MlirBlock frame = parse->blocks[0],
            body = layout->has_module ? body_of_sole_module(frame) : frame;
  MlirOperation marker = last_without_values(body);
  if (mlirOperationIsNull(marker) || !braid__ref_is(braid_op_symbol(marker), BRAID_SLICE_MARKER))
    return module;
  for (size_t i = 1; i <= layout->cuts.count; i++)
    if (mlirOperationIsNull(last_without_values(body_of_sole_module(parse->blocks[i]))))
      return module;

  mlirOperationDestroy(marker);
  if (layout->has_module) {
    module = mlirBlockGetFirstOperation(frame);
    mlirOperationRemoveFromParent(module);
  } else {
    module = mlirModuleGetOperation(mlirModuleCreateEmpty(
        braid__implicit_module_location(parse->slicer, parse->context, parse->file_name)));
    braid__move_ops(frame, SIZE_MAX, braid__body_of(module));
  }
  for (size_t i = 1; i <= layout->cuts.count; i++)
    braid__move_ops(body_of_sole_module(parse->blocks[i]), SIZE_MAX, braid__body_of(module));
  return module;
}

static const char *parse_slices(Chunk *chunk, MlirContext context, const Layout *layout,
                                Parsed *parsed) {
  MlirStringRef text = braid__chunk_text(chunk);
  size_t count = 1 + layout->cuts.count;
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, count);
  costs[0] = (layout->cuts.items[0].offset + text.length - layout->ops_end) / BYTES_PER_MICROSECOND;
  for (size_t i = 1; i < count; i++)
    costs[i] = braid__slice_size(layout, i - 1) / BYTES_PER_MICROSECOND;

  Slicer *slicer = braid__slicer_create(braid__chunk_text_before(chunk), text, layout);
  /* A waiting loader must hold back new slices, or it would wait for them all. */
  Parse parse = {.context = context,
                 .file_name = braid__chunk_file_name(chunk),
                 .slicer = slicer,
                 .blocks = BRAID_NEW_ARRAY(MlirBlock, count),
                 .dialects = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
  braid__context_watch_loading(context, before_loading, after_loading);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, give_up, &parse, NULL);
  braid_phase_loop(count, parse_piece, &parse, costs);
  mlirContextDetachDiagnosticHandler(context, handler);

  const char *reason = parse.why_unsafe ? parse.why_unsafe : "a slice gave a diagnostic";
  if (!atomic_load(&parse.failed)) {
    parsed->module = splice(&parse, layout);
    reason = mlirOperationIsNull(parsed->module) ? "a slice is not just whole ops" : NULL;
  }
  parsed->spoiled_context = reason != NULL;
  for (size_t i = 0; i < count; i++)
    if (!mlirBlockIsNull(parse.blocks[i]))
      mlirBlockDestroy(parse.blocks[i]);
  pthread_rwlock_destroy(&parse.dialects);
  free(parse.blocks);
  braid__slicer_destroy(slicer);
  free(costs);
  return reason;
}

const char *braid__why_not_in_parallel(const Chunk *chunk, MlirContext context, ParallelIo mode) {
  if (mode == PARALLEL_IO_NEVER)
    return "it is turned off";
  if (!braid__context_is_multithreaded(context))
    return "multithreading is off";
  if (mode == PARALLEL_IO_ALWAYS)
    return NULL;
  if (braid__chunk_text(chunk).length < MIN_INPUT_BYTES)
    return "the input is small";
  bool is_sequential = braid_scheduler_is_sequential(braid_runner_scheduler(braid_phase_runner()));
  return is_sequential ? "there is one worker" : NULL;
}

static BraidTraceArg text_fact(const char *key, const char *text) {
  return (BraidTraceArg){.key = key, .text = text, .length = strlen(text)};
}

void braid__phase_note_path(const char *why_serial) {
  braid_phase_annotate(text_fact("path", why_serial ? "serial" : "parallel"));
  if (why_serial)
    braid_phase_annotate(text_fact("reason", why_serial));
}

/* A piece is parsed from a copy, which for one that large would cost memory and gain no time. */
static bool is_lopsided(const Layout *layout, size_t total) {
  size_t largest = 0, frame = total;
  for (size_t i = 0; i < layout->cuts.count; i++) {
    largest = BRAID_MAX(largest, braid__slice_size(layout, i));
    frame -= braid__slice_size(layout, i);
  }
  return BRAID_MAX(largest, frame) > total / 8 * 7;
}

const char *braid__parse_in_parallel(Chunk *chunk, MlirContext context, ParallelIo mode,
                                     Parsed *parsed) {
  *parsed = (Parsed){0};
  const char *reason = braid__why_not_in_parallel(chunk, context, mode);
  MlirStringRef text = braid__chunk_text(chunk);
  if (reason || (reason = braid__why_unsafe_to_parse(context, text)))
    return reason;
  bool always = mode == PARALLEL_IO_ALWAYS;
  BraidScope *scope = braid_scope_open("io", "scan", (MlirOperation){NULL});
  Layout layout =
      braid__scan(text, always ? 1 : BRAID_MAX(text.length / MAX_SLICES, MIN_SLICE_BYTES));
  braid_scope_close(scope);
  if (layout.obstacle)
    reason = layout.obstacle;
  else if (!always && is_lopsided(&layout, text.length))
    reason = "nearly all of it is one piece";
  else
    reason = parse_slices(chunk, context, &layout, parsed);
  braid__layout_destroy(&layout);
  return reason;
}
