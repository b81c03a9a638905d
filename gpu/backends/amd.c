/* AMD: LLVM assembles in this process, and ld.lld links the hsaco. The linker is a child process
 * because lld as a library is not thread-safe. */
#include "backends/builtin.h"

static bool accept_rocdl(BraidGpuTarget *target, void *data) {
  (void)data;
  return braid__target_kind(target->attribute) == TARGET_ROCDL;
}

/* MLIR's words give no cause, so Braid's follow them. */
static void report_mishap(BraidGpuJob *job, const Mishap *mishap) {
  const char *words = "lld invocation failed";
  if (mishap->kind == MISHAP_DIRECTORY || mishap->kind == MISHAP_WRITE)
    words = "failed to create a temporary file for dumping the ISA binary";
  else if (mishap->kind == MISHAP_READ)
    words = "failed to read the HSA code object from the temp file";
  braid__job_mlir_error(job, AT_MODULE, "%s: %s", words,
                        braid__job_keep(job, braid__describe_mishap(mishap)));
}

/* Every use of a tool or a file begins here. A toolkit's own linker comes first, as in MLIR. */
static const char *require_linker(BraidGpuJob *job) {
  job->report_mishap = report_mishap;
  const char *rocm =
      braid__first_variable((const char *const[]){"ROCM_PATH", "ROCM_ROOT", "ROCM_HOME", NULL});
  const char *places[] = {
      braid__path_under(job, braid_gpu_job_options(job)->toolkit, "llvm/bin/ld.lld"),
      braid__path_under(job, rocm, "llvm/bin/ld.lld"), "/opt/rocm/llvm/bin/ld.lld",
      (BRAID_LLVM_BINDIR "/ld.lld"), braid__path_on_search_path(job, "ld.lld")};
  const char *linker = braid__first_program(places, BRAID_COUNT(places));
  if (!linker)
    braid__job_mlir_error(
        job, AT_MODULE,
        "lld invocation failed: cannot find 'ld.lld'; install it in " BRAID_LLVM_BINDIR
        " or on PATH, give toolkit=DIR, or set ROCM_PATH (format=isa needs no tool)");
  return linker;
}

static MlirLogicalResult assemble(BraidGpuJob *job, MlirStringRef assembly, void *data) {
  (void)data;
  const char *linker = require_linker(job), *object = NULL;
  Text code = {0};
  if (linker && braid__assemble_amdgpu(braid_gpu_job_module(job), braid_gpu_job_target(job),
                                       assembly, braid__collect, &code))
    object = braid_gpu_job_file(job, "kernel.o",
                                mlirStringRefCreate(braid__text_string(&code), code.length));
  free(code.data);
  if (!object)
    return mlirLogicalResultFailure();

  /* One thread, since the job has one worker's share of the machine. */
  const char *hsaco = braid_gpu_job_file(job, "kernel.hsaco", (MlirStringRef){0});
  const char *words[] = {linker, "--threads=1", "-shared", object, "-o", hsaco, NULL};
  if (mlirLogicalResultIsFailure(braid_gpu_job_run(job, words)))
    return mlirLogicalResultFailure();
  return braid_gpu_job_write_file(job, hsaco);
}

static MlirLogicalResult identify(BraidGpuJob *job, void *data) {
  (void)data;
  const char *linker = require_linker(job);
  return linker ? braid_gpu_job_key_tool(job, linker) : mlirLogicalResultFailure();
}

const BraidGpuBackend braid__amd_backend = {
    .name = "amd", .accept = accept_rocdl, .assemble = assemble, .identify = identify};
