#include "commands/options.h"

#include "driver/flags/shared.h"

#include <limits.h>

enum { DEFAULT_TOP = 10 };
static const double min_speedup = 0.001, max_speedup = 1e9;

static Problem read_top(const FlagUse *use) {
  unsigned rows = 0;
  Problem problem = braid__read_into(use, braid__read_unsigned, &rows);
  if (!problem)
    *(size_t *)use->field = rows ? rows : SIZE_MAX;
  return problem;
}

/* The next four have the whole of the options as their field. */

static Problem read_order(const FlagUse *use) {
  enum { COST, SOURCE, MEASURED };
  Options *options = use->field;
  unsigned choice = COST;
  Problem problem = braid__read_into(use, braid__read_choice, &choice);
  options->uses_measured_costs = choice == MEASURED;
  options->simulation.order = choice == SOURCE ? BRAID_ORDER_SOURCE : BRAID_ORDER_COST;
  return problem;
}

/* A symbol may hold '=', so only a number after the last one is a factor. */
static Problem read_speedup(const FlagUse *use, ChangeKind kind) {
  Options *options = use->field;
  char *text = use->value;
  if (options->num_speedups == BRAID_COUNT(options->speedups))
    return braid__problem("at most %zu things can be made faster at once", options->num_speedups);
  Speedup speedup = {kind, text + (kind == FASTER_FUNCTION && text[0] == '@'), 2};
  char *equals = strrchr(text, '='), *end = NULL;
  double factor = equals ? strtod(equals + 1, &end) : 0;
  if (equals && end != equals + 1 && !*end) {
    if (!(factor >= min_speedup && factor <= max_speedup))
      return braid__flag_refuse(use, "a factor from %g to %g", min_speedup, max_speedup);
    speedup.factor = factor;
    *equals = '\0';
  }
  options->speedups[options->num_speedups++] = speedup;
  return NULL;
}

static Problem read_faster_pass(const FlagUse *use) { return read_speedup(use, FASTER_PASS); }

static Problem read_faster_function(const FlagUse *use) {
  return read_speedup(use, FASTER_FUNCTION);
}

/* Reads each part of a list with `read`, into the whole of the options. */
static Problem read_each(const FlagUse *use, FlagReader *read) {
  StringList parts = {0};
  Problem problem = braid__read_into(use, braid__read_list, &parts);
  for (size_t i = 0; i < parts.count && !problem; i++)
    problem = read(&(FlagUse){use->flag, use->name, parts.items[i], use->field});
  braid__list_free(&parts);
  return problem;
}

static Problem read_count(const FlagUse *use) {
  unsigned count = 0;
  Problem problem = braid__read_into(use, braid__read_unsigned, &count);
  if (!problem)
    BRAID_PUSH(((Options *)use->field)->counts, count);
  return problem;
}

static Problem read_policy(const FlagUse *use) {
  const BraidPolicy *policy = NULL;
  Problem problem = braid__read_into(use, braid__read_policy, (void *)&policy);
  if (!problem)
    BRAID_PUSH(((Options *)use->field)->policies, policy);
  return problem;
}

static Problem read_counts(const FlagUse *use) { return read_each(use, read_count); }

static Problem read_policies(const FlagUse *use) { return read_each(use, read_policy); }

typedef enum FlagIndex {
  WORD,
  OUTPUT,
  COMPILE,
  JSON,
  TOP,
  WORKERS,
  SCHED,
  LOAD_POLICY,
  ORDER,
  PASS,
  FUNCTION,
  CALIBRATION,
  TRACE,
  GRAIN,
  COUNTS,
  POLICIES,
  PLOT,
  FORMAT,
} FlagIndex;

#define AT(field) offsetof(Options, field)

static const Flag flags[] = {
    [WORD] = {"argument", braid__read_word, AT(words), .syntax = FLAG_POSITIONAL},
    [OUTPUT] = BRAID_FLAG_OUTPUT(AT(output), .alias = "output",
                                 .help = "write to FILE instead of standard output"),
    [COMPILE] = {"compile", braid__read_text, AT(compile), "NUMBER|FILE",
                 .help = "one compile of a build, as report ranks them"},
    [JSON] = {"json", braid__read_switch, AT(as_json), .help = "write JSON", .syntax = FLAG_SWITCH},
    [TOP] = {"top", read_top, AT(top), "N", "rows in each table; default 10, 0 for all",
             .most = UINT_MAX},
    [WORKERS] = BRAID_FLAG_WORKERS(AT(simulation.workers), .alias = "workers",
                                   .help = "predict for N workers; default those of the\n"
                                           "traced machine"),
    [SCHED] =
        BRAID_FLAG_SCHED(AT(simulation.policy), .help = "the policy; default that of the trace"),
    [LOAD_POLICY] = BRAID_FLAG_LOAD_POLICY,
    [ORDER] = {"order", read_order, 0, "cost|source|measured",
               .help = "the last is what --order-from gives"},
    [PASS] = {"faster-pass", read_faster_pass, 0, "NAME[=FACTOR]",
              .help = "suppose that it ran FACTOR times as fast;\ndefault 2"},
    [FUNCTION] = {"faster-function", read_faster_function, 0, "SYMBOL[=FACTOR]",
                  .help = "likewise"},
    [CALIBRATION] = {"calibration", braid__read_text, AT(calibration), "TRACE",
                     .help = "use the calibration of another trace"},
    [TRACE] = {"trace", braid__read_text, AT(simulated_trace), "FILE",
               .help = "write the simulated schedule as a trace"},
    [GRAIN] = {"grain", braid__read_uint64, AT(simulation.grain), "OPS",
               "the size of a shard; 1 for one child each", .least = 1, .most = UINT32_MAX},
    [COUNTS] = {"counts", read_counts, 0, "N,...", "the workers in each column (policies)",
                .least = 1, .most = BRAID_MAX_WORKERS},
    [POLICIES] = {"policies", read_policies, 0, "POLICY,...", .help = "the rows; default all"},
    [PLOT] = {"plot", braid__read_text, AT(plot), "FILE", .help = "draw that table as SVG"},
    [FORMAT] = {"format", braid__read_choice, AT(format), "wfformat|dot|spans",
                .help = "what to export"},
    {0},
};

