// MLIR 22: the tasks of a thread pool.
#ifndef BRAID_RELEASE_POOL_H
#define BRAID_RELEASE_POOL_H

#include <llvm/ADT/FunctionExtras.h>

namespace braid::release {

using Task = llvm::unique_function<void()>;

// These reach into a task, and are templates so that only bridge/private compiles them.

// What the task calls.
template <typename T> void *calleeOf(const T &task) { return task.getCalleePtr(); }

// Whether that lies on the heap, and may have this size.
template <typename T> bool mayHaveSize(const T &task, size_t size) {
  return !task.isInlineStorage() && task.getOutOfLineStorageSize() == size;
}

// Calls another closure of the same type as the task's, which lies on the heap.
template <typename T> void callInstead(const T &task, void *closure) { task.getCallPtr()(closure); }

} // namespace braid::release

#endif
