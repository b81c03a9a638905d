/* A pass as Braid runs it, whether it is written in C or is one of MLIR's C++ passes.
 *
 *   prototype  the pass at one place in a plan
 *   instance   what runs on one op at a time: the prototype itself, or one made from it */
#ifndef BRAID_PASS_PASS_H
#define BRAID_PASS_PASS_H

#include "analysis/manager.h"
#include "facts/passes.h"
#include "scope/scope.h"

typedef struct OptionValue OptionValue;

/* What the passes of one run share. */
typedef struct PassSite {
  BraidRunner *runner;
  MlirContext context;
  MlirLocation location; /* the root's, for errors that have no op of their own */
  BraidPipeline *(*intern)(BraidPass *pass, MlirStringRef elements, MlirStringCallback on_error,
                           void *data); /* braid_pass_intern */
  bool has_crashed; /* and the run goes on, to report it; some passes then never ended */
} PassSite;

/* Passes with the same place would be one in a serial run; see plan/origin.h. */
typedef struct Place {
  struct Origin *origin; /* of the manager that holds the pass, if that can have replicas */
  uint64_t number;       /* within that manager, or else within the run */
} Place;

struct BraidPass {
  /* Constant once the plan is made. */
  PassSite *site;
  const BraidPass *prototype; /* may be itself */
  const BraidPassDef *def;    /* null for a C++ pass; the prototype owns it */
  MlirStringRef name, title;
  PassView view;
  void *data;
  bool owns_data, owns_mlir;

  /* The prototype's alone. */
  struct Planner *planner; /* during construct and initialize */
  Place place;
  OptionValue *options;
  BRAID_ARRAY(BraidPipeline *) declared;
  PassFacts facts;
  BraidThreading own_threading;
  BraidThreading pipelines_threading; /* the strictest of any pipeline that it may run */

  /* The origins of the managers that this instance has run, newest first. */
  struct Origin *origins, *first_origin;

  /* Set while it runs. */
  struct PassCall *call;
  BraidAnalyses *analyses;
  MlirLocation location;

  /* Written by `run` itself. */
  AnalysisSet preserved;
  bool preserves_all, only_ran_pipelines;

  /* Written by any of its tasks. */
  atomic_bool failed;
  _Atomic(uint64_t) counts[];
};

/* Returns the prototype for `mlir`, which it does not own. With a `def`, which is copied, that C
 * pass runs in its place. */
BraidPass *braid__pass_create(PassSite *site, MlirPass mlir, const BraidPassDef *def);

/* Reads a C prototype's options, then constructs and initializes it. Returns false if it failed. */
bool braid__pass_construct(BraidPass *prototype, struct Planner *planner, MlirOperation root);

/* Returns a new instance. It owns `mlir` unless that is the prototype's. */
BraidPass *braid__pass_instantiate(const BraidPass *prototype, MlirPass mlir);
void braid__pass_destroy(BraidPass *pass);

/* These go around one run of an instance. Its fields then say how that went. */
void braid__pass_begin(BraidPass *pass, struct PassCall *call, BraidAnalyses *analyses);
void braid__pass_end(BraidPass *pass);

/* Aborts unless the instance is running. */
void braid__pass_require_running(const BraidPass *pass);

static inline ScopeInfo braid__scope_of_pass(const BraidPass *pass, MlirOperation op) {
  return (ScopeInfo){BRAID_SCOPE_PASS, .name = pass->name, .title = pass->title, .op = op,
                     .pass = &pass->view};
}

/* options.c. Reading fails the pass, with an error, if a value is not allowed. */
void braid__options_read(BraidPass *pass);
void braid__options_destroy(BraidPass *pass);

#endif
