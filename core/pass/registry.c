/* Making C passes known: by name, or in place of one of MLIR's. */
#include "pass/registry.h"

#include "bridge/passes.h"

/* MLIR's registry never forgets a name. So it is given the address of `def`, which describes a pass
 * that only fails while no other has the name. */
typedef struct Registration {
  char *name;
  BraidPassDef def;
  const BraidPassDef *given; /* the caller's, by which it is unregistered; then null */
} Registration;

static BRAID_ARRAY(Registration *) registrations;
static BRAID_ARRAY(BraidPassDef) replacements;

static Registration *registration_of(MlirStringRef name) {
  BRAID_EACH (registration, registrations)
    if (braid__ref_is(name, (*registration)->name))
      return *registration;
  return NULL;
}

static void report_gone(BraidPass *pass, MlirOperation root, void *data) {
  (void)root, (void)data;
  braid_pass_error(pass, "the pass is no longer registered");
}

bool braid__pass_def_is_complete(const BraidPassDef *def) {
  return def && def->name && *def->name && def->run;
}

bool braid__pass_register(const BraidPassDef *def, const StandInHost *host) {
  if (!braid__pass_def_is_complete(def))
    return false;
  Registration *registration = registration_of(braid__ref(def->name));
  if (registration ? registration->given != NULL
                   : braid__mlir_pass_is_registered(braid__ref(def->name)))
    return false;
  bool is_new = !registration;
  if (is_new) {
    registration = BRAID_NEW(Registration);
    registration->name = braid__format("%s", def->name);
    BRAID_PUSH(registrations, registration);
  }
  registration->def = *def;
  registration->given = def;
  if (is_new)
    braid__stand_in_register(&registration->def, host);
  return true;
}

bool braid_pass_is_registered(const char *name) {
  return braid__mlir_pass_is_registered(braid__ref(name));
}

void braid_pass_unregister(const BraidPassDef *def) {
  Registration *registration = registration_of(braid__ref(def->name));
  if (!registration || registration->given != def)
    return;
  registration->given = NULL;
  registration->def = (BraidPassDef){.name = registration->name, .initialize = report_gone};
}

MlirLogicalResult braid_pass_replace(const BraidPassDef *def) {
  if (!braid__pass_def_is_complete(def) || braid__replacement_for(braid__ref(def->name)))
    return mlirLogicalResultFailure();
  BRAID_PUSH(replacements, *def);
  return mlirLogicalResultSuccess();
}

const BraidPassDef *braid__registered_pass(MlirStringRef name) {
  const Registration *registration = registration_of(name);
  return registration ? &registration->def : NULL;
}

const BraidPassDef *braid__replacement_for(MlirStringRef name) {
  BRAID_EACH (def, replacements)
    if (braid__ref_is(name, def->name))
      return def;
  return NULL;
}
