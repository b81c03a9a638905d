/* Instrumentation, and MLIR's own parallel loops on Braid's workers. */
#include "braid/instrument.h"
#include "helpers/fixture.h"

#include <pthread.h>

static const char source[] = "module {\n"
                             "  func.func @a() { call @b() : () -> () return }\n"
                             "  func.func @b() { call @a() : () -> () return }\n"
                             "}";

static Text events;
static atomic_int open_scopes;

static void add_path(Text *text, const BraidScope *scope) {
  if (!scope)
    return;
  add_path(text, braid_scope_parent(scope));
  if (braid_scope_kind(scope) != BRAID_SCOPE_TASK)
    braid__text_printf(text, "/%.*s", BRAID_REF_ARGS(braid_scope_name(scope)));
}

static void write_event(void *line, bool wanted) {
  if (wanted)
    braid__text_puts(&events, line);
  free(line);
}

static void before(const BraidScope *scope, BraidScopeState *state,
                   __attribute__((unused)) void *data) {
  open_scopes++;
  CHECK(!state->pointer);
  CHECK((state->parent ? state->parent->pointer : NULL) == braid_scope_parent(scope));
  state->pointer = (void *)scope;
}

static void after(const BraidScope *scope, BraidScopeState *state,
                  __attribute__((unused)) void *data) {
  open_scopes--;
  CHECK(state->pointer == scope);
}

static void log_scope(const BraidScope *scope, const char *outcome) {
  Text line = {0};
  add_path(&line, scope);
  braid__text_printf(&line, " @%.*s%s\n", BRAID_REF_ARGS(braid_op_symbol(braid_scope_op(scope))),
                     outcome);
  braid_emit_in_order(write_event, braid__text_string(&line));
}

static void after_logged(const BraidScope *scope, BraidScopeState *state, void *data) {
  after(scope, state, data);
  if (!braid__ref_is(braid_scope_name(scope), "OpCost") &&
      braid_op_symbol(braid_scope_op(scope)).data)
    log_scope(scope, "");
}

static void after_failed(const BraidScope *scope, BraidScopeState *state, void *data) {
  after(scope, state, data);
  log_scope(scope, " failed");
}

static void assert_events(const char *elements, const char *expected) {
  for (unsigned seed = 0; seed < 20; seed++) {
    Fixture fixture;
    fixture_open(&fixture, (BraidSchedulerOptions){.workers = 1 + seed % 4, .seed = seed},
                 BRAID_CHILD_MAP_LOCK_FREE, source);
    braid_runner_instrument(fixture.runner,
                            &(BraidInstrument){before, after, before, after_logged, after_failed,
                                               before, after_logged, before, after, .data = NULL});
    events.length = 0;
    fixture_run(&fixture, elements);
    assert_string_equal(braid__text_string(&events), expected);
    assert_int_equal(open_scopes, 0);
    fixture_close(&fixture);
  }
}

TEST(hooks_know_their_logical_parent_on_any_thread) {
  assert_events("func.func(cse,braid-fail{op-name=b})",
                "/builtin.module/stage/func.func/cse/DominanceInfo @a\n"
                "/builtin.module/stage/func.func/cse @a\n"
                "/builtin.module/stage/func.func/braid-fail @a\n"
                "/builtin.module/stage/func.func/cse/DominanceInfo @b\n"
                "/builtin.module/stage/func.func/cse @b\n"
                "/builtin.module/stage/func.func/braid-fail @b failed\n");
  assert_events("braid-dynamic{on=children dynamic-pipeline=sccp}",
                "/builtin.module/braid-dynamic/func.func/sccp @a\n"
                "/builtin.module/braid-dynamic/func.func/sccp @b\n");
}

/* The inliner simplifies the two functions of a component in a parallel loop of MLIR's. */
TEST(pipelines_that_mlir_starts_sit_under_their_pass) {
  assert_events("inline{default-pipeline=braid-fail}",
                "/builtin.module/inline/func.func/braid-fail @b failed\n"
                "/builtin.module/inline @ failed\n");
}

TEST(too_many_instruments_are_refused) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  for (int i = 0; i <= BRAID_MAX_INSTRUMENTS; i++) {
    BraidInstrument instrument = {.destroy = free, .data = malloc(1)};
    assert_int_equal(succeeded(braid_runner_instrument(fixture.runner, &instrument)),
                     i < BRAID_MAX_INSTRUMENTS);
  }
  fixture_close(&fixture);
}

TEST(mlirs_verifier_runs_on_the_schedulers_workers) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  assert_int_equal(mlirContextGetNumThreads(fixture.context), 4);
  assert_int_equal(braid_scheduler_threads_started(fixture.scheduler), 0);
  assert_true(mlirOperationVerify(fixture.module));
  assert_true(braid_scheduler_threads_started(fixture.scheduler) > 0);
  fixture_close(&fixture);
}

TEST(a_context_without_threading_starts_no_worker) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  mlirContextEnableMultithreading(fixture.context, false);
  assert_true(fixture_run(
      &fixture, "func.func(cse),braid-inline,braid-dynamic{on=children dynamic-pipeline=cse}"));
  assert_int_equal(braid_scheduler_threads_started(fixture.scheduler), 0);
  fixture_close(&fixture);
}

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(hooks_know_their_logical_parent_on_any_thread),
      cmocka_unit_test(pipelines_that_mlir_starts_sit_under_their_pass),
      cmocka_unit_test(too_many_instruments_are_refused),
      cmocka_unit_test(mlirs_verifier_runs_on_the_schedulers_workers),
      cmocka_unit_test(a_context_without_threading_starts_no_worker),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
