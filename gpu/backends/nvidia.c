/* NVIDIA: PTX becomes a cubin through ptxas, and both become a fatbin through fatbinary. The tools
 * are found, and called, as MLIR finds and calls them, so that the objects are the same. */
#include "backends/builtin.h"

#include <errno.h>
#include <llvm-c/Core.h>
#include <mlir-c/BuiltinAttributes.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Command {
  BraidGpuJob *job;
  BRAID_ARRAY(const char *) words;
  bool is_32_bit;
} Command;

static const char *toolkit_from_environment(void) {
  return braid__first_variable((const char *const[]){"CUDA_ROOT", "CUDA_HOME", "CUDA_PATH", NULL});
}

static const char *look_for(BraidGpuJob *job, const char *tool) {
  const char *relative = braid__path_under(job, "bin", tool);
  const char *places[] = {braid__path_under(job, braid_gpu_job_options(job)->toolkit, relative),
                          braid__path_on_search_path(job, tool),
                          braid__path_under(job, toolkit_from_environment(), relative)};
  return braid__first_program(places, BRAID_COUNT(places));
}

/* A shell exits with these if it cannot run a program, and LLVM reads them so. */
enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

/* Returns null for a tool that ended in the ordinary way, and so has said why in its log. */
static const char *cause_of_failure(BraidGpuJob *job, const ToolError *failure) {
  if (failure->kind == TOOL_ERROR_START)
    return braid__job_keep(job, braid__format("posix_spawn failed: %s", strerror(failure->error)));
  if (WIFSIGNALED(failure->status))
    return braid__job_keep(job, braid__format("%s%s", strsignal(WTERMSIG(failure->status)),
                                              WCOREDUMP(failure->status) ? " (core dumped)" : ""));
  if (WEXITSTATUS(failure->status) == EXIT_CANNOT_EXECUTE)
    return "Program could not be executed";
  return WEXITSTATUS(failure->status) == EXIT_NOT_FOUND ? strerror(ENOENT) : NULL;
}

static void report_tool(BraidGpuJob *job, const ToolError *failure) {
  const char *tool = basename(failure->path), *cause = cause_of_failure(job, failure);
  if (cause)
    braid__job_mlir_error(job, AT_LOCATION, "`%s` invocation failed, error message: %s", tool,
                          cause);
  else
    braid__job_mlir_error(job, AT_LOCATION, "`%s` invocation failed. Log:\n%s", tool, failure->log);
}

static void report_tool_error(BraidGpuJob *job, const ToolError *failure) {
  if (failure->kind == TOOL_ERROR_DIRECTORY)
    braid__job_mlir_error(job, AT_MODULE, "Couldn't create the temp file: `%s`, error message: %s",
                          failure->path, strerror(failure->error));
  else if (failure->kind == TOOL_ERROR_WRITE)
    braid__job_mlir_error(job, AT_LOCATION, "An error occurred while writing the PTX to: `%s`. %s",
                          failure->path, strerror(failure->error));
  else if (failure->kind == TOOL_ERROR_READ)
    braid__job_mlir_error(job, AT_LOCATION, "Couldn't open the file: `%s`, error message: %s",
                          failure->path, strerror(failure->error));
  else
    report_tool(job, failure);
}

static const char *require(BraidGpuJob *job, const char *tool) {
  const char *path = look_for(job, tool);
  if (!path)
    braid__job_mlir_error(job, AT_MODULE,
                          "Couldn't find the `%s` binary. Please specify the toolkit path, add the "
                          "compiler to $PATH, or set one of the environment variables in "
                          "`NVVM::getCUDAToolkitPath()`.",
                          tool);
  return path;
}

typedef struct Tools {
  const char *ptxas;
  const char *fatbinary; /* null unless the format needs it */
} Tools;

