/* Dynamic pipelines of C passes: one at a time, and in forks. */
#include "braid/dynamic.h"

#include "exec/claim.h"
#include "exec/execute.h"
#include "exec/transcript.h"
#include "instrument/scope.h"
#include "pass/pass.h"

/* A pipeline or a task. */
typedef struct Spawn {
  BraidPipeline *pipeline;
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

static bool check_threading(const Plan *plan, MlirOperation target) {
  const Strand *strand = braid__strand();
  bool crowded = plan->threading == BRAID_THREADING_WRITES_PARENT ? strand->shares_module
                                                                  : strand->is_concurrent;
  if (!crowded || !braid__plan_is_serial_on(plan, target))
    return true;
  braid_emit(mlirOperationGetLocation(target), MlirDiagnosticError,
             "cannot run a dynamic pipeline on this '%.*s': one of its passes must run serially, "
             "so the pass that runs it must declare it and start no threads of its own",
             BRAID_REF_ARGS(braid__op_name(target)));
  return false;
}

/* Claims the target and finds the plan. */
static bool admit(BraidPass *pass, Spawn *spawn) {
  BraidAnalyses *claimed = braid__claim(pass, spawn->target);
  if (!claimed)
    return false;
  Plan *plan = braid__plan_dynamic(pass->run, spawn->pipeline, spawn->target);
  if (!plan || !check_anchor(plan, spawn->target)) {
    braid__claim_release(pass, claimed);
    return false;
  }
  spawn->claimed = claimed;
  spawn->plan = plan;
  return true;
}

static bool run_pipeline(BraidPass *pass, Spawn *spawn) {
  if (!spawn->claimed && !admit(pass, spawn))
    return false;
  Frame frame = *pass->frame;
  frame.depth++;
  bool succeeded = check_threading(spawn->plan, spawn->target);
  if (succeeded && spawn->claimed == frame.analyses) {
    /* A C pass cannot tell MLIR what it has changed so far. */
    braid__native_analyses_clear(frame.native);
    succeeded = braid__execute(&frame, spawn->plan, "dynamic");
  } else if (succeeded) {
    succeeded = braid__execute_nested(&frame, spawn->claimed, spawn->plan, "dynamic");
  }
  braid__claim_release(pass, spawn->claimed);
  return succeeded;
}

typedef struct Call {
  BraidPass *pass;
  Spawn spawn;
} Call;

static bool run_call(void *data) {
  Call *call = data;
  return run_pipeline(call->pass, &call->spawn);
}

MlirLogicalResult braid_run_pipeline(BraidPass *pass, BraidPipeline *pipeline, MlirOperation op) {
  braid__pass_require_running(pass);
  Call call = {pass, {.pipeline = pipeline, .target = op}};
  return braid__result(braid__strand_call_for(&pass->origin, NULL, run_call, &call));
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

size_t braid_spawn_task(BraidFork *fork, MlirLogicalResult (*task)(BraidPass *, void *), void *data,
                        uint64_t cost) {
  BRAID_PUSH(fork->spawns, (Spawn){.task = task, .data = data, .cost = cost});
  return fork->spawns.count - 1;
}

uint64_t braid_pass_expected_cost(const BraidPass *pass, MlirOperation op, uint64_t guess) {
  uint64_t known = braid__known_cost(pass->run->runner, op);
  return known ? known : guess;
}

void braid_fork_order(BraidFork *fork, size_t before, size_t after) {
  if (before >= after || after >= fork->spawns.count)
    braid__fatal("braid_fork_order needs two indices of its fork, the lower first");
  BRAID_PUSH(fork->edges, (BraidEdge){before, after});
}

__attribute__((noinline)) static bool run_task(BraidPass *pass, const Spawn *spawn) {
  if (braid__is_cancelled(pass->run->runner))
    return false;
  BraidScope scope;
  braid__scope_enter(&scope, pass->run->runner, (ScopeInfo){.kind = BRAID_SCOPE_TASK});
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
    spawn->failed = !(spawn->task ? run_task(fork->pass, spawn) : run_pipeline(fork->pass, spawn));
}

/* A pipeline that waits for others has no target to look at yet. */
static uint64_t cost_of_spawn(void *data, size_t index) {
  const Spawn *spawn = &((const BraidFork *)data)->spawns.items[index];
  return spawn->claimed ? braid__plan_cost(spawn->plan, spawn->claimed) : spawn->cost;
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
  bool serial = false;
  BRAID_EACH (spawn, fork->spawns) {
    if (spawn->task || spawn->num_edges > 0)
      serial |= pass->prototype->pipelines_threading != BRAID_THREADING_ANY;
    else if (admit(pass, spawn))
      serial |= braid__plan_is_serial_on(spawn->plan, spawn->target);
    else
      spawn->failed = true;
  }

  size_t count = fork->spawns.count;
  uint64_t *costs = serial ? NULL : braid__estimate(pass->run, count, cost_of_spawn, fork);
  braid__strand_fan_out(
      &(BraidLoop){count, run_spawn, fork, costs, fork->edges.items, fork->edges.count}, serial);
  free(costs);
  BRAID_EACH (spawn, fork->spawns)
    if (spawn->failed)
      return false;
  return true;
}

MlirLogicalResult braid_fork_wait(BraidFork *fork) {
  bool succeeded = braid__strand_call_for(&fork->pass->origin, NULL, run_fork, fork);
  free(fork->spawns.items);
  free(fork->edges.items);
  free(fork);
  return braid__result(succeeded);
}
