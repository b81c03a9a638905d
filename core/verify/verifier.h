/* Verifying an op after each step of a plan, with the result and the diagnostics of MLIR's verifier
 * but without repeating its work. cache.h has the argument.
 *
 * A module's verifier keeps a cache. While a stage runs on the module, the verifiers of its
 * children read that cache and add to it. Every function here is for the task that runs the plan,
 * and needs a strand of the run. */
#ifndef BRAID_VERIFY_VERIFIER_H
#define BRAID_VERIFY_VERIFIER_H

#include "verify/cache.h"

/* What the children's verifiers share during a stage. */
typedef struct StageWatch {
  /* Constant while they run. */
  bool is_open;
  bool uses_cache;
  MlirDiagnosticHandlerID handler;

  /* Written by any of them. */
  atomic_bool interface_has_changed;
  atomic_uint num_trials, num_saved; /* whether digests pay */
} StageWatch;

typedef struct Verifier {
  MlirOperation op;

  /* The caller may set this before a step, to save digests that nothing would be compared with. */
  bool is_last_step;

  /* The ops in `op`, if a check came to count them; or 0. The caller clears it when the op changes.
   */
  uint64_t num_ops;

  /* For a module. */
  VerifyCache cache; /* its `module` is null if there is none */
  StageWatch stage;

  /* For a child in a stage. */
  struct Verifier *parent; /* null if nothing may be skipped */
  Record *record;          /* may be null */
  Digest last_valid;       /* the key with which it last passed during this plan; or 0 */
} Verifier;

/* `caller` is the verifier of the plan that starts this one, or null. `threading` is the strictest
 * of the plan's passes. The verifier must not move until it is closed. */
void braid__verifier_open(Verifier *verifier, MlirOperation op, Verifier *caller,
                          BraidThreading threading);
void braid__verifier_close(Verifier *verifier);

/* These go around a stage, all of whose passes keep to the child that they run on. */
void braid__verifier_begin_stage(Verifier *verifier);
void braid__verifier_end_stage(Verifier *verifier);

/* Stands for braid__op_verify. Notes on `scope`, which may be null, how much it skipped. */
bool braid__verifier_check(Verifier *verifier, bool recursive, BraidScope *scope);

/* Stands for braid__op_count on a child of the op, between steps. */
uint64_t braid__verifier_count_child(Verifier *verifier, MlirOperation child);

#endif
