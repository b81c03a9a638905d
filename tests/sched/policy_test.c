/* Adding policies, and the manual's example of one. */
#include "braid/policy.h"
#include "support/test.h"

static const BraidPolicy *load_example(void) {
  assert_null(braid_policy_load(EXAMPLE_PLUGIN));
  const BraidPolicy *policy = braid_policy_find("critical-path");
  assert_non_null(policy);
  return policy;
}

TEST(a_policy_needs_its_functions_and_a_free_name) {
  static BraidPolicy policy;
  policy = *braid_policy_find("fifo");
  assert_false(braid_policy_register(&policy));
  policy.name = "mine";
  policy.take = NULL;
  assert_false(braid_policy_register(&policy));
  assert_null(braid_policy_find("mine"));

  policy.take = braid_policy_find("fifo")->take;
  assert_true(braid_policy_register(&policy));
  assert_true(braid_policy_register(&policy));
  assert_ptr_equal(braid_policy_find("mine"), &policy);
  assert_ptr_equal(braid_policy_at(NUM_POLICIES), &policy);
  assert_null(braid_policy_at(NUM_POLICIES + 1));
}

static void assert_refused(const char *path, const char *reason) {
  char *problem = braid_policy_load(path);
  assert_non_null(problem);
  assert_contains(problem, reason);
  free(problem);
}

TEST(a_plugin_is_refused_for_its_version_before_its_symbols) {
  assert_refused(PLUGINS "/policy_version_0.so",
                 "built for policy version 0, and this Braid knows");
  assert_refused(PLUGINS "/policy_version_99.so",
                 "built for policy version 99, and this Braid knows");
  assert_refused(PLUGINS "/absent.so", "No such file");
  assert_refused(__FILE__, "ELF");
  assert_null(braid_policy_find("versioned"));

  assert_null(braid_policy_load(PLUGINS "/policy_version_1.so"));
  assert_non_null(braid_policy_find("versioned")->take);
}

static void note_item(void *order, size_t index) { *strchr(order, '\0') = (char)('a' + index); }

TEST(the_example_follows_the_critical_path) {
  /* The seed makes a lone worker use tasks, and shuffles the order in which they are pushed. */
  BraidScheduler *scheduler = braid_scheduler_create(
      &(BraidSchedulerOptions){.workers = 1, .policy = load_example(), .seed = 1});
  /* With what waits for them, the items cost 50, 101, 100, 30, 20 and 25. */
  const uint64_t costs[] = {50, 1, 80, 30, 20, 25};
  const BraidEdge edges[] = {{1, 2}, {2, 4}};
  char order[7] = "";
  braid_loop_run(scheduler, &(BraidLoop){6, note_item, order, costs, edges, 2});
  assert_string_equal(order, "bcadfe");
  braid_scheduler_destroy(scheduler);
}

typedef struct Nest {
  BraidScheduler *scheduler;
  atomic_int leaves;
} Nest;

static void count_leaf(void *data, __attribute__((unused)) size_t index) {
  ((Nest *)data)->leaves++;
}

static void run_inner_loop(void *data, size_t index) {
  Nest *nest = data;
  braid_loop_run(nest->scheduler, &(BraidLoop){.count = index, .body = count_leaf, .data = nest});
}

TEST(the_example_runs_nested_loops) {
  Nest nest = {.scheduler = braid_scheduler_create(
                   &(BraidSchedulerOptions){.workers = 4, .policy = load_example()})};
  braid_loop_run(nest.scheduler, &(BraidLoop){.count = 200, .body = run_inner_loop, .data = &nest});
  assert_int_equal(nest.leaves, 200 * 199 / 2);
  braid_scheduler_destroy(nest.scheduler);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_policy_needs_its_functions_and_a_free_name),
      cmocka_unit_test(a_plugin_is_refused_for_its_version_before_its_symbols),
      cmocka_unit_test(the_example_follows_the_critical_path),
      cmocka_unit_test(the_example_runs_nested_loops),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
