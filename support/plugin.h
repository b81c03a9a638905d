/* Opening shared objects that a user names. A library is never closed, since registries go on
 * pointing into it. */
#ifndef BRAID_SUPPORT_PLUGIN_H
#define BRAID_SUPPORT_PLUGIN_H

#include "support/problem.h"

/* Fails if the library that dlopen would find for `name` was built for another version of Braid. It
 * only reads the file, since loading it would run its constructors. Any other fault is left for the
 * loader to report. */
BRAID_MUST_USE Problem braid__plugin_check(const char *name);

/* Checks and opens a plugin, and sets `*entry` to the address of `symbol`, which `macro` defines.
 */
BRAID_MUST_USE Problem braid__plugin_load(const char *path, const char *symbol, const char *macro,
                                          void **entry);

#endif
