#include "braid/simulator.h"
#include "helpers/test.h"
#include "support/hash.h"
#include "support/memory.h"

#include <errno.h>

/* Adds a loop whose items cost what they take. */
static size_t add_items(BraidGraph *graph, size_t task, BraidLoop loop) {
  size_t first = braid_graph_add_loop(graph, task, &loop);
  for (size_t i = 0; i < loop.count; i++)
    braid_graph_add_work(graph, first + i, loop.costs[i]);
  return first;
}

#define ITEMS(...) \
  .count = BRAID_COUNT(((uint64_t[]){__VA_ARGS__})), .costs = (uint64_t[]) { __VA_ARGS__ }

static uint64_t wall(const BraidGraph *graph, unsigned workers, const char *policy,
                     BraidOrder order) {
  BraidSimulationOptions options = {workers, braid_policy_find(policy), .order = order};
  BraidPrediction prediction;
  assert_int_equal(braid_simulate(graph, &options, &prediction), 0);
  return prediction.wall_ns;
}

static uint64_t steal(const BraidGraph *graph, unsigned workers) {
  return wall(graph, workers, "steal", BRAID_ORDER_DEFAULT);
}

TEST(empty_graphs_and_loops_take_no_time) {
  BraidGraph *graph = braid_graph_create();
  assert_int_equal(steal(graph, 4), 0);
  braid_graph_add_loop(graph, BRAID_GRAPH_ROOT, &(BraidLoop){0});
  braid_graph_add_loop(graph, BRAID_GRAPH_ROOT, &(BraidLoop){.count = 9});
  assert_int_equal(steal(graph, 4), 0);
  braid_graph_destroy(graph);
}

TEST(equal_items_follow_amdahls_law) {
  enum { COUNT = 1000 };
  BraidGraph *graph = braid_graph_create();
  braid_graph_add_work(graph, BRAID_GRAPH_ROOT, 300);
  size_t first = braid_graph_add_loop(graph, BRAID_GRAPH_ROOT, &(BraidLoop){.count = COUNT});
  for (size_t i = 0; i < COUNT; i++)
    braid_graph_add_work(graph, first + i, 7);
  braid_graph_add_work(graph, BRAID_GRAPH_ROOT, 200);
  static const unsigned counts[] = {1, 2, 3, 7, 64, 256, BRAID_MAX_WORKERS};
  for (size_t i = 0; i < BRAID_COUNT(counts); i++)
    for (size_t p = 0; p < NUM_POLICIES; p++) {
      unsigned used = strcmp(all_policies[p], "serial") == 0 ? 1 : counts[i];
      assert_int_equal(wall(graph, counts[i], all_policies[p], BRAID_ORDER_DEFAULT),
                       500 + 7 * ((COUNT + used - 1) / used));
    }
  braid_graph_destroy(graph);
}

TEST(order_and_policy_decide_the_tail) {
  BraidGraph *graph = braid_graph_create();
  add_items(graph, BRAID_GRAPH_ROOT, (BraidLoop){ITEMS(10, 10, 10, 10, 40)});
  assert_int_equal(steal(graph, 2), 40);
  assert_int_equal(wall(graph, 2, "steal", BRAID_ORDER_SOURCE), 60);
  assert_int_equal(wall(graph, 2, "fifo", BRAID_ORDER_DEFAULT), 60);
  assert_int_equal(wall(graph, 2, "fifo", BRAID_ORDER_COST), 40);
  assert_int_equal(wall(graph, 2, "static", BRAID_ORDER_COST), 60);
  braid_graph_destroy(graph);
}

TEST(edges_hold_items_back_and_rank_their_chains) {
  BraidGraph *graph = braid_graph_create();
  /* The chain 2, 3, 4 has the cheapest items, yet must start first. */
  add_items(graph, BRAID_GRAPH_ROOT,
            (BraidLoop){ITEMS(15, 15, 10, 10, 10), .edges = (BraidEdge[]){{2, 3}, {3, 4}},
                        .num_edges = 2});
  assert_int_equal(steal(graph, 1), 60);
  assert_int_equal(steal(graph, 2), 30);
  assert_int_equal(steal(graph, 8), 30);
  assert_int_equal(wall(graph, 2, "steal", BRAID_ORDER_SOURCE), 45);
  braid_graph_destroy(graph);
}

