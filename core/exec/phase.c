#include "exec/phase.h"

#include "instrument/scope.h"

void braid_runner_phase(BraidRunner *runner, const char *name, const char *title,
                        void (*work)(void *), void *data) {
  Strand *outer = braid__strand(), strand = outer ? *outer : (Strand){0};
  Activity activity = {"phase", .name = braid__ref(name)};
  strand.runner = runner;
  strand.activity = &activity;
  braid__strand_set(&strand);
  BraidScope scope;
  braid__scope_enter(&scope, runner,
                     (ScopeInfo){.kind = BRAID_SCOPE_CUSTOM,
                                 .name = braid__ref(name),
                                 .title = braid__ref(title)});
  work(data);
  braid__scope_leave(&scope, false);
  braid__strand_set(outer);
}

bool braid__phase_is_sequential(void) {
  return braid_scheduler_is_sequential(braid__strand()->runner->scheduler);
}

typedef struct PhaseLoop {
  const BraidLoop *loop;
  Strand parent;
} PhaseLoop;

static void run_item(void *data, size_t index) {
  const PhaseLoop *phase = data;
  Strand *outer = braid__strand(), strand = phase->parent;
  braid__strand_set(&strand);
  BraidScope scope;
  braid__scope_enter(&scope, strand.runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
  phase->loop->body(phase->loop->data, index);
  braid__scope_leave(&scope, false);
  braid__strand_set(outer);
}

void braid__phase_loop(const BraidLoop *loop) {
  PhaseLoop phase = {loop, *braid__strand()};
  BraidLoop wrapped = *loop;
  wrapped.body = run_item;
  wrapped.data = &phase;
  BraidScope wait;
  braid__scope_enter(&wait, phase.parent.runner, (ScopeInfo){.kind = BRAID_SCOPE_WAIT});
  braid_loop_run(phase.parent.runner->scheduler, &wrapped);
  braid__scope_leave(&wait, false);
}

static BraidTraceArg text_fact(const char *key, const char *text) {
  return (BraidTraceArg){.key = key, .text = text, .length = strlen(text)};
}

void braid__phase_note_path(const char *why_serial) {
  /* The phase's scope is this thread's own, so it may be written. */
  BraidScope *scope = (BraidScope *)braid__strand()->scope;
  braid_scope_annotate(scope, text_fact("path", why_serial ? "serial" : "parallel"));
  if (why_serial)
    braid_scope_annotate(scope, text_fact("reason", why_serial));
}
