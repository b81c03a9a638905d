/* Interned strings. A trace repeats few names many times, and a number indexes a table. */
#ifndef BRAID_PROF_NAMES_H
#define BRAID_PROF_NAMES_H

#include "support/memory.h"

#include <stdint.h>

/* Names count up from 0, which is "". */
typedef uint32_t Name;

typedef struct Names {
  BRAID_ARRAY(char *) texts;
  Name *slots; /* open addressing; 0 is free */
  size_t num_slots;
} Names;

void names_init(Names *names);
void names_destroy(Names *names);
Name names_intern(Names *names, const char *text);

/* Returns 0 if `text` was never interned. */
Name names_find(const Names *names, const char *text);

static inline const char *names_text(const Names *names, Name name) {
  return names->texts.items[name];
}

#endif
