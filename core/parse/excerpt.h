/* The texts that a parallel parse gives to MLIR's parser. In each, what comes from the file stands
 * on the same lines and in the same columns as there, so its locations are right. */
#ifndef BRAID_PARSE_EXCERPT_H
#define BRAID_PARSE_EXCERPT_H

#include "parse/scan.h"

/* The symbol of the empty module that stands in the skeleton where a fragment's ops belong. */
#define BRAID_FRAGMENT_MARKER "braid: a fragment goes here"

/* A line and a column, each from 0. */
typedef struct Position {
  size_t line, column;
} Position;

/* The position of what follows `text` in a file that begins with it. */
Position braid__position_after(MlirStringRef text);

typedef struct Excerpt {
  Text text;
  size_t start;  /* where the parser begins, at its first stop */
  size_t origin; /* where line 1 of the file would begin */
  size_t cut;    /* where the text of a fragment ends */

  /* For each BRAID_PARSER_STOP: aliases defined before this offset in the file are known from there
   * on. Those that follow an op come after it here too, since only locations may refer forward. */
  BRAID_ARRAY(size_t) stops;
} Excerpt;

/* `text` begins at `position` in its file. A fragment of ops comes in a module of its own. */
Excerpt braid__excerpt_of_fragment(MlirStringRef text, Position position, const Fragment *fragment);

/* The same, but with the token that follows the fragment in place of the module's end. */
Excerpt braid__excerpt_past_fragment(MlirStringRef text, Position position,
                                     const Fragment *fragment);

/* The text without its fragments, and with a marker for each that holds ops. */
Excerpt braid__excerpt_of_skeleton(MlirStringRef text, Position position, const Layout *layout);

void braid__excerpt_destroy(Excerpt *excerpt);

#endif
