/* Where each worker runs, and so whom it should steal from first.
 *
 * A pinned worker has a fixed place. An unpinned one reports where it finds itself each time it
 * wakes, and the others sort their victims again. Loading the topology takes milliseconds, so it
 * waits until somebody needs it. */
#ifndef BRAID_MACHINE_PLACEMENT_H
#define BRAID_MACHINE_PLACEMENT_H

#include "braid/policy.h"
#include "machine/topology.h"

/* A policy's view of its host is the placement and nothing more. */
typedef struct BraidPolicyHost Placement;

/* Reads `workers`, which must be set, `pin`, `seed`, `topology` and any policy's options. Returns
 * null if hwloc rejects the topology. */
Placement *braid__placement_create(const BraidSchedulerOptions *options);
void braid__placement_destroy(Placement *placement);

/* A thread calls `arrive` when it becomes `worker`, `update` after each sleep, and `leave` if it
 * lives on as something else, which restores its affinity. */
void braid__placement_arrive(Placement *placement, unsigned worker);
void braid__placement_update(Placement *placement, unsigned worker);
void braid__placement_leave(Placement *placement, unsigned worker);

/* Any thread. Null if hwloc cannot read this machine. */
const Topology *braid__placement_topology(Placement *placement);

#endif
