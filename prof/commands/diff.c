/* braid-prof diff: what got slower or faster between two traces, matched by name. */
#include "commands/options.h"
#include "format.h"
#include "model/summary.h"

enum { BEFORE, AFTER };

typedef struct Delta {
  const char *name;
  uint64_t ns[2]; /* before and after; 0 where the name is missing */
} Delta;

typedef BRAID_ARRAY(Delta) Deltas;

static uint64_t magnitude(const Delta *delta) {
  return BRAID_MAX(delta->ns[BEFORE], delta->ns[AFTER]) -
         BRAID_MIN(delta->ns[BEFORE], delta->ns[AFTER]);
}

static int compare_by_name(const void *a, const void *b) {
  return strcmp(((const Delta *)a)->name, ((const Delta *)b)->name);
}

static int compare_by_magnitude(const void *a, const void *b) {
  int order = BRAID_COMPARE(magnitude(b), magnitude(a));
  return order ? order : compare_by_name(a, b);
}

/* Returns the `top` largest changes between two tables of passes, or two of functions. */
static Deltas match(const Profile *const *profiles, const Table *before, const Table *after,
                    size_t top) {
  Deltas deltas = {0};
  for (int side = BEFORE; side <= AFTER; side++)
    BRAID_EACH (entry, *(side == BEFORE ? before : after)) {
      Delta delta = {.name =
                         profile_text(profiles[side], entry->pass ? entry->pass : entry->function)};
      delta.ns[side] = entry->ns;
      BRAID_PUSH(deltas, delta);
    }
  BRAID_SORT(deltas, compare_by_name);
  size_t kept = 0;
  for (size_t i = 0; i < deltas.count; i++) {
    Delta delta = deltas.items[i];
    if (i + 1 < deltas.count && compare_by_name(&delta, &deltas.items[i + 1]) == 0) {
      i++;
      delta.ns[BEFORE] += deltas.items[i].ns[BEFORE];
      delta.ns[AFTER] += deltas.items[i].ns[AFTER];
    }
    if (magnitude(&delta) > 0)
      deltas.items[kept++] = delta;
  }
  deltas.count = kept;
  BRAID_SORT(deltas, compare_by_magnitude);
  deltas.count = BRAID_MIN(kept, top);
  return deltas;
}

static void json_times(Text *out, const Delta *delta) {
  json_seconds(out, "before_s", delta->ns[BEFORE]);
  json_seconds(out, "after_s", delta->ns[AFTER]);
  braid__json_add_number(out, "change_s",
                         ((double)delta->ns[AFTER] - (double)delta->ns[BEFORE]) / 1e9);
}

static void json_table(Text *out, const char *key, const char *name_key, const Deltas *deltas) {
  braid__json_begin(out, key, '[');
  BRAID_EACH (delta, *deltas) {
    braid__json_begin(out, NULL, '{');
    braid__json_add_string(out, name_key, delta->name);
    json_times(out, delta);
    braid__json_end(out, '}');
  }
  braid__json_end(out, ']');
}

static void write_row(Text *out, const char *prefix, const Delta *delta) {
  uint64_t before = delta->ns[BEFORE], after = delta->ns[AFTER];
  braid__text_printf(out, "  %9s  %9s  %9s %s  ", format_duration(before).text,
                     format_duration(after).text, format_duration(magnitude(delta)).text,
                     after == before ? "      " : (after > before ? "slower" : "faster"));
  if (before && after)
    braid__text_printf(out, "%+7.1f%%  %s", 100 * ratio(after, before) - 100, prefix);
  else
    braid__text_printf(out, "%8s  %s", after ? "new" : "gone", prefix);
  format_name(out, delta->name);
  braid__text_puts(out, "\n");
}

static void write_table(Text *out, const char *title, const char *prefix, const Deltas *deltas) {
  braid__text_printf(out, "\n%s\n%s", title, deltas->count ? "" : "  No change.\n");
  BRAID_EACH (delta, *deltas)
    write_row(out, prefix, delta);
}

typedef struct Diff {
  Delta totals[3];
  Deltas passes, functions;
} Diff;

static void write_json(Text *out, const Profile *const *profiles, const Diff *diff) {
  braid__json_begin(out, NULL, '{');
  braid__json_add_number(out, "before_workers", profiles[BEFORE]->workers);
  braid__json_add_number(out, "after_workers", profiles[AFTER]->workers);
  for (size_t i = 0; i < BRAID_COUNT(diff->totals); i++) {
    braid__json_begin(out, diff->totals[i].name, '{');
    json_times(out, &diff->totals[i]);
    braid__json_end(out, '}');
  }
  json_table(out, "passes", "pass", &diff->passes);
  json_table(out, "functions", "function", &diff->functions);
  braid__json_end(out, '}');
}

static void write_text(Text *out, const Profile *const *profiles, const Diff *diff) {
  if (profiles[BEFORE]->workers != profiles[AFTER]->workers)
    braid__text_printf(out, "The first run had %s and the second %u.\n\n",
                       format_workers(profiles[BEFORE]->workers).text, profiles[AFTER]->workers);
  braid__text_puts(out, "     before      after     change\n");
  for (size_t i = 0; i < BRAID_COUNT(diff->totals); i++)
    write_row(out, "", &diff->totals[i]);
  write_table(out, "Passes and phases", "", &diff->passes);
  write_table(out, "Functions", "@", &diff->functions);
}

Problem command_diff(const Options *options, const Profile *const *profiles, Text *out) {
  const Span *first = &profiles[BEFORE]->root, *second = &profiles[AFTER]->root;
  Summary before = summarize(profiles[BEFORE]), after = summarize(profiles[AFTER]);
  Diff diff = {.totals = {{"wall", {first->end_ns, second->end_ns}},
                          {"work", {first->work_ns, second->work_ns}},
                          {"span", {first->path_ns, second->path_ns}}},
               .passes = match(profiles, &before.passes, &after.passes, options->top),
               .functions = match(profiles, &before.functions, &after.functions, options->top)};
  (options->as_json ? write_json : write_text)(out, profiles, &diff);
  free(diff.passes.items);
  free(diff.functions.items);
  summary_destroy(&before);
  summary_destroy(&after);
  return NULL;
}
