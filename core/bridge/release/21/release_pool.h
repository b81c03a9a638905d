// MLIR 21: the tasks of a thread pool. The members here are those of libstdc++.
#ifndef BRAID_RELEASE_POOL_H
#define BRAID_RELEASE_POOL_H

#include <functional>
#include <malloc.h>

namespace braid::release {

using Task = std::function<void()>;

template <typename T> void *calleeOf(const T &task) {
  decltype(task._M_functor) found;
  task._M_manager(found, task._M_functor, std::__get_functor_ptr);
  return found.template _M_access<void *>();
}

template <typename T> bool mayHaveSize(const T &task, size_t size) {
  return calleeOf(task) != &task._M_functor && malloc_usable_size(calleeOf(task)) >= size;
}

template <typename T> void callInstead(const T &task, void *closure) {
  decltype(task._M_functor) other;
  other.template _M_access<void *>() = closure;
  task._M_invoker(other);
}

} // namespace braid::release

#endif
