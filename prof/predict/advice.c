#include "predict/advice.h"

#include "format.h"
#include "predict/serial_advice.h"

enum {
  /* A gain below one part in this many is within the noise of a run. */
  NOISE_PARTS = 50,
  /* The entries of a table that are tried. Each costs a simulation. */
  CANDIDATES = 3,
};
/* More workers are advised up to where the wall time is within this factor of the best. */
static const double near_best = 1.05;

typedef struct Adviser {
  const Profile *profile;
  BraidSimulationOptions schedule;
  Advice advice;
} Adviser;

/* Keeps the tip if it makes the run noticeably shorter. Takes over its text and flags. */
static void offer_tip(Adviser *adviser, uint64_t wall_ns, Tip tip) {
  uint64_t baseline = adviser->advice.baseline_ns;
  if (wall_ns + baseline / NOISE_PARTS < baseline) {
    tip.gain_ns = baseline - wall_ns;
    BRAID_PUSH(adviser->advice.tips, tip);
    return;
  }
  free(tip.text);
  braid__list_free(&tip.flags);
}

static void offer(Adviser *adviser, const char *kind, uint64_t wall_ns, char *text) {
  offer_tip(adviser, wall_ns, (Tip){kind, .text = text});
}

/* The text is `reason`, and then a sentence that names the flags. Takes over the flags. */
static void offer_flags(Adviser *adviser, const char *kind, uint64_t wall_ns, const char *reason,
                        StringList flags) {
  char *typed = format_flags(&flags);
  offer_tip(adviser, wall_ns,
            (Tip){kind, braid__format("%s Use %s.", reason, typed), .flags = flags});
  free(typed);
}

/* A list of the one flag that is `name` and then `value`. */
static StringList flag(const char *name, const char *value) {
  StringList flags = {0};
  char *word = braid__format("%s%s", name, value);
  braid__list_add(&flags, word);
  free(word);
  return flags;
}

static bool steals(const BraidSimulationOptions *schedule) {
  return strcmp(schedule->policy->name, "steal") == 0;
}

static StringList assumed_flags(const Profile *profile, const BraidSimulationOptions *schedule) {
  StringList flags = {0};
  if (schedule->workers != profile->workers) {
    char *workers = braid__format("-j%u", schedule->workers);
    braid__list_add(&flags, workers);
    free(workers);
  }
  if (steals(schedule) && profile->policy &&
      strcmp(profile_text(profile, profile->policy), "steal") != 0) {
    braid__list_add(&flags, "--sched=steal");
    braid__list_add(&flags, "--order=cost");
  }
  return flags;
}

static uint64_t wall_with(const Adviser *adviser, Change change) {
  BraidGraph *graph = predict_graph(adviser->profile, &change, 1);
  BraidSimulationOptions schedule = adviser->schedule;
  if (change.kind == MEASURED_COSTS)
    schedule.order = BRAID_ORDER_COST;
  uint64_t wall_ns = predict(graph, schedule).wall_ns;
  braid_graph_destroy(graph);
  return wall_ns;
}

static void try_more_workers(Adviser *adviser) {
  const uint64_t *walls = adviser->advice.curve.wall_ns;
  unsigned knee = 0;
  while ((double)walls[knee] > near_best * (double)walls[CURVE_POINTS - 1])
    knee++;
  if (1u << knee > adviser->schedule.workers)
    offer(adviser, "workers", walls[knee],
          braid__format("More cores would help: %s would take %s, and more than that add little.",
                        format_workers(1u << knee).text, format_duration(walls[knee]).text));
}

static void try_default_schedule(Adviser *adviser, const BraidGraph *graph) {
  BraidSimulationOptions standard = adviser->schedule;
  StringList flags = {0};
  if (!steals(&standard))
    braid__list_add(&flags, "--sched=steal");
  if (standard.order != BRAID_ORDER_COST)
    braid__list_add(&flags, "--order=cost");
  if (!flags.count)
    return;
  standard.policy = braid_policy_find("steal");
  standard.order = BRAID_ORDER_COST;
  offer_flags(adviser, "schedule", predict(graph, standard).wall_ns,
              "The default schedule balances this run better.", flags);
}

/* braid-opt refuses --order-from with --order=source, which a later --order overrides. */
static void try_measured_costs(Adviser *adviser, const char *path) {
  /* A fixed partition gains or loses by the luck of the deal, which the next run does not repeat.
   */
  if (adviser->schedule.policy == braid_policy_find("static"))
    return;
  uint64_t wall_ns = wall_with(adviser, (Change){.kind = MEASURED_COSTS});
  if (!path || strcmp(path, "-") == 0) {
    offer(adviser, "order-from", wall_ns,
          braid__format("Costly work starts late. %s and report on the file, to get "
                        "the flags that order work by what it took.",
                        path ? "Save this trace" : "Trace this compile alone"));
    return;
  }
  StringList flags = flag("--order-from=", path);
  if (adviser->schedule.order != BRAID_ORDER_COST)
    braid__list_add(&flags, "--order=cost");
  offer_flags(adviser, "order-from", wall_ns,
              "Costly work starts late, and this trace can order it by what it took.", flags);
}

