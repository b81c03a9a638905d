/* Dynamic pipelines, one at a time and in forks. Whatever language the pass is in, and whichever
 * thread asks, each is admitted and run by the same two functions. */
#include "braid/dynamic.h"

#include "exec/claim.h"
#include "exec/exclusion.h"
#include "exec/execute.h"

/* A pipeline, a manager or a task. */
typedef struct Spawn {
  BraidPipeline *pipeline;
  MlirOpPassManager manager;
  MlirOperation target;
  BraidAnalyses *claimed; /* set, with `plan`, once it is admitted */
  Plan *plan;

  MlirLogicalResult (*task)(BraidPass *pass, void *data);
  void *data;
  uint64_t cost;

  size_t first_edge, num_edges; /* those that lead to it */
  bool failed;
} Spawn;

struct BraidFork {
  BraidPass *pass;
  BRAID_ARRAY(Spawn) spawns;
  BRAID_ARRAY(BraidEdge) edges;
};

static bool check_anchor(const Plan *plan, MlirOperation target) {
  if (!plan->anchor.ptr || plan->anchor.ptr == mlirOperationGetName(target).ptr)
    return true;
  braid_emit(mlirOperationGetLocation(target), MlirDiagnosticError,
             "cannot run a dynamic pipeline on this '%.*s': it is anchored on '%.*s'",
             BRAID_REF_ARGS(braid__op_name(target)),
             BRAID_REF_ARGS(mlirIdentifierStr(plan->anchor)));
  return false;
}

/* Claims the target and finds the plan. A manager is allowed what MLIR allows it: to have another
 * anchor than the target, and to load a dialect if nothing else is running. */
static bool admit(PassCall *call, Spawn *spawn) {
  if (call->frame->is_in_shard && braid__is_watched(call->frame->run->runner)) {
    atomic_store(&call->was_refused, true);
    return false;
  }
  BraidAnalyses *claimed = braid__claim(call, spawn->target);
  if (!claimed)
    return false;
  Plans *plans = &call->frame->run->plans;
  PlanRequest request = {spawn->target, !spawn->pipeline && braid__may_load_dialects(), call->pass,
                         &call->origin};
  bool was_checking = request.may_load && braid__run_check_threads(call->frame->run, false);
  Plan *plan = spawn->pipeline ? braid__plan_dynamic(plans, spawn->pipeline, request)
                               : braid__plan_borrow(plans, spawn->manager, request);
  if (was_checking)
    braid__run_check_threads(call->frame->run, true);
  if (!plan || (spawn->pipeline && !check_anchor(plan, spawn->target))) {
    braid__claim_release(call, claimed);
    return false;
  }
  spawn->claimed = claimed;
  spawn->plan = plan;
  return true;
}

static bool run_pipeline(PassCall *call, Spawn *spawn) {
  if (!spawn->claimed && !admit(call, spawn))
    return false;
  bool succeeded = braid__admit_threading(spawn->plan, spawn->target) &&
                   braid__execute(call->frame->run, call, spawn->claimed, spawn->plan, true);
  braid__plan_give_back(spawn->plan);
  braid__claim_release(call, spawn->claimed);
  return succeeded;
}

static bool call_for(PassCall *call, MlirOperation target, bool (*work)(void *), void *data) {
  const Strand *strand = braid__strand();
  if (!strand || strand->run != call->frame->run)
    return braid__call_from_foreign_thread(call, target, work, data);
  return work(data);
}

typedef struct Single {
  PassCall *call;
  Spawn spawn;
} Single;

static bool run_single(void *data) {
  Single *single = data;
  return run_pipeline(single->call, &single->spawn);
}

MlirLogicalResult braid_run_pipeline(BraidPass *pass, BraidPipeline *pipeline, MlirOperation op) {
  braid__pass_require_running(pass);
  Single single = {pass->call, {.pipeline = pipeline, .target = op}};
  return braid__result(call_for(pass->call, op, run_single, &single));
}

MlirLogicalResult braid_run_manager(BraidPass *pass, MlirOpPassManager manager, MlirOperation op) {
  braid__pass_require_running(pass);
  Single single = {pass->call, {.manager = manager, .target = op}};
  return braid__result(call_for(pass->call, op, run_single, &single));
}

bool braid__handle_run_pipeline(PipelineHandler *handler, MlirOpPassManager manager,
                                MlirOperation target) {
  return mlirLogicalResultIsSuccess(
      braid_run_manager(((PassCall *)handler)->pass, manager, target));
}

BraidFork *braid_fork_open(BraidPass *pass) {
  braid__pass_require_running(pass);
  BraidFork *fork = BRAID_NEW(BraidFork);
  fork->pass = pass;
  return fork;
}

size_t braid_spawn_pipeline(BraidFork *fork, BraidPipeline *pipeline, MlirOperation op) {
  BRAID_PUSH(fork->spawns, (Spawn){.pipeline = pipeline, .target = op});
  return fork->spawns.count - 1;
}

