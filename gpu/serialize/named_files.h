#ifndef BRAID_GPU_SERIALIZE_NAMED_FILES_H
#define BRAID_GPU_SERIALIZE_NAMED_FILES_H

#include "common.h"

/* Adds the name and the bytes of each file that may be named by LLVM's `flags`, of which each line
 * has one; by a tool's `arguments`, which end with null or are null; or by text in the tool's
 * files. Returns false if that may not be all that they read. */
bool braid__read_named_files(const char *flags, const char *const *arguments, Text *contents);

#endif
