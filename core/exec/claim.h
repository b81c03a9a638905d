/* Who may run a dynamic pipeline on which op. */
#ifndef BRAID_EXEC_CLAIM_H
#define BRAID_EXEC_CLAIM_H

#include "exec/run.h"

/* Gives `target` to one pipeline of `pass` and returns its manager, or reports why not and returns
 * null. Any number of the pass's tasks may call this at once. */
BraidAnalyses *braid__claim(BraidPass *pass, MlirOperation target);
void braid__claim_release(BraidPass *pass, BraidAnalyses *target);

/* Reports that `target` is not nested under the current op, and returns false. */
bool braid__refuse_outsider(MlirOperation target);

/* Returns whether one more dynamic pipeline may nest in `frame`, and reports it if not. */
bool braid__check_depth(const Frame *frame, MlirOperation target);

#endif
