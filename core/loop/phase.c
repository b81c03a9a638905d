/* Phases: what a driver does around its runs. */
#include "loop/loop.h"
#include "scope/scope.h"

typedef struct Phase {
  const char *name, *title;
  void (*work)(void *data);
  void *data;
} Phase;

static void run_phase(void *data) {
  const Phase *phase = data;
  BraidScope scope;
  braid__scope_enter(&scope, braid__strand()->runner,
                     (ScopeInfo){.kind = BRAID_SCOPE_CUSTOM,
                                 .name = braid__ref(phase->name),
                                 .title = braid__ref(phase->title)});
  phase->work(phase->data);
  braid__scope_leave(&scope, false);
}

void braid_runner_phase(BraidRunner *runner, const char *name, const char *title,
                        void (*work)(void *), void *data) {
  Strand strand = braid__strand_inherit();
  strand.runner = runner;
  strand.activity = &(Activity){"phase", .name = braid__ref(name)};
  braid__strand_run(&strand, run_phase, &(Phase){name, title, work, data});
}

static Strand *strand_of_phase(void) {
  Strand *strand = braid__strand();
  if (!strand || !strand->runner)
    braid__fatal("a braid_phase_* function was called outside braid_runner_phase");
  return strand;
}

BraidRunner *braid_phase_runner(void) { return strand_of_phase()->runner; }

void braid_phase_run(const BraidLoop *loop) {
  braid__loop_each(strand_of_phase(), loop, true, false);
}

void braid_phase_loop(size_t count, void (*body)(void *, size_t), void *data,
                      const uint64_t *costs) {
  braid_phase_run(&(BraidLoop){.count = count, .body = body, .data = data, .costs = costs});
}

void braid_phase_annotate(BraidTraceArg fact) {
  /* The innermost scope is this thread's own, so it may be written. */
  braid_scope_annotate((BraidScope *)strand_of_phase()->scope, fact);
}
