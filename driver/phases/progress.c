/* Workers note what they start; a thread of its own draws, so that the clock runs on while one long
 * pass holds everything up. */
#include "phases/progress.h"

#include "braid/instrument.h"
#include "common.h"
#include "runner/runner.h"
#include "support/os.h"
#include "support/problem.h"

#include <ctype.h>
#include <pthread.h>
#include <sys/ioctl.h>

enum { FIRST_DRAW_MS = 1000, REDRAW_MS = 200, DEFAULT_COLUMNS = 80 };

struct Progress {
  pthread_t painter;
  atomic_size_t ops_done;

  pthread_mutex_t lock; /* guards the rest, and the line itself */
  pthread_cond_t ended;
  char activity[160]; /* empty while the terminal is someone else's */
  bool is_drawn, has_ended;
};

static void clear_line(Progress *progress) {
  if (progress->is_drawn)
    dprintf(STDERR_FILENO, "\r\033[K");
  progress->is_drawn = false;
}

static void draw_line(Progress *progress, uint64_t elapsed_ms) {
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  char *line = braid__format("%s: %.1f s, %zu ops done: %s", braid__program_name(),
                             (double)elapsed_ms / 1000, atomic_load(&progress->ops_done),
                             progress->activity);
  /* A symbol can hold anything, and a wrapped line could not be cleared. */
  for (char *byte = line; *byte; byte++)
    if (!isprint((unsigned char)*byte))
      *byte = '?';
  /* Not through `stderr`, where a failure would fail the run: the terminal may have gone away. */
  dprintf(STDERR_FILENO, "\r%.*s\033[K", (window.ws_col ? window.ws_col : DEFAULT_COLUMNS) - 1,
          line);
  free(line);
  progress->is_drawn = true;
}

static void *paint(void *data) {
  Progress *progress = data;
  uint64_t start_ms = braid__wall_ns() / 1000000;
  pthread_mutex_lock(&progress->lock);
  for (uint64_t elapsed_ms = FIRST_DRAW_MS; !progress->has_ended; elapsed_ms += REDRAW_MS) {
    uint64_t due = start_ms + elapsed_ms;
    struct timespec deadline = {(time_t)(due / 1000), (long)(due % 1000 * 1000000)};
    while (!progress->has_ended && pthread_cond_clockwait(&progress->ended, &progress->lock,
                                                          CLOCK_MONOTONIC, &deadline) == 0) {
    }
    if (!progress->has_ended && *progress->activity)
      draw_line(progress, elapsed_ms);
  }
  pthread_mutex_unlock(&progress->lock);
  return NULL;
}

static void fall_silent(Progress *progress) {
  pthread_mutex_lock(&progress->lock);
  *progress->activity = '\0';
  clear_line(progress);
  pthread_mutex_unlock(&progress->lock);
}

static void before(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)state;
  Progress *progress = data;
  BraidScopeKind kind = braid_scope_kind(scope);
  if (kind != BRAID_SCOPE_PASS && kind != BRAID_SCOPE_CUSTOM)
    return;
  if (kind == BRAID_SCOPE_CUSTOM && braid__ref_is(braid_scope_name(scope), "print")) {
    fall_silent(progress);
    return;
  }
  /* If another worker is saying what it does, that will do. */
  if (pthread_mutex_trylock(&progress->lock) != 0)
    return;
  MlirOperation op = braid_scope_op(scope);
  MlirStringRef symbol = mlirOperationIsNull(op) ? (MlirStringRef){0} : braid_op_symbol(op);
  snprintf(progress->activity, sizeof progress->activity, "%.*s%s%.*s",
           BRAID_REF_ARGS(braid_scope_name(scope)), symbol.data ? " on @" : "",
           BRAID_REF_ARGS(symbol.data ? symbol : braid__ref("")));
  pthread_mutex_unlock(&progress->lock);
}

static void after_pipeline(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)state;
  Progress *progress = data;
  if (braid_scope_parent(scope))
    atomic_fetch_add_explicit(&progress->ops_done, 1, memory_order_relaxed);
  else
    fall_silent(progress);
}

static void end(void *data) {
  Progress *progress = data;
  pthread_mutex_lock(&progress->lock);
  progress->has_ended = true;
  clear_line(progress);
  pthread_cond_signal(&progress->ended);
  pthread_mutex_unlock(&progress->lock);
  pthread_join(progress->painter, NULL);
  free(progress);
}

Progress *braid__progress_begin(BraidRunner *runner) {
  const char *terminal = getenv("TERM");
  if (!terminal || strcmp(terminal, "dumb") == 0)
    return NULL;
  Progress *progress = BRAID_NEW(Progress);
  *progress = (Progress){.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};
  if (pthread_create(&progress->painter, NULL, paint, progress) != 0) {
    free(progress);
    return NULL;
  }
  BraidInstrument instrument = {.after_pipeline = after_pipeline,
                                .before_pass = before,
                                .before_other = before,
                                .destroy = end,
                                .data = progress};
  if (mlirLogicalResultIsFailure(braid_runner_instrument(runner, &instrument)))
    return NULL;
  runner->num_bystanders++; /* so that a run at a terminal has the same tasks as any other */
  return progress;
}

static MlirLogicalResult make_way(MlirDiagnostic diagnostic, void *progress) {
  (void)diagnostic;
  fall_silent(progress);
  return mlirLogicalResultFailure();
}

void braid__progress_yield_to(Progress *progress, MlirContext context) {
  if (progress)
    mlirContextAttachDiagnosticHandler(context, make_way, progress, NULL);
}
