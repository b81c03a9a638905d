/* Real passes under Braid and under MLIR's PassManager, in one process and so with one allocator.
 * Parsing and printing are not timed. Every engine must give the serial engine's IR. */
#include "common.h"
#include "pipeline/engine.h"
#include "suite.h"
#include "support/problem.h"
#include "workloads/generator.h"

#define PASSES "func.func(canonicalize,cse,loop-invariant-code-motion,sccp,canonicalize)"

typedef struct Workload {
  const char *name;
  const char *pipeline;
  Shape shape;
  const char *path; /* read in place of generating `shape` */

  /* Filled in on first use. */
  Text source;
  uint64_t expected_hash;
} Workload;

static Workload generated[] = {
    {"pipeline_equal", "builtin.module(" PASSES ")", .shape = {.functions = 200, .ops = 60}},
    {"pipeline_tiny", "builtin.module(" PASSES ")", .shape = {.functions = 2000, .ops = 2}},
    {"pipeline_zipf", "builtin.module(" PASSES ")",
     .shape = {.functions = 200, .ops = 60, .sizes = SIZES_ZIPF}},
    {"pipeline_giant_last", "builtin.module(" PASSES ")",
     .shape = {.functions = 200, .ops = 60, .sizes = SIZES_GIANT, .layout = LAYOUT_ASCENDING}},
    {"pipeline_nested", "builtin.module(builtin.module(" PASSES "))",
     .shape = {.functions = 200,
               .ops = 60,
               .sizes = SIZES_ZIPF,
               .layout = LAYOUT_ASCENDING,
               .nesting = 1}},
};

static void prepare(Workload *workload) {
  int error = 0;
  if (workload->path)
    error = braid__text_add_file(&workload->source, workload->path);
  else
    generate(&workload->shape, &workload->source);
  if (error)
    braid__exit_on(braid__problem("cannot read '%s': %s", workload->path, strerror(error)));

  Engine engine = engine_open(ENGINE_SERIAL, 1, workload->pipeline);
  MlirOperation op = engine_parse(&engine, braid__text_string(&workload->source),
                                  workload->path ? workload->path : workload->name);
  if (!engine_run(&engine, op))
    braid__exit_on(braid__problem("the pipeline of %s fails", workload->name));
  workload->expected_hash = hash_printed(op);
  mlirOperationDestroy(op);
  engine_close(&engine);
}

static void run(BenchState *state) {
  const Benchmark *benchmark = bench_definition(state);
  Workload *workload = (Workload *)benchmark->test_data;
  if (!workload->source.data)
    prepare(workload);
  Engine engine = engine_open(*(const EngineKind *)benchmark->subject_data,
                              (unsigned)benchmark->argument, workload->pipeline);
  MlirOperation original = engine_parse(&engine, workload->source.data, workload->name);

  /* An untimed run starts the threads, loads the dialects and fills the context's uniquers. */
  MlirOperation copy = mlirOperationClone(original);
  bool succeeded = engine_run(&engine, copy);
  while (bench_next(state)) {
    bench_pause(state);
    mlirOperationDestroy(copy);
    copy = mlirOperationClone(original);
    bench_resume(state);
    succeeded &= engine_run(&engine, copy);
  }
  bench_check(state, succeeded && hash_printed(copy) == workload->expected_hash,
              "the IR differs from that of a serial run");
  report_items(state, 1, "module");
  mlirOperationDestroy(copy);
  mlirOperationDestroy(original);
  engine_close(&engine);
}

static void register_on_engines(Workload *workload) {
  static const EngineKind serial = ENGINE_SERIAL, braid = ENGINE_BRAID, mlir = ENGINE_MLIR;
  bench_register(&(Benchmark){workload->name, "serial", run, workload, &serial, .argument = 1});
  register_for_workers((Benchmark){workload->name, "braid", run, workload, .subject_data = &braid},
                       1);
  register_for_workers((Benchmark){workload->name, "mlir", run, workload, .subject_data = &mlir},
                       1);
}

void register_pipelines(void) {
  for (size_t i = 0; i < BRAID_COUNT(generated); i++)
    register_on_engines(&generated[i]);
  if (!settings.input)
    return;
  static Workload given;
  given = (Workload){"pipeline_input", settings.pipeline, .path = settings.input};
  register_on_engines(&given);
}
