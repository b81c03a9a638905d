/* Who parses what in a parallel parse, with which names, and after whom. */
#ifndef BRAID_PARSE_TASKS_H
#define BRAID_PARSE_TASKS_H

#include "braid/scheduler.h"
#include "parse/excerpt.h"
#include "parse/names.h"

/* One run of MLIR's parser. */
typedef struct ParseTask {
  const Fragment *fragment; /* null for the skeleton */
  MlirStringRef text;
  size_t first_alias; /* the index of the first that it defines, or NO_DEFINER */
  Uses uses;
  const char *why_unsafe;
  bool takes_turns; /* it may meet something whose parser is not thread-safe */
  bool is_large;    /* it has a large constant */
  MlirBlock block;  /* its result */
} ParseTask;

typedef struct ParseTasks {
  MlirContext context;
  Excerpt skeleton;

  /* Those of aliases, then those of ops, each in the order of the text; and last the skeleton's. */
  BRAID_ARRAY(ParseTask) all;
  Names names;
  BRAID_ARRAY(BraidEdge) edges;
} ParseTasks;

/* Declares the resources, and gives the layout's blobs their memory. Returns why the text must be
 * parsed serially after all, or null. Call it inside a phase, and destroy `tasks` either way. */
const char *braid__parse_tasks_prepare(ParseTasks *tasks, MlirContext context, MlirStringRef text,
                                       Position position, Layout *layout);

/* Destroys the blocks that are left. Without `keeps_resources`, the context forgets them, so that a
 * serial parse can declare them under the same names. */
void braid__parse_tasks_destroy(ParseTasks *tasks, bool keeps_resources);

/* Whether only its parser can tell that the op's text does not go on with what follows it. */
bool braid__may_go_on(MlirOperation op);

/* Moves the ops of the other tasks to their markers in the skeleton's block. Returns false,
 * having changed nothing, if a block is not what the scanner took it for. */
bool braid__splice_fragments(const ParseTasks *tasks);

#endif
