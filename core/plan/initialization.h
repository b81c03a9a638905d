/* What initializing a pipeline says and makes.
 *
 * A serial run does that once, when it first needs the pipeline. Here any task may be the one to do
 * it, and several may, each for its own copy. So the diagnostics and resources are kept apart. Each
 * task that needs the pipeline offers them, and the first offer in the output is taken. */
#ifndef BRAID_PLAN_INITIALIZATION_H
#define BRAID_PLAN_INITIALIZATION_H

#include "strand/transcript.h"

typedef struct Once Once;

/* References are counted, and an offer holds one. Releasing accepts null. */
Once *braid__once_create(void);
Once *braid__once_retain(Once *once);
void braid__once_release(Once *once);

typedef struct Initialization {
  /* Returns false to have its diagnostics stay the calling task's own. */
  bool (*work)(void *data);

  /* Returns a reference to where the diagnostics and resources belong. It is called only if there
   * are any, and before the first resource is made. If the same work has been done for that Once,
   * the resources that it made are used again. */
  Once *(*choose)(void *data);
  void *data;
} Initialization;

/* Does the work, and returns what was chosen, or null. Any other output is left in `output`. */
Once *braid__once_record(const Initialization *initialization, Transcript *output);

/* Any number of tasks may call this at once. It accepts null. */
void braid__once_offer(Once *once);

/* For transcript.c. The first returns null unless the calling task is recording. The second says
 * whether this is the first offer of the resource to be taken. */
Resource *braid__once_make_resource(const ResourceRequest *request);
bool braid__once_place(const NewResource *offered);

#endif
