/* MLIR has no hook for the destruction of an op or a pass manager. But the C++ ABI gives each
 * destructor two names: D1, which destroys a whole object, and D2, which destroys a base. For these
 * classes they are the same code. So this file defines D1 in place of MLIR's, and calls MLIR's D2.
 *
 * The dynamic linker prefers these wherever libbraid.so comes first. They are weak for the sake of
 * programs that link MLIR statically, which cmake/Library.cmake points at them by name.
 *
 * GCC has MLIR call an op's D2 directly. The end of one of its regions then stands for that. */
#include "bridge/destructors.h"

#include "bridge/context.h"

#include <stdatomic.h>

static _Atomic(void (*)(const void *)) watcher;
static atomic_bool sees_ops, sees_regions;

/* Relaxed: whoever destroys an object that is watched has synchronized with the watching. */
static inline void announce(const void *object, atomic_bool *is_seen) {
  if (is_seen && !atomic_load_explicit(is_seen, memory_order_relaxed))
    atomic_store_explicit(is_seen, true, memory_order_relaxed);
  void (*notice)(const void *) = atomic_load_explicit(&watcher, memory_order_relaxed);
  if (notice && object)
    notice(object);
}

#define REPLACE_DESTRUCTOR(name, mangled_class, subject, is_seen)           \
  void mlirs_##name(void *object) __asm__("_ZN" mangled_class "D2Ev");      \
  void braid__##name(void *object);                                         \
  void in_place_of_##name(void *object) __asm__("_ZN" mangled_class "D1Ev") \
      __attribute__((weak, alias("braid__" #name)));                        \
  void braid__##name(void *object) {                                        \
    announce(subject, is_seen);                                             \
    mlirs_##name(object);                                                   \
  }

REPLACE_DESTRUCTOR(destruct_op, "4mlir9Operation", object, &sees_ops)
REPLACE_DESTRUCTOR(destruct_region, "4mlir6Region", braid__region_parent(object).ptr, &sees_regions)
REPLACE_DESTRUCTOR(destruct_op_pass_manager, "4mlir13OpPassManager", object, NULL)
REPLACE_DESTRUCTOR(destruct_pass_manager, "4mlir11PassManager", object, NULL)

void braid__destructors_watch(void (*notice)(const void *)) {
  atomic_store_explicit(&watcher, notice, memory_order_relaxed);
}

bool braid__definitions_are_in_effect(MlirContext context) {
  if (!atomic_load_explicit(&sees_regions, memory_order_relaxed))
    mlirModuleDestroy(mlirModuleCreateEmpty(mlirLocationUnknownGet(context)));
  return atomic_load_explicit(&sees_regions, memory_order_relaxed) ||
         atomic_load_explicit(&sees_ops, memory_order_relaxed);
}

bool braid__end_will_be_seen(MlirOperation op) {
  return atomic_load_explicit(&sees_ops, memory_order_relaxed) ||
         (atomic_load_explicit(&sees_regions, memory_order_relaxed) &&
          mlirOperationGetNumRegions(op) > 0);
}
