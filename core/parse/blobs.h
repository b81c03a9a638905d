/* The data of resources in text: `weights: "0x04000000…"`, in the metadata between {-# and #-}.
 *
 * In an exported model these are most of the file. Braid decodes the builtin dialect's where they
 * lie, in parallel, so that their text is never copied. */
#ifndef BRAID_PARSE_BLOBS_H
#define BRAID_PARSE_BLOBS_H

#include "text/tokens.h"

typedef struct Blob {
  MlirStringRef key;
  MlirStringRef digits; /* two for each byte, not yet checked; those of the alignment come before */
  uint32_t alignment;
  char *bytes; /* where they go; the caller provides it */
} Blob;

typedef BRAID_ARRAY(Blob) Blobs;

/* Moves past one metadata dictionary. If that has builtin blobs, adds them, and sets `*entries` to
 * the text between their braces. Returns why the dictionary must be left to a serial parse, or
 * null. */
const char *braid__scan_metadata(Tokens *tokens, Blobs *blobs, MlirStringRef *entries);

/* Does not look at the digits, where a newline would be an error. */
size_t braid__count_lines_among_blobs(const Blobs *blobs, MlirStringRef entries);

/* Decodes each byte whose first digit lies in `part` of the text, and says whether all were
 * hexadecimal. Threads may do this at once for parts that do not overlap. */
bool braid__decode_blobs(const Blobs *blobs, MlirStringRef part);

#endif