TEST(a_join_runs_descendants_only) {
  BraidGraph *graph = braid_graph_create();
  /* Item 0 forks 10 and 30, and then works for 100. At time 15, item 1 releases items 2 and 3. Had
   * the idle joiner taken one of those, it would come back late. */
  BraidLoop outer = {.count = 4, .edges = (BraidEdge[]){{1, 2}, {1, 3}}, .num_edges = 2};
  size_t first = braid_graph_add_loop(graph, BRAID_GRAPH_ROOT, &outer);
  add_items(graph, first, (BraidLoop){ITEMS(10, 30)});
  braid_graph_add_work(graph, first, 100);
  braid_graph_add_work(graph, first + 1, 15);
  braid_graph_add_work(graph, first + 2, 50);
  braid_graph_add_work(graph, first + 3, 50);
  assert_int_equal(wall(graph, 3, "fifo", BRAID_ORDER_SOURCE), 130);
  assert_int_equal(wall(graph, 3, "steal", BRAID_ORDER_SOURCE), 130);
  braid_graph_destroy(graph);
}

TEST(divisible_work_is_shared_down_to_its_grain) {
  BraidGraph *graph = braid_graph_create();
  braid_graph_add_divisible(graph, BRAID_GRAPH_ROOT, 1001, 100);
  assert_int_equal(steal(graph, 1), 1001);
  assert_int_equal(steal(graph, 2), 501);
  assert_int_equal(wall(graph, 4, "static", BRAID_ORDER_DEFAULT), 251);
  assert_int_equal(steal(graph, 256), 101);
  braid_graph_destroy(graph);
}

/* Adds random nested loops to `task`, and returns their critical path. */
static uint64_t add_random(BraidGraph *graph, size_t task, unsigned depth, uint64_t *random) {
  uint64_t own = braid__random(random) % 100, longest = 0;
  size_t count = depth ? braid__random(random) % 5 : 0;
  braid_graph_add_work(graph, task, own);
  size_t first = braid_graph_add_loop(graph, task, &(BraidLoop){.count = count});
  for (size_t i = 0; i < count; i++) {
    uint64_t path = add_random(graph, first + i, depth - 1, random);
    longest = BRAID_MAX(longest, path);
  }
  braid_graph_add_work(graph, task, own);
  return 2 * own + longest;
}

TEST(random_graphs_lie_between_their_work_and_span) {
  for (uint64_t seed = 1; seed <= 50; seed++) {
    BraidGraph *graph = braid_graph_create();
    uint64_t random = seed, span = add_random(graph, BRAID_GRAPH_ROOT, 4, &random);
    BraidPrediction alone;
    assert_int_equal(braid_simulate(graph, NULL, &alone), 0);
    assert_int_equal(alone.wall_ns, alone.work_ns);
    for (size_t p = 0; p < NUM_POLICIES; p++)
      assert_in_range(wall(graph, 3, all_policies[p], BRAID_ORDER_DEFAULT),
                      BRAID_MAX(span, alone.work_ns / 3), alone.work_ns);
    assert_int_equal(wall(graph, 512, "fifo", BRAID_ORDER_DEFAULT), span);
    braid_graph_destroy(graph);
  }
}

static BraidTask *take_nothing(void *policy, unsigned worker, const BraidGroup *within) {
  (void)policy, (void)worker, (void)within;
  return NULL;
}

TEST(a_policy_that_loses_tasks_is_an_error) {
  BraidGraph *graph = braid_graph_create();
  add_items(graph, BRAID_GRAPH_ROOT, (BraidLoop){ITEMS(1, 2)});
  BraidPolicy lossy = *braid_policy_find("fifo");
  lossy.take = take_nothing;
  BraidPrediction prediction;
  BraidSimulationOptions options = {.workers = 2, .policy = &lossy};
  assert_int_equal(braid_simulate(graph, &options, &prediction), EDEADLK);
  options.workers = BRAID_MAX_WORKERS + 1;
  assert_int_equal(braid_simulate(graph, &options, &prediction), EINVAL);
  braid_graph_destroy(graph);
}

static uint64_t calibrated(const BraidGraph *graph, unsigned workers, const char *policy,
                           BraidCalibration calibration) {
  BraidSimulationOptions options = {workers, braid_policy_find(policy),
                                    .calibration = &calibration};
  BraidPrediction prediction;
  assert_int_equal(braid_simulate(graph, &options, &prediction), 0);
  return prediction.wall_ns;
}

