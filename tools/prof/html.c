/* braid-prof html: the page in page/, with the profile inside it as JSON. */
#include "format.h"
#include "page.h"
#include "predict.h"
#include "report.h"

/* page/spans.js reads these bits. */
enum { ON_CRITICAL_PATH = 1, WAITS = 2, FAILED = 4, STOLEN = 8 };

/* The page offers a prediction for each of these. Each one costs a simulation. */
static const unsigned usual_workers[] = {1,  2,  3,  4,  6,  8,   10,  12, 16,
                                         24, 32, 48, 64, 96, 128, 192, 256};

/* About one for each pixel of the chart of memory. */
enum { MEMORY_POINTS = 400 };

/* Returns, for free(), each span's parent in the tree: its index plus one, or 0 for none. */
static size_t *find_parents(const Profile *profile) {
  const Span *spans = profile->spans.items;
  size_t *parents = BRAID_NEW_ARRAY(size_t, profile->spans.count);
  for (size_t i = 0; i < profile->spans.count; i++)
    EACH_CHILD (child, &spans[i])
      parents[child - spans] = i + 1;
  return parents;
}

static void add_span(Text *json, const Span *span, const Span *previous, size_t parent) {
  bool waits = span->kind == SPAN_JOIN || span->kind == SPAN_SLEEP;
  uint64_t flags = (span->critical_ns ? ON_CRITICAL_PATH : 0) | (waits ? WAITS : 0) |
                   (span->failed ? FAILED : 0) | (span->is_stolen ? STOLEN : 0);
  uint64_t origin_ns = previous && previous->thread == span->thread ? previous->start_ns : 0;
  uint64_t fields[] = {span->thread,
                       span->depth,
                       span->start_ns - origin_ns,
                       span->end_ns - span->start_ns,
                       span->category,
                       span->name,
                       span->function,
                       span->pass,
                       parent,
                       flags,
                       span->ops_before,
                       span->ops_after};
  for (size_t i = 0; i < BRAID_COUNT(fields); i++)
    braid__json_add_unsigned(json, NULL, fields[i]);
}

/* Spans are one flat array of numbers, which is small and quick to parse. */
static void add_spans(Text *json, const Profile *profile) {
  const Span *spans = profile->spans.items;
  size_t *parents = find_parents(profile);
  braid__json_begin(json, "spans", '[');
  for (size_t i = 0; i < profile->spans.count; i++)
    add_span(json, &spans[i], i ? &spans[i - 1] : NULL, parents[i]);
  braid__json_end(json, ']');
  free(parents);
}

/* The highest sample in each slice of the run that has any, as pairs of time and bytes. */
static void add_memory(Text *json, const Profile *profile) {
  MemorySample peaks[MEMORY_POINTS] = {0};
  uint64_t slice_ns = profile->root.end_ns / MEMORY_POINTS + 1;
  BRAID_EACH (sample, profile->memory) {
    MemorySample *peak = &peaks[BRAID_MIN(sample->time_ns / slice_ns, MEMORY_POINTS - 1)];
    if (sample->bytes > peak->bytes)
      *peak = *sample;
  }
  braid__json_begin(json, "memory", '[');
  for (size_t i = 0; i < MEMORY_POINTS; i++) {
    if (!peaks[i].bytes)
      continue;
    braid__json_begin(json, NULL, '[');
    braid__json_add_unsigned(json, NULL, peaks[i].time_ns);
    braid__json_add_unsigned(json, NULL, peaks[i].bytes);
    braid__json_end(json, ']');
  }
  braid__json_end(json, ']');
}

static void add_prediction(Text *json, const Profile *profile, const BraidGraph *graph,
                           unsigned workers) {
  braid__json_begin(json, NULL, '{');
  braid__json_add_unsigned(json, "workers", workers);
  json_seconds(json, "wall_s", predict(graph, predict_as_traced(profile, workers)).wall_ns);
  braid__json_end(json, '}');
}

/* The report has the prediction for the workers that the user chose. */
static void add_predictions(Text *json, const Profile *profile) {
  BraidGraph *graph = predict_graph(profile, NULL, 0);
  braid__json_begin(json, "predictions", '[');
  for (size_t i = 0; i < BRAID_COUNT(usual_workers); i++)
    add_prediction(json, profile, graph, usual_workers[i]);
  braid__json_end(json, ']');
  braid_graph_destroy(graph);
}

/* The page gets every row of the tables, and shows `top` of them at first. */
static Text describe(const Options *options, const Profile *profile) {
  Options all_rows = *options;
  all_rows.top = SIZE_MAX;
  Text json = {0};
  braid__json_begin(&json, NULL, '{');
  braid__json_add_unsigned(&json, "top", options->top);
  report_json(&json, "report", &all_rows, profile);
  add_predictions(&json, profile);
  braid__json_begin(&json, "names", '[');
  BRAID_EACH (name, profile->names.texts)
    braid__json_add_string(&json, NULL, *name);
  braid__json_end(&json, ']');
  add_spans(&json, profile);
  add_memory(&json, profile);
  braid__json_end(&json, '}');
  return json;
}

/* In JSON a '<' can only be inside a string. Without any, no name can end the script element. */
static void add_inert_json(Text *out, const char *json) {
  for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
    braid__text_add(out, json, (size_t)(bracket - json));
    braid__text_puts(out, "\\u003c");
  }
  braid__text_puts(out, json);
}

Problem command_html(const Options *options, const Profile *profiles, Text *out) {
  static const char marker[] = "@PROFILE@";
  const char *page = (const char *)page_html, *hole = strstr(page, marker);
  if (!hole)
    braid__fatal("the page has no place for the profile");
  Text json = describe(options, profiles);
  braid__text_add(out, page, (size_t)(hole - page));
  add_inert_json(out, braid__text_string(&json));
  braid__text_puts(out, hole + strlen(marker));
  free(json.data);
  return NULL;
}