static void try_auto_split(Adviser *adviser) {
  if (names_find(&adviser->profile->names, "auto-split"))
    offer_flags(adviser, "auto-split", wall_with(adviser, (Change){.kind = AUTO_SPLIT}),
                "Splitting is off, so module passes that are safe to split ran on one thread.",
                flag("--auto-split=", "true"));
}

static void try_no_verifier(Adviser *adviser) {
  offer_flags(adviser, "verify-each", wall_with(adviser, (Change){.kind = NO_VERIFY_EACH}),
              "The verifier runs between passes, which you can do without if you trust them.",
              flag("--verify-each=", "false"));
}

static void try_faster_pass(Adviser *adviser, const Entry *entry) {
  const char *name = profile_text(adviser->profile, entry->pass);
  /* Braid's own overheads, which are in parentheses, and start-up are out of a user's hands. */
  if (name[0] == '(' || strcmp(name, "start-up") == 0 || strcmp(name, "verify") == 0)
    return;
  offer(adviser, "pass", wall_with(adviser, (Change){FASTER_PASS, entry->pass, 2}),
        braid__format("'%s' is %.0f%% of the work; this is the gain if it were twice as fast.",
                      name, 100 * ratio(entry->ns, adviser->profile->root.work_ns)));
}

static void try_faster_function(Adviser *adviser, const Entry *entry) {
  offer(adviser, "function", wall_with(adviser, (Change){FASTER_FUNCTION, entry->function, 2}),
        braid__format("@%s takes %s; this is the gain if it were half the size.",
                      profile_text(adviser->profile, entry->function),
                      format_duration(entry->ns).text));
}

static uint64_t time_of(const Summary *summary, Name function) {
  BRAID_EACH (entry, summary->functions)
    if (entry->function == function)
      return entry->ns;
  return 0;
}

/* A module pass is charged to no function, so the gain may be understated, and even 0. */
static void advise_outlining(Adviser *adviser, const Summary *summary) {
  const Profile *profile = adviser->profile;
  const Span *giant = NULL;
  BRAID_EACH (span, profile->spans)
    if (span->before && (!giant || span->start_ns > giant->start_ns))
      giant = span;
  if (!giant || names_find(&profile->names, "braid-outline"))
    return;
  Text text = {0};
  double share = ratio(time_of(summary, giant->symbol), profile->root.work_ns);
  braid__text_printf(&text, "One function, @%s, holds ", profile_text(profile, giant->symbol));
  if (share > 0.5)
    braid__text_printf(&text, "%.0f%% of the work", 100 * share);
  else
    braid__text_puts(&text, "most of the ops");
  braid__text_printf(
      &text,
      ", and a function gets one thread. Put braid-outline in the module's pipeline, "
      "before '%s'. This is the gain if the function's work were spread over the "
      "workers; sharing its equal pieces gains more.",
      profile_text(profile, giant->before));
  uint64_t baseline = adviser->advice.baseline_ns,
           wall_ns = wall_with(adviser,
                               (Change){FASTER_FUNCTION, giant->symbol, adviser->schedule.workers});
  BRAID_PUSH(adviser->advice.tips, (Tip){"outline", braid__text_string(&text),
                                         .gain_ns = baseline - BRAID_MIN(wall_ns, baseline)});
}

static void try_entries(Adviser *adviser, const Table *table,
                        void (*try_entry)(Adviser *, const Entry *)) {
  for (size_t i = 0; i < BRAID_MIN(table->count, CANDIDATES); i++)
    if (table->items[i].ns > adviser->advice.baseline_ns / NOISE_PARTS)
      try_entry(adviser, &table->items[i]);
}

static int compare_tips(const void *left, const void *right) {
  const Tip *a = left, *b = right;
  return a->gain_ns != b->gain_ns ? BRAID_COMPARE(b->gain_ns, a->gain_ns)
                                  : strcmp(a->text, b->text);
}

Advice advise(const Profile *profile, const Summary *summary, unsigned workers, const char *path) {
  Adviser adviser = {profile, predict_as_traced(profile, workers), {.workers = workers}};
  adviser.advice.assumed_flags = assumed_flags(profile, &adviser.schedule);
  BraidGraph *graph = predict_graph(profile, NULL, 0);
  adviser.advice.baseline_ns = predict(graph, adviser.schedule).wall_ns;
  adviser.advice.bound_ns = braid_graph_bound(graph, &adviser.schedule);
  adviser.advice.curve = predict_curve(graph, adviser.schedule);
  try_more_workers(&adviser);
  try_default_schedule(&adviser, graph);
  braid_graph_destroy(graph);

  try_measured_costs(&adviser, path);
  try_auto_split(&adviser);
  advise_outlining(&adviser, summary);
  advise_on_serial_work(&adviser.advice, profile, adviser.schedule,
                        adviser.advice.baseline_ns / NOISE_PARTS);
  try_entries(&adviser, &summary->passes, try_faster_pass);
  try_entries(&adviser, &summary->functions, try_faster_function);
  if (!profile->program) /* an attached program decides that itself */
    try_no_verifier(&adviser);
  BRAID_SORT(adviser.advice.tips, compare_tips);
  return adviser.advice;
}

void advice_destroy(Advice *advice) {
  BRAID_EACH (tip, advice->tips) {
    free(tip->text);
    braid__list_free(&tip->flags);
  }
  braid__list_free(&advice->assumed_flags);
  free(advice->tips.items);
}
