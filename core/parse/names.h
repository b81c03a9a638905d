/* The names that reach across the fragments of a file: aliases, distinct attributes and resources.
 *
 * Each gets its value once, in advance or from the one parser that defines it. Every other parser
 * that may meet the name is given that value. */
#ifndef BRAID_PARSE_NAMES_H
#define BRAID_PARSE_NAMES_H

#include "bridge/parser.h"
#include "text/tokens.h"

#define NO_DEFINER SIZE_MAX

typedef struct Name {
  NameKind kind;
  MlirStringRef text;
  size_t offset;  /* of an alias's definition in the file; 0 for other names */
  size_t definer; /* the index of that parser, or NO_DEFINER if the value is made in advance */
  const void *value;
} Name;

/* Zero is empty. */
typedef struct Names {
  BRAID_ARRAY(Name) all;
  struct Slot *slots;
  size_t mask;
} Names;

void braid__names_destroy(Names *names);

/* Makes room for this many names in all. */
void braid__names_reserve(Names *names, size_t count);

/* A large table is mostly out of the cache. Call this so many names before adding one. */
enum { PREFETCH_DISTANCE = 12 };
void braid__names_prefetch(const Names *names, NameKind kind, MlirStringRef text);

/* Adds the name unless it is there, and returns its index either way. Its text must last. */
size_t braid__names_add(Names *names, Name name);

/* Returns its index, or SIZE_MAX. */
size_t braid__names_find(const Names *names, NameKind kind, MlirStringRef text);

/* A distinct attribute or a resource, where text mentions it. */
typedef struct Mention {
  NameKind kind;
  MlirStringRef text;
  bool needs_parser; /* it is a distinct attribute that refers to another */
} Mention;

/* The definition of the alias `user` may mention `used`. Both are indices. */
typedef struct Link {
  uint32_t user, used;
} Link;

/* Zero is empty. */
typedef struct Uses {
  BRAID_ARRAY(size_t) names; /* indices, each once */
  BRAID_ARRAY(Link) links;   /* in the order of the text */
  BRAID_ARRAY(Mention) mentions;
  bool has_unusual_mention;
} Uses;

/* Adds the aliases in `names` that `text` may use or define. Any match counts, even in a string,
 * since one too many does no harm. If the text defines aliases, from the index `first` on, this
 * adds their links too; otherwise `first` is NO_DEFINER. Threads may do this at once. */
void braid__find_aliases(const Names *names, MlirStringRef text, size_t first, Uses *uses);

/* Adds the text's mentions. */
void braid__find_mentions(MlirStringRef text, Uses *uses);
void braid__uses_destroy(Uses *uses);

#endif
