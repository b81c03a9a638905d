/* Adding policies, and the manual's example of one. */
#include "braid/policy.h"
#include "helpers/test.h"

#include <time.h>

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

TEST(a_file_that_is_no_plugin_is_refused) {
  assert_refused(PLUGINS "/absent.so", "No such file");
  assert_refused(PLUGINS "/CTestTestfile.cmake", "ELF");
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
  braid_loop_run(scheduler, &(BraidLoop){6, note_item, order, costs, edges, .num_edges = 2});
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

static void assert_not_selected(const char *text, const char *reason) {
  const BraidPolicy *policy;
  char *problem = braid_policy_select(text, &policy);
  assert_non_null(problem);
  assert_contains(problem, reason);
  assert_null(policy);
  free(problem);
}

static void count_item(void *count, size_t index) {
  (void)index;
  atomic_fetch_add((atomic_uint *)count, 1);
}

TEST(any_policy_can_be_wrapped_without_its_options) {
  for (int i = 0; i < NUM_POLICIES; i++) {
    const BraidPolicy *inner = braid_policy_find(all_policies[i]);
    BraidPolicy outer = {"outer", .create = inner->create, .destroy = inner->destroy,
                         .push = inner->push, .take = inner->take};
    BraidScheduler *scheduler =
        braid_scheduler_create(&(BraidSchedulerOptions){.workers = 2, .policy = &outer});
    atomic_uint count = 0;
    braid_loop_run(scheduler, &(BraidLoop){.count = 100, .body = count_item, .data = &count});
    braid_scheduler_destroy(scheduler);
    assert_int_equal(count, 100);
  }
}

TEST(wrong_options_are_named) {
  assert_not_selected("lifo{a=1}", "no policy named 'lifo'");
  assert_not_selected("locality{places=1", "must end with '}'");
  assert_not_selected("locality{size=1}", "no option 'size'; it has min-us, places");
  assert_not_selected("fifo{size=1}", "it has none");
  assert_not_selected("locality{places}", "needs a value");
  assert_not_selected("locality{places=0}", "from 1 to 268435456");
  assert_not_selected("locality{places=4k}", "cannot be '4k'");
  assert_not_selected("locality{min-us=nan}", "cannot be 'nan'");
}

/* What a policy that wraps fifo has been told. */
enum { ITEMS = 20, SLOW_NS = 2000000 };
static struct {
  BraidPolicyOption label, depth;
  uint64_t keys[ITEMS], ns[ITEMS];
} told;

static void *create_and_read_options(BraidPolicyHost *host) {
  told.label = *braid_policy_host_option(host, "label");
  told.depth = *braid_policy_host_option(host, "depth");
  CHECK(!braid_policy_host_option(host, "other"));
  return braid_policy_find("fifo")->create(host);
}

static void note_end(__attribute__((unused)) void *queue, __attribute__((unused)) unsigned worker,
                     const BraidTask *task, uint64_t ns) {
  const BraidTaskInfo *info = braid_task_info(task);
  CHECK(info->pass.length == 3 && !told.keys[info->subject]);
  told.keys[info->subject] = braid_task_key(task);
  told.ns[info->subject] = ns;
}

static void describe(__attribute__((unused)) void *data, size_t index, BraidTaskInfo *info) {
  *info = (BraidTaskInfo){.pass = {"cse", 3}, .subject = index};
}

static void sleep_in_first(__attribute__((unused)) void *data, size_t index) {
  if (index == 0)
    nanosleep(&(struct timespec){.tv_nsec = SLOW_NS}, NULL);
}

static void run_watched(const char *text, unsigned workers, uint64_t seed) {
  BraidSchedulerOptions options = {workers, .seed = seed};
  assert_null(braid_policy_select(text, &options.policy));
  memset(&told, 0, sizeof told);
  BraidScheduler *scheduler = braid_scheduler_create(&options);
  braid_loop_run(scheduler, &(BraidLoop){ITEMS, sleep_in_first, .describe = describe});
  braid_scheduler_destroy(scheduler);
}

TEST(a_policy_has_options_and_hears_of_each_task) {
  static const BraidPolicyOption options[] = {
      {"label", .text = "none"}, {"depth", .number = 3, .most = 9}, {0}};
  static BraidPolicy watcher;
  watcher = *braid_policy_find("fifo");
  watcher.name = "watcher";
  watcher.create = create_and_read_options;
  watcher.finish = note_end;
  watcher.options = options;
  assert_true(braid_policy_register(&watcher));

  run_watched("watcher{ label=a=b  depth=4.5 }", 4, 9);
  assert_string_equal(told.label.text, "a=b");
  assert_true(told.depth.number == 4.5);
  uint64_t keys[ITEMS];
  memcpy(keys, told.keys, sizeof keys);

  run_watched("watcher", 2, 0);
  assert_string_equal(told.label.text, "none");
  assert_true(told.depth.number == 3);
  assert_true(told.ns[0] >= SLOW_NS);
  assert_memory_equal(keys, told.keys, sizeof keys);
  for (size_t i = 0; i < ITEMS; i++)
    for (size_t j = 0; j < i; j++)
      assert_int_not_equal(keys[i], keys[j]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_policy_needs_its_functions_and_a_free_name),
      cmocka_unit_test(a_file_that_is_no_plugin_is_refused),
      cmocka_unit_test(the_example_follows_the_critical_path),
      cmocka_unit_test(the_example_runs_nested_loops),
      cmocka_unit_test(wrong_options_are_named),
      cmocka_unit_test(any_policy_can_be_wrapped_without_its_options),
      cmocka_unit_test(a_policy_has_options_and_hears_of_each_task),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
