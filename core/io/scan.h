/* Finding where MLIR text can be cut into slices that parse on their own.
 *
 * The scanner only proposes. It knows strings, comments and brackets, but no grammar; MLIR's parser
 * then reads every byte, and a wrong cut leaves a slice that it rejects. */
#ifndef BRAID_IO_SCAN_H
#define BRAID_IO_SCAN_H

#include "common.h"

/* The start of a line that begins with one of the module's ops. */
typedef struct Cut {
  size_t offset;
  size_t line; /* newlines before it */
} Cut;

/* An attribute or type alias that is defined at the start of a line. Its text runs up to the next
 * such definition, the first op, or the end. */
typedef struct Alias {
  size_t offset, name_length, length;
} Alias;

/* The text is: aliases, perhaps "module {", ops, perhaps "}", aliases. */
typedef struct Layout {
  bool has_module;
  size_t ops_end; /* where the closing brace, the first later alias or the end of the text is */

  /* Slice i runs from cut i to the next, or to `ops_end`. At least one op comes before the first.
   */
  BRAID_ARRAY(Cut) cuts;
  BRAID_ARRAY(Alias) aliases; /* in order */

  const char *obstacle; /* why the text must be parsed in one piece, or null */
} Layout;

/* Reads any bytes. Cuts are at least `spacing` bytes apart. */
Layout braid__scan(MlirStringRef text, size_t spacing);
void braid__layout_destroy(Layout *layout);

bool braid__may_have_distinct(MlirStringRef text);

/* Given an opening quote, returns what follows the string; a line's end closes it too. */
const char *braid__skip_string(const char *at, const char *end);

/* For MLIR a carriage return ends a comment, but not a line. */
const char *braid__skip_comment(const char *at, const char *end);

/* The length of the alias name, with its '#' or '!', at the start of `text`. */
size_t braid__alias_name_length(MlirStringRef text);

#endif
