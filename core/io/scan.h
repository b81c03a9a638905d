/* Finding the pieces of MLIR text that can be parsed on their own.
 *
 *   piece  a run of alias definitions, or of whole ops, or the blobs of the builtin dialect
 *   frame  all the rest: the modules around the ops, and whatever could not be told apart
 *
 * The scanner only proposes. It knows strings, comments and brackets, but no grammar; MLIR's parser
 * then reads each piece, and a wrong cut leaves one that it rejects. */
#ifndef BRAID_IO_SCAN_H
#define BRAID_IO_SCAN_H

#include "io/blobs.h"

typedef enum PieceKind {
  PIECE_ALIASES,
  PIECE_OPS,
  PIECE_GPU_OPS, /* directly in a gpu.module, where builtin ops need their prefix */
  PIECE_BLOBS,
} PieceKind;

/* Aliases and ops begin a line, and ops never begin the text's first. */
typedef struct Piece {
  PieceKind kind;
  size_t offset, length;
  size_t line, last_line; /* newlines before its start, and before its end */
  size_t depth;           /* modules around it */
} Piece;

typedef struct Layout {
  BRAID_ARRAY(Piece) pieces;          /* in order */
  BRAID_ARRAY(MlirStringRef) aliases; /* each name where it is defined, in order, with its sigil */
  Blobs blobs;
  const char *obstacle; /* why the text must be parsed whole, or null */
} Layout;

/* Reads any bytes. Pieces are about `size` bytes long where that can be; with 0, they are as short
 * as can be. */
Layout braid__scan(MlirStringRef text, size_t size);
void braid__layout_destroy(Layout *layout);

#endif