/* Every use of a tool or a file begins here. */
static bool require_tools(BraidGpuJob *job, Tools *tools) {
  job->report_tool_error = report_tool_error;
  *tools = (Tools){.ptxas = require(job, "ptxas")};
  if (!tools->ptxas || braid_gpu_job_options(job)->format != BRAID_GPU_FAT_BINARY)
    return tools->ptxas != NULL;
  tools->fatbinary = require(job, "fatbinary");
  return tools->fatbinary != NULL;
}

static bool accept_nvvm(BraidGpuTarget *target, void *data) {
  (void)data;
  return braid__target_kind(target->attribute) == TARGET_NVVM;
}

static bool calls_libdevice(LLVMModuleRef code) {
  for (LLVMValueRef fn = LLVMGetFirstFunction(code); fn; fn = LLVMGetNextFunction(fn)) {
    MlirStringRef name;
    name.data = LLVMGetValueName2(fn, &name.length);
    if (LLVMIsDeclaration(fn) && braid__ref_starts_with(name, "__nv_"))
      return true;
  }
  return false;
}

static const char *find_ptxas(BraidGpuJob *job) { return look_for(job, "ptxas"); }

/* The toolkit that ptxas belongs to comes first. ptxas may be a wrapper script or a copy, though,
 * and then the places where NVIDIA and Debian install the toolkit are tried. */
static const char *find_libdevice(BraidGpuJob *job) {
  const char *ptxas = find_ptxas(job);
  char *real = ptxas ? realpath(ptxas, NULL) : NULL;
  if (real)
    *strrchr(real, '/') = '\0';
  const char *places[] = {braid__path_under(job, real, "../nvvm/libdevice/libdevice.10.bc"),
                          "/usr/local/cuda/nvvm/libdevice/libdevice.10.bc",
                          "/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"};
  free(real);
  for (size_t i = 0; i < BRAID_COUNT(places); i++)
    if (places[i] && access(places[i], R_OK) == 0)
      return places[i];
  return NULL;
}

/* The searches keep their strings in a job, so these make one that never runs. */
bool braid_gpu_has_nvidia_tools(void) {
  BraidGpuJob probe = {.set = &(JobSet){0}};
  bool has_both = look_for(&probe, "ptxas") && look_for(&probe, "fatbinary");
  braid__job_free_strings(&probe);
  return has_both;
}

static char *search_without_job(const char *(*find)(BraidGpuJob *)) {
  BraidGpuJob probe = {.set = &(JobSet){0}};
  const char *found = find(&probe);
  char *path = found ? braid__format("%s", found) : NULL;
  braid__job_free_strings(&probe);
  return path;
}

char *braid_gpu_find_ptxas(void) { return search_without_job(find_ptxas); }

char *braid_gpu_find_libdevice(void) { return search_without_job(find_libdevice); }

/* MLIR links libdevice only from a toolkit that it was told of. Without one ptxas would fail. */
static LLVMModuleRef lower(BraidGpuJob *job, LLVMContextRef context, void *data) {
  (void)data;
  const BraidGpuOptions *options = braid_gpu_job_options(job);
  LLVMModuleRef code = braid_gpu_job_translate(job, context);
  if (!code || options->format < BRAID_GPU_BINARY || *options->toolkit ||
      toolkit_from_environment() || !calls_libdevice(code))
    return code;
  const char *library = find_libdevice(job);
  if (library)
    braid_gpu_job_link(job, library);
  return code;
}

static const char *keep(BraidGpuJob *job, MlirStringRef text) {
  return braid__job_keep(job, braid__copy_string(text.data, text.length));
}

static void add_argument(MlirStringRef argument, void *data) {
  Command *command = data;
  BRAID_PUSH(command->words, keep(command->job, argument));
}

/* Of the user's arguments, "-32" is for fatbinary and the rest are for ptxas. */
static void add_user_argument(MlirStringRef argument, void *data) {
  Command *command = data;
  if (braid__ref_is(argument, "-32"))
    command->is_32_bit = true;
  else
    add_argument(argument, command);
}

