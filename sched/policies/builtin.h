#ifndef BRAID_POLICIES_BUILTIN_H
#define BRAID_POLICIES_BUILTIN_H

#include "braid/policy.h"

extern const BraidPolicy braid__steal_policy;
extern const BraidPolicy braid__fifo_policy;
extern const BraidPolicy braid__static_policy;
extern const BraidPolicy braid__serial_policy;
extern const BraidPolicy braid__locality_policy;

#endif
