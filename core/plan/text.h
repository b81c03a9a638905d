/* A pipeline's text, before MLIR parses it. */
#ifndef BRAID_PLAN_TEXT_H
#define BRAID_PLAN_TEXT_H

#include "braid/ir.h"

#define BRAID_PIPELINE_TOO_DEEP "the pipeline nests more than 4096 levels deep"
_Static_assert(BRAID_MAX_NESTING == 4096, "the message states the limit");

/* What has been read so far. Zero is the start. */
typedef struct PipelineText {
  long depth; /* of open brackets */
  bool is_too_deep;
  char quote; /* the one that is open, or 0 */
} PipelineText;

/* Reads on, and turns line breaks and tabs outside quotes into spaces, which are all that MLIR
 * allows between a pass's options. */
void braid__pipeline_text_tidy(PipelineText *state, char *text);

#endif
