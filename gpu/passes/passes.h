#ifndef BRAID_GPU_PASSES_PASSES_H
#define BRAID_GPU_PASSES_PASSES_H

#include "braid/pass.h"

extern const BraidPassDef braid__module_to_binary_pass;
extern const BraidPassDef braid__fn_attrs_pass, braid__streams_pass;
extern const BraidPassDef braid__outlining_pass;

#endif
