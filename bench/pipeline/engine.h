/* An engine: a context and a pipeline, with either MLIR's PassManager or Braid's runner to run it.
 */
#ifndef BRAID_BENCH_PIPELINE_ENGINE_H
#define BRAID_BENCH_PIPELINE_ENGINE_H

#include "braid/runner.h"

typedef enum EngineKind {
  ENGINE_SERIAL, /* the PassManager, with the context's multithreading off */
  ENGINE_BRAID,
  ENGINE_MLIR, /* the PassManager, on an llvm::StdThreadPool */
} EngineKind;

typedef struct Engine {
  MlirContext context;
  MlirPassManager manager;
  MlirLlvmThreadPool pool;
  BraidScheduler *scheduler;
  BraidRunner *runner;
  BraidPipeline *pipeline;
} Engine;

/* These two end the program, with a message, on text that does not parse. */
Engine engine_open(EngineKind kind, unsigned workers, const char *pipeline);
MlirOperation engine_parse(const Engine *engine, const char *source, const char *name);

bool engine_run(const Engine *engine, MlirOperation op);

/* The engine's ops must have been destroyed. */
void engine_close(const Engine *engine);

/* A hash of the op as it prints, which unlike its fingerprint is the same in every context. */
uint64_t hash_printed(MlirOperation op);

#endif
