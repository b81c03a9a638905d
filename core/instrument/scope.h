/* Entering and leaving scopes. With no instrument, each costs one test. */
#ifndef BRAID_INSTRUMENT_SCOPE_H
#define BRAID_INSTRUMENT_SCOPE_H

#include "exec/run.h"

enum { MAX_FACTS = 4 };

typedef struct ScopeInfo {
  BraidScopeKind kind;
  unsigned position;
  const char *category;      /* default by kind */
  MlirStringRef name, title; /* default the category, and the name */
  MlirOperation op;
  const struct Step *step; /* a pass's */
  const BraidPass *pass;   /* a C pass's instance */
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

void braid__scope_begin(BraidScope *scope, BraidRunner *runner, const ScopeInfo *info);
void braid__scope_end(BraidScope *scope, bool failed);

static inline void braid__scope_enter(BraidScope *scope, BraidRunner *runner, ScopeInfo info) {
  scope->runner = NULL;
  if (BRAID_UNLIKELY(runner->num_instruments))
    braid__scope_begin(scope, runner, &info);
}

static inline void braid__scope_leave(BraidScope *scope, bool failed) {
  if (BRAID_UNLIKELY(scope->runner))
    braid__scope_end(scope, failed);
}

/* An instrument with the same two hooks for every kind of scope. */
static inline BraidInstrument braid__instrument_everything(BraidHook before, BraidHook after,
                                                           void *data) {
  return (BraidInstrument){before, after, before, after, after,
                           before, after, before, after, .data = data};
}

/* Adds the instrument that writes scopes to `trace`. */
void braid__runner_trace(BraidRunner *runner, BraidTrace *trace);

#endif
