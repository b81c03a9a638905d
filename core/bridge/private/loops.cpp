// MLIR's loop gives its pool a few equal tasks that race for the items, and tells it nothing more.
// Braid needs to choose who runs each item, and to know which failed. A task's closure only refers
// to the loop's local variables, so a copy that refers to other ones runs just the item asked for.

#include "bridge/thread_pool.h"

#include "release_pool.h"

#include <llvm/Support/Mutex.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/Threading.h>

using namespace mlir;

namespace {

using namespace braid::release;

// The members of mlir::detail::ParallelDiagnosticHandlerImpl, which no header declares.
struct OrderLayout : llvm::PrettyStackTraceEntry {
  llvm::sys::SmartMutex<true> mutex;
  DenseMap<uint64_t, size_t> itemOfThread;
  std::vector<char> diagnostics;
  DiagnosticEngine::HandlerID handler;
  MLIRContext *context;
};

// What the task of failableParallelForEach captures, in the order of first use.
struct ClosureLayout {
  std::atomic<bool> *hasFailed;
  std::atomic<unsigned> *nextItem;
  unsigned *numItems;
  ParallelDiagnosticHandler *handler;
  void *body, *firstItem;
};

// ThreadPoolInterface::async wraps its argument in a deferred future, which `task` waits for.
Task &unwrapAsync(const Task &task) {
  using State = std::__future_base::_Deferred_state<std::thread::_Invoker<std::tuple<Task>>, void>;
  const auto *future = static_cast<const std::shared_future<void> *>(calleeOf(task));
  return std::get<0>(static_cast<State *>(future->_M_state.get())->_M_fn._M_t);
}

// Any other task may have a closure of the same size. It is a loop's if the supposed handler lies
// in the stack frame that holds the group, and is the entry on top of this thread's stack trace.
__attribute__((no_sanitize("address", "undefined"))) std::optional<MlirLoop>
loopOf(const Task &task, const void *group) {
  constexpr uintptr_t largestFrame = uintptr_t{64} << 10;
  const void *top = llvm::SavePrettyStackState();
  if (!group || !top)
    return std::nullopt;
  Task &inner = unwrapAsync(task);
  if (!mayHaveSize(inner, sizeof(ClosureLayout)))
    return std::nullopt;
  const auto *closure = static_cast<const ClosureLayout *>(calleeOf(inner));
  auto offset = reinterpret_cast<uintptr_t>(closure->handler) - reinterpret_cast<uintptr_t>(group);
  if (offset + largestFrame > 2 * largestFrame ||
      *reinterpret_cast<void *const *>(closure->handler) != top)
    return std::nullopt;
  return MlirLoop{wrap(static_cast<const OrderLayout *>(top)->context), *closure->numItems, &inner};
}

const ClosureLayout &closureOf(const MlirLoop &loop) {
  return *static_cast<const ClosureLayout *>(calleeOf(*static_cast<Task *>(loop.task)));
}

// Runs the last item and then the first, which no loop of MLIR's would do by itself.
bool runBackwards(void *context, const MlirLoop *loop) {
  return loop->context.ptr != context || !braid__mlir_loop_run_item(loop, loop->count - 1) ||
         braid__mlir_loop_run_item(loop, 0);
}

} // namespace

__attribute__((no_sanitize("undefined"))) bool braid__mlir_loop_run_item(const MlirLoop *loop,
                                                                         size_t item) {
  std::atomic<bool> hasFailed = false;
  std::atomic<unsigned> nextItem = static_cast<unsigned>(item);
  unsigned end = nextItem + 1;
  ClosureLayout closure = closureOf(*loop);
  closure.hasFailed = &hasFailed;
  closure.nextItem = &nextItem;
  closure.numItems = &end;
  callInstead(*static_cast<Task *>(loop->task), &closure);
  return !hasFailed;
}

// The first of a loop's tasks stands for them all.
bool braid__run_if_mlir_loop(const void *task, const void *group, LoopRunner run, void *pool) {
  std::optional<MlirLoop> loop = loopOf(*static_cast<const Task *>(task), group);
  if (!loop)
    return false;
  const ClosureLayout &closure = closureOf(*loop);
  if (closure.nextItem->exchange(*closure.numItems) == 0)
    *closure.hasFailed = !run(pool, &*loop);
  return true;
}

bool braid__mlir_loop_layout_holds() {
  static const PoolCalls calls = {runBackwards,
                                  [](void *, const void *, PoolTask task) { task.call(task.data); },
                                  [](void *, const void *) {}, [](void *) {}, [](void *) {}};
  MLIRContext context(MLIRContext::Threading::DISABLED);
  std::unique_ptr<llvm::ThreadPoolInterface> pool(
      unwrap(braid__thread_pool_create(&calls, &context, 2)));
  context.setThreadPool(*pool);
  std::vector<size_t> items;
  LogicalResult result = failableParallelForEachN(&context, 0, 3, [&](size_t item) {
    items.push_back(item);
    return success(item != 0);
  });
  // With --mlir-disable-threading no context can have a pool, and there is nothing to check.
  return (failed(result) && items == std::vector<size_t>{2, 0}) ||
         !context.isMultithreadingEnabled();
}
