/* A stage: each child of an op runs the branch that accepts it, all at once. */
#include "exec/exclusion.h"
#include "exec/execute.h"

enum {
  /* What a pass costs on an empty op, in units of what it costs for each op inside. */
  EMPTY_OP_COST = 4,
  /* Fewer estimates than this are not worth waking a worker for. */
  MIN_PARALLEL_ESTIMATES = 64,
};

void braid__fan_out(const BraidLoop *loop, bool in_turn) {
  Handover handover = {.parent = *braid__strand()};
  if (!in_turn && loop->count > 1)
    handover.parent.exclusion = braid__exclusion_for_parallel_work(handover.parent.exclusion);
  braid__handover_loop(&handover, loop, in_turn || handover.parent.run->info.is_serial);
}

uint64_t braid__plan_cost(const Plan *plan, BraidAnalyses *analyses) {
  uint64_t known = braid__known_cost(analyses->runner, braid_analyses_op(analyses));
  return known ? known : (braid__scheduling_cost(analyses) + EMPTY_OP_COST) * plan->num_passes;
}

typedef struct Estimate {
  uint64_t (*cost)(void *data, size_t index);
  void *data;
  uint64_t *costs;
} Estimate;

static void estimate_one(void *data, size_t index) {
  const Estimate *estimate = data;
  estimate->costs[index] = estimate->cost(estimate->data, index);
}

uint64_t *braid__estimate(const Run *run, size_t count, uint64_t (*cost)(void *, size_t),
                          void *data) {
  if (count < 2 || run->info.is_serial || !braid_scheduler_wants_costs(run->runner->scheduler))
    return NULL;
  Estimate estimate = {cost, data, BRAID_NEW_ARRAY(uint64_t, count)};
  braid__fan_out(&(BraidLoop){.count = count, .body = estimate_one, .data = &estimate},
                 count < MIN_PARALLEL_ESTIMATES);
  return estimate.costs;
}

typedef struct Child {
  MlirOperation op;
  Plan *plan;
} Child;

typedef struct Stage {
  const PassCall *call;
  BRAID_ARRAY(Child) children;
  atomic_bool failed;
} Stage;

static uint64_t cost_of_child(void *data, size_t index) {
  const Stage *stage = data;
  const Child *child = &stage->children.items[index];
  return braid__plan_cost(child->plan,
                          braid__analyses_child(stage->call->frame->analyses, child->op));
}

static void run_child(void *data, size_t index) {
  Stage *stage = data;
  const Child *child = &stage->children.items[index];
  BraidAnalyses *analyses = braid__analyses_child(stage->call->frame->analyses, child->op);
  if (!braid__execute(stage->call->frame->run, stage->call, analyses, child->plan, false))
    atomic_store_explicit(&stage->failed, true, memory_order_relaxed);
}

bool braid__execute_stage(const PassCall *call, const Step *step) {
  const Frame *frame = call->frame;
  Stage stage = {.call = call};
  bool in_turn = false;
  MlirIdentifier last_name = {NULL};
  Plan *plan = NULL;
  BRAID_EACH_CHILD (op, frame->op) {
    MlirIdentifier name = mlirOperationGetName(op);
    if (name.ptr != last_name.ptr) {
      last_name = name;
      plan = braid__branch_for(step, name);
      in_turn |= plan && braid__must_take_turns(plan->threading, op);
    }
    if (plan)
      BRAID_PUSH(stage.children, (Child){op, plan});
  }

  size_t count = stage.children.count;
  uint64_t *costs = in_turn ? NULL : braid__estimate(frame->run, count, cost_of_child, &stage);
  if (count > 0 && frame->run->info.verifies && braid__step_keeps_to_its_ops(step))
    braid__verifier_begin_stage(frame->verifier);
  braid__fan_out(&(BraidLoop){.count = count, .body = run_child, .data = &stage, .costs = costs},
                 in_turn);
  braid__verifier_end_stage(frame->verifier);
  free(costs);
  free(stage.children.items);
  return !atomic_load_explicit(&stage.failed, memory_order_relaxed);
}
