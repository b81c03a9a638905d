/* Keeps a large mapped file out of the process's memory while it is read.
 *
 * A parser copies what it needs and never says what it has finished with, so the file's pages would
 * count beside the copies. A thread unmaps them all every few milliseconds. Those that are needed
 * again come back from the kernel's cache. */
#ifndef BRAID_SUPPORT_TRIMMER_H
#define BRAID_SUPPORT_TRIMMER_H

#include <stddef.h>

typedef struct Trimmer Trimmer;

/* The bytes must be a mapping of a file, that nothing writes to. Returns null if they are few. */
Trimmer *braid__trimmer_start(const char *bytes, size_t length);

/* Accepts null. */
void braid__trimmer_stop(Trimmer *trimmer);

#endif
