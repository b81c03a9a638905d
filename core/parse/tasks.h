/* Who reads what in a parallel parse, with which names, and after whom. */
#ifndef BRAID_PARSE_TASKS_H
#define BRAID_PARSE_TASKS_H

#include "braid/scheduler.h"
#include "parse/excerpt.h"
#include "text/names.h"

/* One run of MLIR's parser. */
typedef struct Reader {
  const Fragment *fragment; /* null for the skeleton */
  MlirStringRef text;
  size_t first_alias; /* the index of the first that it defines, or NO_DEFINER */
  Uses uses;
  const char *why_unsafe;
  bool takes_turns; /* it may meet something whose parser is not thread-safe */
  bool is_bulky;    /* it has a large constant */
  MlirBlock block;  /* its result */
} Reader;

typedef struct Readers {
  MlirContext context;
  Excerpt skeleton;

  /* Those of aliases, then those of ops, each in the order of the text; and last the skeleton's. */
  BRAID_ARRAY(Reader) all;
  Names names;
  BRAID_ARRAY(BraidEdge) edges;
} Readers;

/* Declares the resources, and gives the layout's blobs their memory. Returns why the text must be
 * parsed serially after all, or null. Call it inside a phase, and destroy `readers` either way. */
const char *braid__readers_prepare(Readers *readers, MlirContext context, MlirStringRef text,
                                   Position position, Layout *layout);

/* Destroys the blocks that are left. Without `keeps_resources`, the context forgets them, so that a
 * serial parse can declare them under the same names. */
void braid__readers_destroy(Readers *readers, bool keeps_resources);

/* Moves the ops of the other readers to their markers in the skeleton's block. Returns false,
 * having changed nothing, if a block is not what the scanner took it for. */
bool braid__readers_splice(const Readers *readers);

#endif
