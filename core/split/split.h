/* Running module passes on shards. See braid/split.h. */
#ifndef BRAID_SPLIT_SPLIT_H
#define BRAID_SPLIT_SPLIT_H

#include "plan/plan.h"

typedef struct Split Split;

/* Why the last split of a plan was given up. Zero is none. */
typedef struct Rollback {
  size_t step;           /* no earlier pass may be fused with the one at this index */
  const char *why_whole; /* if it is not null, that pass must also run whole */
} Rollback;

/* A plan that is running on a module, and what its runner allows there. */
typedef struct SplitSite {
  BraidRunner *runner;
  const BraidRunInfo *run;
  Plan *plan;
  BraidAnalyses *analyses;
  MlirOperation module;

  const char *obstacle; /* why no pass may be split here, even with splitting on; or null */
  bool may_fuse;
  bool is_trial; /* a trace asks what would be split if all dialects were declared */
  bool is_alone; /* nothing else is using the context */

  /* Runs an instance on a shard, beside others. The pass finds no analyses there, and nothing is
   * verified afterwards. `*left` becomes the kinds of analysis that it has computed and preserved.
   * Returns null, or why the pass must run whole. */
  const char *(*run_pass)(const void *data, BraidPass *pass, MlirOperation shard, unsigned *left);
  /* As braid__op_count on a child of the module, before the pass. It may know without a walk. */
  uint64_t (*count_child)(const void *data, MlirOperation child);
  const void *data;
} SplitSite;

/* Decides how the pass at `index` of the plan is to run. The passes after it may be fused with it.
 * `instances` must stay idle. `rollback` lasts while the plan runs, and is both read and written.
 */
Split *braid__split_plan(SplitSite site, Instances *instances, size_t index, Rollback *rollback);
void braid__split_destroy(Split *split);

/* How many passes the split takes on; 0 if the pass must run whole, or if it has been given up. */
size_t braid__split_length(const Split *split);

/* Notes what was decided, for the trace. The scope must end before the split does. */
void braid__split_note(const Split *split, BraidScope *scope);

/* Runs the passes, verifying between them. The first instance is then left as if it had done all
 * of that itself, except that the module's C++ analyses are already up to date.
 *
 * Returns false if it gave up. Then it is as if no pass had run, and the rollback says why. */
bool braid__split_run(Split *split);

#endif
