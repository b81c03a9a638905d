/* What the libFuzzer targets share. */
#ifndef BRAID_TESTS_FUZZ_H
#define BRAID_TESTS_FUZZ_H

#include "helpers/test.h"
#include "support/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a command line: a word on each line, then null. `text` owns the words. */
typedef struct Words {
  char *text;
  BRAID_ARRAY(char *) list;
} Words;

static inline Words split_words(const uint8_t *data, size_t size) {
  Words words = {.text = braid__copy_string((const char *)data, size)};
  BRAID_PUSH(words.list, "program");
  for (char *rest = words.text; rest;)
    BRAID_PUSH(words.list, strsep(&rest, "\n"));
  BRAID_PUSH(words.list, NULL);
  words.list.count--;
  return words;
}

static inline void free_words(Words *words) {
  free((void *)words->list.items);
  free(words->text);
}

#endif
