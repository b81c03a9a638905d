#include "braid/scheduler.h"
#include "braid/trace.h"
#include "helpers/test.h"
#include "support/text.h"

#include <jansson.h>

static Text file;

static bool keep(void *text, const char *bytes, size_t length) {
  braid__text_add(text, bytes, length);
  return true;
}

static BraidTrace *open_trace(uint64_t max_bytes) {
  return braid_trace_open(
      &(BraidTraceOptions){.write = keep, .data = &file, .max_bytes = max_bytes});
}

static json_t *close_trace(BraidTrace *trace) {
  assert_true(braid_trace_close(trace));
  json_error_t error;
  json_t *root = json_loadb(file.data, file.length, JSON_ALLOW_NUL, &error);
  if (!root)
    fail_msg("line %d: %s", error.line, error.text);
  free(file.data);
  file = (Text){0};
  return root;
}

static void record(BraidTrace *trace, const char *name, size_t length) {
  BraidTraceMark start = braid_trace_mark(trace);
  braid_trace_span(trace, start, braid_trace_mark(trace),
                   &(BraidTraceSpan){.category = "test", .name = name, .name_length = length});
}

/* Returns how many events have this phase and category, and the last of them. */
static int find(json_t *root, const char *phase, const char *category, json_t **last) {
  int count = 0;
  json_t *events = json_object_get(root, "traceEvents");
  for (size_t i = 0; i < json_array_size(events); i++) {
    json_t *event = json_array_get(events, i);
    const char *cat = json_string_value(json_object_get(event, "cat"));
    if (cat && !strcmp(cat, category) &&
        !strcmp(json_string_value(json_object_get(event, "ph")), phase)) {
      count++;
      *last = event;
    }
  }
  return count;
}

TEST(any_bytes_make_a_valid_name) {
  static const char name[] =
      "a\"\\\n\0\xC3\xA9\xF0\x9F\x98\x80|\xFF|\xC0\x80|\xED\xA0\x80|\xE2\x82";
#define BAD "\xEF\xBF\xBD"
  static const char expected[] =
      "a\"\\\n\0\xC3\xA9\xF0\x9F\x98\x80|" BAD "|" BAD BAD "|" BAD BAD BAD "|" BAD BAD;
  BraidTrace *trace = open_trace(0);
  record(trace, name, sizeof name - 1);
  json_t *root = close_trace(trace), *event = NULL;
  assert_int_equal(find(root, "X", "test", &event), 1);
  assert_int_equal(json_string_length(json_object_get(event, "name")), sizeof expected - 1);
  assert_memory_equal(json_string_value(json_object_get(event, "name")), expected, sizeof expected);
  json_decref(root);
}

TEST(a_full_trace_stays_whole_and_states_its_loss) {
  enum { LIMIT = 300000, SPANS = 20000 };
  BraidTrace *trace = open_trace(LIMIT);
  for (int i = 0; i < SPANS; i++)
    record(trace, "span", 4);
  assert_true(file.length <= LIMIT);
  json_t *root = close_trace(trace), *event = NULL;
  int kept = find(root, "X", "test", &event);
  json_int_t dropped =
      json_integer_value(json_object_get(json_object_get(root, "otherData"), "dropped_events"));
  assert_in_range(kept, 1, SPANS - 1);
  assert_true(kept + dropped >= SPANS);
  json_decref(root);
}

static bool refuse(void *data, const char *bytes, size_t length) {
  (void)data, (void)bytes, (void)length;
  return false;
}

TEST(a_failed_sink_is_reported) {
  assert_false(braid_trace_close(braid_trace_open(&(BraidTraceOptions){.write = refuse})));
}

static void nothing(void *data, size_t index) { (void)data, (void)index; }

TEST(every_task_has_a_span_and_an_arrow) {
  BraidTrace *trace = open_trace(0);
  BraidScheduler *scheduler =
      braid_scheduler_create(&(BraidSchedulerOptions){.workers = 4, .trace = trace});
  braid_loop_run(
      scheduler,
      &(BraidLoop){.count = 100, .body = nothing, .edges = &(BraidEdge){3, 4}, .num_edges = 1});
  braid_scheduler_destroy(scheduler);
  json_t *root = close_trace(trace), *event = NULL;
  assert_int_equal(find(root, "X", "task", &event), 100);
  assert_int_equal(find(root, "s", "spawn", &event), 100);
  assert_int_equal(find(root, "f", "spawn", &event), 100);
  assert_int_equal(find(root, "i", "edge", &event), 1);
  assert_int_equal(find(root, "X", "join", &event), 1);
  assert_int_equal(
      json_integer_value(json_object_get(json_object_get(root, "otherData"), "workers")), 4);
  json_decref(root);
}

TEST(cheap_items_share_tasks) {
  BraidTrace *trace = open_trace(0);
  BraidScheduler *scheduler =
      braid_scheduler_create(&(BraidSchedulerOptions){.workers = 2, .trace = trace});
  braid_loop_run(scheduler, &(BraidLoop){.count = 51200, .body = nothing});
  braid_scheduler_destroy(scheduler);
  json_t *root = close_trace(trace), *event = NULL;
  assert_int_equal(find(root, "X", "task", &event), 512);
  json_decref(root);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_bytes_make_a_valid_name),
      cmocka_unit_test(a_full_trace_stays_whole_and_states_its_loss),
      cmocka_unit_test(a_failed_sink_is_reported),
      cmocka_unit_test(every_task_has_a_span_and_an_arrow),
      cmocka_unit_test(cheap_items_share_tasks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
