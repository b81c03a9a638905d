#include "options.h"

#include "driver/flags/shared.h"
#include "support/collisions.h"

static Problem read_vendor(const FlagUse *use) {
  bool is_rocm = false;
  Problem problem = braid__read_into(use, braid__read_either, &is_rocm);
  if (!problem)
    *(BraidGpuVendor *)use->field = is_rocm ? BRAID_GPU_ROCM : BRAID_GPU_CUDA;
  return problem;
}

static BraidGpuVendor vendor_of(const char *chip) {
  if (strncmp(chip, "sm_", strlen("sm_")) == 0)
    return BRAID_GPU_CUDA;
  return strncmp(chip, "gfx", strlen("gfx")) == 0 ? BRAID_GPU_ROCM : BRAID_GPU_ANY;
}

/* The name goes into a pipeline's text, so it must be no more than a name. */
static Problem read_chip(const FlagUse *use) {
  const char *chip = use->value;
  if (chip[strspn(chip, "abcdefghijklmnopqrstuvwxyz0123456789_-")] ||
      vendor_of(chip) == BRAID_GPU_ANY)
    return braid__flag_refuse(use, "a name such as sm_90 or gfx90a");
  return braid__read_text(use);
}

static Problem read_format(const FlagUse *use) {
  unsigned index;
  Problem problem = braid__read_into(use, braid__read_choice, &index);
  return problem ? problem : braid__read_text(use);
}

#define AT(field) offsetof(Options, field)

static const Flag flags[] = {
    {"file", braid__read_word, AT(inputs), .syntax = FLAG_POSITIONAL},
    {"target", read_vendor, AT(vendor), "cuda|rocm",
     .help = "default: that of the chip, or of the device"},
    {"chip", read_chip, AT(chip), "CHIP", .help = "such as sm_90 or gfx90a; default: the device"},
    {"format", read_format, AT(format), "isa|bin|fatbin",
     .help = "of CUDA kernels; default: fatbin if that works"},
    {"entry", braid__read_text, AT(entry), "NAME",
     .help = "returns nothing or a status; default: main"},
    {"shared-libs", braid__read_list, AT(libraries), "FILE,...",
     .help = "libraries that the program calls"},
    {"emit-exe", braid__read_text, AT(executable), "FILE",
     .help = "write an executable instead of running"},
    BRAID_FLAG_WORKERS(AT(scheduler.workers), .help = "workers (default: the usable CPUs)"),
    BRAID_FLAG_SCHED(AT(scheduler.policy), .help = "the policy"),
    BRAID_FLAG_LOAD_POLICY,
    BRAID_FLAG_TRACE(AT(harness.trace)),
    BRAID_FLAG_KERNEL_CACHE(AT(harness.kernel_cache)),
    BRAID_FLAG_JOBSERVER(AT(scheduler.ignores_jobserver)),
    {0},
};

static const CommandLine command_line = {
    .usage = "FILE [options]\n"
             "Compiles an MLIR program that uses gpu.launch, and runs it on the GPU.\n\n",
    .flags = flags,
};

static Problem check_files(const Options *options) {
  const FileUse named[] = {
      {"the input", options->inputs.items[0], .access = FILE_READ},
      {"the program's output", options->executable ? NULL : "-", .access = FILE_WRITTEN},
      {"the executable", options->executable, .access = FILE_WRITTEN_ALONE},
      {"the trace", options->harness.trace, .access = FILE_WRITTEN_ALONE},
      {"the kernel cache", options->harness.kernel_cache, .access = FILE_DIRECTORY},
  };
  FileUses uses = {0};
  BRAID_EACH (path, options->libraries)
    BRAID_PUSH(uses, (FileUse){"the library", *path, .access = FILE_READ});
  for (size_t i = 0; i < BRAID_COUNT(named); i++)
    BRAID_PUSH(uses, named[i]);
  Problem problem = braid__find_collision(uses.items, uses.count);
  free(uses.items);
  return problem;
}

Problem options_read(int argc, char **argv, Options *options) {
  *options = (Options){.entry = "main"};
  Problem problem = braid__flags_parse(&command_line, argc, argv, options, NULL);
  if (problem)
    return problem;
  if (options->inputs.count != 1)
    return braid__problem("name one file to run, or - for standard input; see --help");
  problem = check_files(options);
  if (problem || !options->chip)
    return problem;
  if (options->vendor != BRAID_GPU_ANY && options->vendor != vendor_of(options->chip))
    return braid__problem("--chip=%s belongs to the other --target", options->chip);
  options->vendor = vendor_of(options->chip);
  return NULL;
}

void options_destroy(Options *options) {
  braid__list_free(&options->inputs);
  braid__list_free(&options->libraries);
}
