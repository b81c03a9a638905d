/* braid-opt as a function, for projects that have dialects and passes of their own. */
#ifndef BRAID_DRIVER_H
#define BRAID_DRIVER_H

#include "braid/runner.h"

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

/* Either callback may be null. Both are called on the thread that called the driver. */
typedef struct BraidDriverOptions {
  /* Gets the runner once, when the flags have been applied to it and before anything runs. It may
   * add instruments or data. The runner is destroyed before the driver returns. */
  void (*on_runner)(BraidRunner *runner, void *data);

  /* Gets each pass manager, one for each part of the input, after the flags' passes were added and
   * before it runs. It may add passes or an mlir::PassInstrumentation. If it fails, having said
   * why, so does that part. */
  MlirLogicalResult (*on_pass_manager)(MlirPassManager manager, void *data);

  void *data;
} BraidDriverOptions;

/* braid_opt_main with callbacks. `options` may be null. */
int braid_opt_main_with(int argc, char **argv, const char *name, MlirDialectRegistry registry,
                        const BraidDriverOptions *options);

#ifdef __cplusplus
}
#endif
#endif
