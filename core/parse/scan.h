/* Finding the fragments of MLIR text that can be parsed on their own.
 *
 *   fragment  a run of alias definitions, or of whole ops, or the blobs of the builtin dialect
 *   skeleton  all the rest: the modules around the ops, and whatever could not be told apart
 *
 * The scanner only proposes. It knows strings, comments and brackets, but no grammar; MLIR's parser
 * then reads each fragment, and finds out a wrong cut. */
#ifndef BRAID_PARSE_SCAN_H
#define BRAID_PARSE_SCAN_H

#include "parse/blobs.h"

typedef enum FragmentKind {
  FRAGMENT_ALIASES,
  FRAGMENT_OPS,
  FRAGMENT_GPU_OPS, /* directly in a gpu.module, where builtin ops need their prefix */
  FRAGMENT_BLOBS,
} FragmentKind;

/* Aliases and ops begin a line, and ops never begin the text's first. */
typedef struct Fragment {
  FragmentKind kind;
  size_t offset, length;
  size_t line, last_line; /* newlines before its start, and before its end */
  size_t depth;           /* modules around it */
} Fragment;

typedef struct Layout {
  BRAID_ARRAY(Fragment) fragments;    /* in order */
  BRAID_ARRAY(MlirStringRef) aliases; /* each name where it is defined, in order, with its sigil */
  Blobs blobs;
  const char *why_serial; /* why the text must be parsed whole, or null */
} Layout;

/* Reads any bytes. Fragments are about `size` bytes long where that can be; with 0, those of
 * the first thousand lines are as short as can be. */
Layout braid__scan(MlirStringRef text, size_t size);
void braid__layout_destroy(Layout *layout);

#endif
