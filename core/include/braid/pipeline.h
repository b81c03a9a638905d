/* Pipelines: what to run, before it is known on what.
 *
 * A pipeline is an anchor, which is an op name or "any", and a list of elements: passes, MLIR's or
 * Braid's, and nested pipelines. It belongs to no context. It can be run any number of times, by
 * one run at a time, and within a run on any number of ops at once. */
#ifndef BRAID_PIPELINE_H
#define BRAID_PIPELINE_H

#include "braid/version.h"

#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidPipeline BraidPipeline;

/* Returns an empty pipeline. */
BraidPipeline *braid_pipeline_create(MlirStringRef anchor);

/* Parses text such as "builtin.module(func.func(cse))". Returns null on failure, having given the
 * reason to `on_error`, which may be null. */
BraidPipeline *braid_pipeline_parse(MlirStringRef text, MlirStringCallback on_error, void *data);

/* Views the passes of `manager`, which must outlive the pipeline and not run meanwhile. */
BraidPipeline *braid_pipeline_borrow(MlirOpPassManager manager);

/* The next four must not be called while the pipeline is running on an op. Null is allowed here. */
void braid_pipeline_destroy(BraidPipeline *pipeline);

/* Appends a list of elements, such as "cse,canonicalize{max-iterations=2}". On failure the
 * pipeline is as it was. */
MlirLogicalResult braid_pipeline_add(BraidPipeline *pipeline, MlirStringRef elements,
                                     MlirStringCallback on_error, void *data);

/* Appends `pass` and takes ownership of it. A pass for another kind of op than a named anchor is
 * nested implicitly. */
void braid_pipeline_add_pass(BraidPipeline *pipeline, MlirPass pass);

/* Appends an empty nested pipeline and returns it, to be filled. `pipeline` owns it, and only the
 * outermost pipeline can be run. */
BraidPipeline *braid_pipeline_nest(BraidPipeline *pipeline, MlirStringRef anchor);

bool braid_pipeline_is_empty(const BraidPipeline *pipeline);
void braid_pipeline_print(const BraidPipeline *pipeline, MlirStringCallback callback, void *data);

#ifdef __cplusplus
}
#endif
#endif
