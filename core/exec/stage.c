/* A stage: each child of an op runs the branch that accepts it, all at once. A child that must
 * take turns runs alone, after those before it and before those after it. */
#include "analysis/references.h"
#include "exec/exclusion.h"
#include "exec/execute.h"

enum {
  /* What a pass costs on an empty op, in units of what it costs for each op inside. */
  EMPTY_OP_COST = 4,
  /* Fewer estimates than this are not worth waking a worker for. */
  MIN_PARALLEL_ESTIMATES = 64,
};

void braid__fan_out(const BraidLoop *loop, bool in_turn) {
  Strand parent = *braid__strand();
  if (!in_turn && loop->count > 1)
    parent.exclusion = braid__exclusion_for_parallel_work(parent.exclusion);
  braid__loop_each(&parent, loop, false, in_turn || parent.run->info.is_serial);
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

typedef struct TieSearch {
  BraidAnalyses *parent;
  BRAID_ARRAY(MlirOperation) children;
  bool *is_tied;
} TieSearch;

static void look_for_tie(void *data, size_t index) {
  const TieSearch *search = data;
  MlirOperation op = search->children.items[index];
  search->is_tied[index] = mlirOperationGetNumRegions(op) > 0
                               ? braid__is_tied(braid__analyses_child(search->parent, op))
                               : braid__op_is_tie(op);
}

bool *braid__find_ties(const Frame *frame) {
  if (!braid_op_is_symbol_table(frame->op) ||
      !braid__context_has_nonlocal_ops(mlirOperationGetContext(frame->op)))
    return NULL;
  TieSearch search = {.parent = frame->analyses};
  BRAID_EACH_CHILD (op, frame->op)
    BRAID_PUSH(search.children, op);
  size_t count = search.children.count;
  search.is_tied = BRAID_NEW_ARRAY(bool, count);
  braid__fan_out(&(BraidLoop){.count = count, .body = look_for_tie, .data = &search},
                 count < MIN_PARALLEL_ESTIMATES);
  free(search.children.items);
  if (memchr(search.is_tied, true, count))
    return search.is_tied;
  free(search.is_tied);
  return NULL;
}

typedef struct Child {
  MlirOperation op;
  Plan *plan;
  bool takes_turns;
} Child;

/* Neighbours that all take turns, or of which none does. */
typedef struct Stretch {
  const PassCall *call;
  const Child *children;
  atomic_bool failed;
} Stretch;

static uint64_t cost_of_child(void *data, size_t index) {
  const Stretch *stretch = data;
  const Child *child = &stretch->children[index];
  return braid__plan_cost(child->plan,
                          braid__analyses_child(stretch->call->frame->analyses, child->op));
}

static void run_child(void *data, size_t index) {
  Stretch *stretch = data;
  const Child *child = &stretch->children[index];
  BraidAnalyses *analyses = braid__analyses_child(stretch->call->frame->analyses, child->op);
  if (!braid__execute(stretch->call->frame->run, stretch->call, analyses, child->plan, false))
    atomic_store_explicit(&stretch->failed, true, memory_order_relaxed);
}

static void describe_child(void *data, size_t index, BraidTaskInfo *info) {
  const Child *child = &((const Stretch *)data)->children[index];
  *info = braid__task_info("pipeline", child->op, braid__plan_first_pass(child->plan));
}

static bool run_stretch(const PassCall *call, const Child *children, size_t count) {
  Stretch stretch = {call, children, .failed = false};
  bool in_turn = children[0].takes_turns;
  uint64_t *costs =
      in_turn ? NULL : braid__estimate(call->frame->run, count, cost_of_child, &stretch);
  braid__fan_out(&(BraidLoop){.count = count,
                              .body = run_child,
                              .data = &stretch,
                              .costs = costs,
                              .describe = describe_child},
                 in_turn);
  free(costs);
  return !atomic_load_explicit(&stretch.failed, memory_order_relaxed);
}

static const BraidPass *strictest_pass(const Plan *plan) {
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches)
      if ((*branch)->threading == plan->threading)
        return strictest_pass(*branch);
    if (!braid__step_is_stage(step) && step->prototype->view.threading == plan->threading)
      return step->prototype;
  }
  return NULL;
}

/* Says in the trace why a child takes turns. */
static void note_limit(BraidScope *scope, const Child *child) {
  Text text = {0};
  const BraidPass *pass = strictest_pass(child->plan);
  if (pass && braid__op_must_take_turns(child->plan, child->op)) {
    bool writes_parent = child->plan->threading == BRAID_THREADING_WRITES_PARENT;
    braid__text_printf(&text, "'%.*s' %s", BRAID_REF_ARGS(pass->name),
                       writes_parent ? "may write the module around its op" : "must run serially");
  } else {
    braid__text_puts(&text, "an op reads another function's body, or the whole module");
  }
  MlirStringRef limit = braid__intern(mlirOperationGetContext(child->op), text);
  braid__scope_note(scope, (BraidTraceArg){"limit", limit.data, limit.length, 0});
}

bool braid__execute_stage(const PassCall *call, const Step *step, BraidScope *scope) {
  const Frame *frame = call->frame;
  BRAID_ARRAY(Child) children = {0};
  int64_t turns = 0;
  MlirIdentifier last_name = {NULL};
  Plan *plan = NULL;
  bool *ties = braid__find_ties(frame), may_stray = false;
  size_t place = 0;
  BRAID_EACH_CHILD (op, frame->op) {
    bool is_tied = ties && ties[place++];
    MlirIdentifier name = mlirOperationGetName(op);
    if (name.ptr != last_name.ptr) {
      last_name = name;
      plan = braid__branch_for(step, name);
    }
    if (!plan)
      continue;
    Child child = {op, plan, braid__op_must_take_turns(plan, op)};
    may_stray |= child.takes_turns;
    child.takes_turns |= is_tied;
    turns += child.takes_turns;
    if (child.takes_turns && turns == 2 && braid_scheduler_trace(frame->run->runner->scheduler))
      note_limit(scope, &child);
    BRAID_PUSH(children, child);
  }
  if (ties)
    braid__doubt_validity(frame->run);
  free(ties);

  if (turns > 0)
    braid__scope_note(scope, (BraidTraceArg){.key = "turns", .number = turns});
  if (!may_stray && children.count > 0 && frame->run->info.verifies)
    braid__verifier_begin_stage(frame->verifier);
  bool succeeded = true;
  for (size_t first = 0, end = 0; first < children.count; first = end) {
    while (end < children.count &&
           children.items[end].takes_turns == children.items[first].takes_turns)
      end++;
    succeeded &= run_stretch(call, &children.items[first], end - first);
  }
  braid__verifier_end_stage(frame->verifier);
  free(children.items);
  return succeeded;
}
