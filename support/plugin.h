/* Opening shared objects that a user names. A library is never closed, since registries go on
 * pointing into it. */
#ifndef BRAID_SUPPORT_PLUGIN_H
#define BRAID_SUPPORT_PLUGIN_H

#include "support/problem.h"
#include "support/text.h"

#include <dlfcn.h>

typedef struct PluginKind {
  const char *noun;           /* such as "policy", for messages */
  const char *macro;          /* that which makes a shared object such a plugin */
  const char *version_symbol; /* a constant that the macro defines, and that begins with an int */
  int newest_version;
} PluginKind;

/* Opens a plugin whose version is from 1 to the newest. One with another version is refused for
 * that, even if it also needs symbols that this release lacks. */
BRAID_MUST_USE Problem braid__plugin_load(const char *path, const PluginKind *kind, void **library);

#endif
