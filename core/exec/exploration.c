#include "exec/exploration.h"

#include "scope/scope.h"

static void after_pass(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)scope, (void)state, (void)data;
  braid__boundary();
}

static void before_pipeline(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)state, (void)data;
  if (strcmp(scope->info.category, "dynamic") == 0)
    braid__boundary();
}

void braid__runner_explore(BraidRunner *runner, Exploration *exploration, unsigned run) {
  runner->exploration = exploration;
  runner->explored_run = run;
  braid_runner_instrument(runner, &(BraidInstrument){.before_pipeline = before_pipeline,
                                                     .after_pass = after_pass,
                                                     .after_pass_failed = after_pass});
}

void braid__run_outermost(BraidRunner *runner, void (*work)(void *), void *data) {
  if (atomic_fetch_add(&runner->num_runs, 1) != runner->explored_run || !runner->exploration) {
    work(data);
    return;
  }
  if (runner->splitting != BRAID_SPLIT_NEVER)
    runner->splitting = BRAID_SPLIT_ALWAYS;
  braid__explore(runner->exploration, work, data);
}
