/* The instrument that writes reproducers. The file and the messages are MLIR's.
 *
 * A crashed process cannot be trusted to print IR. So the reproducer of the whole run is printed to
 * a spool, and its file opened, before the run starts, and the handler has only to copy it. A local
 * one has to be put together after the crash; if that gets done, it replaces the other. */
#include "braid/instrument.h"
#include "braid/io.h"
#include "bridge/context.h"
#include "bridge/passes.h"
#include "instrument/snapshot.h"
#include "support/output.h"
#include "support/spool.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

/* How much of the spool is in memory at once. */
enum { COPY_BYTES = 1 << 20 };

typedef struct Reproducer {
  const char *path;
  bool is_local;

  /* Of the current run: set before its first pass. */
  const BraidScope *root;
  bool verifies, is_serial;
  Spool whole;
  _Atomic(Output *) output; /* null once somebody has taken it, to write */
  int error;                /* of spooling it, or of opening the file */
  bool has_reported;        /* callbacks in order come one at a time */
} Reproducer;

/* A failed pass, waiting to learn whether it is the first. */
typedef struct Failure {
  Reproducer *reproducer;
  MlirLocation location;
  Text passes;
  Snapshot *snapshot;
} Failure;

static Snapshot *nearest_snapshot(const BraidScopeState *state) {
  while (state && !state->pointer)
    state = state->parent;
  return state ? state->pointer : NULL;
}

static void print(const Reproducer *reproducer, MlirOperation op, const Text *pipeline,
                  MlirStringCallback write, void *data) {
  bool begun = braid_printing_begin(mlirOperationGetContext(op));
  braid__print_reproducer(op, braid__text_ref(pipeline), reproducer->is_serial,
                          reproducer->verifies, write, data);
  braid_printing_end(begun);
}

static void add_to_whole(MlirStringRef piece, void *data) {
  Reproducer *reproducer = data;
  if (!reproducer->error)
    reproducer->error = braid__spool_add(&reproducer->whole, piece.data, piece.length);
}

/* A failure is kept in the output. */
static void write_bytes(const char *bytes, size_t length, void *output) {
  braid__output_write(output, bytes, length);
}

static void write_piece(MlirStringRef piece, void *output) {
  write_bytes(piece.data, piece.length, output);
}

/* Each of these two returns 0 or an errno value. */
static int write_whole(const Reproducer *reproducer, Output *output) {
  const Spool *whole = &reproducer->whole;
  int error = reproducer->error;
  for (size_t at = 0; output && !error && at < whole->length; at += COPY_BYTES)
    error = braid__spool_view(whole, at, BRAID_MIN(COPY_BYTES, whole->length - at), write_bytes,
                              output);
  return output && !error ? braid__output_publish(output) : error;
}

static int write_local(const Reproducer *reproducer, const Snapshot *snapshot) {
  Text pipeline = {0};
  MlirOperation root = braid__snapshot_restore(snapshot, &pipeline);
  int error = 0;
  if (!mlirOperationIsNull(root)) {
    Output *output = braid__output_open(reproducer->path);
    error = output ? 0 : errno;
    if (output) {
      print(reproducer, root, &pipeline, write_piece, output);
      error = braid__output_commit(output);
    }
    mlirOperationDestroy(root);
  }
  free(pipeline.data);
  return error;
}

static void report(const Failure *failure) {
  Reproducer *reproducer = failure->reproducer;
  reproducer->has_reported = true;
  Output *output = atomic_exchange(&reproducer->output, NULL);
  int error = write_whole(reproducer, output);
  braid__output_discard(output);
  if (!error)
    error = write_local(reproducer, failure->snapshot);
  bool is_list = !reproducer->is_local;
  char *outcome = error ? braid__format("cannot write a reproducer to `%s`: %s", reproducer->path,
                                        strerror(error))
                        : braid__format("reproducer generated at `%s`", reproducer->path);
  char *note =
      braid__format("Pipeline failed while executing %s%.*s%s: %s", is_list ? "[" : "",
                    BRAID_REF_ARGS(braid__text_ref(&failure->passes)), is_list ? "]" : "", outcome);
  braid__emit_with_note(failure->location,
                        "Failures have been detected while processing an MLIR pass pipeline", note);
  free(note);
  free(outcome);
}

static void take_turn(void *data, bool wanted) {
  Failure *failure = data;
  if (wanted && !failure->reproducer->has_reported)
    report(failure);
  braid__snapshot_release(failure->snapshot);
  free(failure->passes.data);
  free(failure);
}

