/* A runner that is set up by braid-opt's scheduling flags, for a library or another language.
 * Unlike a harness it leaves the process alone, prints nothing, and may have others beside it.
 *
 * A function that returns a text gives null, or the reason for a failure, for free(). */
#ifndef BRAID_SETUP_H
#define BRAID_SETUP_H

#include "braid/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidSetup BraidSetup;

/* `flags` has a name without dashes and then its value, for each flag, and ends with null. A flag
 * that needs no value has "", or "true". `trace` stands for --trace; it may be null, and must
 * outlast the setup. Declarations hold for the rest of the process, and nothing may run while they
 * are made. After a failure `*result` is null. */
char *braid_setup_open(const char *const *flags, BraidTrace *trace, BraidSetup **result);

BraidRunner *braid_setup_runner(const BraidSetup *setup);

/* braid_runner_run, with any check of determinism before it and after it. A check that holds writes
 * what it covered. `fork` is as in BraidDeterminismOptions. */
MlirLogicalResult braid_setup_run(BraidSetup *setup, BraidPipeline *pipeline, MlirOperation op,
                                  int (*fork)(void), MlirStringCallback write, void *data);

/* Destroys the runner. It fails if the work `succeeded`, but did not keep to a replay's trace. */
char *braid_setup_close(BraidSetup *setup, bool succeeded);

#ifdef __cplusplus
}
#endif
#endif
