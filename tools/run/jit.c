/* Running the host code in this process, with its GPU calls in the trace. */
#include "host.h"

#include "support/cleanup.h"

#include <llvm-c/LLJIT.h>

/* printMemrefF32, memrefCopy and the like. */
static const char *const mlir_libraries[] = {BRAID_LLVM_LIBDIR "/libmlir_c_runner_utils.so",
                                             BRAID_LLVM_LIBDIR "/libmlir_runner_utils.so"};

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
    braid__cleanups_run();
}

static bool succeeded(LLVMErrorRef error) {
  if (!error)
    return true;
  char *message = LLVMGetErrorMessage(error);
  braid__complain("%s", message);
  LLVMDisposeErrorMessage(message);
  return false;
}

static void report_link_error(void *data, LLVMErrorRef error) { *(bool *)data = !succeeded(error); }

static LLVMErrorRef add_library(LLVMOrcLLJITRef jit, const char *path) {
  LLVMOrcDefinitionGeneratorRef generator;
  LLVMErrorRef error = LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
      &generator, path, LLVMOrcLLJITGetGlobalPrefix(jit), NULL, NULL);
  if (!error)
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
  return error;
}

/* The process's own symbols, the runtime's among them, are searched last. */
static bool add_libraries(LLVMOrcLLJITRef jit, const Request *request) {
  BRAID_EACH (path, request->libraries)
    if (!succeeded(add_library(jit, *path)))
      return false;
  for (size_t i = 0; i < BRAID_COUNT(mlir_libraries); i++)
    LLVMConsumeError(add_library(jit, mlir_libraries[i])); /* few programs need them */
  return true;
}

static bool find_main(LLVMOrcLLJITRef jit, LLVMOrcExecutorAddress *address) {
  static bool has_reported;
  LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), report_link_error,
                                          &has_reported);
  LLVMErrorRef error = LLVMOrcLLJITLookup(jit, address, "main");
  if (!error || !has_reported)
    return succeeded(error);
  LLVMConsumeError(error); /* it would only list what depends on the missing symbols */
  return false;
}

bool host_run(const Request *request, LLVMMemoryBufferRef object, int *status) {
  static const BraidGpuObserver observer = {begin_span, end_span, keep_trace};
  LLVMOrcLLJITRef jit;
  if (!succeeded(LLVMOrcCreateLLJIT(&jit, NULL)))
    return false;
  LLVMOrcExecutorAddress address = 0;
  bool is_ready =
      succeeded(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), object)) &&
      add_libraries(jit, request) && find_main(jit, &address);
  if (is_ready) {
    atexit(keep_trace);
    braid_gpu_runtime_observe(request->shared.trace ? &observer : NULL);
    is_running = true;
    *status = ((int (*)(void))address)();
    is_running = false;
  }
  return succeeded(LLVMOrcDisposeLLJIT(jit)) && is_ready;
}
