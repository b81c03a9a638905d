/* braid-prof's command line, and its commands. */
#ifndef BRAID_PROF_OPTIONS_H
#define BRAID_PROF_OPTIONS_H

#include "predict/predict.h"
#include "support/problem.h"
#include "support/string_list.h"

typedef struct Options Options;

/* Writes to `out`, given a profile for each trace. */
typedef Problem CommandFn(const Options *options, const Profile *const *profiles, Text *out);

CommandFn command_report, command_simulate, command_policies, command_export, command_diff,
    command_html;

/* The same for all the compiles of a build. */
typedef void BuildCommandFn(const Options *options, const Build *build, Text *out);

BuildCommandFn command_report_build, command_html_build;

/* A --faster-pass or --faster-function, whose name has yet to be found in the trace. */
typedef struct Speedup {
  ChangeKind kind;
  const char *name;
  double factor;
} Speedup;

typedef enum ExportFormat { EXPORT_WFFORMAT, EXPORT_DOT, EXPORT_SPANS } ExportFormat;

struct Options {
  CommandFn *command;
  BuildCommandFn *build_command; /* null if the command takes only one compile */
  StringList words;              /* the command, then the traces */
  const char *const *traces;
  size_t num_traces;
  const char *compile;  /* as the user named it, or null */
  bool combines_traces; /* they are runs of one compile */
  const char *output, *simulated_trace, *plot;
  ExportFormat format;
  BRAID_ARRAY(unsigned) counts; /* these two are for `policies`, and empty by default */
  BRAID_ARRAY(const BraidPolicy *) policies;
  const char *calibration; /* a trace that lends its own */
  bool as_json;
  size_t top;                        /* the most rows in a table */
  BraidSimulationOptions simulation; /* zero where the user chose nothing */
  bool uses_measured_costs;
  Speedup speedups[MAX_CHANGES - 3];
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

/* The schedule to predict for: as asked, or else as traced. */
BraidSimulationOptions options_schedule(const Options *options, const Profile *profile);

#endif
