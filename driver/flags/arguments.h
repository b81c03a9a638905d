/* The command line's words, made fit for LLVM's parser. */
#ifndef BRAID_DRIVER_FLAGS_ARGUMENTS_H
#define BRAID_DRIVER_FLAGS_ARGUMENTS_H

#include "common.h"
#include "support/string_list.h"

/* The name in "-name", "--name" or "--name=value". It has no data if the word is not a flag. */
MlirStringRef braid__flag_name(const char *word);

/* Adds each word to `tidied`. Pipelines and passes' options may be spread
 * over lines, and a pipeline over words too, as it is in a response file without quotes. Returns
 * false if one nests too deep. */
bool braid__tidy_arguments(const char *const *words, StringList *tidied);

/* Returns those of the tidied words that say which passes to run, joined by spaces, for free(). */
char *braid__pipeline_words(const char *const *words);

#endif