size_t braid_spawn_manager(BraidFork *fork, MlirOpPassManager manager, MlirOperation op) {
  BRAID_PUSH(fork->spawns, (Spawn){.manager = manager, .target = op});
  return fork->spawns.count - 1;
}

size_t braid_spawn_task(BraidFork *fork, MlirLogicalResult (*task)(BraidPass *, void *), void *data,
                        uint64_t cost) {
  BRAID_PUSH(fork->spawns, (Spawn){.task = task, .data = data, .cost = cost});
  return fork->spawns.count - 1;
}

uint64_t braid_pass_expected_cost(const BraidPass *pass, MlirOperation op, uint64_t guess) {
  uint64_t known = braid__known_cost(pass->site->runner, op);
  return known ? known : guess;
}

void braid_fork_order(BraidFork *fork, size_t before, size_t after) {
  if (before >= after || after >= fork->spawns.count)
    braid__fatal("braid_fork_order needs two indices of its fork, the lower first");
  BRAID_PUSH(fork->edges, (BraidEdge){before, after});
}

__attribute__((noinline)) static bool run_task(BraidPass *pass, const Spawn *spawn) {
  if (braid__is_cancelled(pass->site->runner))
    return false;
  BraidScope scope;
  braid__scope_enter(&scope, pass->site->runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
  bool succeeded = mlirLogicalResultIsSuccess(spawn->task(pass, spawn->data));
  braid__scope_leave(&scope, !succeeded);
  return succeeded;
}

static void run_spawn(void *data, size_t index) {
  const BraidFork *fork = data;
  Spawn *spawn = &fork->spawns.items[index];
  for (size_t i = 0; i < spawn->num_edges; i++)
    spawn->failed |= fork->spawns.items[fork->edges.items[spawn->first_edge + i].before].failed;
  if (!spawn->failed)
    spawn->failed =
        !(spawn->task ? run_task(fork->pass, spawn) : run_pipeline(fork->pass->call, spawn));
}

/* A pipeline that waits for others has no target to look at yet. */
static uint64_t cost_of_spawn(void *data, size_t index) {
  const Spawn *spawn = &((const BraidFork *)data)->spawns.items[index];
  return spawn->claimed ? braid__plan_cost(spawn->plan, spawn->claimed) : spawn->cost;
}

static void describe_spawn(void *data, size_t index, BraidTaskInfo *info) {
  const BraidFork *fork = data;
  const Spawn *spawn = &fork->spawns.items[index];
  if (spawn->claimed)
    *info = braid__task_info("dynamic", spawn->target, braid__plan_first_pass(spawn->plan));
  else
    *info =
        braid__task_info(spawn->task ? "job" : "dynamic", (MlirOperation){NULL}, fork->pass->name);
}

static int compare_edges(const void *a, const void *b) {
  return BRAID_COMPARE(((const BraidEdge *)a)->after, ((const BraidEdge *)b)->after);
}

static bool run_fork(void *data) {
  BraidFork *fork = data;
  BraidPass *pass = fork->pass;
  BRAID_SORT(fork->edges, compare_edges);
  for (size_t i = fork->edges.count; i-- > 0;) {
    Spawn *after = &fork->spawns.items[fork->edges.items[i].after];
    after->first_edge = i;
    after->num_edges++;
  }

  /* Admitting here, in the order of spawning, makes it the same pipelines that are refused on every
   * schedule. The rest may run any pipeline that the pass declared. */
  bool in_turn = fork->spawns.count > 1 && braid__pass_has_ties();
  BRAID_EACH (spawn, fork->spawns) {
    if (spawn->task || spawn->num_edges > 0)
      in_turn |= pass->prototype->pipelines_threading != BRAID_THREADING_ANY;
    else if (admit(pass->call, spawn))
      in_turn |= braid__op_must_take_turns(spawn->plan, spawn->target);
    else
      spawn->failed = true;
  }

  size_t count = fork->spawns.count;
  uint64_t *costs =
      in_turn ? NULL : braid__estimate(pass->call->frame->run, count, cost_of_spawn, fork);
  braid__fan_out(&(BraidLoop){count, run_spawn, fork, costs, fork->edges.items, fork->edges.count,
                              describe_spawn},
                 in_turn);
  free(costs);
  BRAID_EACH (spawn, fork->spawns)
    if (spawn->failed)
      return false;
  return true;
}

MlirLogicalResult braid_fork_wait(BraidFork *fork) {
  MlirOperation first_target =
      fork->spawns.count > 0 ? fork->spawns.items[0].target : (MlirOperation){NULL};
  bool succeeded = call_for(fork->pass->call, first_target, run_fork, fork);
  free(fork->spawns.items);
  free(fork->edges.items);
  free(fork);
  return braid__result(succeeded);
}
