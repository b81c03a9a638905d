/* What it costs to call a pipeline from a pass. An iteration runs cse CALLS times on a tiny
 * function: as one static pipeline, as Braid's dynamic pipelines, or as runs of a PassManager,
 * which is all that MLIR's C API offers for the purpose. */
#include "braid/dynamic.h"
#include "common.h"
#include "pipeline/engine.h"
#include "suite.h"

enum { CALLS = 256 };

static const char before[] = "func.func @f() { %unused = arith.constant 0 : i32  return }";
static const char after[] = "func.func @f() { return }";

static void call_repeatedly(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  BraidPipeline *pipeline = braid_pass_pipeline(pass, "pipeline");
  for (int i = 0; i < CALLS; i++)
    if (mlirLogicalResultIsFailure(braid_run_pipeline(pass, pipeline, op)))
      braid_pass_fail(pass);
}

static const BraidPassDef caller = {
    .name = "call-repeatedly",
    .description = "Run a pipeline on the op many times",
    .options = (const BraidOptionDef[]){{.name = "pipeline", .type = BRAID_OPTION_PIPELINE}, {0}},
    .run = call_repeatedly};

typedef struct Method {
  const char *name;
  EngineKind engine;
  const char *element;
  int elements, runs;
} Method;

static void run(BenchState *state) {
  const Method *method = bench_definition(state)->subject_data;
  Text pipeline = {0};
  for (int i = 0; i < method->elements; i++)
    braid__text_printf(&pipeline, "%s%s", i ? "," : "func.func(", method->element);
  braid__text_puts(&pipeline, ")");
  Engine engine = engine_open(method->engine, 1, braid__text_string(&pipeline));
  MlirOperation op = engine_parse(&engine, before, "before");
  MlirOperation expected = engine_parse(&engine, after, "after");
  bool succeeded = true;
  while (bench_next(state))
    for (int i = 0; i < method->runs; i++)
      succeeded &= engine_run(&engine, op);
  bench_check(state, succeeded && hash_printed(op) == hash_printed(expected), "cse did not run");
  report_items(state, CALLS, "calls");
  mlirOperationDestroy(expected);
  mlirOperationDestroy(op);
  engine_close(&engine);
  free(pipeline.data);
}

void register_dynamic_call(void) {
  static const Method methods[] = {
      {"serial", ENGINE_SERIAL, "cse", .elements = CALLS, .runs = 1},
      {"braid", ENGINE_BRAID, "call-repeatedly{pipeline=cse}", .elements = 1, .runs = 1},
      {"mlir", ENGINE_MLIR, "cse", .elements = 1, .runs = CALLS}};
  braid_pass_register(&caller);
  for (size_t i = 0; i < BRAID_COUNT(methods); i++)
    bench_register(&(Benchmark){"dynamic_call", methods[i].name, run, .subject_data = &methods[i],
                                .argument = 1});
}
