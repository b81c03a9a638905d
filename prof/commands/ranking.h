#ifndef BRAID_PROF_RANKING_H
#define BRAID_PROF_RANKING_H

#include "commands/options.h"

/* Adds what `braid-prof report --json` prints of a build, as a value under `key` if that is not
 * null. The build's tables have `top` rows, and those of each compile `top_within`. */
void ranking_json(Text *out, const char *key, const Build *build, size_t top, size_t top_within);

#endif
