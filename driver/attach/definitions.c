/* Braid's definitions of the members of MLIR's and LLVM's that attaching needs. libbraid.so has
 * none of them, so that loading it changes no program's pass managers.
 *
 * With a shared MLIR, the dynamic linker prefers the weak definition here, and MLIR's own is the
 * next one. With a static MLIR the linker prefers MLIR's, and its --wrap brings the calls here. */
#include "braid/attach.h"
#include "bridge/private/symbols.h"

#include <dlfcn.h>

/* Defines `name` under both symbols, and mlirs_`name`, which returns the original. */
#define REPLACE(Result, name, symbol, ...)                                                      \
  static Result name(__VA_ARGS__);                                                              \
  Result defined_##name(__VA_ARGS__) __asm__(symbol) __attribute__((weak, alias(#name)));       \
  Result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" symbol) __attribute__((alias(#name)));   \
  Result linked_##name(__VA_ARGS__) __asm__("__real_" symbol) __attribute__((weak));            \
  __attribute__((unused)) static __typeof__(name) *mlirs_##name(void) {                         \
    static _Atomic(__typeof__(name) *) found;                                                   \
    __typeof__(name) *volatile linked = linked_##name;                                          \
    if (!found)                                                                                 \
      found = linked && linked != name ? linked : (__typeof__(name) *)dlsym(RTLD_NEXT, symbol); \
    return found;                                                                               \
  }                                                                                             \
  static Result name(__VA_ARGS__)

REPLACE(bool, run, BRAID_RUN_SYMBOL, MlirPassManager manager, MlirOperation op) {
  return braid_attach_run(manager, op, mlirs_run());
}

REPLACE(MlirLlvmThreadPool, thread_pool, BRAID_THREAD_POOL_SYMBOL, MlirContext context) {
  return braid_attach_thread_pool(mlirs_thread_pool()(context));
}

REPLACE(unsigned, num_threads, BRAID_NUM_THREADS_SYMBOL, MlirContext context) {
  return braid_attach_num_threads(context);
}

/* braid-exec's library defines these itself, and calls braid_attach_begin when it has loaded. */
#ifdef BRAID_IS_LINKED

REPLACE(void, fatal_string, BRAID_FATAL_STRING_SYMBOL, const char *reason, bool aborts) {
  braid_attach_flush();
  mlirs_fatal_string()(reason, aborts);
}

REPLACE(void, fatal_twine, BRAID_FATAL_TWINE_SYMBOL, const void *reason, bool aborts) {
  braid_attach_flush();
  mlirs_fatal_twine()(reason, aborts);
}

/* It comes before the program's own constructors, which may make a context. Its name has the linker
 * take this file. */
void braid__attach_is_linked(int argc, char **argv);
__attribute__((constructor(101))) void braid__attach_is_linked(int argc, char **argv) {
  (void)argc;
  braid_attach_begin(argv, 0);
}

#endif
