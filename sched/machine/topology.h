/* The machine's shape, from hwloc. A place is one hardware thread that the process may use. Places
 * are numbered so that the first ones lie on distinct cores, near cores next to each other. */
#ifndef BRAID_MACHINE_TOPOLOGY_H
#define BRAID_MACHINE_TOPOLOGY_H

#include "support/text.h"

#include <stdbool.h>

typedef struct Topology Topology;

typedef enum Distance {
  DISTANCE_CORE,
  DISTANCE_L2,
  DISTANCE_L3,
  DISTANCE_NUMA_NODE,
  DISTANCE_PACKAGE,
  DISTANCE_MACHINE,
} Distance;

/* Loads this machine, or the hwloc synthetic description `synthetic`. Returns null on failure.
 * The result is immutable. */
Topology *braid__topology_load(const char *synthetic);
void braid__topology_destroy(Topology *topology);

unsigned braid__topology_places(const Topology *topology);

/* The smallest thing that two places share. */
Distance braid__topology_distance(const Topology *topology, unsigned a, unsigned b);

/* Where the calling thread is running, or -1 if that is unknown or the topology is synthetic. */
int braid__topology_current_place(const Topology *topology);

/* Binds the calling thread to a place. Does nothing on a synthetic topology. */
void braid__topology_pin(const Topology *topology, unsigned place);

/* Adds a summary such as "2 packages, 2 NUMA nodes, 64 cores, 128 hardware threads". */
void braid__topology_describe(const Topology *topology, Text *text);

#endif
