/* braid-prof html: the page in page/, with the profile inside it as JSON. */
#include "commands/ranking.h"
#include "commands/report.h"
#include "format.h"
#include "page.h"
#include "predict/predict.h"

/* page/spans.js reads these bits. */
enum { ON_CRITICAL_PATH = 1, WAITS = 2, FAILED = 4, STOLEN = 8 };

/* The page offers a prediction for each of these. Each one costs a simulation. */
static const unsigned usual_workers[] = {1,  2,  3,  4,  6,  8,   10,  12, 16,
                                         24, 32, 48, 64, 96, 128, 192, 256};

/* About one for each pixel of a chart. */
enum { CHART_POINTS = 400 };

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
                       span->ops_after,
                       span->self_ns,
                       span->critical_ns};
  for (size_t i = 0; i < BRAID_COUNT(fields); i++)
    braid__json_add_unsigned(json, NULL, fields[i]);
}

/* Spans are one flat array of numbers, which is small and quick to parse. */
static void add_spans(Text *json, const Profile *profile) {
  const Span *spans = profile->spans.items;
  size_t *parents = profile_parents(profile);
  braid__json_begin(json, "spans", '[');
  for (size_t i = 0; i < profile->spans.count; i++)
    add_span(json, &spans[i], i ? &spans[i - 1] : NULL, parents[i]);
  braid__json_end(json, ']');
  free(parents);
}

/* Few spans say why they ran as they did, so those have a list of their own. */
static void add_reasons(Text *json, const Profile *profile) {
  braid__json_begin(json, "reasons", '[');
  BRAID_EACH (span, profile->spans) {
    if (!span->why_whole && !span->limit && !span->declare && !span->shards)
      continue;
    braid__json_begin(json, NULL, '{');
    braid__json_add_unsigned(json, "span", (size_t)(span - profile->spans.items));
    braid__json_add_unsigned(json, "shards", span->shards);
    braid__json_add_string(json, "whole", profile_text(profile, span->why_whole));
    braid__json_add_string(json, "limit", profile_text(profile, span->limit));
    braid__json_add_string(json, "declare", profile_text(profile, span->declare));
    braid__json_add_string(json, "flag", profile_text(profile, span->split_by));
    braid__json_end(json, '}');
  }
  braid__json_end(json, ']');
}

/* The highest sample in each slice of the run that has any, as pairs of time and bytes. */
static void add_memory(Text *json, const Profile *profile) {
  MemorySample peaks[CHART_POINTS] = {0};
  uint64_t slice_ns = profile->root.end_ns / CHART_POINTS + 1;
  BRAID_EACH (sample, profile->memory) {
    MemorySample *peak = &peaks[BRAID_MIN(sample->time_ns / slice_ns, CHART_POINTS - 1)];
    if (sample->bytes > peak->bytes)
      *peak = *sample;
  }
  braid__json_begin(json, "memory", '[');
  for (size_t i = 0; i < CHART_POINTS; i++) {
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
  BraidSimulationOptions schedule = predict_as_traced(profile, workers);
  json_seconds(json, "wall_s", predict(graph, schedule).wall_ns);
  json_seconds(json, "bound_s", braid_graph_bound(graph, &schedule));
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

static void add_settings(Text *json, const Options *options) {
  const char *path = options->traces[0], *slash = strrchr(path, '/');
  braid__json_add_string(json, "trace", strcmp(path, "-") == 0 ? "" : slash ? slash + 1 : path);
  braid__json_add_unsigned(json, "top", options->top);
}

/* The page gets every row of the tables, and shows `top` of them at first. */
static Text describe(const Options *options, const Profile *profile) {
  Options all_rows = *options;
  all_rows.top = SIZE_MAX;
  Text json = {0};
  braid__json_begin(&json, NULL, '{');
  add_settings(&json, options);
  report_json(&json, "report", &all_rows, profile);
  add_predictions(&json, profile);
  braid__json_begin(&json, "names", '[');
  BRAID_EACH (name, profile->names.texts)
    braid__json_add_string(&json, NULL, *name);
  braid__json_end(&json, ']');
  add_spans(&json, profile);
  add_reasons(&json, profile);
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

/* Takes over the JSON. */
static void add_script(Text *out, const char *id, Text json) {
  braid__text_printf(out, "<script id=\"%s\" type=\"application/json\">", id);
  add_inert_json(out, braid__text_string(&json));
  braid__text_puts(out, "</script>\n");
  free(json.data);
}

/* Adds the page as far as the place for its data, and returns the rest. */
static const char *begin_page(Text *out) {
  static const char marker[] = "@PROFILE@\n";
  const char *page = (const char *)page_html, *hole = strstr(page, marker);
  if (!hole)
    braid__fatal("the page has no place for the profile");
  braid__text_add(out, page, (size_t)(hole - page));
  return hole + strlen(marker);
}

Problem command_html(const Options *options, const Profile *const *profiles, Text *out) {
  const char *rest = begin_page(out);
  add_script(out, "profile", describe(options, profiles[0]));
  braid__text_puts(out, rest);
  return NULL;
}

/* The stretches outside MLIR's passes that are long enough to see, as pairs of start and length. */
static void add_outside(Text *json, const Profile *profile) {
  braid__json_begin(json, NULL, '[');
  BRAID_EACH (span, profile->spans) {
    uint64_t ns = span->end_ns - span->start_ns;
    if (!span->is_outside || ns < profile->root.end_ns / CHART_POINTS)
      continue;
    braid__json_begin(json, NULL, '[');
    json_seconds(json, NULL, span->start_ns);
    json_seconds(json, NULL, ns);
    braid__json_end(json, ']');
  }
  braid__json_end(json, ']');
}

static Text describe_build(const Options *options, const Build *build) {
  Text json = {0};
  braid__json_begin(&json, NULL, '{');
  add_settings(&json, options);
  ranking_json(&json, "report", build, SIZE_MAX, 1);
  braid__json_begin(&json, "outside", '[');
  BRAID_EACH (profile, *build)
    add_outside(&json, profile);
  braid__json_end(&json, ']');
  braid__json_end(&json, '}');
  return json;
}

/* Each compile has an element of its own, which the page parses only if it shows that one. */
void command_html_build(const Options *options, const Build *build, Text *out) {
  const char *rest = begin_page(out);
  add_script(out, "build", describe_build(options, build));
  for (size_t i = 0; i < build->count; i++) {
    char *id = braid__format("compile-%zu", i + 1);
    add_script(out, id, describe(options, &build->items[i]));
    free(id);
  }
  braid__text_puts(out, rest);
}
