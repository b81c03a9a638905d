// llvm::StdThreadPool as a runtime, and LLVM's time-trace profiler.
#include "rivals/llvm.h"

#include "micro/runtime.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/raw_ostream.h>

// The calling thread only waits, so the pool itself has all the workers.
static void host(unsigned workers, void (*body)(void *, BenchState *), BenchState *state) {
  llvm::StdThreadPool pool(llvm::hardware_concurrency(workers));
  body(&pool, state);
}

static void forkJoin(void *pool, const Tasks *tasks) {
  llvm::ThreadPoolTaskGroup group(*static_cast<llvm::StdThreadPool *>(pool));
  for (size_t i = 0; i < tasks->count; i++)
    group.async([fn = tasks->fn, item = item_at(tasks, i)] { fn(item); });
  if (tasks->before_join)
    tasks->before_join(tasks->items);
  group.wait();
}

// A join in this pool runs the oldest task of any group, so the stack would grow with the number of
// tasks in a recursion, and not with its depth.
const Runtime llvm_runtime = {"llvm", host, forkJoin, nullptr};

MlirLlvmThreadPool llvm_pool_create(unsigned threads) {
  llvm::ThreadPoolInterface *pool = new llvm::StdThreadPool(llvm::hardware_concurrency(threads));
  return {pool};
}

void llvm_record_spans(const char *name, size_t count, MlirStringCallback write, void *data) {
  llvm::timeTraceProfilerInitialize(/*TimeTraceGranularity=*/0, "braid-bench");
  for (size_t i = 0; i < count; i++)
    llvm::TimeTraceScope span(name);
  llvm::SmallString<0> json;
  llvm::raw_svector_ostream stream(json);
  llvm::timeTraceProfilerWrite(stream);
  llvm::timeTraceProfilerCleanup();
  write({json.data(), json.size()}, data);
}
