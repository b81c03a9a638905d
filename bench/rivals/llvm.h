/* The parts of LLVM that Braid is measured against and that have no C API. */
#ifndef BRAID_BENCH_RIVALS_LLVM_H
#define BRAID_BENCH_RIVALS_LLVM_H

#include <mlir-c/Support.h>

#ifdef __cplusplus
extern "C" {
#endif

/* MLIR's default pool, with a chosen size. Free it with mlirLlvmThreadPoolDestroy. */
MlirLlvmThreadPool llvm_pool_create(unsigned threads);

/* Records `count` spans with the profiler behind -ftime-trace, and gives its JSON to `write`. */
void llvm_record_spans(const char *name, size_t count, MlirStringCallback write, void *data);

#ifdef __cplusplus
}
#endif
#endif
