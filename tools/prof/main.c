/* braid-prof: loads the traces, runs a command on them and writes its output. */
#include "commands/run.h"
#include "support/collisions.h"
#include "support/output.h"
#include "support/stack.h"

#include <signal.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

static const char *output_of(const Options *options) {
  return options->output ? options->output : "-";
}

static Problem check_files(const Options *options) {
  BRAID_ARRAY(FileUse) uses = {0};
  BRAID_PUSH(uses, (FileUse){"the output", output_of(options), .access = FILE_WRITTEN});
  BRAID_PUSH(uses, (FileUse){"the simulated trace", options->simulated_trace,
                             .access = FILE_WRITTEN_ALONE});
  BRAID_PUSH(uses, (FileUse){"the plot", options->plot, .access = FILE_WRITTEN_ALONE});
  BRAID_PUSH(uses, (FileUse){"the calibration", options->calibration, .access = FILE_READ});
  for (size_t i = 0; i < options->num_traces; i++)
    BRAID_PUSH(uses, (FileUse){"the trace", options->traces[i], .access = FILE_READ});
  Problem problem = braid__find_collision(uses.items, uses.count);
  free(uses.items);
  return problem;
}

static Problem save(const Options *options, const Text *text) {
  if (ferror(stderr))
    return braid__problem("cannot write standard error");
  const char *path = output_of(options);
  int error = braid__output_save(path, text->data, text->length);
  return error ? braid__problem("cannot write '%s': %s", path, strerror(error)) : NULL;
}

static Problem run(const Options *options) {
  Build *builds = BRAID_NEW_ARRAY(Build, options->num_traces);
  size_t loaded = 0;
  Problem problem = check_files(options);
  for (; !problem && loaded < options->num_traces; loaded++)
    problem = build_load(&builds[loaded], options->traces[loaded]);
  Text out = {0}, warnings = {0};
  if (!problem)
    problem = run_command(options, builds, &out, &warnings);
  fputs(braid__text_string(&warnings), stderr);
  if (!problem)
    problem = save(options, &out);
  free(out.data);
  free(warnings.data);
  while (loaded > 0)
    build_destroy(&builds[--loaded]);
  free(builds);
  return problem;
}

static Problem read_options(int argc, char **argv, Options *options) {
  Problem problem = options_read(argc, argv, options);
  bool lacks_file = !problem && options->command == command_html && !options->output;
  return lacks_file ? braid__problem("html needs -o FILE") : problem;
}

int main(int argc, char **argv) {
  braid__name_program("braid-prof");
  signal(SIGPIPE, SIG_IGN); /* so that a failed write is reported like any other */
  signal(SIGXFSZ, SIG_IGN);
  braid__deepen_stack();
  Options options;
  int status = EXIT_USAGE;
  if (braid__report(read_options(argc, argv, &options)))
    status = braid__report(run(&options)) ? EXIT_SUCCESS : EXIT_FAILURE;
  options_destroy(&options);
  return status;
}
