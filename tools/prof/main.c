/* braid-prof: loads the traces, runs a command on them and writes its output. */
#include "options.h"
#include "support/collisions.h"
#include "support/output.h"
#include "support/stack.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

static Problem load(Profile *profile, const char *path) {
  Problem problem = profile_load(profile, path);
  if (!problem && profile->dropped_events)
    fprintf(stderr,
            "braid-prof: warning: '%s' reached its size limit and dropped %" PRIu64
            " events, so these figures are incomplete\n",
            path, profile->dropped_events);
  return problem;
}

static Problem borrow_calibration(Profile *profile, const char *path) {
  Profile lender;
  Problem problem = profile_load(&lender, path);
  if (!problem && !lender.calibration.cores)
    problem = braid__problem("'%s' has no calibration; record it with --calibrate", path);
  if (!problem)
    profile_calibrate(profile, &lender.calibration);
  profile_destroy(&lender);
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

static Problem run(const Options *options) {
  Profile profiles[MAX_TRACES];
  size_t loaded = 0;
  Problem problem = check_files(options);
  for (; !problem && loaded < options->num_traces; loaded++)
    problem = load(&profiles[loaded], options->traces[loaded]);
  if (!problem && options->calibration)
    problem = borrow_calibration(&profiles[0], options->calibration);

  Text out = {0};
  if (!problem)
    problem = options->command(options, profiles, &out);
  if (options->as_json)
    braid__text_puts(&out, "\n");
  if (!problem)
    problem = save(options, &out);
  free(out.data);
  while (loaded > 0)
    profile_destroy(&profiles[--loaded]);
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
