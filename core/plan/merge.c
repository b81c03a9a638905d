/* Merging neighbouring stages, so that an op goes on to its next pass without waiting for its
 * siblings.
 *
 * Merging shows in the output: in the order of dumps, and in what still runs after a failure. So it
 * happens exactly when MLIR merges its adaptors, which is unless an op could match a branch of each
 * stage in a way that their anchors do not reveal. */
#include "plan/plan.h"

#include "bridge/context.h"
#include "bridge/passes.h"

bool braid__plan_accepts(const Plan *plan, MlirIdentifier name) {
  if (plan->anchor.ptr)
    return plan->anchor.ptr == name.ptr;
  if (!braid__name_is_isolated(name))
    return false;
  BRAID_EACH (step, plan->steps)
    if (!braid__mlir_pass_accepts_name(step->prototype->view.mlir, name))
      return false;
  return true;
}

Plan *braid__branch_for(const Step *stage, MlirIdentifier name) {
  BRAID_EACH (branch, stage->branches)
    if (braid__plan_accepts(*branch, name))
      return *branch;
  return NULL;
}

/* Whether an "any" branch of `stage` may want an op that a branch of `other` wants too. */
static bool may_overlap(const Step *stage, const Step *other) {
  BRAID_EACH (branch, stage->branches) {
    if ((*branch)->anchor.ptr)
      continue;
    BRAID_EACH (rival, other->branches)
      if (!(*rival)->anchor.ptr || braid__plan_accepts(*branch, (*rival)->anchor))
        return true;
  }
  return false;
}

static void absorb_branch(Step *stage, Plan *branch) {
  BRAID_EACH (existing, stage->branches) {
    if ((*existing)->anchor.ptr != branch->anchor.ptr)
      continue;
    BRAID_EACH (step, branch->steps)
      BRAID_PUSH((*existing)->steps, *step);
    branch->steps.count = 0;
    braid__plan_destroy(branch);
    return;
  }
  BRAID_PUSH(stage->branches, branch);
}

/* By anchor, with "any" last. It is the order in which their passes are initialized. */
static int compare_branches(const void *left, const void *right) {
  MlirIdentifier a = (*(Plan *const *)left)->anchor, b = (*(Plan *const *)right)->anchor;
  if (!a.ptr || !b.ptr)
    return BRAID_COMPARE(!a.ptr, !b.ptr);
  MlirStringRef first = mlirIdentifierStr(a), second = mlirIdentifierStr(b);
  int order = memcmp(first.data, second.data, BRAID_MIN(first.length, second.length));
  return order ? order : BRAID_COMPARE(first.length, second.length);
}

void braid__plan_merge(Plan *plan) {
  size_t kept = 0;
  BRAID_EACH (step, plan->steps) {
    Step *previous = kept ? &plan->steps.items[kept - 1] : NULL;
    if (!previous || !braid__step_is_stage(previous) || !braid__step_is_stage(step) ||
        may_overlap(previous, step) || may_overlap(step, previous)) {
      plan->steps.items[kept++] = *step;
      continue;
    }
    BRAID_EACH (branch, step->branches)
      absorb_branch(previous, *branch);
    BRAID_SORT(previous->branches, compare_branches);
    free((void *)step->branches.items);
    braid__pass_destroy(step->prototype);
  }
  plan->steps.count = kept;

  /* MLIR merges nothing inside a stage that the next one failed to merge with. */
  for (size_t i = 0; i < kept; i++)
    if (i + 1 == kept || !braid__step_is_stage(&plan->steps.items[i + 1]))
      BRAID_EACH (branch, plan->steps.items[i].branches)
        braid__plan_merge(*branch);
}
