/* test-jam: on @f39, aborts with the allocator locked, as one that finds its heap corrupt does. The
 * library must also be preloaded, so that its malloc is the process's. */
#include <braid/ir.h>
#include <braid/pass.h>

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool is_jammed;

void *malloc(size_t size) {
  static _Atomic(void *) next;
  while (is_jammed)
    pause();
  if (!next)
    next = dlsym(RTLD_NEXT, "malloc");
  return ((void *(*)(size_t))next)(size);
}

static void run(__attribute__((unused)) BraidPass *pass, MlirOperation op,
                __attribute__((unused)) void *data) {
  if (!mlirStringRefEqual(braid_op_symbol(op), mlirStringRefCreateFromCString("f39")))
    return;
  is_jammed = true;
  abort();
}

static const BraidPassDef jam = {.name = "test-jam", .run = run};

BRAID_PLUGIN() { return braid_pass_register(&jam); }
