/* braid-prof: loads the traces, runs a command on them and writes its output. */
#include "options.h"
#include "support/output.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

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

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static Problem save(const Options *options, const Text *text) {
  const char *path = options->output ? options->output : "-";
  for (size_t i = 0; i < options->num_traces; i++)
    if (is_same_file(path, options->traces[i]))
      return braid__problem("the output would replace the trace '%s'", options->traces[i]);
  int error = braid__output_save(path, text->data, text->length);
  return error ? braid__problem("cannot write '%s': %s", path, strerror(error)) : NULL;
}

static Problem run(const Options *options) {
  Profile profiles[MAX_TRACES];
  size_t loaded = 0;
  Problem problem = NULL;
  for (; !problem && loaded < options->num_traces; loaded++)
    problem = load(&profiles[loaded], options->traces[loaded]);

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
  (void)argc;
  braid__name_program("braid-prof");
  signal(SIGPIPE, SIG_IGN); /* so that a failed write is reported like any other */
  signal(SIGXFSZ, SIG_IGN);
  Options options;
  int status = EXIT_USAGE;
  if (braid__report(options_read(argv, &options)))
    status = braid__report(run(&options)) ? EXIT_SUCCESS : EXIT_FAILURE;
  options_destroy(&options);
  return status;
}
