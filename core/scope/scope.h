/* Entering and leaving scopes. With no instrument, each costs one test. */
#ifndef BRAID_SCOPE_SCOPE_H
#define BRAID_SCOPE_SCOPE_H

#include "strand/strand.h"

enum { MAX_FACTS = 5 };

/* What instruments may ask of a pass. */
typedef struct PassView {
  MlirPass mlir;            /* for a C pass, its stand-in or the pass that it replaces */
  BraidThreading threading; /* the strictest of its own and its declared pipelines' */
  const BraidStatisticDef *statistics;
  _Atomic(uint64_t) *counts;
  size_t num_statistics;
} PassView;

/* What the trace last saw of an op. It is kept from one pass to the next by the task that runs
 * them, and starts as zero. */
typedef struct OpTally {
  uint64_t ops; /* 0 if it must count again; whoever runs a step on the op sees to that */
  MlirStringRef name, symbol;
  uint64_t uncounted; /* those of a shard that are counted in another */
} OpTally;

typedef struct ScopeInfo {
  BraidScopeKind kind;
  unsigned position;
  const char *category;      /* default by kind */
  MlirStringRef name, title; /* default the category, and the name */
  MlirOperation op;
  const PassView *pass;    /* a pass's */
  const BraidRunInfo *run; /* a run's outermost pipeline's */
  OpTally *tally;          /* a pass's or a stage's */
} ScopeInfo;

struct BraidScope {
  BraidRunner *runner; /* null if nobody is watching; then nothing else is set */
  ScopeInfo info;
  const BraidScope *parent;
  BraidScope *enclosing;
  Strand *strand;
  bool failed;
  unsigned num_facts;
  BraidTraceArg facts[MAX_FACTS];
  BraidScopeState states[BRAID_MAX_INSTRUMENTS];
};

/* The scope must have its `info`. */
void braid__scope_begin(BraidScope *scope, BraidRunner *runner);
void braid__scope_end(BraidScope *scope, bool failed);

static inline void braid__scope_enter(BraidScope *scope, BraidRunner *runner, ScopeInfo info) {
  scope->runner = NULL;
  if (BRAID_LIKELY(runner->num_instruments == 0))
    return;
  scope->info = info;
  braid__scope_begin(scope, runner);
}

static inline void braid__scope_leave(BraidScope *scope, bool failed) {
  if (BRAID_UNLIKELY(scope->runner))
    braid__scope_end(scope, failed);
}

static inline void braid__scope_note(BraidScope *scope, BraidTraceArg fact) {
  if (scope->runner)
    braid_scope_annotate(scope, fact);
}

/* Opens a scope inside the calling task's current one, for braid_scope_close. Returns null if
 * nobody is watching. */
BraidScope *braid__scope_open(const ScopeInfo *info);

/* For a thread that survives a crash. The second forgets the scopes that it has entered since the
 * first, whose memory is gone. */
BraidScope *braid__innermost_scope(void);
void braid__scopes_abandon(BraidScope *outer);

/* For the hooks around one of MLIR's analyses, which cannot pass a scope from one to the other. */
void braid__scope_begin_analysis(MlirStringRef name, MlirOperation op);
void braid__scope_end_analysis(void);

#endif
