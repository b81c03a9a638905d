/* Braid inside a host that owns its contexts, pass managers and threads. */
#include "helpers/fixture.h"

#include <pthread.h>

static const char source[] =
    "module {\n"
    "func.func @a(%x: i32) -> i32 { %y = arith.subi %x, %x : i32 return %y : i32 }\n"
    "func.func @b(%x: i32) -> i32 { %y = arith.subi %x, %x : i32 return %y : i32 }\n"
    "}";

static MlirPassManager manager_for(Fixture *fixture, const char *text) {
  MlirPassManager manager = mlirPassManagerCreate(fixture->context);
  CHECK(succeeded(mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(manager),
                                        braid__ref(text), braid__collect, &fixture->diagnostics)));
  return manager;
}

static void erase_terminator(__attribute__((unused)) BraidPass *pass, MlirOperation op) {
  mlirOperationDestroy(mlirBlockGetTerminator(braid__body_of(op)));
}

TEST(a_manager_keeps_its_verifier_setting) {
  test_body = erase_terminator;
  for (int verifies = 0; verifies < 2; verifies++) {
    Fixture fixture;
    fixture_open_default(&fixture, source);
    MlirPassManager manager = manager_for(&fixture, "builtin.module(func.func(test-body))");
    mlirPassManagerEnableVerifier(manager, verifies);
    assert_int_equal(succeeded(braid_runner_run_manager(fixture.runner, manager, fixture.module)),
                     !verifies);
    mlirPassManagerDestroy(manager);
    fixture_close(&fixture);
  }
}

TEST(a_manager_still_runs_in_mlir_afterwards) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  MlirPassManager manager = manager_for(&fixture, "builtin.module(func.func(canonicalize))");
  MlirOperation copy = mlirOperationClone(fixture.module);
  assert_true(succeeded(braid_runner_run_manager(fixture.runner, manager, fixture.module)));
  assert_true(succeeded(mlirPassManagerRunOnOp(manager, copy)));
  Text theirs = {0};
  mlirOperationPrint(copy, braid__collect, &theirs);
  assert_string_equal(fixture_print(&fixture), braid__text_string(&theirs));
  assert_null(strstr(theirs.data, "subi"));
  free(theirs.data);
  mlirOperationDestroy(copy);
  mlirPassManagerDestroy(manager);
  fixture_close(&fixture);
}

TEST(bad_text_is_a_diagnostic) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  assert_false(succeeded(
      braid_runner_run_text(fixture.runner, braid__ref("builtin.module(nope)"), fixture.module)));
  assert_contains(fixture_diagnostics(&fixture), "'nope' does not refer to a registered pass");
  fixture_close(&fixture);
}

enum { NUM_HOSTS = 6 };
static BraidRunner *shared_runner;
static atomic_int hosts_inside;

static void meet_other_hosts(__attribute__((unused)) BraidPass *pass,
                             __attribute__((unused)) MlirOperation op) {
  hosts_inside++;
  AWAIT(hosts_inside >= NUM_HOSTS);
}

static void *compile(void *data) {
  Fixture *fixture = data;
  braid_runner_attach(shared_runner, fixture->context);
  CHECK(!succeeded(braid_runner_run_text(
      shared_runner,
      braid__ref("builtin.module(test-body,func.func(canonicalize,braid-fail{op-name=b}))"),
      fixture->module)));
  return NULL;
}

TEST(one_scheduler_serves_many_contexts_at_once) {
  BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){3, .seed = 1});
  shared_runner = braid_runner_create(scheduler, NULL);
  test_body = meet_other_hosts;
  Fixture fixtures[NUM_HOSTS];
  pthread_t threads[NUM_HOSTS];
  for (int i = 0; i < NUM_HOSTS; i++)
    fixture_open_default(&fixtures[i], source);
  for (int i = 0; i < NUM_HOSTS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, compile, &fixtures[i]), 0);
  for (int i = 0; i < NUM_HOSTS; i++)
    pthread_join(threads[i], NULL);
  for (int i = 0; i < NUM_HOSTS; i++) {
    assert_string_equal(fixture_diagnostics(&fixtures[i]), "3: braid-fail: failing on 'b'\n");
    assert_null(strstr(fixture_print(&fixtures[i]), "subi"));
    assert_int_equal(braid_scheduler_threads_started(fixtures[i].scheduler), 0);
    fixture_close(&fixtures[i]);
  }
  assert_in_range(braid_scheduler_threads_started(scheduler), 1, 2);
  braid_runner_destroy(shared_runner);
  braid_scheduler_destroy(scheduler);
}

static void cancel(__attribute__((unused)) BraidPass *pass,
                   __attribute__((unused)) MlirOperation op) {
  braid_runner_cancel(shared_runner);
}

TEST(a_cancelled_run_starts_no_further_pass) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  shared_runner = fixture.runner;
  assert_false(fixture_run_body(&fixture, "test-body,func.func(canonicalize)", cancel));
  assert_contains(fixture_print(&fixture), "subi");
  assert_string_equal(fixture_diagnostics(&fixture), "");
  fixture_close(&fixture);
}

static void count(__attribute__((unused)) BraidPass *pass, __attribute__((unused)) MlirOperation op,
                  void *calls) {
  ++*(atomic_int *)calls;
}

TEST(a_name_can_be_given_up_and_taken_again) {
  atomic_int first_calls = 0, second_calls = 0;
  BraidPassDef first = {.name = "test-guest", .data = &first_calls, .run = count};
  BraidPassDef second = {"test-guest", .anchor = "func.func", .data = &second_calls, .run = count};
  Fixture fixture;
  fixture_open_default(&fixture, source);
  assert_true(succeeded(braid_pass_register(&first)));
  assert_false(succeeded(braid_pass_register(&second)));
  assert_true(fixture_run(&fixture, "test-guest"));
  braid_pass_unregister(&first);
  assert_false(fixture_run(&fixture, "test-guest"));
  assert_contains(fixture_diagnostics(&fixture), "test-guest: the pass is no longer registered");
  assert_true(succeeded(braid_pass_register(&second)));
  assert_true(fixture_run(&fixture, "func.func(test-guest)"));
  braid_pass_unregister(&second);
  assert_int_equal(first_calls, 1);
  assert_int_equal(second_calls, 2);
  fixture_close(&fixture);
}

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_manager_keeps_its_verifier_setting),
      cmocka_unit_test(a_manager_still_runs_in_mlir_afterwards),
      cmocka_unit_test(bad_text_is_a_diagnostic),
      cmocka_unit_test(one_scheduler_serves_many_contexts_at_once),
      cmocka_unit_test(a_cancelled_run_starts_no_further_pass),
      cmocka_unit_test(a_name_can_be_given_up_and_taken_again),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
