/* Pieces of output that the commands share, for people and as JSON. */
#ifndef BRAID_PROF_FORMAT_H
#define BRAID_PROF_FORMAT_H

#include "predict.h"
#include "support/text.h"

/* A short string by value, for use within one expression. */
typedef struct Word {
  char text[32];
} Word;

/* Such as "1.25 s" or "310 us". */
Word format_duration(uint64_t ns);

/* Such as "1 worker" or "8 workers". */
Word format_workers(unsigned workers);

/* 0 if the whole is 0. */
static inline double ratio(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

/* Adds text from a trace, with control characters escaped so that it cannot drive a terminal. */
void format_name(Text *out, const char *name);

/* Adds `prose` and a newline, in lines that begin at column `indent`, except for the first. */
void format_paragraph(Text *out, const char *prose, int indent);

void format_curve(Text *out, const Curve *curve);

/* Each adds a comma, unless the value is the first in its object or array, and then the key, unless
 * that is null. */
void json_open(Text *out, const char *key, char bracket);
void json_string(Text *out, const char *key, const char *value);
void json_number(Text *out, const char *key, double value);
void json_bool(Text *out, const char *key, bool value);
void json_seconds(Text *out, const char *key, uint64_t ns);
void json_curve(Text *out, const Curve *curve);

static inline void json_close(Text *out, char bracket) { braid__text_add(out, &bracket, 1); }

#endif
