#include "braid/policy.h"
#include "braid/trace.h"
#include "helpers/test.h"
#include "support/hash.h"

#include <pthread.h>

enum { ITEMS = 5000 };

typedef struct Log {
  atomic_size_t length;
  size_t order[ITEMS];
  int visits[ITEMS];
  size_t position[ITEMS];
  pthread_t thread[ITEMS];
} Log;

static Log seen;

static void visit(__attribute__((unused)) void *data, size_t index) {
  seen.position[index] = seen.length++;
  seen.order[seen.position[index]] = index;
  seen.visits[index]++;
  seen.thread[index] = pthread_self();
}

static void run(BraidSchedulerOptions options, BraidLoop loop) {
  memset(&seen, 0, sizeof seen);
  BraidScheduler *scheduler = braid_scheduler_create(&options);
  loop.body = visit;
  braid_loop_run(scheduler, &loop);
  braid_scheduler_destroy(scheduler);
  for (size_t i = 0; i < loop.count; i++)
    assert_int_equal(seen.visits[i], 1);
  assert_int_equal(seen.length, loop.count);
}

static bool discard(void *data, const char *bytes, size_t length) {
  (void)data, (void)bytes, (void)length;
  return true;
}

/* One worker shows the starting order exactly; a trace makes it use tasks all the same. */
static void assert_order(const char *policy, BraidOrder order, const size_t expected[4]) {
  static const uint64_t costs[] = {500, 9000, 300, 700};
  BraidTrace *trace = braid_trace_open(&(BraidTraceOptions){.write = discard});
  run(
      (BraidSchedulerOptions){
          .workers = 1, .policy = braid_policy_find(policy), .order = order, .trace = trace},
      (BraidLoop){.count = 4, .costs = costs});
  braid_trace_close(trace);
  assert_memory_equal(seen.order, expected, 4 * sizeof(size_t));
}

TEST(items_start_in_the_chosen_order) {
  static const size_t by_cost[] = {1, 3, 0, 2}, by_source[] = {0, 1, 2, 3};
  for (int i = 0; i < NUM_POLICIES; i++) {
    assert_order(all_policies[i], BRAID_ORDER_COST, by_cost);
    assert_order(all_policies[i], BRAID_ORDER_SOURCE, by_source);
    bool is_by_cost = !strcmp(all_policies[i], "steal") || !strcmp(all_policies[i], "locality");
    assert_order(all_policies[i], BRAID_ORDER_DEFAULT, is_by_cost ? by_cost : by_source);
  }
}

TEST(every_item_runs_once_whatever_the_count) {
  static const size_t counts[] = {0, 1, 2, 511, 1025, ITEMS};
  for (int policy = 0; policy < NUM_POLICIES; policy++)
    for (int i = 0; i < 6; i++)
      run((BraidSchedulerOptions){.workers = 4, .policy = braid_policy_find(all_policies[policy])},
          (BraidLoop){.count = counts[i]});
}

TEST(static_deals_items_round_the_workers) {
  run((BraidSchedulerOptions){.workers = 3, .policy = braid_policy_find("static")},
      (BraidLoop){.count = 30});
  for (size_t i = 0; i < 30; i++)
    for (size_t j = 0; j < 30; j++)
      assert_int_equal(pthread_equal(seen.thread[i], seen.thread[j]) != 0, i % 3 == j % 3);
}

TEST(a_seed_changes_the_order) {
  size_t first[64];
  run((BraidSchedulerOptions){.workers = 1, .seed = 1}, (BraidLoop){.count = 64});
  memcpy(first, seen.order, sizeof first);
  run((BraidSchedulerOptions){.workers = 1, .seed = 1}, (BraidLoop){.count = 64});
  assert_memory_equal(first, seen.order, sizeof first);
  run((BraidSchedulerOptions){.workers = 1, .seed = 2}, (BraidLoop){.count = 64});
  assert_memory_not_equal(first, seen.order, sizeof first);
}

TEST(edges_are_respected) {
  enum { NODES = 300, EDGES = 600 };
  BraidEdge edges[EDGES];
  uint64_t random = 7;
  for (int i = 0; i < EDGES; i++) {
    edges[i].after = 1 + braid__random(&random) % (NODES - 1);
    edges[i].before = braid__random(&random) % edges[i].after;
  }
  for (unsigned seed = 0; seed < 12; seed++) {
    run((BraidSchedulerOptions){.workers = 1 + seed % 5,
                                .policy = braid_policy_find(all_policies[seed % NUM_POLICIES]),
                                .seed = seed},
        (BraidLoop){.count = NODES, .edges = edges, .num_edges = EDGES});
    for (int i = 0; i < EDGES; i++)
      assert_true(seen.position[edges[i].before] < seen.position[edges[i].after]);
  }
}

/* Item 0 ends only once item 2 has run, which a barrier between levels would never allow. */
static void wait_for_the_next_level(void *data, size_t index) {
  atomic_bool *last_ran = data;
  if (index == 0)
    AWAIT(*last_ran);
  if (index == 2)
    *last_ran = true;
}

TEST(an_item_waits_for_its_own_predecessors_only) {
  atomic_bool last_ran = false;
  BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){.workers = 2});
  braid_loop_run(scheduler, &(BraidLoop){.count = 3,
                                         .body = wait_for_the_next_level,
                                         .data = &last_ran,
                                         .edges = &(BraidEdge){1, 2},
                                         .num_edges = 1});
  braid_scheduler_destroy(scheduler);
  assert_true(last_ran);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(items_start_in_the_chosen_order),
      cmocka_unit_test(every_item_runs_once_whatever_the_count),
      cmocka_unit_test(static_deals_items_round_the_workers),
      cmocka_unit_test(a_seed_changes_the_order),
      cmocka_unit_test(edges_are_respected),
      cmocka_unit_test(an_item_waits_for_its_own_predecessors_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
