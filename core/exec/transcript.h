/* Keeping output in the order of a serial run. */
#ifndef BRAID_EXEC_TRANSCRIPT_H
#define BRAID_EXEC_TRANSCRIPT_H

#include "exec/run.h"

/* Diagnostics and dumps that wait for their turn. Zero is empty. One task at a time owns it. */
struct Transcript {
  struct Entry *first, *last;
};

/* Moves all of `finished` to the end of the calling task's transcript, or emits it if the task has
 * none. */
void braid__transcript_commit(Transcript *finished);

typedef bool (*StrandWork)(void *data);

/* Calls `work` as the first strand of `run`, and returns its result. */
bool braid__strand_begin_run(Run *run, StrandWork work, void *data);

/* Calls `work`, from any task or thread, on behalf of a pass whose own strand is `origin`.
 *
 * If `stopped` is not null, the pass is one of MLIR's that gives up its parallel loop at the first
 * failure. Output that comes after a failure is then dropped, as one thread would never have made
 * it; `*stopped` starts false and must outlast the loop. */
bool braid__strand_call_for(const Strand *origin, bool *stopped, StrandWork work, void *data);

/* Runs a loop's items as strands of their own, and commits their output in index order. `serial`
 * runs them one by one on this thread. */
void braid__strand_fan_out(const BraidLoop *loop, bool serial);

#endif
