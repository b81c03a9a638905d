/* Making C passes known: by name, in place of one of MLIR's, or from a plugin. */
#include "pass/pass.h"

#include "support/plugin.h"

/* MLIR's registry never forgets a name. So it is given the address of `def`, which is `gone` while
 * no pass has the name. */
typedef struct Registration {
  const BraidPassDef *def;
  BraidPassDef gone;
} Registration;

static BRAID_ARRAY(Registration *) registrations;
static BRAID_ARRAY(const BraidPassDef *) replacements;

static Registration *registration_of(MlirStringRef name) {
  BRAID_EACH (registration, registrations)
    if (braid__ref_is(name, (*registration)->gone.name))
      return *registration;
  return NULL;
}

static void report_gone(BraidPass *pass, MlirOperation root, void *data) {
  (void)root, (void)data;
  braid_pass_error(pass, "the pass is no longer registered");
}

static bool is_complete(const BraidPassDef *def) { return def->name && *def->name && def->run; }

MlirPass braid_pass_create(const BraidPassDef *def) {
  return is_complete(def) ? braid__stand_in_create(def) : (MlirPass){NULL};
}

MlirLogicalResult braid_pass_register(const BraidPassDef *def) {
  if (!is_complete(def))
    return mlirLogicalResultFailure();
  Registration *registration = registration_of(braid__ref(def->name));
  if (registration && registration->def == &registration->gone) {
    registration->def = def;
    return mlirLogicalResultSuccess();
  }
  if (braid__mlir_pass_is_registered(braid__ref(def->name)))
    return mlirLogicalResultFailure();
  registration = BRAID_NEW(Registration);
  registration->def = def;
  registration->gone =
      (BraidPassDef){.name = braid__format("%s", def->name), .initialize = report_gone};
  BRAID_PUSH(registrations, registration);
  braid__stand_in_register(&registration->def);
  return mlirLogicalResultSuccess();
}

void braid_pass_unregister(const BraidPassDef *def) {
  Registration *registration = registration_of(braid__ref(def->name));
  if (registration && registration->def == def)
    registration->def = &registration->gone;
}

MlirLogicalResult braid_pass_replace(const BraidPassDef *def) {
  if (!is_complete(def) || braid__replacement_for(braid__ref(def->name)))
    return mlirLogicalResultFailure();
  BRAID_PUSH(replacements, def);
  return mlirLogicalResultSuccess();
}

const BraidPassDef *braid__registered_pass(MlirStringRef name) {
  const Registration *registration = registration_of(name);
  return registration ? registration->def : NULL;
}

const BraidPassDef *braid__replacement_for(MlirStringRef name) {
  BRAID_EACH (def, replacements)
    if (braid__ref_is(name, (*def)->name))
      return *def;
  return NULL;
}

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