TEST(each_cost_of_scheduling_is_charged) {
  BraidGraph *graph = braid_graph_create();
  add_items(graph, BRAID_GRAPH_ROOT, (BraidLoop){ITEMS(1000, 1000)});
  assert_int_equal(calibrated(graph, 1, "steal", (BraidCalibration){.spawn_ns = 7}), 2014);
  assert_int_equal(calibrated(graph, 1, "steal", (BraidCalibration){.steal_ns = 30}), 2000);
  assert_int_equal(calibrated(graph, 2, "steal", (BraidCalibration){.steal_ns = 30}), 1030);
  assert_int_equal(calibrated(graph, 2, "steal", (BraidCalibration){.wake_ns = 200}), 1200);
  /* A worker that has only just run out of work is still awake. */
  add_items(graph, BRAID_GRAPH_ROOT, (BraidLoop){ITEMS(1000, 1000)});
  assert_int_equal(calibrated(graph, 2, "steal", (BraidCalibration){.wake_ns = 200}), 2200);
  braid_graph_destroy(graph);
}

TEST(one_lock_limits_many_workers) {
  enum { COUNT = 1000, LOCK_NS = 50 };
  BraidGraph *graph = braid_graph_create();
  size_t first = braid_graph_add_loop(graph, BRAID_GRAPH_ROOT, &(BraidLoop){.count = COUNT});
  for (size_t i = 0; i < COUNT; i++)
    braid_graph_add_work(graph, first + i, 100);
  BraidCalibration calibration = {.lock_ns = LOCK_NS};
  assert_int_equal(calibrated(graph, 100, "steal", calibration), 1000);
  assert_int_equal(calibrated(graph, 100, "fifo", calibration), 2 * COUNT * LOCK_NS + 100);
  braid_graph_destroy(graph);
}

TEST(slowdowns_are_interpolated_and_then_held) {
  BraidCalibration calibration = {.cores = 6, .slowdowns = {1.25, 1.75, 2.75}};
  const double expected[] = {1, 1, 1.25, 1.5, 1.75, 2.25, 2.75, 2.75};
  for (unsigned busy = 0; busy < BRAID_COUNT(expected); busy++)
    assert_true(braid_calibration_slowdown(&calibration, busy) == expected[busy]);
}

static void describe_backwards(void *is_backwards, size_t index, BraidTaskInfo *info) {
  info->subject = 1 + (is_backwards ? 3 - index : index);
}

static void note_worker(const BraidSimulationEvent *event, void *workers) {
  ((unsigned *)workers)[event->tag] = event->worker;
}

/* Counts the subjects that a second loop, which lists them backwards, leaves where they were. */
static unsigned count_kept(const char *policy) {
  BraidGraph *graph = braid_graph_create();
  for (size_t round = 0; round < 2; round++) {
    size_t first =
        add_items(graph, BRAID_GRAPH_ROOT,
                  (BraidLoop){ITEMS(5000, 5000, 5000, 5000), .data = round ? graph : NULL,
                              .describe = describe_backwards});
    for (size_t i = 0; i < 4; i++)
      braid_graph_add_mark(graph, first + i, 4 * round + i);
  }
  unsigned workers[8], kept = 0;
  BraidSimulationOptions options = {2, .on_event = note_worker, .data = workers};
  assert_null(braid_policy_select(policy, &options.policy));
  assert_int_equal(braid_simulate(graph, &options, &(BraidPrediction){0}), 0);
  braid_graph_destroy(graph);
  for (size_t i = 0; i < 4; i++)
    kept += workers[i] == workers[7 - i];
  return kept;
}

TEST(locality_keeps_an_op_where_it_was) {
  assert_int_equal(count_kept("locality"), 4);
  assert_true(count_kept("fifo") < 4);
  assert_int_equal(count_kept("locality{min-us=6}"), count_kept("fifo"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(empty_graphs_and_loops_take_no_time),
      cmocka_unit_test(equal_items_follow_amdahls_law),
      cmocka_unit_test(order_and_policy_decide_the_tail),
      cmocka_unit_test(edges_hold_items_back_and_rank_their_chains),
      cmocka_unit_test(a_join_runs_descendants_only),
      cmocka_unit_test(divisible_work_is_shared_down_to_its_grain),
      cmocka_unit_test(random_graphs_lie_between_their_work_and_span),
      cmocka_unit_test(a_policy_that_loses_tasks_is_an_error),
      cmocka_unit_test(each_cost_of_scheduling_is_charged),
      cmocka_unit_test(one_lock_limits_many_workers),
      cmocka_unit_test(slowdowns_are_interpolated_and_then_held),
      cmocka_unit_test(locality_keeps_an_op_where_it_was),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
