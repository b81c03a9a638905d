/* What Braid knows of each pass that the pass itself cannot say. */
#ifndef BRAID_PASS_FACTS_H
#define BRAID_PASS_FACTS_H

#include "strand/runner.h"

/* What has been said of a pass of this name: by Braid, by the program, or in the options of
 * `runner`, which may be null. */
BraidThreading braid__threading_by_name(const BraidRunner *runner, MlirStringRef name);

/* Adds what the pass needs to `needs`, and returns its threading. Both cover the pipelines that it
 * declares or that its options spell out. `runner` may be null. */
BraidThreading braid__survey_pass(const BraidRunner *runner, MlirPass pass,
                                  MlirDialectRegistry needs);

#endif
