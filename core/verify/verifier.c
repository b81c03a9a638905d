#include "verify/verifier.h"

#include "bridge/context.h"
#include "facts/dialects.h"
#include "facts/fast_paths.h"
#include "strand/strand.h"

enum {
  /* A stage that keeps no keys for later takes digests of this many children, and of more only if
   * they saved enough verifications to pay. */
  TRIAL_DIGESTS = 256,
  ENOUGH_SAVED = 64,

  /* Listing a child costs as much as MLIR's search of a few ops for symbol uses. Sizes are guessed
   * from one child in SAMPLE_STRIDE. */
  MIN_OPS_PER_CHILD = 8,
  SAMPLE_STRIDE = 128,
};

static bool has_cache(const Verifier *verifier) {
  return !mlirOperationIsNull(verifier->cache.module);
}

static bool dialects_verify_locally(MlirOperation op) {
  MlirContext context = mlirOperationGetContext(op);
  return !braid__loaded_dialect_without(context, BRAID_DIALECT_VERIFIES_LOCALLY).data;
}

/* Whether there is a key to compare with, or a step to come that could use one. */
static bool wants_keys(const Verifier *verifier) {
  return verifier->cache.interface || !verifier->is_last_step;
}

void braid__verifier_open(Verifier *verifier, MlirOperation op, Verifier *caller,
                          BraidThreading threading) {
  *verifier = (Verifier){.op = op};
  if (braid__strand()->runner->verifies_everything || braid__why_off(FAST_VERIFYING))
    return;
  MlirOperation parent = mlirOperationGetParentOperation(op);
  /* The interface leaves out the siblings of a module, which a serial pass may change. */
  if (braid__op_is_module(op) &&
      (mlirOperationIsNull(parent) || threading <= BRAID_THREADING_WRITES_PARENT))
    verifier->cache.module = op;
  if (!caller || !caller->stage.is_open || !mlirOperationEqual(parent, caller->op))
    return;
  verifier->parent = caller;
  if (caller->stage.uses_cache)
    verifier->record = braid__cache_find(&caller->cache, op);
  if (verifier->record && caller->num_ops)
    verifier->num_ops = verifier->record->num_ops;
}

static bool interface_has_changed(const Verifier *verifier) {
  return atomic_load_explicit(&verifier->parent->stage.interface_has_changed, memory_order_relaxed);
}

/* A sibling that starts later sees the new surface, so it cannot rely on the cache. One that is
 * running meanwhile would race with the change under MLIR's pass manager too. */
void braid__verifier_close(Verifier *verifier) {
  if (has_cache(verifier))
    braid__cache_close(&verifier->cache);
  if (verifier->record)
    verifier->record->num_ops = verifier->num_ops;
  if (verifier->record && !interface_has_changed(verifier) &&
      braid__surface_has_changed(verifier->record))
    atomic_store_explicit(&verifier->parent->stage.interface_has_changed, true,
                          memory_order_relaxed);
}

/* Those that this thread has emitted past the handler of any stage. */
static BRAID_THREAD_LOCAL size_t num_diagnostics;

static MlirLogicalResult count_diagnostic(MlirDiagnostic diagnostic, void *data) {
  (void)diagnostic, (void)data;
  num_diagnostics++;
  return mlirLogicalResultFailure();
}

void braid__verifier_begin_stage(Verifier *verifier) {
  if (!has_cache(verifier) || !dialects_verify_locally(verifier->op))
    return;
  StageWatch *stage = &verifier->stage;
  stage->is_open = true;
  stage->uses_cache = wants_keys(verifier) && braid__cache_list(&verifier->cache);
  if (stage->uses_cache)
    braid__cache_update_interface(&verifier->cache);
  atomic_store_explicit(&stage->interface_has_changed, false, memory_order_relaxed);
  atomic_store_explicit(&stage->num_trials, 0, memory_order_relaxed);
  atomic_store_explicit(&stage->num_saved, 0, memory_order_relaxed);
  stage->handler = mlirContextAttachDiagnosticHandler(mlirOperationGetContext(verifier->op),
                                                      count_diagnostic, NULL, NULL);
}

