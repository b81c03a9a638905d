/* Passes written in C.
 *
 * A run makes one *prototype* for each place where a pass is named, with `construct` and then
 * `initialize`, and makes a `clone` of it whenever it needs one more instance. An instance runs on
 * one op at a time, but not always on the same thread.
 *
 * Each pointer that `construct` or `clone` returns is given to `destruct` exactly once, before the
 * run returns, whether or not anything failed. Clones go before their prototype, so they may point
 * into it. */
#ifndef BRAID_PASS_H
#define BRAID_PASS_H

#include "braid/pipeline.h"

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidPass BraidPass;
typedef struct BraidRunner BraidRunner;
typedef struct BraidAnalyses BraidAnalyses;
typedef struct BraidAnalysisDef BraidAnalysisDef;

typedef enum BraidOptionType {
  BRAID_OPTION_BOOL,
  BRAID_OPTION_INT,
  BRAID_OPTION_DOUBLE,
  BRAID_OPTION_STRING,
  BRAID_OPTION_LIST,     /* of strings, separated by commas */
  BRAID_OPTION_PIPELINE, /* a list of elements, which the pass thereby declares */
} BraidOptionType;

/* This and the next are elements of arrays, so they never grow. */
typedef struct BraidOptionDef {
  const char *name;
  BraidOptionType type;
  const char *description;
  int64_t default_int; /* also for a bool */
  double default_double;
  const char *default_string; /* also for a pipeline */
  const char *const *choices; /* if set, the values that a string may have, then null */
} BraidOptionDef;

typedef struct BraidStatisticDef {
  const char *name;
  const char *description;
} BraidStatisticDef;

/* From least to most restrictive. Each restricts the stages around the pass as well. */
typedef enum BraidThreading {
  BRAID_THREADING_ANY,           /* changes nothing outside its op */
  BRAID_THREADING_WRITES_PARENT, /* one op at a time within a builtin.module, in source order */
  BRAID_THREADING_SERIAL,        /* one op at a time in the whole run, in source order */
  BRAID_THREADING_CALLER,        /* likewise, and on the thread that began the run */
} BraidThreading;

typedef struct BraidPassDef {
  const char *name; /* in textual pipelines, and as a flag */
  const char *description;
  const char *anchor;                  /* the op that it runs on; default any */
  const BraidOptionDef *options;       /* ended by one with no name */
  const char *const *dialects;         /* those whose ops it may create, then null */
  const BraidStatisticDef *statistics; /* ended by one with no name */
  BraidThreading threading;
  void *data;

  /* Returns the prototype's data, given the `data` above. It may read options and fail. Without
   * `construct`, the prototype has that `data` itself, which is never destructed. */
  void *(*construct)(BraidPass *pass, void *data);

  /* Called once the pass's dialects are loaded; may declare pipelines, and fail. `root`, to read
   * but not change, is the op that the run began on, or null if passes are already running. */
  void (*initialize)(BraidPass *pass, MlirOperation root, void *data);

  /* Returns a new instance's data, given the prototype's. Without `clone`, all instances share the
   * prototype's data, and `run` must cope with that. */
  void *(*clone)(const void *data);

  void (*run)(BraidPass *pass, MlirOperation op, void *data);
  void (*destruct)(void *data);

  const char *title; /* in reports and IR dumps; default the name */

  const char *const *optional_dialects; /* like `dialects`, but a driver need not have them */
} BraidPassDef;

/* Returns a pass for braid_pipeline_add_pass, or for one of MLIR's pass managers, without
 * registering it. `def` must outlive the pass. Null if it has no name or `run`. */
MlirPass braid_pass_create(const BraidPassDef *def);

/* Nothing may run or parse a pipeline during a registration. `def`, and all that it points to, must
 * last for the rest of the process, or until it is unregistered. */

/* Adds the pass to MLIR's registry. Fails if it has no name or `run`, or the name is taken. */
MlirLogicalResult braid_pass_register(const BraidPassDef *def);

