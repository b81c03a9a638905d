#include "braid/prof.h"

#include "commands/run.h"

#include <pthread.h>

struct BraidProfile {
  char *path;
  Build build;
};

char *braid_profile_open(const char *path, bool is_temporary, BraidProfile **profile) {
  *profile = BRAID_NEW(BraidProfile);
  (*profile)->path = braid__format("%s", is_temporary ? "-" : path);
  Problem problem = build_load(&(*profile)->build, path);
  if (problem) {
    braid_profile_close(*profile);
    *profile = NULL;
  }
  return problem;
}

void braid_profile_close(BraidProfile *profile) {
  if (!profile)
    return;
  build_destroy(&profile->build);
  free(profile->path);
  free(profile);
}

static Problem read_options(const StringList *argv, size_t num_traces, Options *options) {
  static pthread_mutex_t getopt_lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&getopt_lock);
  Problem problem = options_read((int)argv->count, argv->items, options);
  pthread_mutex_unlock(&getopt_lock);
  if (!problem && (options->num_traces != num_traces || options->output))
    problem = braid__problem("the words may name neither a trace nor an output");
  return problem;
}

BraidExplanation braid_profile_explain(BraidProfile *const *profiles, size_t count,
                                       const char *const *words) {
  StringList argv = {0};
  braid__list_add(&argv, "braid-prof");
  for (; *words; words++)
    braid__list_add(&argv, *words);
  braid__list_add(&argv, "--");
  Build *builds = BRAID_NEW_ARRAY(Build, count);
  for (size_t i = 0; i < count; i++) {
    braid__list_add(&argv, profiles[i]->path);
    builds[i] = profiles[i]->build;
  }
  Options options;
  Text out = {0}, warnings = {0};
  Problem problem = read_options(&argv, count, &options);
  if (!problem)
    problem = run_command(&options, builds, &out, &warnings);
  options_destroy(&options);
  braid__list_free(&argv);
  free(builds);
  if (problem)
    free(out.data);
  return (BraidExplanation){problem ? NULL : braid__text_string(&out),
                            braid__text_string(&warnings), problem};
}
