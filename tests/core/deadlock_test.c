/* A pass may hold a lock while it waits on the pool, even one that every other instance of it
 * needs: the thread that waits runs only the work that it is waiting for.
 *
 * A thread that took up another instance meanwhile would find its own lock held. The lock checks
 * for that, so the likely mistake fails at once; any other deadlock runs into ctest's timeout. */
#include "helpers/fixture.h"

#include <pthread.h>

/* Each function holds a module of functions, so that a pass on it has parallel work to wait for. */
enum { FUNCTIONS = 16, INNER_FUNCTIONS = 4 };

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static void (*wait_on_pool)(BraidPass *pass, MlirOperation op);
static int waits; /* guarded by the lock */

static void wait_under_lock(BraidPass *pass, MlirOperation op) {
  CHECK(pthread_mutex_lock(&lock) == 0);
  wait_on_pool(pass, op);
  waits++;
  CHECK(pthread_mutex_unlock(&lock) == 0);
}

static char *make_source(void) {
  Text text = {0};
  braid__text_puts(&text, "module {\n");
  for (int outer = 0; outer < FUNCTIONS; outer++) {
    braid__text_printf(&text, "func.func @f%d() {\nbuiltin.module {\n", outer);
    for (int i = 0; i < INNER_FUNCTIONS; i++)
      braid__text_printf(&text, "func.func @g%d() { %%0 = arith.constant 0 : i8 return }\n", i);
    braid__text_puts(&text, "}\nreturn\n}\n");
  }
  braid__text_puts(&text, "}\n");
  return braid__text_string(&text);
}

static void run_once(BraidSchedulerOptions scheduling, const char *source) {
  Fixture fixture;
  fixture_open(&fixture, scheduling, BRAID_CHILD_MAP_LOCK_FREE, source);
  waits = 0;
  assert_true(fixture_run_body(&fixture, "func.func(test-body)", wait_under_lock));
  assert_int_equal(waits, FUNCTIONS);
  assert_string_equal(fixture_diagnostics(&fixture), "");
  fixture_close(&fixture);
}

/* Seed 0 leaves the schedule unperturbed, and puts most of the 32 workers on standby. */
static void run_on_every_schedule(void (*wait)(BraidPass *, MlirOperation)) {
  static const unsigned worker_counts[] = {1, 2, 3, 8, 32};
  wait_on_pool = wait;
  char *source = make_source();
  uint64_t first = setting("BRAID_FIRST_SEED", 1), seeds = setting("BRAID_SEEDS", 3);
  for (size_t policy = 0; policy < NUM_POLICIES; policy++)
    for (size_t count = 0; count < BRAID_COUNT(worker_counts); count++)
      for (uint64_t i = 0; i <= seeds; i++)
        run_once((BraidSchedulerOptions){.workers = worker_counts[count],
                                         .policy = braid_policy_find(all_policies[policy]),
                                         .seed = i < seeds ? first + i : 0},
                 source);
  free(source);
}

/* Costly enough that each gets a task of its own. */
enum { TASKS = 4, TASK_COST = 1000 };

static MlirLogicalResult count_task(__attribute__((unused)) BraidPass *pass, void *count) {
  sched_yield();
  atomic_fetch_add((atomic_int *)count, 1);
  return mlirLogicalResultSuccess();
}

static void wait_for_fork(BraidPass *pass, __attribute__((unused)) MlirOperation op) {
  atomic_int finished = 0;
  BraidFork *fork = braid_fork_open(pass);
  for (int i = 0; i < TASKS; i++)
    braid_spawn_task(fork, count_task, &finished, TASK_COST);
  CHECK(succeeded(braid_fork_wait(fork)));
  CHECK(finished == TASKS);
}

TEST(a_pass_may_hold_a_lock_while_it_waits_for_a_fork) { run_on_every_schedule(wait_for_fork); }

static void wait_for_pipeline(BraidPass *pass, MlirOperation op) {
  BraidPipeline *pipeline =
      braid_pass_intern(pass, braid__ref("func.func(braid-spin{us=20},cse)"), NULL, NULL);
  MlirOperation module = braid_op_first_child(op);
  CHECK(pipeline && succeeded(braid_run_pipeline(pass, pipeline, module)));
  BRAID_EACH_CHILD (function, module)
    CHECK(braid__ref_is(braid__op_name(braid_op_first_child(function)), "func.return"));
}

TEST(or_for_a_dynamic_pipeline_with_a_stage) { run_on_every_schedule(wait_for_pipeline); }

/* The verifier hands an op's isolated children to the context's thread pool. */
static void wait_for_verifier(__attribute__((unused)) BraidPass *pass, MlirOperation op) {
  CHECK(mlirOperationVerify(braid_op_first_child(op)));
}

TEST(or_for_a_parallel_loop_of_mlir) { run_on_every_schedule(wait_for_verifier); }

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pass_may_hold_a_lock_while_it_waits_for_a_fork),
      cmocka_unit_test(or_for_a_dynamic_pipeline_with_a_stage),
      cmocka_unit_test(or_for_a_parallel_loop_of_mlir),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