static void list_target_arguments(MlirAttribute flags, MlirStringCallback each, void *data) {
  if (mlirAttributeIsNull(flags))
    return;
  MlirAttribute list = mlirDictionaryAttrGetElementByName(flags, braid__ref("ptxas-cmd-options"));
  if (mlirAttributeIsNull(list) || !mlirAttributeIsAArray(list))
    return;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(list); i++)
    if (mlirAttributeIsAString(mlirArrayAttrGetElement(list, i)))
      each(mlirStringAttrGetValue(mlirArrayAttrGetElement(list, i)), data);
}

static MlirLogicalResult run_ptxas(Command *command, const char *ptxas, const char *ptx,
                                   const char *cubin) {
  BraidGpuJob *job = command->job;
  const BraidGpuTarget *target = braid_gpu_job_target(job);
  const char *level = braid__job_keep(job, braid__format("%d", target->opt_level));
  const char *words[] = {ptxas, "-arch", keep(job, target->chip), ptx,
                         "-o",  cubin,   "--opt-level",           level};
  for (size_t i = 0; i < BRAID_COUNT(words); i++)
    BRAID_PUSH(command->words, words[i]);
  braid__split_arguments(braid_gpu_job_options(job)->tool_arguments, add_user_argument, command);
  list_target_arguments(target->flags, add_argument, command);
  BRAID_PUSH(command->words, NULL);
  MlirLogicalResult result = braid_gpu_job_run(job, command->words.items);
  free((void *)command->words.items);
  return result;
}

static const char *image(BraidGpuJob *job, const char *kind, const char *file) {
  const char *chip = keep(job, braid_gpu_job_target(job)->chip), *underscore = strchr(chip, '_');
  return braid__job_keep(job, braid__format("--image3=kind=%s,sm=%s,file=%s", kind,
                                            underscore ? underscore + 1 : chip, file));
}

static MlirLogicalResult assemble(BraidGpuJob *job, MlirStringRef assembly, void *data) {
  (void)data;
  Tools tools;
  if (!require_tools(job, &tools))
    return mlirLogicalResultFailure();
  const char *ptx = braid_gpu_job_file(job, "kernel.ptx", assembly);
  const char *cubin = ptx ? braid_gpu_job_file(job, "kernel.cubin", (MlirStringRef){0}) : NULL;
  Command ptxas = {.job = job};
  if (!cubin || mlirLogicalResultIsFailure(run_ptxas(&ptxas, tools.ptxas, ptx, cubin)))
    return mlirLogicalResultFailure();
  if (!tools.fatbinary)
    return braid_gpu_job_write_file(job, cubin);

  const char *fatbin = braid_gpu_job_file(job, "kernel.fatbin", (MlirStringRef){0});
  const char *words[] = {tools.fatbinary,
                         ptxas.is_32_bit ? "-32" : "-64",
                         image(job, "elf", cubin),
                         image(job, "ptx", ptx),
                         "--create",
                         fatbin,
                         NULL};
  if (mlirLogicalResultIsFailure(braid_gpu_job_run(job, words)))
    return mlirLogicalResultFailure();
  return braid_gpu_job_write_file(job, fatbin);
}

static MlirLogicalResult identify(BraidGpuJob *job, void *data) {
  (void)data;
  list_target_arguments(braid_gpu_job_target(job)->flags, braid__job_key_argument, job);
  Tools tools;
  if (!require_tools(job, &tools) ||
      mlirLogicalResultIsFailure(braid_gpu_job_key_tool(job, tools.ptxas)))
    return mlirLogicalResultFailure();
  return tools.fatbinary ? braid_gpu_job_key_tool(job, tools.fatbinary)
                         : mlirLogicalResultSuccess();
}

const BraidGpuBackend braid__nvidia_backend = {.name = "nvidia",
                                               .accept = accept_nvvm,
                                               .lower = lower,
                                               .assemble = assemble,
                                               .identify = identify};
