/* Declarations as text; see docs/reference/declarations.md. Reading them needs no MLIR. */
#ifndef BRAID_FACTS_DECLARATIONS_H
#define BRAID_FACTS_DECLARATIONS_H

#include "braid/io.h"
#include "braid/pass.h"
#include "braid/split.h"
#include "support/problem.h"
#include "support/text.h"

/* It adds to what was known before. It is never freed, since plans point into it. */
typedef struct Declaration {
  const char *place; /* such as "my.braid:3"; null for a call from C */
  const char *const *names;
  bool is_of_dialects;

  /* Of passes. */
  BraidThreading threading;
  bool splits;
  BraidSplitRule rule;
  const char *why_whole;

  /* Of dialects. */
  bool is_unvetted; /* what was known before is dropped */
  unsigned safety;
  const char *const *exceptions;

  struct Declaration *next;
} Declaration;

/* Each appends to a list, which is null when it is empty. `place` is for messages. Only a file has
 * to begin with its version. */
BRAID_MUST_USE Problem braid__declarations_parse(Declaration **list, const char *text,
                                                 const char *place, bool is_file);
BRAID_MUST_USE Problem braid__declarations_read(Declaration **list, const char *path);
Declaration *braid__declarations_append(Declaration **list, const Declaration *declaration);

/* Writes a name, with quotes if it needs them. */
void braid__declarations_add_name(Text *text, MlirStringRef name);

/* The word for one flag of braid/io.h. */
const char *braid__safety_word(unsigned flag);

#endif
