/* Opening shared objects that a user names. */
#ifndef BRAID_SUPPORT_PLUGIN_H
#define BRAID_SUPPORT_PLUGIN_H

#include "support/text.h"

#include <dlfcn.h>

/* Returns why the file cannot be opened, for free(), or null. The library is never closed, since
 * registries go on pointing into it. */
static inline char *braid__plugin_open(const char *path, void **library) {
  /* Without a slash, dlopen would search the library path and not the working directory. */
  char *file = braid__format("%s%s", strchr(path, '/') ? "" : "./", path);
  *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  free(file);
  return *library ? NULL : braid__format("%s", dlerror());
}

#endif
