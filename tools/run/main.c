/* braid-run: finds the device, compiles the program for it, and runs it or links it. */
#include "braid/driver.h"
#include "braid/files.h"
#include "braid/instrument.h"
#include "host.h"
#include "lower.h"

#include <mlir-c/RegisterEverything.h>

typedef struct Program {
  Request request;
  BraidHarness *harness;
  MlirContext context;
  BraidInput *input;
  MlirOperation module;
  LLVMMemoryBufferRef object;
  BraidOutput *executable; /* committed last */
  bool succeeded;
  int status; /* the program's own */
} Program;

/* Only an executable for a named chip needs no device. */
static Problem find_device(Request *request) {
  if (!request->executable || !request->chip) {
    const char *reason = braid_gpu_runtime_open(request->vendor);
    if (reason)
      return braid__problem("%s%s", reason, request->executable ? "; name a --chip instead" : "");
    request->vendor = braid_gpu_runtime_vendor();
    request->chip = request->chip ? request->chip : braid_gpu_runtime_chip();
  }
  if (request->vendor == BRAID_GPU_ROCM && request->format && strcmp(request->format, "bin") != 0)
    return braid__problem("ROCm loads only --format=bin");
  return NULL;
}

static void parse(void *data) {
  Program *program = data;
  program->module = braid_input_parse(program->input);
  program->succeeded = !mlirOperationIsNull(program->module);
}

static void compile_host(void *data) {
  Program *program = data;
  program->succeeded =
      braid__report(host_compile(&program->request, program->module, &program->object));
}

static void run_host(void *data) {
  Program *program = data;
  Problem problem = host_run(&program->request, program->object, &program->status);
  if (!problem && fflush(stdout) != 0)
    problem = braid__problem("cannot write the program's output: %s", strerror(errno));
  program->succeeded = braid__report(problem);
}

static void link_host(void *data) {
  Program *program = data;
  program->executable = host_link(&program->request, program->object);
  program->succeeded = program->executable && !braid_output_has_failed(program->executable);
}

static bool phase(Program *program, const char *name, void (*work)(void *)) {
  braid_runner_phase(braid_harness_runner(program->harness), name, name, work, program);
  return program->succeeded;
}

static bool run_phases(Program *program) {
  BraidRunner *runner = braid_harness_runner(program->harness);
  braid_runner_attach(runner, program->context);
  braid_harness_end_start_up(program->harness);
  return phase(program, "parse", parse) && lower(runner, &program->request, program->module) &&
         phase(program, "compile host", compile_host) &&
         (program->request.executable ? phase(program, "link", link_host)
                                      : phase(program, "run", run_host));
}

static void process_file(void *data) {
  Program *program = data;
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  braid_register_everything(registry);
  lower_register_passes();
  program->context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirRegisterAllLLVMTranslations(program->context);
  program->input = braid_input_open(program->request.inputs.items[0], program->context);

  program->succeeded = program->input && run_phases(program);

  if (!mlirOperationIsNull(program->module))
    mlirOperationDestroy(program->module);
  braid_input_close(program->input);
  mlirContextDestroy(program->context);
}

int main(int argc, char **argv) {
  Program program = {.harness = braid_harness_create("braid-run", argv)};
  Request *request = &program.request;
  if (braid__report(request_read(argc, argv, request)) && braid__report(find_device(request)) &&
      braid_harness_open(program.harness, &request->harness, &request->scheduler, NULL))
    braid_scheduler_enter(braid_harness_scheduler(program.harness), process_file, &program);
  bool succeeded = braid_harness_close(program.harness, program.succeeded);
  succeeded = braid_output_finish(program.executable, succeeded);
  request_destroy(request);
  return succeeded ? program.status : EXIT_FAILURE;
}
