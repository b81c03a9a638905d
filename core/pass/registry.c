/* Making C passes known: by name, in place of one of MLIR's, or from a plugin. */
#include "pass/pass.h"

#include "support/plugin.h"

typedef BRAID_ARRAY(const BraidPassDef *) Defs;

static Defs registered, replacements;

static const BraidPassDef *find(const Defs *defs, MlirStringRef name) {
  BRAID_EACH (def, *defs)
    if (braid__ref_is(name, (*def)->name))
      return *def;
  return NULL;
}

static bool is_complete(const BraidPassDef *def) { return def->name && *def->name && def->run; }

MlirLogicalResult braid_pass_register(const BraidPassDef *def) {
  if (!is_complete(def) || braid__mlir_pass_is_registered(braid__ref(def->name)))
    return mlirLogicalResultFailure();
  braid__stand_in_register(def);
  BRAID_PUSH(registered, def);
  return mlirLogicalResultSuccess();
}

MlirLogicalResult braid_pass_replace(const BraidPassDef *def) {
  if (!is_complete(def) || braid__replacement_for(braid__ref(def->name)))
    return mlirLogicalResultFailure();
  BRAID_PUSH(replacements, def);
  return mlirLogicalResultSuccess();
}

const BraidPassDef *braid__registered_pass(MlirStringRef name) { return find(&registered, name); }

const BraidPassDef *braid__replacement_for(MlirStringRef name) { return find(&replacements, name); }

/* Returns why the plugin cannot be used, for free(), or null. */
static char *try_plugin(const char *path) {
  void *library;
  char *problem = braid__plugin_open(path, &library);
  if (problem)
    return problem;
  const int *version = dlsym(library, "braid_plugin_version");
  MlirLogicalResult (*entry)(void);
  *(void **)&entry = dlsym(library, "braid_plugin_register");
  if (!version || !entry)
    return braid__format("it defines no BRAID_PLUGIN function");
  if (*version > BRAID_PLUGIN_VERSION)
    return braid__format("it was built for plugin version %d, and this Braid knows up to %d",
                         *version, BRAID_PLUGIN_VERSION);
  if (mlirLogicalResultIsFailure(entry()))
    return braid__format("its BRAID_PLUGIN function failed; a name may already be taken");
  return NULL;
}

MlirLogicalResult braid_load_plugin(const char *path, MlirStringCallback on_error, void *data) {
  char *problem = try_plugin(path);
  if (problem && on_error)
    on_error(braid__ref(problem), data);
  MlirLogicalResult result = braid__result(!problem);
  free(problem);
  return result;
}