void braid__verifier_end_stage(Verifier *verifier) {
  StageWatch *stage = &verifier->stage;
  if (!stage->is_open)
    return;
  mlirContextDetachDiagnosticHandler(mlirOperationGetContext(verifier->op), stage->handler);
  stage->is_open = false;
  if (atomic_load_explicit(&stage->interface_has_changed, memory_order_relaxed))
    braid__cache_forget(&verifier->cache);
}

static void annotate(BraidScope *scope, size_t verified, size_t skipped) {
  braid_scope_annotate(scope, (BraidTraceArg){.key = "verified", .number = (int64_t)verified});
  braid_scope_annotate(scope, (BraidTraceArg){.key = "skipped", .number = (int64_t)skipped});
}

static bool has_many_tiny_children(MlirOperation module) {
  size_t num_children = 0, num_ops = 0;
  BRAID_EACH_CHILD (child, module)
    if (++num_children % SAMPLE_STRIDE == 0)
      num_ops += braid__op_count(child);
  return num_ops < num_children / SAMPLE_STRIDE * MIN_OPS_PER_CHILD;
}

static bool check_module(Verifier *verifier, bool recursive, BraidScope *scope) {
  VerifyCache *cache = &verifier->cache;
  ModuleCheck check = {.recursive = recursive, .uses_keys = wants_keys(verifier)};
  if ((!check.uses_keys && has_many_tiny_children(verifier->op)) ||
      !dialects_verify_locally(verifier->op) || !braid__module_is_surely_valid(cache, &check))
    return braid__op_verify(verifier->op, recursive);
  verifier->num_ops = check.num_ops;
  annotate(scope, check.num_checked, cache->children.count - check.num_checked);
  return true;
}

/* A diagnostic goes to the task's position, or else past the stage's handler. */
static bool verify_and_listen(const Verifier *verifier, bool *was_silent) {
  const Strand *strand = braid__strand();
  size_t count_before = num_diagnostics + strand->num_diagnostics;
  bool valid = braid__op_verify(verifier->op, true);
  *was_silent = count_before == num_diagnostics + strand->num_diagnostics;
  return valid;
}

/* Counts unless the limit is reached; after that, threads only read the counter. */
static bool count_up_to(atomic_uint *counter, unsigned limit) {
  if (atomic_load_explicit(counter, memory_order_relaxed) >= limit)
    return false;
  atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
  return true;
}

static bool wants_digest(const Verifier *verifier) {
  StageWatch *stage = &verifier->parent->stage;
  if (verifier->record || verifier->last_valid)
    return true;
  return !verifier->is_last_step &&
         (count_up_to(&stage->num_trials, TRIAL_DIGESTS) ||
          atomic_load_explicit(&stage->num_saved, memory_order_relaxed) >= ENOUGH_SAVED);
}

static bool check_child(Verifier *verifier, BraidScope *scope) {
  Record *record = verifier->record;
  if (!wants_digest(verifier))
    return braid__op_verify(verifier->op, true);
  Contents contents = braid__contents_of(verifier->op, DIGEST_ALL, record);
  verifier->num_ops = contents.num_ops;
  Digest key = braid__cache_key(&verifier->parent->cache, contents);
  if (key && (key == verifier->last_valid ||
              (record && key == record->valid && !interface_has_changed(verifier)))) {
    count_up_to(&verifier->parent->stage.num_saved, ENOUGH_SAVED);
    annotate(scope, 0, 1);
    return true;
  }
  bool was_silent = false, valid = verify_and_listen(verifier, &was_silent);
  verifier->last_valid = valid && was_silent ? key : 0;
  if (record)
    record->valid = verifier->last_valid;
  return valid;
}

bool braid__verifier_check(Verifier *verifier, bool recursive, BraidScope *scope) {
  if (has_cache(verifier))
    return check_module(verifier, recursive, scope);
  if (verifier->parent && recursive)
    return check_child(verifier, scope);
  return braid__op_verify(verifier->op, recursive);
}

uint64_t braid__verifier_count_child(Verifier *verifier, MlirOperation child) {
  const Record *record = verifier->num_ops ? braid__cache_find(&verifier->cache, child) : NULL;
  return record && record->num_ops ? record->num_ops : braid__op_count(child);
}
