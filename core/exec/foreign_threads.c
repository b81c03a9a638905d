/* Pipelines that a pass starts from its own threads, or from tasks that Braid cannot order.
 *
 * Nothing says which of those calls a serial run would have made first. So their output is held
 * until the pass returns, and then comes in the order of the targets in the IR. Targets that are
 * gone by then come last, by location. Calls on one target keep their order. */
#include "exec/exclusion.h"
#include "exec/execute.h"

typedef struct HeldOutput {
  struct HeldOutput *older;
  MlirOperation target; /* only to compare with, as it may be gone */
  MlirLocation location;
  char *gone_from; /* the location as text, if the target is gone */
  Sequence *output;
  size_t rank, age;
} HeldOutput;

typedef BRAID_ARRAY(HeldOutput *) HeldOutputs;

typedef struct Work {
  bool (*call)(void *data);
  void *data;
  bool succeeded;
} Work;

static void run_work(void *data) {
  Work *work = data;
  work->succeeded = work->call(work->data);
}

bool braid__call_from_foreign_thread(PassCall *call, MlirOperation target, bool (*work)(void *),
                                     void *data) {
  Plans *plans = &call->frame->run->plans;
  MlirLocation location =
      mlirOperationIsNull(target) ? call->pass->location : mlirOperationGetLocation(target);
  Work done = {work, data, false};
  Strand strand = call->origin;
  strand.exclusion = braid__exclusion_for_parallel_work(strand.exclusion);
  braid__plans_ban_loading(plans, 1); /* the pass's own task believes that it is alone */
  Sequence *output = braid__run_held(strand, run_work, &done);
  braid__plans_ban_loading(plans, -1);
  if (braid__position_is_empty(output->positions)) {
    braid__sequence_commit(output);
    return done.succeeded;
  }

  HeldOutput *held = BRAID_NEW(HeldOutput);
  *held =
      (HeldOutput){atomic_load(&call->held), target, location, .output = output, .rank = SIZE_MAX};
  while (!atomic_compare_exchange_weak(&call->held, &held->older, held)) {
  }
  return done.succeeded;
}

static int compare_targets(const void *left, const void *right) {
  const HeldOutput *a = *(HeldOutput *const *)left, *b = *(HeldOutput *const *)right;
  return BRAID_COMPARE((uintptr_t)a->target.ptr, (uintptr_t)b->target.ptr);
}

static int compare_places(const void *left, const void *right) {
  const HeldOutput *a = *(HeldOutput *const *)left, *b = *(HeldOutput *const *)right;
  if (a->rank != b->rank)
    return BRAID_COMPARE(a->rank, b->rank);
  int order = a->gone_from ? strverscmp(a->gone_from, b->gone_from) : 0;
  return order ? order : BRAID_COMPARE(b->age, a->age);
}

typedef struct Numbering {
  HeldOutputs by_target;
  size_t next_rank;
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
    (*found)->rank = numbering->next_rank;
  numbering->next_rank++;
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
    if ((*held)->rank == SIZE_MAX) {
      Text text = {0};
      mlirLocationPrint((*held)->location, braid__collect, &text);
      (*held)->gone_from = braid__text_string(&text);
    }
  BRAID_SORT(*all, compare_places);

  Sequence *joined = NULL;
  BRAID_EACH (held, *all) {
    if (joined)
      braid__sequence_append(joined, (*held)->output);
    else
      joined = (*held)->output;
    free((*held)->gone_from);
    free(*held);
  }
  free((void *)all->items);
  braid__sequence_commit(joined);
}
