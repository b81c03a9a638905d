/* braid-prof report on a build: its compiles, slowest first, and where their time went. */
#include "commands/ranking.h"

#include "commands/report.h"
#include "commands/table.h"
#include "format.h"

/* The text gives the passes and functions of this many compiles, in this many rows at most. */
enum { DETAILED_COMPILES = 3, DETAILED_ROWS = 5 };

typedef struct Totals {
  uint64_t wall_ns;                 /* until the last compile ended */
  uint64_t compiles_ns, outside_ns; /* sums of wall time */
  uint64_t work_ns, dropped_events;
  Names names; /* of the passes */
  Table passes;
} Totals;

static void add_passes(Totals *totals, const Profile *profile) {
  Summary summary = summarize(profile);
  BRAID_EACH (entry, summary.passes) {
    entry->pass = names_intern(&totals->names, profile_text(profile, entry->pass));
    BRAID_PUSH(totals->passes, *entry);
  }
  summary_destroy(&summary);
}

static Totals add_up(const Build *build) {
  Totals totals = {0};
  names_init(&totals.names);
  BRAID_EACH (profile, *build) {
    totals.wall_ns = BRAID_MAX(totals.wall_ns, profile->offset_ns + profile->root.end_ns);
    totals.compiles_ns += profile->root.end_ns;
    totals.outside_ns += profile->outside_ns;
    totals.work_ns += profile->root.work_ns;
    totals.dropped_events += profile->dropped_events;
    add_passes(&totals, profile);
  }
  table_total(&totals.passes);
  return totals;
}

static void totals_destroy(Totals *totals) {
  names_destroy(&totals->names);
  free(totals->passes.items);
}

static void json_compile(Text *out, const Build *build, size_t index, size_t top) {
  const Profile *profile = &build->items[index];
  Summary summary = summarize(profile);
  TableWriter tables = {out, &profile->names, top};
  braid__json_begin(out, NULL, '{');
  braid__json_add_unsigned(out, "number", index + 1);
  braid__json_add_unsigned(out, "pid", profile->process);
  json_seconds(out, "start_s", profile->offset_ns);
  report_json_totals(out, profile);
  table_json(&tables, "passes", &summary.passes);
  table_json(&tables, "functions", &summary.functions);
  braid__json_end(out, '}');
  summary_destroy(&summary);
}

void ranking_json(Text *out, const char *key, const Build *build, size_t top, size_t top_within) {
  Totals totals = add_up(build);
  braid__json_begin(out, key, '{');
  json_seconds(out, "wall_s", totals.wall_ns);
  json_seconds(out, "compiles_s", totals.compiles_ns);
  json_seconds(out, "outside_s", totals.outside_ns);
  json_seconds(out, "work_s", totals.work_ns);
  braid__json_add_unsigned(out, "num_compiles", build->count);
  braid__json_add_unsigned(out, "dropped_events", totals.dropped_events);
  braid__json_begin(out, "compiles", '[');
  for (size_t i = 0; i < BRAID_MIN(build->count, top); i++)
    json_compile(out, build, i, top_within);
  braid__json_end(out, ']');
  table_json(&(TableWriter){out, &totals.names, top}, "passes", &totals.passes);
  braid__json_end(out, '}');
  totals_destroy(&totals);
}

static void write_totals(Text *out, const Build *build, const Totals *totals) {
  uint64_t inside_ns = totals->compiles_ns - totals->outside_ns;
  braid__text_printf(out, "A build of %zu compiles\n\n", build->count);
  braid__text_printf(out, "  wall      %9s  from the start of the first to the end of the last\n",
                     format_duration(totals->wall_ns).text);
  braid__text_printf(out, "  compiles  %9s  their wall times together\n",
                     format_duration(totals->compiles_ns).text);
  braid__text_printf(out, "  in MLIR   %9s  %.0f%% of that, in which MLIR's passes ran\n",
                     format_duration(inside_ns).text, 100 * ratio(inside_ns, totals->compiles_ns));
  braid__text_printf(out, "  outside   %9s  %.0f%%, in which none did\n",
                     format_duration(totals->outside_ns).text,
                     100 * ratio(totals->outside_ns, totals->compiles_ns));
}

static void write_name(Text *out, const Profile *profile) {
  format_name(out, profile->program ? profile_text(profile, profile->program) : "unknown");
  braid__text_puts(out, profile->file ? " " : "");
  format_name(out, profile_text(profile, profile->file));
  if (profile->failed)
    braid__text_puts(out, profile->is_interrupted ? " (interrupted)" : " (failed)");
  braid__text_puts(out, "\n");
}

static void write_compiles(Text *out, const Build *build, size_t top) {
  braid__text_puts(out, "\nCompiles (number, wall time, share of that in MLIR's passes)\n");
  uint64_t rest_ns = 0, rest_inside_ns = 0;
  for (size_t i = 0; i < build->count; i++) {
    const Profile *profile = &build->items[i];
    uint64_t wall_ns = profile->root.end_ns, inside_ns = wall_ns - profile->outside_ns;
    if (i >= top) {
      rest_ns += wall_ns;
      rest_inside_ns += inside_ns;
      continue;
    }
    braid__text_printf(out, "  %4zu  %9s  %5.1f%%  ", i + 1, format_duration(wall_ns).text,
                       100 * ratio(inside_ns, wall_ns));
    write_name(out, profile);
  }
  if (build->count > top)
    braid__text_printf(out, "        %9s  %5.1f%%  ... and %zu more\n",
                       format_duration(rest_ns).text, 100 * ratio(rest_inside_ns, rest_ns),
                       build->count - top);
}

static void write_details(Text *out, const Build *build, size_t index, size_t top) {
  const Profile *profile = &build->items[index];
  Summary summary = summarize(profile);
  TableWriter tables = {out, &profile->names, top};
  braid__text_printf(out, "\nCompile %zu: ", index + 1);
  write_name(out, profile);
  table_write(&tables, "  Passes and phases (share of its work)", &summary.passes,
              profile->root.work_ns);
  table_write(&tables, "  Functions (share of its work)", &summary.functions,
              profile->root.work_ns);
  summary_destroy(&summary);
}

void command_report_build(const Options *options, const Build *build, Text *out) {
  size_t top = options->top;
  if (options->as_json) {
    ranking_json(out, NULL, build, top, top);
    return;
  }
  Totals totals = add_up(build);
  write_totals(out, build, &totals);
  write_compiles(out, build, top);
  table_write(&(TableWriter){out, &totals.names, top},
              "Passes and phases of all compiles (share of the work)", &totals.passes,
              totals.work_ns);
  for (size_t i = 0; i < BRAID_MIN(build->count, BRAID_MIN(top, DETAILED_COMPILES)); i++)
    write_details(out, build, i, BRAID_MIN(top, DETAILED_ROWS));
  braid__text_puts(out, "\nAdd --compile=NUMBER for one compile's whole report, with advice.\n");
  totals_destroy(&totals);
}
