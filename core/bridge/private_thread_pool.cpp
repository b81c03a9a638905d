// MLIR's loop tells its pool nothing: neither which item a task is on, nor that an item failed.
// Braid needs both to give a serial run's output. Both can be reached from the task itself, whose
// closure refers to the loop's local variables.

#include "bridge/thread_pool.h"

#include "bridge/private.h"

#include <llvm/Support/Mutex.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/Threading.h>

using namespace mlir;

namespace {

using Task = llvm::unique_function<void()>;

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
  void *nextItem, *numItems;
  ParallelDiagnosticHandler *handler;
  void *body, *firstItem;
};

// ThreadPoolInterface::async wraps its argument in a deferred future, which `task` waits for.
Task &unwrapAsync(const Task &task) {
  using State = std::__future_base::_Deferred_state<std::thread::_Invoker<std::tuple<Task>>, void>;
  const auto *future = static_cast<const std::shared_future<void> *>(task.getCalleePtr());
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
  const Task &inner = unwrapAsync(task);
  if (inner.isInlineStorage() || inner.getOutOfLineStorageSize() != sizeof(ClosureLayout))
    return std::nullopt;
  const auto *closure = static_cast<const ClosureLayout *>(inner.getOutOfLineStorage());
  auto offset = reinterpret_cast<uintptr_t>(closure->handler) - reinterpret_cast<uintptr_t>(group);
  if (offset + largestFrame > 2 * largestFrame ||
      *reinterpret_cast<void *const *>(closure->handler) != top)
    return std::nullopt;
  return MlirLoop{const_cast<void *>(top), closure->hasFailed};
}

class ForwardingPool : public llvm::ThreadPoolInterface {
public:
  ForwardingPool(const PoolCalls *calls, void *pool, unsigned concurrency)
      : calls(calls), pool(pool), concurrency(concurrency) {}

  void wait() override { calls->wait_for_all(pool); }
  void wait(llvm::ThreadPoolTaskGroup &group) override { calls->wait(pool, &group); }
  unsigned getMaxConcurrency() const override { return concurrency; }

private:
  void asyncEnqueue(Task task, llvm::ThreadPoolTaskGroup *group) override {
    std::optional<MlirLoop> loop = loopOf(task, group);
    // A loop has dropped its futures. Going round them saves a pthread_once, inside which
    // ThreadSanitizer would see no locks.
    Task &direct = loop ? unwrapAsync(task) : task;
    auto call = [](void *data) { (*std::unique_ptr<Task>(static_cast<Task *>(data)))(); };
    PoolTask work = {call, new Task(std::move(direct))};
    calls->submit(pool, group, loop ? &*loop : nullptr, work);
  }

  const PoolCalls *calls;
  void *pool;
  unsigned concurrency;
};

// Runs each task at once, and notes what the view says afterwards.
struct Probe {
  const MlirLoop *loop = nullptr;
  bool sawStop = false;

  static void submit(void *self, const void *, const MlirLoop *loop, PoolTask task) {
    auto *probe = static_cast<Probe *>(self);
    probe->loop = loop;
    task.call(task.data);
    probe->sawStop = loop && braid__mlir_loop_has_stopped(loop);
  }
};

} // namespace

MlirContext braid__mlir_loop_context(const MlirLoop *loop) {
  return wrap(static_cast<OrderLayout *>(loop->order)->context);
}

__attribute__((no_sanitize("undefined"))) size_t braid__mlir_loop_item(const MlirLoop *loop) {
  auto *order = static_cast<OrderLayout *>(loop->order);
  llvm::sys::SmartScopedLock<true> lock(order->mutex);
  auto found = order->itemOfThread.find(llvm::get_threadid());
  return found == order->itemOfThread.end() ? SIZE_MAX : found->second;
}

bool braid__mlir_loop_has_stopped(const MlirLoop *loop) {
  return *static_cast<const std::atomic<bool> *>(loop->has_failed);
}

bool braid__mlir_loop_layout_holds(MlirContext context) {
  static const PoolCalls calls = {Probe::submit, [](void *, const void *) {}, [](void *) {}};
  Probe probe;
  ForwardingPool pool(&calls, &probe, 1);
  unwrap(context)->setThreadPool(pool);
  bool holds = true;
  (void)failableParallelForEachN(unwrap(context), 0, 3, [&](size_t item) {
    holds = holds && probe.loop && braid__mlir_loop_context(probe.loop).ptr == context.ptr &&
            braid__mlir_loop_item(probe.loop) == item && !braid__mlir_loop_has_stopped(probe.loop);
    return success(item == 0);
  });
  // With --mlir-disable-threading no context can have a pool, and there is nothing to check.
  holds = (holds && probe.sawStop) || !unwrap(context)->isMultithreadingEnabled();
  unwrap(context)->disableMultithreading();
  return holds;
}

MlirLlvmThreadPool braid__thread_pool_create(const PoolCalls *calls, void *pool,
                                             unsigned concurrency) {
  return wrap(
      static_cast<llvm::ThreadPoolInterface *>(new ForwardingPool(calls, pool, concurrency)));
}