/* Outermost first. The ops around the scope's are held by passes that wait for it. */
static void describe_passes(const BraidScope *scope, bool with_outer, Text *text) {
  if (scope && with_outer)
    describe_passes(braid_scope_parent(scope), true, text);
  if (!scope || braid_scope_kind(scope) != BRAID_SCOPE_PASS)
    return;
  MlirStringRef symbol = braid_op_symbol(braid_scope_op(scope));
  braid__text_printf(text, "%s`%.*s` on '%.*s' operation", text->length ? ", " : "",
                     BRAID_REF_ARGS(braid_scope_title(scope)),
                     BRAID_REF_ARGS(braid__op_name(braid_scope_op(scope))));
  if (symbol.data)
    braid__text_printf(text, ": @%.*s", BRAID_REF_ARGS(symbol));
}

static void queue_failure(Reproducer *reproducer, const BraidScope *scope, Snapshot *snapshot) {
  Failure *failure = BRAID_NEW(Failure);
  *failure = (Failure){reproducer, mlirOperationGetLocation(braid_scope_op(scope)),
                       .snapshot = braid__snapshot_retain(snapshot)};
  braid__text_string(&failure->passes);
  describe_passes(scope, !reproducer->is_local, &failure->passes);
  braid_emit_in_order(take_turn, failure);
}

static void begin_run(Reproducer *reproducer, const BraidScope *scope) {
  const BraidRunInfo *run = braid_scope_run(scope);
  reproducer->root = scope;
  reproducer->verifies = run->verifies;
  reproducer->is_serial = run->is_serial;
  reproducer->has_reported = false;
  Text pipeline = {0};
  MlirOpPassManager manager = run->manager;
  braid__text_printf(&pipeline, "%.*s(", BRAID_REF_ARGS(braid__op_name(braid_scope_op(scope))));
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    braid__text_puts(&pipeline, i ? ", " : "");
    braid__mlir_pass_print(braid__manager_pass(manager, i), braid__collect, &pipeline);
  }
  braid__text_puts(&pipeline, ")");
  Output *output = braid__output_open(reproducer->path);
  reproducer->error = output ? 0 : errno;
  print(reproducer, braid_scope_op(scope), &pipeline, add_to_whole, reproducer);
  free(pipeline.data);
  atomic_store(&reproducer->output, output);
}

static void end_run(Reproducer *reproducer, const BraidScope *scope) {
  if (braid_scope_failed(scope)) /* perhaps in the verifier after a stage, and in no pass */
    queue_failure(reproducer, scope, NULL);
  braid__output_discard(atomic_exchange(&reproducer->output, NULL));
  braid__spool_clear(&reproducer->whole);
  reproducer->root = NULL;
}

static void before(const BraidScope *scope, BraidScopeState *state, void *data) {
  Reproducer *reproducer = data;
  BraidScopeKind kind = braid_scope_kind(scope);
  const BraidRunInfo *run = braid_scope_run(scope);
  if (run && run->manager.ptr && !reproducer->root)
    begin_run(reproducer, scope);
  else if (reproducer->is_local && (kind == BRAID_SCOPE_PASS || kind == BRAID_SCOPE_STAGE))
    state->pointer = braid__snapshot_take(nearest_snapshot(state->parent), braid_scope_op(scope),
                                          braid_scope_pass(scope));
}

static void after(const BraidScope *scope, BraidScopeState *state, void *data) {
  Reproducer *reproducer = data;
  if (scope == reproducer->root)
    end_run(reproducer, scope);
  else if (reproducer->root && braid_scope_kind(scope) == BRAID_SCOPE_PASS &&
           braid_scope_failed(scope))
    queue_failure(reproducer, scope, state->pointer);
  braid__snapshot_release(state->pointer);
}

static void on_crash(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)scope;
  Reproducer *reproducer = data;
  if (!reproducer->root)
    return;
  /* The open file may be gone: used by a pass that only failed, or removed by the cleanups. */
  Output *output = atomic_exchange(&reproducer->output, NULL);
  int error = output ? write_whole(reproducer, output) : ENOENT;
  if (error == ENOENT)
    error =
        (output = braid__output_open(reproducer->path)) ? write_whole(reproducer, output) : errno;
  if (error)
    dprintf(STDERR_FILENO, "note: cannot write a reproducer to `%s`: %s\n", reproducer->path,
            strerror(error));
  else
    dprintf(STDERR_FILENO, "note: reproducer generated at `%s`\n", reproducer->path);
  if (!error && state)
    write_local(reproducer, nearest_snapshot(state));
}

MlirLogicalResult braid_runner_write_reproducers(BraidRunner *runner, const char *path,
                                                 bool is_local) {
  Reproducer *reproducer = BRAID_NEW(Reproducer);
  reproducer->path = path;
  reproducer->is_local = is_local;
  BraidInstrument instrument = braid_instrument_for_all_scopes(before, after, reproducer);
  instrument.on_crash = on_crash;
  instrument.destroy = free;
  return braid_runner_instrument(runner, &instrument);
}
