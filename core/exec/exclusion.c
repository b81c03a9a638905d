#include "exec/exclusion.h"

#include "analysis/references.h"
#include "bridge/context.h"
#include "facts/fast_paths.h"

struct ContextLock {
  MlirContext context;
  unsigned references;
  pthread_mutex_t mutex;
  ContextLock *next;
};

/* MLIR's pass manager may have no runner, so these belong to their contexts alone. */
static _Atomic(ContextLock *) context_locks;
static pthread_mutex_t context_locks_guard = PTHREAD_MUTEX_INITIALIZER;

/* What a pass adds to a module that is its own op is no concern of that op's siblings. */
bool braid__must_take_turns(BraidThreading threading, MlirOperation op) {
  return threading > BRAID_THREADING_WRITES_PARENT ||
         (threading == BRAID_THREADING_WRITES_PARENT && !braid__op_is_module(op));
}

static bool is_gpu_module(MlirOperation op) {
  return braid__ref_is(braid__op_name(op), "gpu.module");
}

bool braid__may_stray(const BraidPass *prototype, MlirOperation op) {
  const Escapes *escapes = prototype->facts.escapes;
  if (!escapes || !is_gpu_module(op))
    return prototype->view.threading != BRAID_THREADING_ANY;
  return braid__can_escape(escapes) && braid__holds_escape(escapes, op);
}

/* What the module holds now says nothing of what a pass will meet after one that may add escapes.
 * `*is_foreseeable` is cleared at such a pass. */
static bool keeps_within(const Plan *plan, MlirOperation gpu_module, bool *is_foreseeable) {
  BRAID_EACH (step, plan->steps) {
    BRAID_EACH (branch, step->branches)
      if (!keeps_within(*branch, gpu_module, is_foreseeable))
        return false;
    if (braid__step_is_stage(step))
      continue;
    const BraidPass *pass = step->prototype;
    bool depends_on_ops = pass->facts.escapes && braid__can_escape(pass->facts.escapes);
    if ((depends_on_ops && !*is_foreseeable) || braid__may_stray(pass, gpu_module))
      return false;
    *is_foreseeable &= pass->facts.adds_no_escapes;
  }
  return true;
}

bool braid__op_must_take_turns(const Plan *plan, MlirOperation op) {
  if (plan->threading != BRAID_THREADING_WRITES_PARENT || !is_gpu_module(op))
    return braid__must_take_turns(plan->threading, op);
  bool is_foreseeable = true;
  return !keeps_within(plan, op, &is_foreseeable);
}

static MlirWalkResult stop_at_tie(MlirOperation op, void *found) {
  *(bool *)found = braid__op_is_tie(op);
  return *(bool *)found ? MlirWalkResultInterrupt : MlirWalkResultAdvance;
}

bool braid__pass_has_ties(void) {
  Exclusion *exclusion = &braid__strand()->exclusion;
  MlirOperation op = exclusion->unsearched;
  exclusion->unsearched.ptr = NULL;
  if (op.ptr && braid_op_is_symbol_table(op) &&
      braid__context_has_nonlocal_ops(mlirOperationGetContext(op)))
    mlirOperationWalk(op, stop_at_tie, &exclusion->has_ties, MlirWalkPreOrder);
  return exclusion->has_ties;
}

bool braid__admit_threading(const Plan *plan, MlirOperation target) {
  Concurrency tolerated = plan->threading == BRAID_THREADING_WRITES_PARENT
                              ? CONCURRENCY_OTHER_MODULES
                              : CONCURRENCY_NONE;
  if (braid__strand()->exclusion.concurrency <= tolerated ||
      !braid__op_must_take_turns(plan, target))
    return true;
  braid_emit(mlirOperationGetLocation(target), MlirDiagnosticError,
             "cannot run a dynamic pipeline on this '%.*s': one of its passes must run serially, "
             "so the pass that runs it must declare it and start no threads of its own",
             BRAID_REF_ARGS(braid__op_name(target)));
  return false;
}

bool braid__admit_thread(const Run *run, const BraidPass *pass, MlirOperation op) {
  if (pass->prototype->own_threading != BRAID_THREADING_CALLER ||
      pthread_equal(pthread_self(), run->caller))
    return true;
  braid_emit_op_error(op, "reached pass '%.*s' off the thread that began the run",
                      BRAID_REF_ARGS(pass->title));
  return false;
}

