#include "flags/shared_build.h"

#include "flags/arguments.h"
#include "support/problem.h"

#include <sys/stat.h>
#include <unistd.h>

/* cmake/Programs.cmake defines this name in a program that has a shared build. */
extern const char braid__has_shared_build __attribute__((weak, visibility("hidden")));

/* Returns only if the program is shared itself, or cannot execute the one that is. */
static Problem execute_shared_build(char **argv) {
  if (!&braid__has_shared_build)
    return NULL;
  char *self = realpath("/proc/self/exe", NULL);
  if (!self)
    return braid__problem("cannot find this program's file: %s", strerror(errno));
  char *shared = braid__format("%s-shared", self);
  execv(shared, argv);
  Problem problem = braid__problem("cannot run '%s': %s", shared, strerror(errno));
  free(shared);
  free(self);
  return problem;
}

void braid__use_shared_build_for_pipes(char **argv) {
  struct stat status;
  for (char **word = argv + 1; *word; word++)
    if (**word == '@' && stat(*word + 1, &status) == 0 && !S_ISREG(status.st_mode))
      free(execute_shared_build(argv));
}

void braid__use_shared_build_for_flags(char **argv, const char *const *words) {
  /* How such flags begin. Polly is a plugin that only the shared LLVM has built in. */
  static const char *const starts[] = {
      "load-braid-plugin", "load-dialect-plugin", "load-pass-plugin", "load-policy", "polly",
      "enable-polly",      "disable-polly"};
  while (*++words) {
    MlirStringRef name = braid__flag_name(*words);
    for (size_t i = 0; i < BRAID_COUNT(starts); i++)
      if (braid__ref_starts_with(name, starts[i]))
        braid__exit_on(braid__problem_in(execute_shared_build(argv),
                                         "--%.*s needs MLIR's shared library",
                                         BRAID_REF_ARGS(name)));
  }
}
