/* braid-prof report: where the time went, and what to change. */
#include "commands/report.h"

#include "commands/table.h"
#include "format.h"
#include "predict/advice.h"

#include <inttypes.h>

typedef struct Report {
  Text *out;
  const Profile *profile;
  TableWriter tables;
  Summary summary;
  Advice advice;
} Report;

static void json_workers(const Report *report) {
  Text *out = report->out;
  braid__json_begin(out, "threads", '[');
  BRAID_EACH (use, report->summary.workers) {
    braid__json_begin(out, NULL, '{');
    braid__json_add_number(out, "tid", use->thread);
    json_seconds(out, "busy_s", use->busy_ns);
    braid__json_add_number(out, "use", ratio(use->busy_ns, report->profile->root.end_ns));
    braid__json_add_number(out, "tasks", (double)use->tasks);
    braid__json_add_number(out, "from_others", (double)use->from_others);
    for (WorkerCount count = 0; count < NUM_COUNTS; count++)
      if (count == COUNT_STEALS || report->profile->counts.count > 0)
        braid__json_add_number(out, braid__count_name(count), (double)use->counts[count]);
    braid__json_end(out, '}');
  }
  braid__json_end(out, ']');
}

/* MLIR's own uniquer counts nothing. */
static bool has_uniquer_counts(const Profile *profile) {
  return strcmp(profile_text(profile, profile->uniquer), "braid") == 0;
}

static void json_uniquer(const Report *report) {
  Text *out = report->out;
  const Profile *profile = report->profile;
  braid__json_begin(out, "uniquer", '{');
  braid__json_add_string(out, "name", profile_text(profile, profile->uniquer));
  if (has_uniquer_counts(profile)) {
    braid__json_add_number(out, "retries", (double)profile->uniquer_retries);
    braid__json_add_number(out, "waits", (double)profile->uniquer_waits);
    braid__json_add_number(out, "growths", (double)profile->uniquer_growths);
  }
  braid__json_end(out, '}');
}

static void json_advice(const Report *report) {
  Text *out = report->out;
  braid__json_add_number(out, "predicted_workers", report->advice.workers);
  json_seconds(out, "predicted_wall_s", report->advice.baseline_ns);
  json_seconds(out, "bound_s", report->advice.bound_ns);
  json_strings(out, "assumed_flags", &report->advice.assumed_flags);
  braid__json_begin(out, "advice", '[');
  BRAID_EACH (tip, report->advice.tips) {
    braid__json_begin(out, NULL, '{');
    braid__json_add_string(out, "kind", tip->kind);
    json_seconds(out, "gain_s", tip->gain_ns);
    braid__json_add_string(out, "text", tip->text);
    json_strings(out, "flags", &tip->flags);
    braid__json_end(out, '}');
  }
  braid__json_end(out, ']');
  json_curve(out, &report->advice.curve);
  char *caveat = predict_caveat(report->profile);
  braid__json_add_string(out, "caveat", caveat);
  free(caveat);
}

/* A step of a race has a line of the steps, and a word of the schedule, which begins with its
 * task's key. */
static void json_race(const Report *report) {
  Text *out = report->out;
  const Profile *profile = report->profile;
  braid__json_begin(out, "race", '{');
  braid__json_add_string(out, "text", profile_text(profile, profile->race));
  braid__json_begin(out, "steps", '[');
  const char *word = profile_text(profile, profile->race_schedule);
  for (const char *line = profile_text(profile, profile->race_steps), *end;
       (end = strchr(line, '\n')); line = end + 1) {
    braid__json_begin(out, NULL, '{');
    braid__json_add_unsigned(out, "task", strtoull(word, NULL, 10));
    braid__json_add_bytes(out, "text", line, (size_t)(end - line));
    braid__json_end(out, '}');
    word = strchrnul(word + (*word == ' '), ' ');
  }
  braid__json_end(out, ']');
  braid__json_end(out, '}');
}

static void write_race(const Report *report) {
  const Profile *profile = report->profile;
  char *sentence =
      braid__format("The check of determinism found a race, which --replay repeats: %s.",
                    profile_text(profile, profile->race));
  format_paragraph(report->out, sentence, 2);
  free(sentence);
}

