#include "scope/scope.h"

#include <assert.h>

/* The innermost scope on this thread, whichever task it belongs to. */
static BRAID_THREAD_LOCAL BraidScope *innermost;

static BraidHook hook_for(const BraidInstrument *instrument, const BraidScope *scope, bool before) {
  switch (scope->info.kind) {
  case BRAID_SCOPE_PIPELINE:
    return before ? instrument->before_pipeline : instrument->after_pipeline;
  case BRAID_SCOPE_PASS:
    if (before)
      return instrument->before_pass;
    return scope->failed ? instrument->after_pass_failed : instrument->after_pass;
  case BRAID_SCOPE_ANALYSIS:
    return before ? instrument->before_analysis : instrument->after_analysis;
  default:
    return before ? instrument->before_other : instrument->after_other;
  }
}

static void fill_defaults(ScopeInfo *info) {
  static const char *const categories[] = {
      [BRAID_SCOPE_PIPELINE] = "pipeline", [BRAID_SCOPE_PASS] = "pass",
      [BRAID_SCOPE_ANALYSIS] = "analysis", [BRAID_SCOPE_STAGE] = "stage",
      [BRAID_SCOPE_VERIFY] = "verify",     [BRAID_SCOPE_TASK] = "task",
      [BRAID_SCOPE_WAIT] = "wait",         [BRAID_SCOPE_CUSTOM] = "phase"};
  if (!info->category)
    info->category = categories[info->kind];
  if (!info->name.data)
    info->name =
        info->kind == BRAID_SCOPE_PIPELINE ? braid__op_name(info->op) : braid__ref(info->category);
  if (!info->title.data)
    info->title = info->name;
}

void braid__scope_begin(BraidScope *scope, BraidRunner *runner) {
  Strand *strand = braid__strand();
  scope->runner = runner;
  fill_defaults(&scope->info);
  scope->parent = strand ? strand->scope : NULL;
  scope->enclosing = innermost;
  scope->strand = scope->info.kind == BRAID_SCOPE_WAIT ? NULL : strand;
  scope->failed = false;
  scope->num_facts = 0;
  innermost = scope;
  if (scope->strand)
    scope->strand->scope = scope;

  /* Another runner's states belong to other instruments. */
  bool has_parent = scope->parent && scope->parent->runner == runner;
  bool is_enclosed = scope->enclosing && scope->enclosing->runner == runner;
  for (unsigned i = 0; i < runner->num_instruments; i++) {
    scope->states[i] =
        (BraidScopeState){.parent = has_parent ? &scope->parent->states[i] : NULL,
                          .enclosing = is_enclosed ? &scope->enclosing->states[i] : NULL};
    BraidHook hook = hook_for(&runner->instruments[i], scope, true);
    if (hook)
      hook(scope, &scope->states[i], runner->instruments[i].data);
  }
}

void braid__scope_end(BraidScope *scope, bool failed) {
  assert(scope == innermost);
  BraidRunner *runner = scope->runner;
  scope->failed = failed;
  for (unsigned i = runner->num_instruments; i-- > 0;) {
    BraidHook hook = hook_for(&runner->instruments[i], scope, false);
    if (hook)
      hook(scope, &scope->states[i], runner->instruments[i].data);
  }
  innermost = scope->enclosing;
  if (scope->strand)
    scope->strand->scope = scope->parent;
}

BraidScope *braid__innermost_scope(void) { return innermost; }

void braid__scopes_abandon(BraidScope *outer) { innermost = outer; }

BraidScope *braid__scope_open(const ScopeInfo *info) {
  const Strand *strand = braid__strand();
  if (!strand || !strand->runner || strand->runner->num_instruments == 0)
    return NULL;
  BraidScope *scope = braid__resize(NULL, 1, sizeof(BraidScope));
  scope->info = *info;
  braid__scope_begin(scope, strand->runner);
  return scope;
}

BraidScope *braid_scope_open(const char *category, const char *name, MlirOperation op) {
  return braid__scope_open(&(ScopeInfo){
      .kind = BRAID_SCOPE_CUSTOM, .category = category, .name = braid__ref(name), .op = op});
}

void braid_scope_annotate(BraidScope *scope, BraidTraceArg fact) {
  if (scope && scope->num_facts < MAX_FACTS)
    scope->facts[scope->num_facts++] = fact;
}

void braid_scope_close(BraidScope *scope) {
  if (scope)
    braid__scope_end(scope, false);
  free(scope);
}

void braid__scope_begin_analysis(MlirStringRef name, MlirOperation op) {
  braid__scope_open(&(ScopeInfo){.kind = BRAID_SCOPE_ANALYSIS, .name = name, .op = op});
}

void braid__scope_end_analysis(void) {
  if (innermost && innermost->strand == braid__strand() &&
      innermost->info.kind == BRAID_SCOPE_ANALYSIS)
    braid_scope_close(innermost);
}

BraidScopeKind braid_scope_kind(const BraidScope *scope) { return scope->info.kind; }
const BraidScope *braid_scope_parent(const BraidScope *scope) { return scope->parent; }
MlirStringRef braid_scope_name(const BraidScope *scope) { return scope->info.name; }
MlirStringRef braid_scope_title(const BraidScope *scope) { return scope->info.title; }
const char *braid_scope_category(const BraidScope *scope) { return scope->info.category; }
MlirOperation braid_scope_op(const BraidScope *scope) { return scope->info.op; }
unsigned braid_scope_position(const BraidScope *scope) { return scope->info.position; }
bool braid_scope_failed(const BraidScope *scope) { return scope->failed; }

const BraidRunInfo *braid_scope_run(const BraidScope *scope) { return scope->info.run; }

MlirPass braid_scope_pass(const BraidScope *scope) {
  return scope->info.pass ? scope->info.pass->mlir : (MlirPass){NULL};
}

BraidThreading braid_scope_threading(const BraidScope *scope) {
  return scope->info.pass ? scope->info.pass->threading : BRAID_THREADING_ANY;
}

const BraidStatisticDef *braid_scope_statistic(const BraidScope *scope, size_t index,
                                               uint64_t *count) {
  const PassView *pass = scope->info.pass;
  if (!pass || index >= pass->num_statistics)
    return NULL;
  *count = atomic_load_explicit(&pass->counts[index], memory_order_relaxed);
  return &pass->statistics[index];
}
