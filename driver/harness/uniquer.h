/* Braid's uniquer, as seen from a library that cannot know whether its program has linked it. */
#ifndef BRAID_DRIVER_HARNESS_UNIQUER_H
#define BRAID_DRIVER_HARNESS_UNIQUER_H

#include "braid/trace.h"
#include "braid/uniquer.h"
#include "support/problem.h"

BRAID_MUST_USE Problem braid__select_uniquer(BraidUniquer uniquer);

/* Fails if the program has Braid's uniquer but MLIR does not use it. */
BRAID_MUST_USE Problem braid__check_uniquer(void);

/* Returns null if new contexts get Braid's uniquer. */
const char *braid__why_uniquer_is_off(void);

/* Records which uniquer is in use, and its counts. */
void braid__note_uniquer(BraidTrace *trace);

#endif