static const CommandLine command_line = {
    .usage = "COMMAND TRACE... [OPTION...]\n"
             "Explains a trace that --trace=FILE wrote. A TRACE of - is standard input.\n"
             "\n"
             "  report TRACE          where the time went, and what to change\n"
             "  simulate TRACE...     predict the wall time on other workers or schedules\n"
             "  policies TRACE...     how far each policy is from the optimum\n"
             "  export TRACE          the task graph, or the spans\n"
             "  diff BEFORE AFTER     what got slower or faster\n"
             "  html TRACE -o FILE    a page with the timeline, which works offline\n"
             "\n",
    .flags = flags,
    .epilogue =
        "\nSeveral traces of one compile give a better prediction, with an interval. A task "
        "graph\nin WfFormat may stand for a trace.\n",
    .version = " " BRAID_VERSION,
};

typedef struct Command {
  const char *name;
  CommandFn *run;
  size_t num_traces; /* 0 for any number, which are combined */
  uint64_t flags;    /* a bit for each that it takes, beside WORD, OUTPUT and COMPILE */
  BuildCommandFn *run_on_build;
} Command;

enum { SCHEDULING = 1 << JSON | 1 << LOAD_POLICY | 1 << ORDER | 1 << CALIBRATION | 1 << GRAIN };

#define COMMAND_NAMES "report, simulate, policies, export, diff or html"

static const Command commands[] = {
    {"report", command_report, 1, 1 << JSON | 1 << TOP | 1 << WORKERS, command_report_build},
    {"simulate", command_simulate, 0,
     SCHEDULING | 1 << WORKERS | 1 << SCHED | 1 << PASS | 1 << FUNCTION | 1 << TRACE, NULL},
    {"policies", command_policies, 0, SCHEDULING | 1 << COUNTS | 1 << POLICIES | 1 << PLOT, NULL},
    {"export", command_export, 1, 1 << FORMAT | 1 << WORKERS | 1 << GRAIN, NULL},
    {"diff", command_diff, 2, 1 << JSON | 1 << TOP, NULL},
    {"html", command_html, 1, 1 << TOP | 1 << WORKERS, command_html_build},
};

static Problem choose(Options *options, const Command *command, uint64_t given) {
  for (FlagIndex i = JSON; flags[i].name; i++)
    if ((given & ~command->flags) >> i & 1)
      return braid__problem("%s does not take --%s", command->name,
                            flags[i].alias ? flags[i].alias : flags[i].name);
  size_t count = options->words.count - 1;
  if (command->num_traces ? count != command->num_traces : count == 0)
    return braid__problem(
        "%s takes %s", command->name,
        (const char *[]){"one trace or more", "one trace", "two traces"}[command->num_traces]);
  if (options->simulated_trace && (count > 1 || options->simulation.grain))
    return braid__problem("--trace writes the tasks of one trace as they are, for a replay; so it "
                          "takes neither --grain nor a second trace");
  options->command = command->run;
  options->build_command = command->run_on_build;
  options->traces = braid__list_view(&options->words) + 1;
  options->num_traces = count;
  options->combines_traces = command->num_traces == 0;
  return NULL;
}

Problem options_read(int argc, char **argv, Options *options) {
  *options = (Options){.top = DEFAULT_TOP};
  uint64_t given = 0;
  Problem problem = braid__flags_parse(&command_line, argc, argv, options, &given);
  if (problem)
    return problem;
  if (options->words.count == 0)
    return braid__problem("name a command: " COMMAND_NAMES);
  const char *name = options->words.items[0];
  for (size_t i = 0; i < BRAID_COUNT(commands); i++)
    if (strcmp(commands[i].name, name) == 0)
      return choose(options, &commands[i], given);
  return braid__problem("'%s' is not a command: use " COMMAND_NAMES, name);
}

void options_destroy(Options *options) {
  braid__list_free(&options->words);
  free(options->counts.items);
  free((void *)options->policies.items);
}

BraidSimulationOptions options_schedule(const Options *options, const Profile *profile) {
  BraidSimulationOptions chosen = predict_as_traced(profile, options_workers(options, profile));
  if (options->simulation.policy)
    chosen.policy = options->simulation.policy;
  if (options->simulation.policy || options->simulation.order)
    chosen.order = options->simulation.order;
  chosen.grain = options->simulation.grain;
  return chosen;
}