/* Whether MLIR's registry has a pass or a pipeline of this name. */
bool braid_pass_is_registered(const char *name);

/* Frees the name for another pass. No pipeline that holds this one may be left. */
void braid_pass_unregister(const BraidPassDef *def);

/* Makes plans run `def` wherever they find MLIR's pass of the same name. Each of its options must
 * be one of that pass's, with the same type. Fails if the pass is already replaced. */
MlirLogicalResult braid_pass_replace(const BraidPassDef *def);

/* Says of a registered pass, such as a C++ one that cannot be changed, what may not run beside it.
 * This never loosens what is already known. Fails, with a warning, if no pass has the name. */
MlirLogicalResult braid_pass_set_threading(const char *name, BraidThreading threading);

/* Registers braid-spin, braid-fail, braid-dynamic, braid-cgscc, braid-inline and braid-outline,
 * once. */
void braid_register_passes(void);

/* Opens a plugin and calls its BRAID_PLUGIN function. Gives the reason for a failure to
 * `on_error`. */
MlirLogicalResult braid_load_plugin(const char *path, MlirStringCallback on_error, void *data);

__attribute__((visibility("default"))) MlirLogicalResult braid_plugin_register(void);

/* Begins the definition of a plugin's entry point, which returns an MlirLogicalResult. */
#define BRAID_PLUGIN() MlirLogicalResult braid_plugin_register(void)

/* Returns the handle of a C++ pass that is running, which lasts until it returns; or null if MLIR's
 * own pass manager is running it. Such a pass has no options or statistics here. */
BraidPass *braid_pass_of(MlirPass pass);

/* What follows is safe from any task that the pass starts. */

MlirContext braid_pass_context(const BraidPass *pass);
BraidRunner *braid_pass_runner(const BraidPass *pass);

/* Asking for an option that the pass lacks, or by the wrong type, aborts. Results last for the
 * run. A list ends with null. An empty pipeline option gives an empty pipeline. */
bool braid_pass_bool(const BraidPass *pass, const char *option);
int64_t braid_pass_int(const BraidPass *pass, const char *option);
double braid_pass_double(const BraidPass *pass, const char *option);
const char *braid_pass_string(const BraidPass *pass, const char *option);
const char *const *braid_pass_list(const BraidPass *pass, const char *option);
BraidPipeline *braid_pass_pipeline(const BraidPass *pass, const char *option);

/* Makes the current callback count as failed. It says nothing: emit a diagnostic as well. */
void braid_pass_fail(BraidPass *pass);

/* Fails, with an error that names the pass, at the current op or else at the run's root. */
__attribute__((format(printf, 2, 3))) void braid_pass_error(BraidPass *pass, const char *format,
                                                            ...);

/* Adds to the statistic at `index` in the definition's list. */
void braid_pass_count(BraidPass *pass, size_t index, uint64_t amount);

/* The analysis manager of the current op. Not for `construct` or `initialize`. */
BraidAnalyses *braid_pass_analyses(const BraidPass *pass);

/* The rest are for `run` itself, not for its tasks. */

/* For a pass that replaces one of MLIR's: runs that pass on the current op, which drops all
 * analyses, and fails if it does. */
MlirLogicalResult braid_pass_run_replaced(BraidPass *pass);

/* Keeps an analysis of the current op, and of the ops under it that are still there. */
void braid_pass_preserve(BraidPass *pass, const BraidAnalysisDef *analysis);

/* Declares that the IR is unchanged: every analysis is kept, and the verifier does not run. */
void braid_pass_preserve_all(BraidPass *pass);

/* Declares that only dynamic pipelines changed the IR. They verified their own targets, so the
 * verifier need not go through those again. */
void braid_pass_only_ran_pipelines(BraidPass *pass);

#ifdef __cplusplus
}
#endif
#endif
