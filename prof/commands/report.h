#ifndef BRAID_PROF_REPORT_H
#define BRAID_PROF_REPORT_H

#include "commands/options.h"

/* Adds what `braid-prof report --json` prints, as a value under `key` if that is not null. */
void report_json(Text *out, const char *key, const Options *options, const Profile *profile);

/* Adds the members of that object which say what ran, and for how long. */
void report_json_totals(Text *out, const Profile *profile);

#endif
