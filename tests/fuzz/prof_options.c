/* braid-prof's parser exits after --help, and opens any policy that it is told to. The linker sends
 * those two calls here. */
#include "commands/options.h"
#include "helpers/test.h"

void fuzz_prof_options(int argc, char **argv);
_Noreturn void __wrap_exit(int status);
_Noreturn void __real_exit(int status);
char *__wrap_braid_policy_load(const char *path);

static jmp_buf *landing;

void __wrap_exit(int status) {
  if (landing)
    longjmp(*landing, 1);
  __real_exit(status);
}

char *__wrap_braid_policy_load(__attribute__((unused)) const char *path) { return NULL; }

void fuzz_prof_options(int argc, char **argv) {
  static jmp_buf here;
  landing = &here;
  if (!setjmp(here)) {
    Options options;
    Problem problem = options_read(argc, argv, &options);
    CHECK(problem || (options.command && options.num_traces >= 1));
    CHECK(options.top > 0 && options.simulation.workers <= BRAID_MAX_WORKERS);
    for (size_t i = 0; i < options.num_speedups; i++)
      CHECK(options.speedups[i].factor > 0);
    free(problem);
    options_destroy(&options);
  }
  landing = NULL;
}
