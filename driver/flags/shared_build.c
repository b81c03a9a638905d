#include "flags/shared_build.h"

#include "bridge/command_line.h"
#include "flags/arguments.h"
#include "support/problem.h"

#include <sys/stat.h>
#include <unistd.h>

/* cmake/Programs.cmake defines this name in a program that has a twin. */
extern const char braid__has_twin __attribute__((weak, visibility("hidden")));

/* Returns only if the program has no twin, or cannot execute it. */
static Problem execute_twin(char **argv) {
  if (!&braid__has_twin)
    return NULL;
  char *self = realpath("/proc/self/exe", NULL);
  if (!self)
    return braid__problem("cannot find this program's file: %s", strerror(errno));
  char *twin = braid__format("%s-shared", self);
  execv(twin, argv);
  Problem problem = braid__problem("cannot run '%s': %s", twin, strerror(errno));
  free(twin);
  free(self);
  return problem;
}

void braid__use_twin_for_pipes(char **argv) {
  struct stat status;
  for (char **word = argv + 1; *word; word++)
    if (**word == '@' && stat(*word + 1, &status) == 0 && !S_ISREG(status.st_mode))
      free(execute_twin(argv));
}

void braid__use_twin_for_plugins(char **argv, const char *const *words) {
  static const char *const loaders[] = {"load-braid-plugin", "load-dialect-plugin",
                                        "load-pass-plugin", "load-policy"};
  while (*++words)
    for (size_t i = 0; i < BRAID_COUNT(loaders); i++)
      if (braid__ref_is(braid__flag_name(*words), loaders[i]))
        braid__exit_on(
            braid__problem_in(execute_twin(argv), "--%s needs MLIR's shared library", loaders[i]));
}

/* -j is the only flag here that takes its value with no "=" or space. */
static bool is_known(MlirStringRef name) {
  bool needs_value;
  return name.length == 0 || braid__flag_exists(name, &needs_value) ||
         (*name.data == 'j' && strspn(name.data + 1, "0123456789") == name.length - 1);
}

void braid__use_twin_for_unknown_flags(char **argv, const char *const *words) {
  while (*++words)
    if (!is_known(braid__flag_name(*words)))
      free(execute_twin(argv));
}
