/* What initializing a pipeline says and makes, and whether it has failed a call.
 *
 * A serial run initializes once, when it first needs the pipeline. Here any task may be the one to
 * do it, and several may, each for its own copy. So the diagnostics and resources are kept apart.
 * Each task that needs the pipeline offers them, and the first offer in the output is taken. */
#ifndef BRAID_PLAN_INITIALIZATION_H
#define BRAID_PLAN_INITIALIZATION_H

#include "strand/strand.h"

typedef struct Initialization Initialization;

/* References are counted, and an offer holds one. Retaining and releasing accept null. */
Initialization *braid__initialization_create(void);
Initialization *braid__initialization_retain(Initialization *initialization);
void braid__initialization_release(Initialization *initialization);

typedef struct Initializer {
  /* Returns false to have its diagnostics stay the calling task's own. */
  bool (*work)(void *data);

  /* Returns a reference to where the diagnostics and resources belong. It is called only if there
   * are any, and before the first resource is made. If the same work has been done there before,
   * the resources that it made are used again. */
  Initialization *(*choose)(void *data, bool makes_resource);
  void *data;
} Initializer;

/* Does the work, and returns what was chosen, or null. The caller must commit `*rest`, which has
 * any other output. */
Initialization *braid__initialization_record(const Initializer *initializer, Sequence **rest);

/* Returns null unless the calling task is recording. */
Resource *braid__initialization_make_resource(const ResourceRequest *request);

/* Any number of tasks may call these at once. The first accepts null. The second is for an
 * initialization that failed, and returns whether a serial run would have done it in this call. */
void braid__initialization_offer(Initialization *initialization);
bool braid__initialization_fails_call(Initialization *initialization);

#endif
