/* braid-prof: loads the traces, runs a command on them and writes its output. */
#include "options.h"
#include "selection.h"
#include "support/collisions.h"
#include "support/output.h"
#include "support/stack.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

static void warn_if_incomplete(const char *path, const Profile *profiles, size_t count) {
  uint64_t dropped_events = 0;
  size_t num_cut_off = 0;
  for (size_t i = 0; i < count; i++) {
    dropped_events += profiles[i].dropped_events;
    num_cut_off += profiles[i].is_cut_off;
  }
  if (dropped_events)
    fprintf(stderr,
            "braid-prof: warning: '%s' reached its size limit and dropped %" PRIu64
            " events, so these figures are incomplete\n",
            path, dropped_events);
  if (num_cut_off)
    fprintf(stderr, "braid-prof: warning: %s'%s' is cut off, so these figures are incomplete\n",
            count > 1 ? "a compile of " : "", path);
}

static Problem borrow_calibration(Build *build, const char *path) {
  Build lender;
  Problem problem = build_load(&lender, path);
  if (!problem && !lender.items[0].calibration.cores)
    problem = braid__problem("'%s' has no calibration; record it with --calibrate", path);
  BRAID_EACH (profile, *build)
    if (!problem)
      profile_calibrate(profile, &lender.items[0].calibration);
  build_destroy(&lender);
  return problem;
}

static const char *output_of(const Options *options) {
  return options->output ? options->output : "-";
}

static Problem check_files(const Options *options) {
  enum { OTHER_FILES = 3 };
  FileUse uses[OTHER_FILES + MAX_TRACES] = {
      {"the output", output_of(options), .access = FILE_WRITTEN},
      {"the simulated trace", options->simulated_trace, .access = FILE_WRITTEN_ALONE},
      {"the calibration", options->calibration, .access = FILE_READ}};
  for (size_t i = 0; i < options->num_traces; i++)
    uses[OTHER_FILES + i] = (FileUse){"the trace", options->traces[i], .access = FILE_READ};
  return braid__find_collision(uses, OTHER_FILES + options->num_traces);
}

static Problem save(const Options *options, const Text *text) {
  if (ferror(stderr))
    return braid__problem("cannot write standard error");
  const char *path = output_of(options);
  int error = braid__output_save(path, text->data, text->length);
  return error ? braid__problem("cannot write '%s': %s", path, strerror(error)) : NULL;
}

static Problem run_command(const Options *options, const Build *builds, Text *out) {
  if (builds->count > 1 && !options->compile && options->build_command) {
    warn_if_incomplete(options->traces[0], builds->items, builds->count);
    options->build_command(options, builds, out);
    return NULL;
  }
  const Profile *profiles[MAX_TRACES];
  Problem problem = select_compiles(options, builds, profiles);
  if (problem)
    return problem;
  for (size_t i = 0; i < options->num_traces; i++)
    warn_if_incomplete(options->traces[i], profiles[i], 1);
  return options->command(options, profiles, out);
}

static Problem run(const Options *options) {
  Build builds[MAX_TRACES] = {0};
  size_t loaded = 0;
  Problem problem = check_files(options);
  for (; !problem && loaded < options->num_traces; loaded++)
    problem = build_load(&builds[loaded], options->traces[loaded]);
  if (!problem && options->calibration)
    problem = borrow_calibration(&builds[0], options->calibration);

  Text out = {0};
  if (!problem)
    problem = run_command(options, builds, &out);
  if (options->as_json)
    braid__text_puts(&out, "\n");
  if (!problem)
    problem = save(options, &out);
  free(out.data);
  while (loaded > 0)
    build_destroy(&builds[--loaded]);
  return problem;
}

int main(int argc, char **argv) {
  braid__name_program("braid-prof");
  signal(SIGPIPE, SIG_IGN); /* so that a failed write is reported like any other */
  signal(SIGXFSZ, SIG_IGN);
  braid__deepen_stack();
  Options options;
  int status = EXIT_USAGE;
  if (braid__report(options_read(argc, argv, &options)))
    status = braid__report(run(&options)) ? EXIT_SUCCESS : EXIT_FAILURE;
  options_destroy(&options);
  return status;
}
