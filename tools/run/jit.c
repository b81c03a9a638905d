/* Running the host code in this process, with its GPU calls in the trace. */
#include "host.h"

#include "braid/cleanup.h"
#include "braid/instrument.h"

#include <llvm-c/LLJIT.h>

/* printMemrefF32, memrefCopy and the like. */
static const char *const mlir_libraries[] = {
    BRAID_MLIR_LIBDIR "/libmlir_c_runner_utils.so" BRAID_MLIR_SOVERSION,
    BRAID_MLIR_LIBDIR "/libmlir_runner_utils.so" BRAID_MLIR_SOVERSION};

static bool is_running;

static void *begin_span(const char *category, const char *name, const char *detail) {
  BraidScope *scope = braid_scope_open(category, name, (MlirOperation){NULL});
  if (*detail)
    braid_scope_annotate(scope, (BraidTraceArg){"size", detail, strlen(detail), 0});
  return scope;
}

static void end_span(void *scope) { braid_scope_close(scope); }

/* The program may call exit itself. */
static void keep_trace(void) {
  if (is_running)
    braid_cleanups_run();
}

static Problem problem_of(LLVMErrorRef error) {
  if (!error)
    return NULL;
  char *message = LLVMGetErrorMessage(error);
  Problem problem = braid__problem("%s", message);
  LLVMDisposeErrorMessage(message);
  return problem;
}

/* Sets the Problem at `data`, unless it is set already. A failed link first names the missing
 * symbols, and then only what depends on them. */
static void keep_first(void *data, LLVMErrorRef error) {
  Problem *first = data;
  if (*first)
    LLVMConsumeError(error);
  else
    *first = problem_of(error);
}

static LLVMErrorRef add_library(LLVMOrcLLJITRef jit, const char *path) {
  LLVMOrcDefinitionGeneratorRef generator;
  LLVMErrorRef error = LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
      &generator, path, LLVMOrcLLJITGetGlobalPrefix(jit), NULL, NULL);
  if (!error)
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
  return error;
}

/* The process's own symbols, the runtime's among them, are searched last. */
static LLVMErrorRef add_libraries(LLVMOrcLLJITRef jit, const Options *options) {
  BRAID_EACH (path, options->libraries) {
    LLVMErrorRef error = add_library(jit, *path);
    if (error)
      return error;
  }
  for (size_t i = 0; i < BRAID_COUNT(mlir_libraries); i++)
    LLVMConsumeError(add_library(jit, mlir_libraries[i])); /* few programs need them */
  return NULL;
}

Problem host_run(const Options *options, LLVMMemoryBufferRef object, int *status) {
  static const BraidGpuObserver observer = {begin_span, end_span, keep_trace};
  LLVMOrcLLJITRef jit;
  Problem problem = problem_of(LLVMOrcCreateLLJIT(&jit, NULL));
  if (problem)
    return problem;
  LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), keep_first,
                                          (void *)&problem);
  LLVMOrcExecutorAddress address = 0;
  LLVMErrorRef error = LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), object);
  error = error ? error : add_libraries(jit, options);
  error = error ? error : LLVMOrcLLJITLookup(jit, &address, "main");
  keep_first((void *)&problem, error);
  if (!problem) {
    atexit(keep_trace);
    braid_gpu_runtime_observe(options->harness.trace ? &observer : NULL);
    is_running = true;
    *status = ((int (*)(void))address)();
    is_running = false;
  }
  keep_first((void *)&problem, LLVMOrcDisposeLLJIT(jit));
  return problem;
}
