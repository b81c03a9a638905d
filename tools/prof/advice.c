#include "advice.h"

#include "format.h"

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

/* Keeps the tip if it makes the run noticeably shorter. Takes over `text`. */
static void offer(Adviser *adviser, const char *kind, uint64_t wall_ns, char *text) {
  uint64_t baseline = adviser->advice.baseline_ns;
  if (wall_ns + baseline / NOISE_PARTS < baseline)
    BRAID_PUSH(adviser->advice.tips, (Tip){kind, text, baseline - wall_ns});
  else
    free(text);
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

static void try_other_schedules(Adviser *adviser, const BraidGraph *graph) {
  BraidSimulationOptions standard = {.workers = adviser->schedule.workers};
  offer(adviser, "schedule", predict(graph, standard).wall_ns,
        braid__format("The default schedule balances this run better: use --sched=steal "
                      "--order=cost."));
  offer(adviser, "order-from", wall_with(adviser, (Change){.kind = MEASURED_COSTS}),
        braid__format("Costly work starts late. Give braid-opt this trace with --order-from, so "
                      "that it orders work by measured cost."));
}

static void try_splitting(Adviser *adviser, const Entry *entry) {
  const char *name = profile_text(adviser->profile, entry->pass);
  offer(adviser, "split-pass",
        wall_with(adviser, (Change){.kind = SPLIT_PASS, .name = entry->pass}),
        braid__format(
            "'%s' ran on the whole module on one thread, for %s. If it can work on each "
            "function alone, nest it under them, vet it with braid_pass_allow_split, or use "
            "--split-passes=%s, which may change the output.",
            name, format_duration(entry->ns).text, name));
}

static void try_faster_pass(Adviser *adviser, const Entry *entry) {
  const char *name = profile_text(adviser->profile, entry->pass);
  /* Braid's own overheads, which are in parentheses, and start-up are out of a user's hands. */
  if (name[0] == '(' || strcmp(name, "start-up") == 0 || strcmp(name, "verify") == 0)
    return;
  bool is_io = strcmp(name, "parse") == 0 || strcmp(name, "print") == 0;
  const char *hint = is_io ? " Bytecode may be faster than text." : "";
  offer(adviser, "pass", wall_with(adviser, (Change){FASTER_PASS, entry->pass, 2}),
        braid__format("'%s' is %.0f%% of the work; this is the gain if it were twice as fast.%s",
                      name, 100 * ratio(entry->ns, adviser->profile->root.work_ns), hint));
}

static void try_faster_function(Adviser *adviser, const Entry *entry) {
  offer(adviser, "function", wall_with(adviser, (Change){FASTER_FUNCTION, entry->function, 2}),
        braid__format("@%s takes %s; this is the gain if it were half the size.",
                      profile_text(adviser->profile, entry->function),
                      format_duration(entry->ns).text));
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

Advice advise(const Profile *profile, const Summary *summary, unsigned workers) {
  Adviser adviser = {profile, predict_as_traced(profile, workers), {.workers = workers}};
  BraidGraph *graph = predict_graph(profile, NULL, 0);
  adviser.advice.baseline_ns = predict(graph, adviser.schedule).wall_ns;
  adviser.advice.curve = predict_curve(graph, adviser.schedule);
  try_more_workers(&adviser);
  try_other_schedules(&adviser, graph);
  braid_graph_destroy(graph);

  try_entries(&adviser, &summary->module_passes, try_splitting);
  try_entries(&adviser, &summary->passes, try_faster_pass);
  try_entries(&adviser, &summary->functions, try_faster_function);
  offer(&adviser, "verify-each", wall_with(&adviser, (Change){.kind = NO_VERIFY_EACH}),
        braid__format("The verifier runs between passes. If you trust them, use "
                      "--verify-each=false."));
  BRAID_SORT(adviser.advice.tips, compare_tips);
  return adviser.advice;
}

void advice_destroy(Advice *advice) {
  BRAID_EACH (tip, advice->tips)
    free(tip->text);
  free(advice->tips.items);
}