void report_json_totals(Text *out, const Profile *profile) {
  json_seconds(out, "wall_s", profile->root.end_ns);
  json_seconds(out, "work_s", profile->root.work_ns);
  json_seconds(out, "span_s", profile->root.path_ns);
  if (profile->program) {
    json_seconds(out, "outside_s", profile->outside_ns);
    braid__json_add_string(out, "program", profile_text(profile, profile->program));
  }
  if (profile->file)
    braid__json_add_string(out, "file", profile_text(profile, profile->file));
  braid__json_add_string(out, "command", profile_text(profile, profile->command));
  braid__json_add_bool(out, "failed", profile->failed);
  braid__json_add_bool(out, "interrupted", profile->is_interrupted);
  braid__json_add_bool(out, "cut_off", profile->is_cut_off);
  braid__json_add_number(out, "dropped_events", (double)profile->dropped_events);
}

static void write_json(const Report *report) {
  Text *out = report->out;
  const Profile *profile = report->profile;
  report_json_totals(out, profile);
  braid__json_add_number(out, "parallelism", ratio(profile->root.work_ns, profile->root.path_ns));
  braid__json_add_string(out, "topology", profile_text(profile, profile->topology));
  braid__json_add_string(out, "policy", profile_text(profile, profile->policy));
  braid__json_add_string(out, "order", profile_text(profile, profile->order));
  braid__json_add_number(out, "workers", profile->workers);
  PhaseTimes phases = phases_as_traced(profile);
  json_phases(out, &phases);
  json_load(out, profile);
  braid__json_add_bool(out, "simulated", profile->is_simulated);
  braid__json_add_number(out, "cpus", profile->cpus);
  braid__json_add_number(out, "calibrated_cores", profile->calibration.cores);
  if (profile->race)
    json_race(report);
  if (report->summary.peak_bytes)
    braid__json_add_unsigned(out, "peak_allocated_bytes", report->summary.peak_bytes);
  json_workers(report);
  json_uniquer(report);
  table_json(&report->tables, "critical_path", &report->summary.critical);
  table_json(&report->tables, "passes", &report->summary.passes);
  table_json(&report->tables, "functions", &report->summary.functions);
  table_json(&report->tables, "module_passes", &report->summary.decisions);
  json_advice(report);
}

static void write_totals(const Report *report) {
  Text *out = report->out;
  const Profile *profile = report->profile;
  const Span *root = &profile->root;
  if (profile->command)
    format_paragraph(out, profile_text(profile, profile->command), 2);
  if (profile->is_cut_off)
    braid__text_puts(out, "The trace is cut off; this is what it has.\n");
  else if (profile->failed)
    braid__text_puts(out, "The run failed; this is what it did until then.\n");
  format_load(out, profile);
  if (profile->race)
    write_race(report);
  braid__text_printf(out, "\n  wall         %9s  on %s\n", format_duration(root->end_ns).text,
                     format_workers(profile->workers).text);
  if (profile->program)
    braid__text_printf(out, "  outside      %9s  %.0f%% of that, in which no MLIR pass ran\n",
                       format_duration(profile->outside_ns).text,
                       100 * ratio(profile->outside_ns, root->end_ns));
  braid__text_printf(out, "  work         %9s  all workers' busy time\n",
                     format_duration(root->work_ns).text);
  braid__text_printf(out, "  span         %9s  the critical path, which no more workers shorten\n",
                     format_duration(root->path_ns).text);
  braid__text_printf(out, "  parallelism  %9.2f  work / span\n",
                     ratio(root->work_ns, root->path_ns));
  if (report->summary.peak_bytes)
    braid__text_printf(out, "  memory      %10s  the most that was allocated at once\n",
                       format_bytes(report->summary.peak_bytes).text);
}

static void write_workers(const Report *report) {
  Text *out = report->out;
  braid__text_puts(out, "\nWorkers (busy time, share of the wall time)\n");
  BRAID_EACH (use, report->summary.workers) {
    table_begin_row(out, use->busy_ns, report->profile->root.end_ns);
    braid__text_printf(out, "%s %u: %" PRIu64 " tasks, %" PRIu64 " spawned by others\n",
                       use->thread < BRAID_MAX_WORKERS ? "worker" : "guest",
                       use->thread % BRAID_MAX_WORKERS, use->tasks, use->from_others);
  }
}

