/* braid-generate: prints a synthetic module. */
#include "flags.h"
#include "support/output.h"
#include "workloads/generator.h"

#include <limits.h>
#include <stdio.h>

static const char usage[] =
    "Usage: braid-generate [options] > output.mlir\n"
    "Prints a synthetic module. The same options always give the same bytes.\n"
    "\n"
    "  --seed=N          (default: 0)\n"
    "  --functions=N     (default: 1000)\n"
    "  --ops=N           in the mean function (default: 100)\n"
    "  --sizes=equal|uniform|zipf|giant\n"
    "                    how the ops are spread; a giant has half of them\n"
    "  --layout=shuffled|ascending|descending\n"
    "                    the order of the sizes in the source\n"
    "  --calls=none|chain|tree|dag|cyclic\n"
    "                    the call graph within each module\n"
    "  --nesting=N       levels of modules above the functions, four to a level\n"
    "  --dynamic=PERCENT functions that name their own pipeline, for braid-dynamic\n"
    "  --gpu-modules=N   NVVM modules, each with one kernel\n"
    "\n"
    "The first choice of each list is the default.\n";

/* These keep the generator's arithmetic within its integers. */
enum { MAX_BODIES = 10000000, MAX_TOTAL_OPS = 100000000, MAX_NESTING = 1000 };

static bool read_flag(const char *argument, Shape *shape) {
  static const char *const sizes[] = {"equal", "uniform", "zipf", "giant", NULL};
  static const char *const layouts[] = {"shuffled", "ascending", "descending", NULL};
  static const char *const calls[] = {"none", "chain", "tree", "dag", "cyclic", NULL};
  return read_number(argument, "--seed", 0, UINT_MAX, &shape->seed) ||
         read_number(argument, "--functions", 0, MAX_BODIES, &shape->functions) ||
         read_number(argument, "--ops", 1, MAX_TOTAL_OPS, &shape->ops) ||
         read_choice(argument, "--sizes", sizes, &shape->sizes) ||
         read_choice(argument, "--layout", layouts, &shape->layout) ||
         read_choice(argument, "--calls", calls, &shape->calls) ||
         read_number(argument, "--nesting", 0, MAX_NESTING, &shape->nesting) ||
         read_number(argument, "--dynamic", 0, 100, &shape->dynamic_percent) ||
         read_number(argument, "--gpu-modules", 0, MAX_BODIES, &shape->gpu_modules);
}

int main(int argc, char **argv) {
  Shape shape = {.functions = 1000, .ops = 100};
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
      return fputs(usage, stdout) == EOF;
    if (!read_flag(argv[i], &shape))
      fail("unknown argument '%s'; see --help", argv[i]);
  }
  if ((uint64_t)shape.ops * (shape.functions + shape.gpu_modules) > MAX_TOTAL_OPS)
    fail("the module would have more than %d ops", MAX_TOTAL_OPS);
  Text module = {0};
  generate(&shape, &module);
  int error = braid__output_save("-", module.data, module.length);
  free(module.data);
  if (error)
    fail("cannot write the module: %s", strerror(error));
  return EXIT_SUCCESS;
}
