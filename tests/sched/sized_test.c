/* Callers whose structures are shorter than this release's, or longer. */
#include "braid/simulator.h"
#include "braid/trace.h"
#include "sched/guarded.h"
#include "support/sized.h"
#include "support/text.h"

/* The arguments of a caller whose structure ends before `field`. */
#define BEFORE(Type, field, ...) guarded(&(Type){__VA_ARGS__}, offsetof(Type, field))

/* A structure that ends with `field`. */
#define THROUGH(Type, field, ...) guarded(&(Type){__VA_ARGS__}, BRAID_SIZE_THROUGH(Type, field))

static void count(void *total, size_t index) { *(atomic_size_t *)total += index; }

static bool collect(void *text, const char *bytes, size_t length) {
  braid__text_add(text, bytes, length);
  return true;
}

TEST(fields_beyond_the_callers_size_take_their_defaults) {
  Text file = {0};
  BraidTrace *trace =
      braid_trace_open_sized(BEFORE(BraidTraceOptions, max_bytes, collect, &file, 1, 0),
                             offsetof(BraidTraceOptions, max_bytes));
  BraidTraceMark start = braid_trace_mark(trace);
  braid_trace_span_sized(trace, start, braid_trace_mark(trace),
                         BEFORE(BraidTraceSpan, args, "kind", "short", 5, NULL, 9),
                         offsetof(BraidTraceSpan, args));
  assert_true(braid_trace_close(trace));
  assert_contains(braid__text_string(&file), "\"cat\":\"kind\",\"name\":\"short\"");
  free(file.data);

  BraidScheduler *scheduler = braid_scheduler_create_sized(
      BEFORE(BraidSchedulerOptions, policy, .workers = 3, .policy = braid_policy_find("serial")),
      offsetof(BraidSchedulerOptions, policy), sizeof(BraidPolicy));
  assert_int_equal(braid_scheduler_workers(scheduler), 3);
  atomic_size_t total = 0;
  braid_loop_run_sized(scheduler,
                       BEFORE(BraidLoop, costs, .count = 100, .body = count, .data = &total),
                       offsetof(BraidLoop, costs));
  assert_int_equal(total, 4950);
  braid_scheduler_destroy(scheduler);
}

TEST(a_prediction_fills_just_the_callers_structure) {
  BraidGraph *graph = braid_graph_create();
  size_t first = braid_graph_add_loop_sized(
      graph, BRAID_GRAPH_ROOT, BEFORE(BraidLoop, body, .count = 2), offsetof(BraidLoop, body));
  braid_graph_add_work(graph, first, 10);
  braid_graph_add_work(graph, first + 1, 10);
  const BraidSimulationOptions *options = BEFORE(BraidSimulationOptions, policy, .workers = 2);
  size_t options_size = offsetof(BraidSimulationOptions, policy);

  BraidPrediction *shorter = BEFORE(BraidPrediction, work_ns, 0);
  assert_int_equal(braid_simulate_sized(graph, options, shorter, options_size,
                                        offsetof(BraidPrediction, work_ns), sizeof(BraidPolicy)),
                   0);
  assert_int_equal(*(uint64_t *)shorter, 10);

  struct {
    BraidPrediction known;
    uint64_t later;
  } longer = {.later = 7};
  assert_int_equal(braid_simulate_sized(graph, options, &longer.known, options_size, sizeof longer,
                                        sizeof(BraidPolicy)),
                   0);
  assert_int_equal(longer.known.work_ns, 20);
  assert_int_equal(longer.later, 0);
  braid_graph_destroy(graph);
}

TEST(a_policy_is_read_to_its_size_unless_it_was_found_by_name) {
  BraidPolicy policy = *braid_policy_find("fifo");
  policy.name = "cut";
  size_t size = offsetof(BraidPolicy, take);
  assert_false(braid_policy_register_sized(guarded(&policy, size), size));

  BraidScheduler *scheduler = braid_scheduler_create_sized(
      &(BraidSchedulerOptions){.workers = 4, .policy = braid_policy_find("serial")},
      sizeof(BraidSchedulerOptions), offsetof(BraidPolicy, max_workers));
  assert_int_equal(braid_scheduler_workers(scheduler), 1);
  braid_scheduler_destroy(scheduler);
}

/* Without the macros, these are the calls of a program that was built with release 0.1. */
#undef braid_graph_add_loop
#undef braid_loop_run
#undef braid_policy_register
#undef braid_scheduler_create
#undef braid_simulate
#undef braid_trace_open
#undef braid_trace_span

TEST(the_plain_names_take_the_structures_of_release_0_1) {
  BraidPolicy fifo = *braid_policy_find("fifo");
  fifo.name = "old";
  const BraidPolicy *policy = guarded(&fifo, BRAID_SIZE_THROUGH(BraidPolicy, take));
  Text file = {0};
  BraidTrace *trace =
      braid_trace_open(THROUGH(BraidTraceOptions, elapsed_ns, .write = collect, .data = &file));
  BraidScheduler *scheduler = braid_scheduler_create(THROUGH(
      BraidSchedulerOptions, ignores_jobserver, .workers = 2, .policy = policy, .trace = trace));
  atomic_size_t total = 0;
  const BraidLoop *loop =
      THROUGH(BraidLoop, num_edges, 3, count, &total, NULL, &(BraidEdge){0, 2}, .num_edges = 1);
  braid_loop_run(scheduler, loop);
  assert_int_equal(total, 3);
  braid_scheduler_destroy(scheduler);
  BraidTraceMark start = braid_trace_mark(trace);
  braid_trace_span(trace, start, braid_trace_mark(trace),
                   THROUGH(BraidTraceSpan, num_args, "kind", "old", 3,
                           &(BraidTraceArg){.key = "last", .number = 5}, 1));
  assert_true(braid_trace_close(trace));
  assert_contains(braid__text_string(&file), "\"policy\":\"old\"");
  assert_contains(file.data, "\"last\":5");
  assert_contains(file.data, "\"cat\":\"edge\"");
  free(file.data);

  assert_true(braid_policy_register(policy));
  BraidGraph *graph = braid_graph_create();
  braid_graph_add_loop(graph, BRAID_GRAPH_ROOT, loop);
  BraidPrediction *prediction = THROUGH(BraidPrediction, order, 0);
  assert_int_equal(
      braid_simulate(graph,
                     THROUGH(BraidSimulationOptions, order, 2, policy, .order = BRAID_ORDER_COST),
                     prediction),
      0);
  assert_int_equal(prediction->order, BRAID_ORDER_COST);
  braid_graph_destroy(graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fields_beyond_the_callers_size_take_their_defaults),
      cmocka_unit_test(a_prediction_fills_just_the_callers_structure),
      cmocka_unit_test(a_policy_is_read_to_its_size_unless_it_was_found_by_name),
      cmocka_unit_test(the_plain_names_take_the_structures_of_release_0_1),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
