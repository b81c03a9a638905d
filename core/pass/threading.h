/* A pass's threading, from the facts, its definition, its pipelines and the runner's options. The
 * runner may be null. */
#ifndef BRAID_PASS_THREADING_H
#define BRAID_PASS_THREADING_H

#include "facts/passes.h"
#include "runner/runner.h"

/* What a C pass's definition and the runner's options ask for; and the same with the facts. */
BraidThreading braid__requested_threading(const BraidRunner *runner, MlirPass pass);
BraidThreading braid__known_threading(const BraidRunner *runner, MlirPass pass);

/* Adds what the pass needs to `needs`, and returns its threading. Both cover the pipelines that it
 * declares or that its options spell out. */
BraidThreading braid__pass_requirements(const BraidRunner *runner, MlirPass pass,
                                        MlirDialectRegistry needs);

#endif
