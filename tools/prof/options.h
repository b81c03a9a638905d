/* braid-prof's command line, and its commands. */
#ifndef BRAID_PROF_OPTIONS_H
#define BRAID_PROF_OPTIONS_H

#include "predict.h"
#include "support/problem.h"
#include "support/string_list.h"

enum { MAX_TRACES = 2 };

typedef struct Options Options;

/* Writes to `out`, given a profile for each trace. */
typedef Problem CommandFn(const Options *options, const Profile *const *profiles, Text *out);

CommandFn command_report, command_simulate, command_diff, command_html;

/* The same for all the compiles of a build. */
typedef void BuildCommandFn(const Options *options, const Build *build, Text *out);

BuildCommandFn command_report_build, command_html_build;

/* A --faster-pass or --faster-function, whose name has yet to be found in the trace. */
typedef struct Speedup {
  ChangeKind kind;
  const char *name;
  double factor;
} Speedup;

struct Options {
  CommandFn *command;
  BuildCommandFn *build_command; /* null if the command takes only one compile */
  StringList words;              /* the command, then the traces */
  const char *const *traces;
  size_t num_traces;
  const char *compile; /* as the user named it, or null */
  const char *output, *simulated_trace;
  const char *calibration; /* a trace that lends its own */
  bool as_json;
  size_t top;                        /* the most rows in a table */
  BraidSimulationOptions simulation; /* zero where the user chose nothing */
  bool uses_measured_costs;
  Speedup speedups[MAX_CHANGES - 2];
  size_t num_speedups;
};

/* Exits after --help or --version. The options point into `argv`, and must be destroyed even after
 * a problem. */
BRAID_MUST_USE Problem options_read(int argc, char **argv, Options *options);
void options_destroy(Options *options);

/* The workers to predict for: as asked, or else all that the traced machine offered. */
static inline unsigned options_workers(const Options *options, const Profile *profile) {
  unsigned asked = options->simulation.workers;
  return asked ? asked : BRAID_MAX(profile->workers, profile->cpus);
}

#endif
