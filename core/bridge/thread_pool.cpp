#include "bridge/thread_pool.h"

#include "release_pool.h"

#include <llvm/Support/ThreadPool.h>
#include <mlir/CAPI/Support.h>

#include <cstring>

using braid::release::Task;

namespace {

class ForwardingPool : public llvm::ThreadPoolInterface {
public:
  ForwardingPool(const PoolCalls *calls, void *pool, unsigned concurrency)
      : calls(calls), pool(pool), concurrency(concurrency) {}

  void wait() override { calls->wait_for_all(pool); }
  void wait(llvm::ThreadPoolTaskGroup &group) override { calls->wait(pool, &group); }
  unsigned getMaxConcurrency() const override {
    calls->note_size_read(pool);
    return concurrency;
  }

private:
  void asyncEnqueue(Task task, llvm::ThreadPoolTaskGroup *group) override {
    if (calls->run_loop && braid__run_if_mlir_loop(&task, group, calls->run_loop, pool))
      return;
    auto call = [](void *data) { (*std::unique_ptr<Task>(static_cast<Task *>(data)))(); };
    calls->submit(pool, group, {call, new Task(std::move(task))});
  } // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): `call` frees the task.

  const PoolCalls *calls;
  void *pool;
  unsigned concurrency;
};

} // namespace

MlirLlvmThreadPool braid__thread_pool_create(const PoolCalls *calls, void *pool,
                                             unsigned concurrency) {
  return wrap(
      static_cast<llvm::ThreadPoolInterface *>(new ForwardingPool(calls, pool, concurrency)));
}

// The table of virtual functions tells the class, even of one that was built without RTTI.
bool braid__thread_pool_is_braids(MlirLlvmThreadPool pool) {
  static const void *const model = new ForwardingPool(nullptr, nullptr, 0);
  return std::memcmp(pool.ptr, model, sizeof(void *)) == 0;
}

unsigned braid__thread_pool_size(MlirLlvmThreadPool pool) {
  return unwrap(pool)->getMaxConcurrency();
}
