#include "facts/ops.h"

#include "common.h"

static const char *const read_bodies[] = {
    "cuf.register_kernel",     /* looks for the kernel in its gpu.module */
    "llvm.blockaddress",       /* searches the function for the block's tag */
    "transform.foreach_match", /* these two check what their sequences consume */
    "transform.include", NULL};

/* They find their variable by a string. The first does so only in MLIR 21. */
static const char *const read_module[] = {"tosa.variable", "tosa.variable_read",
                                          "tosa.variable_write", NULL};

/* OpenMP's ops take the type of a variable from a block's argument. */
static const char *const read_by_users[] = {"omp.declare_reduction", "omp.private", NULL};

unsigned braid__op_facts(MlirStringRef name) {
  return (braid__ref_in(name, read_bodies) ? READS_BODIES : 0) |
         (braid__ref_in(name, read_module) ? READS_MODULE : 0) |
         (braid__ref_in(name, read_by_users) ? IS_READ_BY_USERS : 0);
}

static bool has_any_of(MlirContext context, const char *const *names) {
  while (*names && !mlirContextIsRegisteredOperation(context, braid__ref(*names)))
    names++;
  return *names != NULL;
}

bool braid__context_has_nonlocal_ops(MlirContext context) {
  return has_any_of(context, read_bodies) || has_any_of(context, read_module) ||
         has_any_of(context, read_by_users);
}
