/* The C passes that the process knows by name. */
#ifndef BRAID_PASS_REGISTRY_H
#define BRAID_PASS_REGISTRY_H

#include "bridge/stand_in.h"
#include "common.h"

bool braid__pass_def_is_complete(const BraidPassDef *def);

/* braid_pass_register. */
bool braid__pass_register(const BraidPassDef *def, const StandInHost *host);

/* Each returns the C pass of this name, or null. The result lasts until the next registration. */
const BraidPassDef *braid__registered_pass(MlirStringRef name);
const BraidPassDef *braid__replacement_for(MlirStringRef name);

#endif
