/* Pipelines that a pass starts from its own threads, or from tasks that Braid cannot order.
 *
 * Nothing says which of those calls a serial run would have made first. So their output is held
 * until the pass returns, and then comes in the order of the targets in the IR. Targets that are
 * gone by then come last, by location. Calls on one target keep their order. */
#include "exec/exclusion.h"
#include "exec/execute.h"
#include "strand/transcript.h"

typedef struct HeldOutput {
  struct HeldOutput *older;
  MlirOperation target; /* only to compare with, as it may be gone */
  MlirLocation location;
  char *gone_from; /* the location as text, if the target is gone */
  Transcript transcript;
  size_t position, age;
} HeldOutput;

typedef BRAID_ARRAY(HeldOutput *) HeldOutputs;

typedef struct Errand {
  bool (*work)(void *data);
  void *data;
  bool succeeded;
} Errand;

static void run_errand(void *data, size_t index) {
  (void)index;
  Errand *errand = data;
  errand->succeeded = errand->work(errand->data);
}

bool braid__call_as_outsider(PassCall *call, MlirOperation target, bool (*work)(void *),
                             void *data) {
  Plans *plans = &call->frame->run->plans;
  MlirLocation location =
      mlirOperationIsNull(target) ? call->pass->location : mlirOperationGetLocation(target);
  Errand errand = {work, data, false};
  Transcript output = {0};
  Handover handover = {.parent = call->origin};
  handover.parent.exclusion = braid__exclusion_for_parallel_work(call->origin.exclusion);
  braid__plans_ban_loading(plans, 1); /* the pass's own task believes that it is alone */
  braid__handover_collect(&handover);
  braid__handover_run(&handover, &output, run_errand, &errand, 0);
  braid__handover_stop_collecting(&handover);
  braid__plans_ban_loading(plans, -1);
  if (braid__transcript_is_empty(&output))
    return errand.succeeded;

  HeldOutput *held = BRAID_NEW(HeldOutput);
  *held = (HeldOutput){atomic_load(&call->held), target, location, .transcript = output,
                       .position = SIZE_MAX};
  while (!atomic_compare_exchange_weak(&call->held, &held->older, held)) {
  }
  return errand.succeeded;
}

static int compare_targets(const void *left, const void *right) {
  const HeldOutput *a = *(HeldOutput *const *)left, *b = *(HeldOutput *const *)right;
  return BRAID_COMPARE((uintptr_t)a->target.ptr, (uintptr_t)b->target.ptr);
}

static int compare_places(const void *left, const void *right) {
  const HeldOutput *a = *(HeldOutput *const *)left, *b = *(HeldOutput *const *)right;
  if (a->position != b->position)
    return BRAID_COMPARE(a->position, b->position);
  int order = a->gone_from ? strverscmp(a->gone_from, b->gone_from) : 0;
  return order ? order : BRAID_COMPARE(b->age, a->age);
}

typedef struct Numbering {
  HeldOutputs by_target;
  size_t next_position;
} Numbering;

static MlirWalkResult number_op(MlirOperation op, void *data) {
  Numbering *numbering = data;
  HeldOutput **first = numbering->by_target.items, **end = first + numbering->by_target.count;
  HeldOutput *key = &(HeldOutput){.target = op};
  HeldOutput **found = (HeldOutput **)bsearch(
      (void *)&key, (void *)first, numbering->by_target.count, sizeof key, compare_targets);
  while (found && found > first && found[-1]->target.ptr == op.ptr)
    found--;
  for (; found && found < end && (*found)->target.ptr == op.ptr; found++)
    (*found)->position = numbering->next_position;
  numbering->next_position++;
  return MlirWalkResultAdvance;
}

void braid__commit_held_output(PassCall *call) {
  Numbering numbering = {0};
  HeldOutputs *all = &numbering.by_target;
  for (HeldOutput *held = atomic_exchange(&call->held, NULL); held; held = held->older) {
    held->age = all->count;
    BRAID_PUSH(*all, held);
  }
  BRAID_SORT(*all, compare_targets);
  mlirOperationWalk(call->frame->op, number_op, &numbering, MlirWalkPreOrder);
  BRAID_EACH (held, *all)
    if ((*held)->position == SIZE_MAX) {
      Text text = {0};
      mlirLocationPrint((*held)->location, braid__collect, &text);
      (*held)->gone_from = braid__text_string(&text);
    }
  BRAID_SORT(*all, compare_places);

  Transcript joined = {0};
  BRAID_EACH (held, *all) {
    braid__transcript_append(&joined, &(*held)->transcript);
    free((*held)->gone_from);
    free(*held);
  }
  free((void *)all->items);
  braid__transcript_commit(&joined);
}
