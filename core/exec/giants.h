/* Finding, for a trace, a function that holds most of a module and that braid-outline could cut up.
 */
#ifndef BRAID_EXEC_GIANTS_H
#define BRAID_EXEC_GIANTS_H

#include "exec/run.h"

/* For before each step of the outermost frame. It records a span "giant" when it first finds one,
 * and again when that first has no tensors, which is the better place to outline it. */
void braid__look_for_giant(const Frame *frame, const Step *next);

#endif
