/* braid-run: finds the device, compiles the program for it, and runs it or links it. */
#include "braid/driver.h"
#include "harness.h"
#include "host.h"
#include "io/input.h"
#include "lower.h"

#include <errno.h>
#include <mlir-c/RegisterEverything.h>

typedef struct Program {
  Request request;
  Harness harness;
  MlirContext context;
  Chunk *chunk;
  MlirOperation module;
  LLVMMemoryBufferRef object;
  bool succeeded;
  int status; /* the program's own */
} Program;

/* Only an executable for a named chip needs no device. */
static void find_device(Request *request) {
  if (!request->executable || !request->chip) {
    const char *problem = braid_gpu_runtime_open(request->vendor);
    if (problem)
      braid__give_up("%s%s", problem, request->executable ? "; name a --chip instead" : "");
    request->vendor = braid_gpu_runtime_vendor();
    request->chip = request->chip ? request->chip : braid_gpu_runtime_chip();
  }
  if (request->vendor == BRAID_GPU_ROCM && request->format && strcmp(request->format, "bin") != 0)
    braid__give_up("ROCm loads only --format=bin");
}

static void parse(void *data) {
  Program *program = data;
  program->module =
      braid__chunk_read(program->chunk, program->context, (ParseOptions){.implicit_module = true});
  program->succeeded =
      !mlirOperationIsNull(program->module) && mlirOperationVerify(program->module);
}

static void compile_host(void *data) {
  Program *program = data;
  program->object = host_compile(&program->request, program->module);
  program->succeeded = program->object != NULL;
}

static void run_host(void *data) {
  Program *program = data;
  program->succeeded = host_run(&program->request, program->object, &program->status);
  if (program->succeeded && fflush(stdout) != 0) {
    braid__complain("cannot write the program's output: %s", strerror(errno));
    program->succeeded = false;
  }
}

static void link_host(void *data) {
  Program *program = data;
  program->succeeded = host_link(&program->request, program->object);
}

static bool phase(Program *program, const char *name, void (*work)(void *)) {
  braid_runner_phase(program->harness.runner, name, name, work, program);
  return program->succeeded;
}

static bool run_phases(Program *program) {
  BraidRunner *runner = program->harness.runner;
  braid_runner_attach(runner, program->context);
  braid__harness_end_start_up(&program->harness);
  return phase(program, "parse", parse) && lower(runner, &program->request, program->module) &&
         phase(program, "compile host", compile_host) &&
         (program->request.executable ? phase(program, "link", link_host)
                                      : phase(program, "run", run_host));
}

static void process_file(void *data) {
  Program *program = data;
  Source *source = braid__open_source(program->request.shared.input, EXPECT_NOTHING);
  if (!source)
    return;
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  braid_register_everything(registry);
  program->context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirRegisterAllLLVMTranslations(program->context);
  program->chunk = braid__chunk_open(source, braid__source_text(source), program->context);

  program->succeeded = run_phases(program);

  if (!mlirOperationIsNull(program->module))
    mlirOperationDestroy(program->module);
  braid__chunk_close(program->chunk);
  mlirContextDestroy(program->context);
  braid__source_close(source);
}

int main(int argc, char **argv) {
  static Program program;
  braid__harness_start(&program.harness, argv, "braid-run");
  program.request = request_read(argc, argv);
  find_device(&program.request);
  if (!braid__harness_open(&program.harness, &program.request.shared))
    return EXIT_FAILURE;
  braid_scheduler_enter(program.harness.scheduler, process_file, &program);
  return braid__harness_close(&program.harness, program.succeeded) ? program.status : EXIT_FAILURE;
}
