/* What a span in a trace costs, from reading the clock to having its JSON in memory. */
#include "braid/trace.h"
#include "common.h"
#include "rivals/llvm.h"
#include "suite.h"
#include "support/os.h"

#include <inttypes.h>

enum { SPANS = 4096 };

#define SPAN_NAME "canonicalize"

/* The serial baseline: what one would write with no recorder at hand. */
static void record_with_printf(Text *json) {
  for (size_t i = 0; i < SPANS; i++) {
    uint64_t start = braid__wall_ns(), end = braid__wall_ns();
    braid__text_printf(json,
                       "{\"ph\":\"X\",\"name\":\"%s\",\"ts\":%" PRIu64 ",\"dur\":%" PRIu64 "},",
                       SPAN_NAME, start, end - start);
  }
}

static bool append(void *json, const char *bytes, size_t length) {
  braid__text_add(json, bytes, length);
  return true;
}

static void record_with_braid(Text *json) {
  static const BraidTraceSpan span = {"pass", SPAN_NAME, .name_length = sizeof SPAN_NAME - 1};
  BraidTrace *trace = braid_trace_open(&(BraidTraceOptions){.write = append, .data = json});
  for (size_t i = 0; i < SPANS; i++) {
    BraidTraceMark start = braid_trace_mark(trace);
    braid_trace_span(trace, start, braid_trace_mark(trace), &span);
  }
  braid_trace_close(trace);
}

static void record_with_llvm(Text *json) {
  llvm_record_spans(SPAN_NAME, SPANS, braid__collect, json);
}

typedef struct Recorder {
  const char *name;
  void (*record)(Text *json);
} Recorder;

static void run(BenchState *state) {
  const Recorder *recorder = bench_definition(state)->subject_data;
  Text json = {0};
  while (bench_next(state)) {
    json.length = 0;
    recorder->record(&json);
  }
  size_t found = 0;
  for (const char *rest = braid__text_string(&json); (rest = strstr(rest, "\"" SPAN_NAME)); rest++)
    found++;
  bench_check(state, found == SPANS, "spans are missing from the trace");
  report_items(state, SPANS, "spans");
  free(json.data);
}

void register_trace_event(void) {
  static const Recorder recorders[] = {
      {"serial", record_with_printf}, {"braid", record_with_braid}, {"llvm", record_with_llvm}};
  for (size_t i = 0; i < BRAID_COUNT(recorders); i++)
    bench_register(&(Benchmark){"trace_event", recorders[i].name, run,
                                .subject_data = &recorders[i], .argument = 1});
}