static void write_counts(const Report *report) {
  static const char *const headings[NUM_COUNTS][2] = {
      [COUNT_STEALS] = {"", "steals"},
      [COUNT_FAILED_STEALS] = {"failed", "steals"},
      [COUNT_SLEEPS] = {"", "sleeps"},
      [COUNT_WAKE_UPS] = {"woke", "others"},
      [COUNT_MAX_QUEUE_DEPTH] = {"deepest", "queue"},
      [COUNT_QUEUE_WAITS] = {"queue", "waits"},
      [COUNT_MAP_INSERTS] = {"map", "inserts"},
      [COUNT_MAP_LOST_RACES] = {"races", "lost"},
      [COUNT_MAP_WAITS] = {"map", "waits"}};
  Text *out = report->out;
  if (report->profile->counts.count == 0)
    return;
  for (int line = 0; line < 2; line++) {
    braid__text_printf(out, "%-13s", line == 0 ? "\nCounts" : "\n");
    for (WorkerCount count = 0; count < NUM_COUNTS; count++)
      braid__text_printf(out, " %7s", headings[count][line]);
  }
  BRAID_EACH (use, report->summary.workers) {
    braid__text_printf(out, "\n  %-6s%4u", use->thread < BRAID_MAX_WORKERS ? "worker" : "guest",
                       use->thread % BRAID_MAX_WORKERS);
    for (WorkerCount count = 0; count < NUM_COUNTS; count++)
      braid__text_printf(out, " %7" PRIu64, use->counts[count]);
  }
  braid__text_puts(out, "\n");
}

static void write_uniquer(const Report *report) {
  const Profile *profile = report->profile;
  if (has_uniquer_counts(profile))
    braid__text_printf(report->out,
                       "\nUniquer: %" PRIu64 " retries, %" PRIu64 " waits, %" PRIu64 " growths\n",
                       profile->uniquer_retries, profile->uniquer_waits, profile->uniquer_growths);
}

/* A declaration has spaces, so it gets a line of its own, from which it can be copied. */
static void write_tip(Text *out, const Tip *tip, int indent) {
  const char *flags = strstr(tip->text, "--declare=");
  char *prose =
      braid__copy_string(tip->text, flags ? (size_t)(flags - tip->text) : strlen(tip->text));
  format_paragraph(out, prose, indent);
  free(prose);
  if (!flags)
    return;
  braid__text_printf(out, "%*s", indent + 2, "");
  braid__text_add_printable(out, flags, strlen(flags) - strlen("."));
  braid__text_puts(out, "\n");
}

static void write_advice(const Report *report) {
  Text *out = report->out;
  const Advice *advice = &report->advice;
  braid__text_printf(out, "\nAdvice (predicted gain, out of %s on %s)\n",
                     format_duration(advice->baseline_ns).text,
                     format_workers(advice->workers).text);
  if (advice->assumed_flags.count) {
    char *flags = format_flags(&advice->assumed_flags);
    braid__text_printf(out, "  These figures are for the traced command with %s.\n", flags);
    free(flags);
  }
  BRAID_EACH (tip, advice->tips) {
    size_t row_start = out->length;
    table_begin_row(out, tip->gain_ns, advice->baseline_ns);
    write_tip(out, tip, (int)(out->length - row_start));
  }
  if (!advice->tips.count)
    braid__text_puts(out, "  No single change is predicted to make a difference.\n");
  braid__text_puts(out, "\n");
  char *caveat = predict_caveat(report->profile);
  format_paragraph(out, caveat, 0);
  free(caveat);
}

static void write_text(const Report *report) {
  const Span *root = &report->profile->root;
  const Summary *summary = &report->summary;
  write_totals(report);
  write_workers(report);
  write_counts(report);
  write_uniquer(report);
  table_write(&report->tables, "Critical path (share of the span)", &summary->critical,
              root->path_ns);
  table_write(&report->tables, "Passes and phases (share of the work)", &summary->passes,
              root->work_ns);
  table_write(&report->tables, "Functions (share of the work)", &summary->functions, root->work_ns);
  table_write(&report->tables, "Module passes (share of the work)", &summary->decisions,
              root->work_ns);
  write_advice(report);
}

static void write_report(Text *out, const Options *options, const Profile *profile,
                         void (*write)(const Report *)) {
  Report report = {out, profile, {out, &profile->names, options->top}, summarize(profile), {0}};
  report.advice = advise(profile, &report.summary, options_workers(options, profile),
                         profile->process ? NULL : options->traces[0]);
  write(&report);
  advice_destroy(&report.advice);
  summary_destroy(&report.summary);
}

void report_json(Text *out, const char *key, const Options *options, const Profile *profile) {
  braid__json_begin(out, key, '{');
  write_report(out, options, profile, write_json);
  braid__json_end(out, '}');
}

Problem command_report(const Options *options, const Profile *const *profiles, Text *out) {
  if (options->as_json)
    report_json(out, NULL, options, profiles[0]);
  else
    write_report(out, options, profiles[0], write_text);
  return NULL;
}
