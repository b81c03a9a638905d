/* Pieces of output that the commands share, for people and as JSON. */
#ifndef BRAID_PROF_FORMAT_H
#define BRAID_PROF_FORMAT_H

#include "model/phases.h"
#include "predict/predict.h"
#include "support/json_writer.h"
#include "support/string_list.h"

/* A short string by value, for use within one expression. */
typedef struct Word {
  char text[32];
} Word;

/* Such as "1.25 s" or "310 us". */
Word format_duration(uint64_t ns);

/* Such as "12.5 MiB". */
Word format_bytes(uint64_t bytes);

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

/* Returns the words, for free(), as they would be typed in a shell. */
char *format_flags(const StringList *flags);

void format_curve(Text *out, const Curve *curve);

/* These say so if the trace shows load. */
void format_load(Text *out, const Profile *profile);
void json_load(Text *out, const Profile *profile);

/* These add a value as support/json_writer.h does. */
void json_seconds(Text *out, const char *key, uint64_t ns);
void json_strings(Text *out, const char *key, const StringList *strings);
void json_phases(Text *out, const PhaseTimes *times);
void json_curve(Text *out, const Curve *curve);

#endif
