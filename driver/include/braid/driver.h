/* braid-opt as a function, for projects that have dialects and passes of their own. */
#ifndef BRAID_DRIVER_H
#define BRAID_DRIVER_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds every upstream dialect, extension and GPU translation to `registry`. The first call also
 * registers every upstream pass, and Braid's. For start-up: nothing may run meanwhile. */
void braid_register_everything(MlirDialectRegistry registry);

/* Does what braid-opt does, with the dialects of `registry`, the passes that are registered, and
 * Braid's own. `name` is what messages call the program. Returns the exit status.
 *
 * Call it once, from `main`, as the last thing that uses LLVM. It owns the command line and the
 * handlers of signals, and exits by itself after --help or a wrong flag. */
int braid_opt_main(int argc, char **argv, const char *name, MlirDialectRegistry registry);

#ifdef __cplusplus
}
#endif
#endif
