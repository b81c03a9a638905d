/* MLIR has no hook for the destruction of an op or a pass manager. But the C++ ABI gives each
 * destructor two names: D1, which destroys a whole object, and D2, which destroys a base. For these
 * classes they are the same code. So this file defines D1 in place of MLIR's, and calls MLIR's D2.
 *
 * The dynamic linker prefers these wherever libbraid.so comes first. They are weak for the sake of
 * programs that link MLIR statically, which cmake/Programs.cmake points at them by name. */
#include "bridge/destructors.h"

#include <dlfcn.h>
#include <stdatomic.h>

static _Atomic(void (*)(const void *)) watcher;
static atomic_bool are_seen;

/* Relaxed: whoever destroys an object that is watched has synchronized with the watching. */
static inline void announce(const void *object, bool is_op) {
  if (is_op && !atomic_load_explicit(&are_seen, memory_order_relaxed))
    atomic_store_explicit(&are_seen, true, memory_order_relaxed);
  void (*notice)(const void *) = atomic_load_explicit(&watcher, memory_order_relaxed);
  if (notice)
    notice(object);
}

#define REPLACE_DESTRUCTOR(name, mangled_class, is_op)                      \
  void mlirs_##name(void *object) __asm__("_ZN" mangled_class "D2Ev");      \
  void braid__##name(void *object);                                         \
  void in_place_of_##name(void *object) __asm__("_ZN" mangled_class "D1Ev") \
      __attribute__((weak, alias("braid__" #name)));                        \
  void braid__##name(void *object) {                                        \
    announce(object, is_op);                                                \
    mlirs_##name(object);                                                   \
  }

REPLACE_DESTRUCTOR(destruct_op, "4mlir9Operation", true)
REPLACE_DESTRUCTOR(destruct_op_pass_manager, "4mlir13OpPassManager", false)
REPLACE_DESTRUCTOR(destruct_pass_manager, "4mlir11PassManager", false)

void braid__destructors_watch(void (*notice)(const void *)) {
  atomic_store_explicit(&watcher, notice, memory_order_relaxed);
}

bool braid__definitions_are_in_effect(MlirContext context) {
  if (!braid__destructors_are_seen())
    mlirModuleDestroy(mlirModuleCreateEmpty(mlirLocationUnknownGet(context)));
  /* GCC has MLIR call an op's destructor directly, so that never comes here. */
  return braid__destructors_are_seen() ||
         dlsym(RTLD_DEFAULT, "_ZN4mlir11PassManagerD1Ev") != (void *)mlirs_destruct_pass_manager;
}

bool braid__destructors_are_seen(void) {
  return atomic_load_explicit(&are_seen, memory_order_relaxed);
}
