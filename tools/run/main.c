/* braid-run: finds the device, compiles the program for it, and runs it or links it. */
#include "braid/driver.h"
#include "braid/files.h"
#include "braid/instrument.h"
#include "host.h"
#include "lower.h"

#include <mlir-c/RegisterEverything.h>

typedef struct Program {
  Options options;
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
static Problem find_device(Options *options) {
  if (!options->executable || !options->chip) {
    const char *reason = braid_gpu_runtime_open(options->vendor);
    if (reason)
      return braid__problem("%s%s", reason, options->executable ? "; name a --chip instead" : "");
    options->vendor = braid_gpu_runtime_vendor();
    options->chip = options->chip ? options->chip : braid_gpu_runtime_chip();
  }
  if (options->vendor == BRAID_GPU_ROCM && options->format && strcmp(options->format, "bin") != 0)
    return braid__problem("ROCm loads only --format=bin");
  return NULL;
}

static void parse(void *data) {
  Program *program = data;
  program->module = braid_input_parse(program->input);
  program->succeeded = !mlirOperationIsNull(program->module);
}

static void run_host(void *data) {
  Program *program = data;
  Problem problem = host_run(&program->options, program->object, &program->status);
  if (!problem && fflush(stdout) != 0)
    problem = braid__problem("cannot write the program's output: %s", strerror(errno));
  program->succeeded = braid__report(problem);
}

static void link_host(void *data) {
  Program *program = data;
  program->executable = host_link(&program->options, program->object);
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
  return phase(program, "parse", parse) && lower(runner, &program->options, program->module) &&
         (program->object = host_compile(runner, &program->options, program->module)) &&
         (program->options.executable ? phase(program, "link", link_host)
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
  program->input = braid_input_open(program->options.inputs.items[0], program->context);

  program->succeeded = program->input && run_phases(program);

  if (!mlirOperationIsNull(program->module))
    mlirOperationDestroy(program->module);
  braid_input_close(program->input);
  mlirContextDestroy(program->context);
}

int main(int argc, char **argv) {
  Program program = {.harness = braid_harness_create("braid-run", argv)};
  Options *options = &program.options;
  if (braid__report(options_read(argc, argv, options)) && braid__report(find_device(options)) &&
      braid_harness_open(program.harness, &options->harness, &options->scheduler, NULL))
    braid_scheduler_enter(braid_harness_scheduler(program.harness), process_file, &program);
  bool succeeded = braid_harness_close(program.harness, program.succeeded);
  succeeded = braid_output_finish(program.executable, succeeded);
  options_destroy(options);
  return succeeded ? program.status : EXIT_FAILURE;
}
