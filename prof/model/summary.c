#include "model/summary.h"

#include <string.h>

/* A pipeline repeats its passes, so merging with this many entries leaves few to sort. */
enum { RECENT_PASSES = 32 };

static int compare_by_key(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  if (a->pass != b->pass)
    return BRAID_COMPARE(a->pass, b->pass);
  return a->function != b->function ? BRAID_COMPARE(a->function, b->function)
                                    : BRAID_COMPARE(a->why_whole, b->why_whole);
}

static int compare_by_time(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  return a->ns != b->ns ? BRAID_COMPARE(b->ns, a->ns) : compare_by_key(a, b);
}

/* Merges `entry` into one of the last `reach` entries that has the same key, or appends it. */
static void merge(Table *table, size_t reach, Entry entry) {
  for (size_t i = table->count; i > 0 && reach > 0; reach--) {
    Entry *old = &table->items[--i];
    if (compare_by_key(old, &entry) == 0) {
      old->ns += entry.ns;
      old->runs += entry.runs;
      old->ops_before += entry.ops_before;
      old->ops_after += entry.ops_after;
      return;
    }
  }
  BRAID_PUSH(*table, entry);
}

void table_total(Table *table) {
  BRAID_SORT(*table, compare_by_key);
  size_t count = table->count;
  table->count = 0;
  for (size_t i = 0; i < count; i++)
    merge(table, 1, table->items[i]);
  BRAID_SORT(*table, compare_by_time);
}

static void add_to_tables(Summary *summary, const Span *span) {
  if (span->critical_ns)
    BRAID_PUSH(summary->critical, (Entry){span->pass, span->function, .ns = span->critical_ns});
  if (span->kind == SPAN_JOIN || span->kind == SPAN_SLEEP)
    return;
  merge(&summary->passes, RECENT_PASSES,
        (Entry){span->pass, 0, span->self_ns, .runs = span->pass == span->name,
                .ops_before = span->ops_before, .ops_after = span->ops_after});
  if (span->function)
    merge(&summary->functions, 1, (Entry){0, span->function, .ns = span->self_ns});
  if (span->kind == SPAN_PASS && (span->shards || span->why_whole))
    BRAID_PUSH(summary->decisions,
               (Entry){span->pass, 0, span->work_ns, .why_whole = span->why_whole,
                       .is_split = !span->why_whole});
}

/* Spans must come in the order of their threads. */
static void add_to_worker(Summary *summary, const Profile *profile, const Span *span) {
  bool is_guest = span->thread >= profile->workers;
  if (is_guest && summary->workers.items[summary->workers.count - 1].thread != span->thread)
    BRAID_PUSH(summary->workers, (WorkerUse){.thread = span->thread});
  WorkerUse *use = &summary->workers.items[is_guest ? summary->workers.count - 1 : span->thread];
  use->busy_ns += span->self_ns;
  use->tasks += span->kind == SPAN_TASK;
  use->from_others += span->is_stolen;
}

/* A trace of the first release has no counts. Under "steal", a task from another worker was stolen.
 */
static void add_counts(Summary *summary, const Profile *profile) {
  bool can_steal = strcmp(profile_text(profile, profile->policy), "steal") == 0;
  BRAID_EACH (use, summary->workers) {
    if (profile->counts.count == 0 && can_steal)
      use->counts[COUNT_STEALS] = use->from_others;
    BRAID_EACH (counts, profile->counts)
      if (counts->thread == use->thread)
        memcpy(use->counts, counts->of, sizeof use->counts);
  }
}

Summary summarize(const Profile *profile) {
  Summary summary = {0};
  BRAID_PUSH(summary.workers, (WorkerUse){.busy_ns = profile->root.self_ns});
  for (unsigned i = 1; i < profile->workers; i++)
    BRAID_PUSH(summary.workers, (WorkerUse){.thread = i});
  add_to_tables(&summary, &profile->root);
  BRAID_EACH (span, profile->spans) {
    add_to_tables(&summary, span);
    add_to_worker(&summary, profile, span);
  }
  add_counts(&summary, profile);
  BRAID_EACH (sample, profile->memory)
    summary.peak_bytes = BRAID_MAX(summary.peak_bytes, sample->bytes);
  table_total(&summary.passes);
  table_total(&summary.functions);
  table_total(&summary.critical);
  table_total(&summary.decisions);
  return summary;
}

void summary_destroy(Summary *summary) {
  free(summary->passes.items);
  free(summary->functions.items);
  free(summary->critical.items);
  free(summary->decisions.items);
  free(summary->workers.items);
}