const char *braid__obstacle_to_splitting(const Frame *frame) {
  const Run *run = frame->run;
  if (run->info.is_serial || braid_scheduler_is_sequential(run->runner->scheduler))
    return "the run has one thread";
  if (run->plans.instrumentor)
    return "MLIR's instrumentation is watching";
  return run->info.manager.ptr ? braid__why_off(FAST_SPLITTING)
                               : "MLIR's pass manager is running it";
}

bool braid__may_fuse_steps(const Frame *frame) {
  const BraidRunner *runner = frame->run->runner;
  return runner->splitting != BRAID_SPLIT_NEVER && !braid__is_watched(runner) &&
         !braid__obstacle_to_splitting(frame);
}

/* A run with no manager is of one pass that MLIR reached, perhaps on many threads at once. */
bool braid__may_load_dialects(void) {
  const Strand *strand = braid__strand();
  return strand->exclusion.concurrency == CONCURRENCY_NONE && strand->run->info.manager.ptr;
}

Exclusion braid__exclusion_for_plan(Exclusion starter, MlirOperation op) {
  bool leaves_module = starter.concurrency == CONCURRENCY_SAME_MODULE && braid__op_is_module(op);
  return (Exclusion){leaves_module ? CONCURRENCY_OTHER_MODULES : starter.concurrency,
                     .loops = LOOPS_PARALLEL};
}

/* A loop that stops at a failure has by then done more or less, as the schedule had it. */
Exclusion braid__exclusion_for_pass(Exclusion starter, const BraidPass *pass, MlirOperation op) {
  starter.unsearched = op;
  if (pass->prototype->own_threading != BRAID_THREADING_ANY)
    starter.loops = LOOPS_INLINE;
  else if (pass->site->runner->reads_failed_ir)
    starter.loops = LOOPS_INLINE_WHILE_WATCHED;
  return starter;
}

Exclusion braid__exclusion_for_parallel_work(Exclusion starter) {
  starter.concurrency = CONCURRENCY_SAME_MODULE;
  starter.unsearched.ptr = NULL;
  return starter;
}

static ContextLock *find_lock(MlirContext context) {
  ContextLock *lock = atomic_load(&context_locks);
  while (lock && !mlirContextEqual(lock->context, context))
    lock = lock->next;
  return lock;
}

static bool has_lock(MlirContext context) {
  if (!atomic_load(&context_locks))
    return false;
  pthread_mutex_lock(&context_locks_guard);
  bool found = find_lock(context) != NULL;
  pthread_mutex_unlock(&context_locks_guard);
  return found;
}

/* A loop that is inline to be watched, or for ties, counts as parallel and so refuses no less. */
Exclusion braid__exclusion_for_mlir_loop(Exclusion starter, MlirContext context) {
  if (starter.unsearched.ptr)
    starter.has_ties = braid__pass_has_ties();
  if (starter.has_ties && starter.loops == LOOPS_PARALLEL)
    starter.loops = LOOPS_INLINE_FOR_TIES;
  if (has_lock(context))
    starter.loops = LOOPS_INLINE;
  return starter.loops == LOOPS_INLINE ? starter : braid__exclusion_for_parallel_work(starter);
}

ContextLock *braid__context_lock_retain(MlirContext context) {
  pthread_mutex_lock(&context_locks_guard);
  ContextLock *lock = find_lock(context);
  if (!lock) {
    lock = BRAID_NEW(ContextLock);
    *lock = (ContextLock){context, 0, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                          atomic_load(&context_locks)};
    atomic_store(&context_locks, lock);
  }
  lock->references++;
  pthread_mutex_unlock(&context_locks_guard);
  return lock;
}

static void unlink_lock(const ContextLock *lock) {
  ContextLock *before = atomic_load(&context_locks);
  if (before == lock) {
    atomic_store(&context_locks, lock->next);
    return;
  }
  while (before->next != lock)
    before = before->next;
  before->next = lock->next;
}

void braid__context_lock_release(ContextLock *lock) {
  pthread_mutex_lock(&context_locks_guard);
  if (--lock->references == 0) {
    unlink_lock(lock);
    pthread_mutex_destroy(&lock->mutex);
    free(lock);
  }
  pthread_mutex_unlock(&context_locks_guard);
}

void braid__context_lock(ContextLock *lock) { pthread_mutex_lock(&lock->mutex); }

void braid__context_unlock(ContextLock *lock) { pthread_mutex_unlock(&lock->mutex); }
