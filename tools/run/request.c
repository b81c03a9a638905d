#include "request.h"

#include "flags.h"

#include <getopt.h>

static const char usage[] =
    "Usage: braid-run FILE [options]\n"
    "Compiles an MLIR program that uses gpu.launch, and runs it on the GPU.\n"
    "\n"
    "  --target=cuda|rocm                default: that of the chip, or of the device\n"
    "  --chip=CHIP                       such as sm_90 or gfx90a; default: the device\n"
    "  --format=isa|bin|fatbin           of CUDA kernels; default: isa if no ptxas\n"
    "  --entry=NAME                      () -> (), or -> i32 for a status; default main\n"
    "  --shared-libs=FILE,...            libraries that the program calls\n"
    "  --emit-exe=FILE                   write an executable instead of running\n";

enum { SHARED = 's' };

static const struct option flags[] = {
    {"target", required_argument, NULL, 't'},
    {"chip", required_argument, NULL, 'c'},
    {"format", required_argument, NULL, 'f'},
    {"entry", required_argument, NULL, 'e'},
    {"shared-libs", required_argument, NULL, 'l'},
    {"emit-exe", required_argument, NULL, 'x'},
    {"sched", required_argument, NULL, SHARED},
    {"trace", required_argument, NULL, SHARED},
    {"kernel-cache", required_argument, NULL, SHARED},
    {"jobserver", required_argument, NULL, SHARED},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

static const Flag *shared_flag(const char *name) {
  const Flag *flag = braid__flags;
  while (strcmp(flag->name, name) != 0)
    flag++;
  return flag;
}

static void apply_shared(Request *request, const char *name, const char *value) {
  char *problem = braid__flag_apply(shared_flag(name), &request->shared, value);
  if (problem)
    braid__give_up("%s", problem);
}

static _Noreturn void print_help(void) {
  fputs(usage, stdout);
  braid__flag_print(shared_flag("j"));
  for (const struct option *flag = flags; flag->name; flag++)
    if (flag->val == SHARED)
      braid__flag_print(shared_flag(flag->name));
  exit(EXIT_SUCCESS);
}

static unsigned choice(const char *flag, const char *value, const char *choices) {
  unsigned index;
  if (braid__choose(choices, value, &index))
    braid__give_up("--%s cannot be '%s'; it takes %s", flag, value, choices);
  return index;
}

static void apply(Request *request, int letter, const char *name, char *value) {
  if (value && !*value)
    braid__give_up("--%s needs a value", name);
  switch (letter) {
  case 't':
    request->vendor = choice(name, value, "cuda|rocm") ? BRAID_GPU_ROCM : BRAID_GPU_CUDA;
    break;
  case 'c':
    request->chip = value;
    break;
  case 'f':
    choice(name, value, "isa|bin|fatbin");
    request->format = value;
    break;
  case 'e':
    request->entry = value;
    break;
  case 'l':
    while (value)
      braid__names_add(&request->libraries, strsep(&value, ","));
    break;
  case 'x':
    request->executable = value;
    break;
  case 'h':
    print_help();
  case 'v':
    printf("braid-run: Braid %s\n", BRAID_VERSION);
    exit(EXIT_SUCCESS);
  default:
    apply_shared(request, name, value);
  }
}

/* The name goes into a pipeline's text, so it must be no more than a name. */
static void settle_vendor(Request *request) {
  const char *chip = request->chip;
  if (!chip)
    return;
  bool is_cuda = braid__ref_starts_with(braid__ref(chip), "sm_");
  if (chip[strspn(chip, "abcdefghijklmnopqrstuvwxyz0123456789_-")] ||
      (!is_cuda && !braid__ref_starts_with(braid__ref(chip), "gfx")))
    braid__give_up("--chip cannot be '%s'; it takes a name such as sm_90 or gfx90a", chip);
  BraidGpuVendor vendor = is_cuda ? BRAID_GPU_CUDA : BRAID_GPU_ROCM;
  if (request->vendor != BRAID_GPU_ANY && request->vendor != vendor)
    braid__give_up("--chip=%s belongs to the other --target", chip);
  request->vendor = vendor;
}

Request request_read(int argc, char **argv) {
  Request request = {.entry = "main"};
  for (int letter, index = -1; (letter = getopt_long(argc, argv, ":j:h", flags, &index)) != -1;
       index = -1) {
    if (letter == ':')
      braid__give_up("'%s' needs a value", argv[optind - 1]);
    if (letter == '?')
      braid__give_up("unknown option '%s'; see --help", argv[optind - 1]);
    apply(&request, letter, index < 0 ? "j" : flags[index].name, optarg);
  }
  if (optind != argc - 1)
    braid__give_up("name one file to run, or - for standard input; see --help");
  request.shared.input = argv[optind];
  settle_vendor(&request);
  return request;
}
