#include "options.h"

#include <getopt.h>
#include <stdio.h>

enum { DEFAULT_TOP = 10, EXIT_USAGE = 2 };
static const double min_speedup = 0.001, max_speedup = 1e9;

static const char help[] =
    "Usage: braid-prof COMMAND TRACE... [OPTION...]\n"
    "Explains a trace from braid-opt --trace=FILE. A TRACE of - is standard input.\n"
    "\n"
    "  report TRACE          where the time went, and what to change\n"
    "  simulate TRACE        predict the wall time on other workers, policies or orders\n"
    "  diff BEFORE AFTER     what got slower or faster\n"
    "  html TRACE -o FILE    a page with the timeline, which works offline\n"
    "\n"
    "  -o, --output=FILE     write to FILE instead of standard output\n"
    "  --json                write JSON (report, simulate, diff)\n"
    "  --top=N               rows in each table; default 10, 0 for all (report, diff, html)\n"
    "  -j, --workers=N       predict for N workers; default those of the traced machine\n"
    "                        (report, simulate, html)\n"
    "  -h, --help, --version\n"
    "\n"
    "For simulate:\n"
    "  --sched=POLICY        as for braid-opt; default that of the trace\n"
    "  --load-policy=FILE    load a policy written in C\n"
    "  --order=ORDER         cost, source, or measured, which is what --order-from gives\n"
    "  --faster-pass=NAME[=FACTOR]\n"
    "  --faster-function=SYMBOL[=FACTOR]\n"
    "                        suppose that it ran FACTOR times as fast; default 2\n";

static const struct option flags[] = {
    {"output", required_argument, NULL, 'o'},
    {"json", no_argument, NULL, 'J'},
    {"top", required_argument, NULL, 'T'},
    {"workers", required_argument, NULL, 'j'},
    {"sched", required_argument, NULL, 'S'},
    {"load-policy", required_argument, NULL, 'L'},
    {"order", required_argument, NULL, 'O'},
    {"faster-pass", required_argument, NULL, 'P'},
    {"faster-function", required_argument, NULL, 'F'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

typedef struct Command {
  const char *name;
  CommandFn *run;
  size_t num_traces;
  const char *flags; /* the letters of those that it takes */
} Command;

static const Command commands[] = {
    {"report", command_report, 1, "oJTj"},
    {"simulate", command_simulate, 1, "oJjSLOPF"},
    {"diff", command_diff, 2, "oJT"},
    {"html", command_html, 1, "oTj"},
};

__attribute__((format(printf, 1, 2))) _Noreturn static void reject(const char *format, ...) {
  Text message = {0};
  va_list arguments;
  va_start(arguments, format);
  braid__text_vprintf(&message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "braid-prof: error: %s; see braid-prof --help\n", braid__text_string(&message));
  free(message.data);
  exit(EXIT_USAGE);
}

static unsigned read_number(const char *flag, const char *text, unsigned min, unsigned max) {
  char *end;
  long long number = strtoll(text, &end, 10);
  if (end == text || *end || number < min || number > max)
    reject("%s takes a number from %u to %u, not '%s'", flag, min, max, text);
  return (unsigned)number;
}

static const BraidPolicy *read_policy(const char *name) {
  const BraidPolicy *policy = braid_policy_find(name);
  if (policy)
    return policy;
  static Text known; /* it is never freed, since `reject` exits */
  known.length = 0;
  for (size_t i = 0; (policy = braid_policy_at(i)); i++)
    braid__text_printf(&known, "%s%s", i ? ", " : "", policy->name);
  reject("unknown policy '%s' (known: %s)", name, braid__text_string(&known));
}

static void load_policy(const char *path) {
  char *problem = braid_policy_load(path);
  if (problem)
    reject("cannot load policy '%s': %s", path, problem);
}

static void read_order(Options *options, const char *name) {
  options->uses_measured_costs = strcmp(name, "measured") == 0;
  if (options->uses_measured_costs || strcmp(name, "cost") == 0)
    options->simulation.order = BRAID_ORDER_COST;
  else if (strcmp(name, "source") == 0)
    options->simulation.order = BRAID_ORDER_SOURCE;
  else
    reject("--order takes cost, source or measured, not '%s'", name);
}

/* A symbol may hold '=', so only a number after the last one is a factor. */
static void read_wish(Options *options, ChangeKind kind, char *text) {
  if (options->num_wishes == BRAID_COUNT(options->wishes))
    reject("at most %zu things can be made faster at once", options->num_wishes);
  Wish wish = {kind, text + (kind == FASTER_FUNCTION && text[0] == '@'), 2};
  char *equals = strrchr(text, '='), *end = NULL;
  double factor = equals ? strtod(equals + 1, &end) : 0;
  if (equals && end != equals + 1 && !*end) {
    if (!(factor >= min_speedup && factor <= max_speedup))
      reject("the factor in '%s' must lie between %g and %g", text, min_speedup, max_speedup);
    wish.speedup = factor;
    *equals = '\0';
  }
  options->wishes[options->num_wishes++] = wish;
}

static void read_flag(Options *options, int letter, char *value) {
  switch (letter) {
  case 'o':
    options->output = value;
    break;
  case 'J':
    options->as_json = true;
    break;
  case 'T':
    options->top = read_number("--top", value, 0, UINT32_MAX);
    options->top = options->top ? options->top : SIZE_MAX;
    break;
  case 'j':
    options->simulation.workers = read_number("-j", value, 1, BRAID_MAX_WORKERS);
    break;
  case 'L':
    load_policy(value);
    break;
  case 'O':
    read_order(options, value);
    break;
  case 'P':
  case 'F':
    read_wish(options, letter == 'P' ? FASTER_PASS : FASTER_FUNCTION, value);
    break;
  default:
    fputs(letter == 'V' ? "braid-prof " BRAID_VERSION "\n" : help, stdout);
    exit(EXIT_SUCCESS);
  }
}

static const Command *find_command(const char *name) {
  for (size_t i = 0; name && i < BRAID_COUNT(commands); i++)
    if (strcmp(commands[i].name, name) == 0)
      return &commands[i];
  if (name)
    reject("'%s' is not a command: use report, simulate, diff or html", name);
  reject("name a command: report, simulate, diff or html");
}

Options options_read(int argc, char **argv) {
  Options options = {.top = DEFAULT_TOP};
  const char *policy = NULL;
  bool given['z' + 1] = {0};
  for (int letter; (letter = getopt_long(argc, argv, ":o:j:h", flags, NULL)) != -1;) {
    if (letter == ':')
      reject("'%s' needs a value", argv[optind - 1]);
    if (letter == '?')
      reject("unknown option '%s'", argv[optind - 1]);
    if (letter == 'S') /* A later flag may yet load it. */
      policy = optarg;
    else
      read_flag(&options, letter, optarg);
    given[letter] = true;
  }
  if (policy)
    options.simulation.policy = read_policy(policy);

  const Command *command = find_command(argv[optind++]);
  for (const struct option *flag = flags; flag->name; flag++)
    if (given[flag->val] && !strchr(command->flags, flag->val))
      reject("%s does not take --%s", command->name, flag->name);
  if ((size_t)(argc - optind) != command->num_traces)
    reject("%s takes %s", command->name, command->num_traces == 1 ? "one trace" : "two traces");
  if (command->run == command_html && !options.output)
    reject("html needs -o FILE");
  options.command = command->run;
  while (optind < argc)
    options.traces[options.num_traces++] = argv[optind++];
  return options;
}
