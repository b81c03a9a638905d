/* Reading a policy that an older header may have declared shorter. */
#ifndef BRAID_POLICIES_REGISTRY_H
#define BRAID_POLICIES_REGISTRY_H

#include "braid/policy.h"
#include "support/sized.h"

enum { POLICY_SIZE_0_1 = BRAID_SIZE_THROUGH(BraidPolicy, take) };

/* Returns the whole of a policy from a caller whose own policies have `size` bytes. It may also be
 * one that the caller found by name, or null for the default. */
BraidPolicy braid__policy_read(const BraidPolicy *policy, size_t size);

#endif
