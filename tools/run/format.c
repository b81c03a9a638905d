/* A fatbin is best, since it loads at once and also holds PTX for later chips. But each ptxas knows
 * only some chips, and a driver loads nothing from a later major release of CUDA than its own.
 * Every driver compiles PTX for its own devices. */
#include "format.h"

#include "braid/files.h"
#include "braid/gpu.h"
#include "braid/gpu_runtime.h"
#include "common.h"
#include "support/problem.h"

#include <stdio.h>

/* Any chip that a ptxas knows can run this. */
static const char empty_ptx[] = ".version 3.2\n.target sm_20\n.address_size 64\n";

enum { VERSIONS_PER_MAJOR = 1000 };

/* Returns whether it succeeded, with all that it printed in `output`. */
static bool run_in(const char *folder, const char *const *words, Text *output) {
  char *log = braid__format("%s/log", folder);
  int status = 0;
  bool succeeded = braid_process_run(words, log, &status) == 0 && status == 0;
  braid__text_add_file(output, log);
  free(log);
  return succeeded;
}

static bool save_empty_ptx(const char *path) {
  BraidOutput *output = braid_output_open(path, "PTX");
  if (output)
    braid_output_write(output, braid__ref(empty_ptx));
  return output && braid_output_commit(output);
}

static Problem check_chip(const char *folder, const char *ptxas, const char *chip) {
  char *ptx = braid__format("%s/empty.ptx", folder), *cubin = braid__format("%s/cubin", folder);
  Text output = {0};
  Problem problem = NULL;
  if (!save_empty_ptx(ptx) ||
      !run_in(folder, (const char *const[]){ptxas, "-arch", chip, ptx, "-o", cubin, NULL}, &output))
    problem = braid__problem("%s cannot compile for %s", ptxas, chip);
  free(output.data);
  free(cubin);
  free(ptx);
  return problem;
}

/* With no driver open, or with a ptxas that does not give its release, nothing is known against it.
 */
static Problem check_driver(const char *folder, const char *ptxas) {
  long driver = braid_gpu_runtime_cuda_version() / VERSIONS_PER_MAJOR, tools = 0;
  Text output = {0};
  if (driver && run_in(folder, (const char *const[]){ptxas, "--version", NULL}, &output)) {
    const char *release = strstr(braid__text_string(&output), "release ");
    tools = release ? strtol(release + strlen("release "), NULL, 10) : 0;
  }
  free(output.data);
  if (tools <= driver)
    return NULL;
  return braid__problem("%s is from CUDA %ld, but the driver is for CUDA %ld", ptxas, tools,
                        driver);
}

const char *format_for_cuda(const char *chip) {
  if (!braid_gpu_has_nvidia_tools())
    return "isa";
  BraidScratch *scratch = braid_scratch_create();
  if (!scratch)
    return NULL;
  char *ptxas = braid_gpu_find_ptxas();
  Problem obstacle = check_chip(braid_scratch_path(scratch), ptxas, chip);
  obstacle = obstacle ? obstacle : check_driver(braid_scratch_path(scratch), ptxas);
  const char *format = obstacle ? "isa" : "fatbin";
  if (obstacle)
    fprintf(stderr, "%s: note: %s; using --format=isa\n", braid__program_name(), obstacle);
  free(obstacle);
  free(ptxas);
  braid_scratch_destroy(scratch);
  return format;
}
