/* AMD: LLVM assembles in this process, and ld.lld links the hsaco. The linker is a child process
 * because lld as a library is not thread-safe. */
#include "backends/builtin.h"

static bool accept_rocdl(BraidGpuTarget *target, void *data) {
  (void)data;
  return braid__target_kind(target->attribute) == TARGET_ROCDL;
}

/* MLIR's words give no cause, so Braid's follow them. */
static void report_tool_error(BraidGpuJob *job, const ToolError *failure) {
  const char *words = "lld invocation failed";
  if (failure->kind == TOOL_ERROR_DIRECTORY || failure->kind == TOOL_ERROR_WRITE)
    words = "failed to create a temporary file for dumping the ISA binary";
  else if (failure->kind == TOOL_ERROR_READ)
    words = "failed to read the HSA code object from the temp file";
  braid__job_mlir_error(job, AT_MODULE, "%s: %s", words,
                        braid__job_keep(job, braid__describe_tool_error(failure)));
}

/* An assembler that fails has said why. It leaves an empty object, which MLIR gives to the linker
 * all the same. */
static void report_consequence(BraidGpuJob *job, const ToolError *failure) {
  if (failure->kind != TOOL_ERROR_EXIT) {
    report_tool_error(job, failure);
    return;
  }
  braid__job_print(&job->base, braid__ref(failure->log));
  braid__job_mlir_error(job, AT_MODULE, "lld invocation failed");
}

/* Every use of a tool or a file begins here. A toolkit's own linker comes first, as in MLIR. */
static const char *require_linker(BraidGpuJob *job) {
  job->report_tool_error = report_tool_error;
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

typedef struct Assembler {
  BraidGpuJob *job;
  MlirStringRef assembly; /* terminated */
  Text code;
} Assembler;

static bool run_assembler(void *data) {
  Assembler *assembler = data;
  return braid__assemble_amdgpu(braid_gpu_job_module(assembler->job),
                                braid_gpu_job_target(assembler->job), assembler->assembly,
                                braid__collect, &assembler->code);
}

/* Returns the path of the relocatable object, or null. */
static const char *make_object(BraidGpuJob *job, MlirStringRef assembly) {
  Assembler assembler = {job, assembly, {0}};
  bool may_print = strcasestr(assembly.data, ".print") || strcasestr(assembly.data, ".include");
  bool made = may_print ? braid__job_order_output(&job->base, run_assembler, &assembler)
                        : run_assembler(&assembler);
  Text *code = &assembler.code;
  if (code->length == 0)
    job->report_tool_error = report_consequence;
  MlirStringRef bytes = mlirStringRefCreate(braid__text_string(code), code->length);
  const char *object = made ? braid_gpu_job_file(job, "kernel.o", bytes) : NULL;
  free(code->data);
  return object;
}

static MlirLogicalResult assemble(BraidGpuJob *job, MlirStringRef assembly, void *data) {
  (void)data;
  const char *linker = require_linker(job), *object = linker ? make_object(job, assembly) : NULL;
  if (!object)
    return mlirLogicalResultFailure();

  /* One thread, since the job has one worker's share of the machine. */
  const char *hsaco = braid_gpu_job_file(job, "kernel.hsaco", (MlirStringRef){0});
  const char *words[] = {linker, "--threads=1", "-shared", object, "-o", hsaco, NULL};
  if (mlirLogicalResultIsFailure(braid__job_run_and_print(job, words)))
    return mlirLogicalResultFailure();
  return braid_gpu_job_write_file(job, hsaco);
}

static MlirLogicalResult identify(BraidGpuJob *job, void *data) {
  (void)data;
  /* The linker writes this into the object, in place of its own version. */
  const char *version = getenv("LLD_VERSION");
  if (version)
    braid_gpu_job_key(job, braid__ref(version));
  const char *linker = require_linker(job);
  return linker ? braid_gpu_job_key_tool(job, linker) : mlirLogicalResultFailure();
}

const BraidGpuBackend braid__amd_backend = {
    .name = "amd", .accept = accept_rocdl, .assemble = assemble, .identify = identify};
