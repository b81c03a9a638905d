/* braid-prof export: the task graph for other tools, or the spans as records. */
#include "commands/options.h"
#include "format.h"
#include "simulator/dag.h"

#include <stdio.h>
#include <time.h>

static void add_word(Text *name, const char *before, BraidText word) {
  if (word.length == 0)
    return;
  braid__text_printf(name, "%s%s", name->length ? " " : "", before);
  braid__text_add_printable(name, word.data, word.length);
}

/* Such as "pipeline cse @f", for free(). */
static char *name_of(const Node *node) {
  Text name = {0};
  add_word(&name, "", node->info.kind);
  add_word(&name, "", node->info.pass);
  add_word(&name, "@", node->info.symbol);
  braid__text_puts(&name, name.length ? "" : "serial");
  return braid__text_string(&name);
}

static uint64_t time_of(const Node *node) { return node->ns + node->steady_ns; }

static void write_dot(Text *out, const Dag *dag) {
  braid__text_puts(out, "digraph tasks {\n  rankdir=LR;\n  node [shape=box];\n");
  for (size_t i = 0; i < dag->nodes.count; i++) {
    const Node *node = &dag->nodes.items[i];
    char *name = name_of(node);
    braid__text_printf(out, "  t%zu [label=\"", i);
    for (const char *next = name; *next; next++) {
      braid__text_add(out, "\\", *next == '"' || *next == '\\');
      braid__text_add(out, next, 1);
      braid__text_puts(out, *next == '&' ? "amp;" : "");
    }
    braid__text_printf(out, "\\n%s\", seconds=%.9f];\n", format_duration(time_of(node)).text,
                       (double)time_of(node) / 1e9);
    free(name);
  }
  BRAID_EACH (edge, dag->edges)
    braid__text_printf(out, "  t%zu -> t%zu;\n", edge->before, edge->after);
  braid__text_puts(out, "}\n");
}

static void json_id(Text *out, const char *key, size_t node) {
  Word id;
  snprintf(id.text, sizeof id.text, "t%zu", node);
  braid__json_add_word(out, key, id.text);
}

static void json_specification(Text *out, const Dag *dag) {
  typedef BRAID_ARRAY(size_t) Indices;
  Indices *parents = BRAID_NEW_ARRAY(Indices, dag->nodes.count);
  BRAID_EACH (edge, dag->edges)
    BRAID_PUSH(parents[edge->after], edge->before);
  braid__json_begin(out, "specification", '{');
  braid__json_begin(out, "tasks", '[');
  for (size_t i = 0; i < dag->nodes.count; i++) {
    char *name = name_of(&dag->nodes.items[i]);
    braid__json_new_line(out, 0);
    braid__json_begin(out, NULL, '{');
    braid__json_add_string(out, "name", name);
    json_id(out, "id", i);
    braid__json_begin(out, "parents", '[');
    BRAID_EACH (parent, parents[i])
      json_id(out, NULL, *parent);
    braid__json_end(out, ']');
    braid__json_begin(out, "children", '[');
    EACH_SUCCESSOR (after, dag, &dag->nodes.items[i])
      json_id(out, NULL, after);
    braid__text_puts(out, "],\"inputFiles\":[],\"outputFiles\":[]}");
    free(parents[i].items);
    free(name);
  }
  braid__text_puts(out, "],\"files\":[]}");
  free(parents);
}

/* The format demands a date, which a trace lacks, so it gets that of the export. */
static void json_execution(Text *out, const Dag *dag, const Profile *profile) {
  Word date;
  strftime(date.text, sizeof date.text, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  braid__json_begin(out, "execution", '{');
  json_seconds(out, "makespanInSeconds", profile->root.end_ns);
  braid__json_add_word(out, "executedAt", date.text);
  braid__json_begin(out, "tasks", '[');
  for (size_t i = 0; i < dag->nodes.count; i++) {
    braid__json_new_line(out, 0);
    braid__json_begin(out, NULL, '{');
    json_id(out, "id", i);
    json_seconds(out, "runtimeInSeconds", time_of(&dag->nodes.items[i]));
    braid__json_end(out, '}');
  }
  braid__text_puts(out, "]}");
}

static void write_workflow(Text *out, const Dag *dag, const Profile *profile) {
  braid__json_begin(out, NULL, '{');
  braid__json_add_string(out, "name",
                         profile->command ? profile_text(profile, profile->command) : "compile");
  braid__json_add_word(out, "schemaVersion", "1.5");
  braid__json_begin(out, "runtimeSystem", '{');
  braid__json_add_word(out, "name", "Braid");
  braid__json_add_word(out, "version", BRAID_VERSION);
  braid__json_end(out, '}');
  braid__json_begin(out, "workflow", '{');
  json_specification(out, dag);
  json_execution(out, dag, profile);
  braid__text_puts(out, "}}\n");
}

static void json_span(Text *out, const Profile *profile, const Span *span, size_t parent) {
  braid__json_new_line(out, 0);
  braid__json_begin(out, NULL, '{');
  braid__json_add_string(out, "category", profile_text(profile, span->category));
  braid__json_add_string(out, "name", profile_text(profile, span->name));
  braid__json_add_string(out, "op", profile_text(profile, span->op));
  braid__json_add_string(out, "pass", profile_text(profile, span->pass));
  braid__json_add_string(out, "function", profile_text(profile, span->function));
  braid__json_add_unsigned(out, "thread", span->thread);
  braid__json_add_signed(out, "parent", (int64_t)parent - 1);
  json_seconds(out, "start_s", span->start_ns);
  json_seconds(out, "wall_s", span->end_ns - span->start_ns);
  json_seconds(out, "own_s", span->self_ns);
  json_seconds(out, "cpu_s", span->cpu_ns);
  json_seconds(out, "critical_s", span->critical_ns);
  braid__json_add_unsigned(out, "ops_before", span->ops_before);
  braid__json_add_unsigned(out, "ops_after", span->ops_after);
  braid__json_add_bool(out, "failed", span->failed);
  braid__json_end(out, '}');
}

static void write_spans(Text *out, const Profile *profile) {
  size_t *parents = profile_parents(profile);
  braid__json_begin(out, NULL, '[');
  for (size_t i = 0; i < profile->spans.count; i++)
    json_span(out, profile, &profile->spans.items[i], parents[i]);
  braid__text_puts(out, "]\n");
  free(parents);
}

Problem command_export(const Options *options, const Profile *const *profiles, Text *out) {
  const Profile *profile = profiles[0];
  if (options->format == EXPORT_SPANS) {
    write_spans(out, profile);
    return NULL;
  }
  BraidGraph *graph = predict_graph(profile, NULL, 0);
  BraidSimulationOptions schedule = options_schedule(options, profile);
  Dag dag = braid__dag_create(graph, &schedule);
  if (options->format == EXPORT_DOT)
    write_dot(out, &dag);
  else
    write_workflow(out, &dag, profile);
  braid__dag_destroy(&dag);
  braid_graph_destroy(graph);
  return NULL;
}
