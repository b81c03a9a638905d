#include "pipeline/engine.h"

#include "common.h"
#include "rivals/llvm.h"
#include "suite.h"
#include "support/hash.h"
#include "support/problem.h"

#include <mlir-c/RegisterEverything.h>
#include <pthread.h>

static MlirContext create_context(void) {
  static pthread_once_t passes_registered = PTHREAD_ONCE_INIT;
  pthread_once(&passes_registered, mlirRegisterAllPasses);
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  return context;
}

static bool add_runner(Engine *engine, unsigned workers, const char *pipeline, Text *problem) {
  engine->scheduler = create_scheduler(workers);
  engine->runner = braid_runner_create(engine->scheduler, NULL);
  braid_runner_attach(engine->runner, engine->context);
  engine->pipeline = braid_pipeline_parse(braid__ref(pipeline), braid__collect, problem);
  return engine->pipeline != NULL;
}

static bool add_manager(Engine *engine, const char *pipeline, Text *problem) {
  engine->manager = mlirPassManagerCreate(engine->context);
  return mlirLogicalResultIsSuccess(
      mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(engine->manager),
                            braid__ref(pipeline), braid__collect, problem));
}

Engine engine_open(EngineKind kind, unsigned workers, const char *pipeline) {
  Engine engine = {.context = create_context()};
  if (kind == ENGINE_MLIR) {
    engine.pool = llvm_pool_create(workers);
    mlirContextSetThreadPool(engine.context, engine.pool);
  }
  Text problem = {0};
  if (!(kind == ENGINE_BRAID ? add_runner(&engine, workers, pipeline, &problem)
                             : add_manager(&engine, pipeline, &problem)))
    braid__exit_on(
        braid__problem("'%s' is not a pipeline: %s", pipeline, braid__text_string(&problem)));
  free(problem.data);
  return engine;
}

MlirOperation engine_parse(const Engine *engine, const char *source, const char *name) {
  MlirOperation op =
      mlirOperationCreateParse(engine->context, braid__ref(source), braid__ref(name));
  if (mlirOperationIsNull(op))
    braid__exit_on(braid__problem("cannot parse '%s'", name));
  return op;
}

bool engine_run(const Engine *engine, MlirOperation op) {
  return mlirLogicalResultIsSuccess(engine->runner
                                        ? braid_runner_run(engine->runner, engine->pipeline, op)
                                        : mlirPassManagerRunOnOp(engine->manager, op));
}

void engine_close(const Engine *engine) {
  braid_pipeline_destroy(engine->pipeline);
  if (!mlirPassManagerIsNull(engine->manager))
    mlirPassManagerDestroy(engine->manager);
  mlirContextDestroy(engine->context);
  if (engine->pool.ptr)
    mlirLlvmThreadPoolDestroy(engine->pool);
  if (engine->runner)
    braid_runner_destroy(engine->runner);
  braid_scheduler_destroy(engine->scheduler);
}

uint64_t hash_printed(MlirOperation op) {
  Text text = {0};
  mlirOperationPrint(op, braid__collect, &text);
  uint64_t hash = braid__hash_bytes(text.data, text.length);
  free(text.data);
  return hash;
}
