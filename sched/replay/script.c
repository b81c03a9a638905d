#include "replay/script.h"

#include "support/hash.h"
#include "trace/reader.h"

static void add_part(Text *text, const char *before, BraidText part, const char *after) {
  if (part.length == 0)
    return;
  braid__text_puts(text, before);
  braid__text_add_printable(text, part.data, part.length);
  braid__text_puts(text, after);
}

char *braid__summarize_task(const BraidTaskInfo *info) {
  Text text = {0};
  braid__text_puts(&text, "a");
  add_part(&text, " ", info->kind, "");
  braid__text_puts(&text, " task");
  add_part(&text, " for '", info->pass, "'");
  add_part(&text, " on ", info->op, "");
  add_part(&text, " @", info->symbol, "");
  return braid__text_string(&text);
}

uint64_t braid__digest_task(const BraidTaskInfo *info) {
  return braid__mix(braid__hash_bytes(info->kind.data, info->kind.length)) ^
         braid__hash_bytes(info->pass.data, info->pass.length);
}

typedef struct Reading {
  Script *script;
  bool has_dropped_events, is_cut_off, has_bad_race;
} Reading;

static void add_span(void *data, const TraceSpan *span) {
  Script *script = ((Reading *)data)->script;
  if (!span->key || strcmp(span->category, "task") != 0)
    return;
  char *summary = span->task.kind.length ? braid__summarize_task(&span->task) : NULL;
  BRAID_PUSH(script->entries, (ScriptEntry){span->key, span->start_ns, span->thread, summary,
                                            braid__digest_task(&span->task)});
}

static void keep_text(char **kept, const BraidTraceArg *fact) {
  free(*kept);
  *kept = fact->text ? braid__copy_string(fact->text, fact->length) : NULL;
}

static void add_fact(void *data, const BraidTraceArg *fact) {
  Reading *reading = data;
  Script *script = reading->script;
  unsigned workers = (unsigned)BRAID_MIN(fact->number, BRAID_MAX_WORKERS);
  if (strcmp(fact->key, "workers") == 0)
    script->workers = workers;
  else if (strcmp(fact->key, "width") == 0)
    script->width = workers;
  else if (strcmp(fact->key, "grain") == 0)
    script->grain = (uint64_t)fact->number;
  else if (strcmp(fact->key, "race_schedule") == 0 && script->race.count == 0)
    reading->has_bad_race = !fact->text || !braid__schedule_parse(fact->text, &script->race);
  else if (strcmp(fact->key, "race_run") == 0)
    script->race_run = (unsigned)fact->number;
  else if (strcmp(fact->key, "interrupted") == 0)
    script->is_interrupted = fact->number != 0;
  else if (strcmp(fact->key, "dropped_events") == 0)
    reading->has_dropped_events = fact->number != 0;
  else if (strcmp(fact->key, "cut_off") == 0)
    reading->is_cut_off = fact->number != 0;
  else if (strcmp(fact->key, "input") == 0)
    keep_text(&script->input, fact);
  else if (strcmp(fact->key, "pipeline") == 0)
    keep_text(&script->pipeline, fact);
}

static int compare_starts(const void *left, const void *right) {
  const ScriptEntry *a = left, *b = right;
  return a->start_ns != b->start_ns ? BRAID_COMPARE(a->start_ns, b->start_ns)
                                    : BRAID_COMPARE(a->worker, b->worker);
}

static int compare_keys(const void *left, const void *right) {
  return BRAID_COMPARE((*(ScriptEntry *const *)left)->key, (*(ScriptEntry *const *)right)->key);
}

/* Returns false if two entries have the same key. */
static bool index_by_key(Script *script) {
  size_t count = script->entries.count;
  script->by_key = BRAID_NEW_ARRAY(ScriptEntry *, count);
  for (size_t i = 0; i < count; i++)
    script->by_key[i] = &script->entries.items[i];
  qsort((void *)script->by_key, count, sizeof(ScriptEntry *), compare_keys);
  for (size_t i = 1; i < count; i++)
    if (script->by_key[i - 1]->key == script->by_key[i]->key)
      return false;
  return true;
}

Problem braid__script_read(Script *script, const char *path) {
  *script = (Script){0};
  Reading reading = {.script = script};
  Problem problem = braid__trace_read(
      path, &(TraceVisitor){.span = add_span, .fact = add_fact, .data = &reading});
  if (problem)
    return problem;
  if (reading.has_bad_race)
    return braid__problem("the schedule of the race in '%s' is damaged", path);
  if (script->race.count > 0)
    return NULL;
  if (reading.is_cut_off)
    return braid__problem("'%s' is of a process that was killed, and lacks tasks; record it again",
                          path);
  if (!script->workers || !script->width)
    return braid__problem("'%s' is from a release whose traces do not identify tasks; record it "
                          "again",
                          path);
  if (reading.has_dropped_events)
    return braid__problem("'%s' reached its size limit and lacks tasks; record it again with a "
                          "larger --trace-limit",
                          path);
  BRAID_SORT(script->entries, compare_starts);
  return index_by_key(script) ? NULL : braid__problem("'%s' holds one task twice", path);
}

void braid__script_destroy(Script *script) {
  BRAID_EACH (entry, script->entries)
    free(entry->summary);
  free(script->entries.items);
  free((void *)script->by_key);
  free(script->race.items);
  free(script->input);
  free(script->pipeline);
}

ScriptEntry *braid__script_find(const Script *script, uint64_t key) {
  ScriptEntry *wanted = &(ScriptEntry){.key = key};
  ScriptEntry **found =
      (ScriptEntry **)bsearch((void *)&wanted, (void *)script->by_key, script->entries.count,
                              sizeof(ScriptEntry *), compare_keys);
  return found ? *found : NULL;
}
