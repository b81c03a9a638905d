/* A pull parser for JSON that is too large to hold as a tree.
 *
 * The first failure sticks: later calls return nothing, so a caller checks once, at the end. */
#ifndef BRAID_SUPPORT_JSON_H
#define BRAID_SUPPORT_JSON_H

#include "support/text.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum JsonStatus { JSON_OK, JSON_CUT_SHORT, JSON_MALFORMED } JsonStatus;

typedef struct Json {
  FILE *file;
  int next;    /* the first byte that has not been consumed, or EOF */
  size_t line; /* of `next`, from 1 */
  JsonStatus status;
  unsigned depth;
  bool is_first; /* nothing has been read from the innermost container */
  Text key, skipped;
} Json;

/* Passes over a UTF-8 byte order mark. The file stays the caller's. */
void braid__json_open(Json *json, FILE *file);
void braid__json_close(Json *json);

/* Returns the first byte of the next value, or EOF. */
int braid__json_peek(Json *json);

/* Enters the next value if it opens with `bracket`. Otherwise skips it and returns false. */
bool braid__json_enter(Json *json, char bracket);

/* These move to the next value of an object or array, which the caller must then consume. At the
 * end they leave the container and return null or false. A key lasts until the next key. */
const char *braid__json_key(Json *json);
bool braid__json_element(Json *json);

/* Each consumes a value, and takes one of another type for "" or 0. A string replaces the contents
 * of `text`, with U+FFFD for a null character or half a surrogate pair. */
const char *braid__json_string(Json *json, Text *text);
double braid__json_number(Json *json);
void braid__json_skip(Json *json);

#endif
