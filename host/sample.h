/* Work like that of an object's parts, with which to measure a machine. */
#ifndef BRAID_HOST_SAMPLE_H
#define BRAID_HOST_SAMPLE_H

#include <stdint.h>

/* Makes up a function, optimizes it and generates this machine's code for it, in some milliseconds.
 * Any number of threads may call this at once, after an object has been emitted. */
void braid__compile_sample(uint64_t seed);

#endif
