#include "support/plugin.h"

static Problem check_version(void *library, const PluginKind *kind) {
  const int *version = dlsym(library, kind->version_symbol);
  if (!version)
    return braid__problem("it has no %s", kind->macro);
  if (*version == kind->newest_version)
    return NULL;
  return braid__problem("it was built for %s version %d, and this Braid has %d; rebuild it",
                        kind->noun, *version, kind->newest_version);
}

Problem braid__plugin_load(const char *path, const PluginKind *kind, void **library) {
  /* Without a slash, dlopen would search the library path and not the working directory. */
  char *file = braid__format("%s%s", strchr(path, '/') ? "" : "./", path);
  *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  Problem unloadable = *library ? NULL : braid__problem("%s", dlerror());
  /* A later release's plugin may call functions that this one lacks; its version says more. */
  void *opened = *library ? *library : dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  free(file);
  Problem mismatch = opened ? check_version(opened, kind) : NULL;
  if (!mismatch)
    return unloadable;
  free(unloadable);
  return mismatch;
}
