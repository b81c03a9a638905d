/* braid-generate: prints a synthetic module. */
#include "support/flags.h"
#include "support/output.h"
#include "workloads/generator.h"

#include <limits.h>

/* These keep the generator's arithmetic within its integers. */
enum { MAX_BODIES = 10000000, MAX_TOTAL_OPS = 100000000, MAX_NESTING = 1000 };

#define AT(field) offsetof(Shape, field)

static const Flag flags[] = {
    {"seed", braid__read_unsigned, AT(seed), "N", "(default: 0)", .most = UINT_MAX},
    {"functions", braid__read_unsigned, AT(functions), "N", "(default: 1000)", .most = MAX_BODIES},
    {"ops", braid__read_unsigned, AT(ops), "N", "in the mean function (default: 100)", .least = 1,
     .most = MAX_TOTAL_OPS},
    {"sizes", braid__read_choice, AT(sizes), "equal|uniform|zipf|giant",
     .help = "how the ops are spread; a giant has half"},
    {"layout", braid__read_choice, AT(layout), "shuffled|ascending|descending",
     .help = "the order of the sizes in the source"},
    {"calls", braid__read_choice, AT(calls), "none|chain|tree|dag|cyclic",
     .help = "the call graph within each module"},
    {"nesting", braid__read_unsigned, AT(nesting), "N",
     "levels of modules above the functions,\nfour to a level", .most = MAX_NESTING},
    {"dynamic", braid__read_unsigned, AT(dynamic_percent), "PERCENT",
     "functions that name their own pipeline,\nfor braid-dynamic", .most = 100},
    {"gpu-modules", braid__read_unsigned, AT(gpu_modules), "N",
     "NVVM modules, each with one kernel", .most = MAX_BODIES},
    {0},
};

static const CommandLine command_line = {
    .usage = "[options] > output.mlir\n"
             "Prints a synthetic module. The same options always give the same bytes.\n\n",
    .flags = flags,
    .epilogue = "\nThe first choice of each list is the default.\n",
};

static Problem print_module(const Shape *shape) {
  if ((uint64_t)shape->ops * (shape->functions + shape->gpu_modules) > MAX_TOTAL_OPS)
    return braid__problem("the module would have more than %d ops", MAX_TOTAL_OPS);
  Text module = {0};
  generate(shape, &module);
  int error = braid__output_save("-", module.data, module.length);
  free(module.data);
  return error ? braid__problem("cannot write the module: %s", strerror(error)) : NULL;
}

int main(int argc, char **argv) {
  Shape shape = {.functions = 1000, .ops = 100};
  braid__exit_on(braid__flags_parse(&command_line, argc, argv, &shape, NULL));
  braid__exit_on(print_module(&shape));
  return EXIT_SUCCESS;
}
