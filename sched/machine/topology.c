#include "machine/topology.h"

#include <hwloc.h>
#include <sched.h>

typedef struct Place {
  hwloc_obj_t unit;
  const void *shares[DISTANCE_MACHINE]; /* its core, its L2, ...; null where there is none */
} Place;

struct Topology {
  hwloc_topology_t hwloc;
  bool is_this_machine;
  BRAID_ARRAY(Place) places;
};

static int compare_places(const void *left, const void *right) {
  hwloc_obj_t a = ((const Place *)left)->unit, b = ((const Place *)right)->unit;
  unsigned a_rank = a->parent->type == HWLOC_OBJ_CORE ? a->sibling_rank : 0;
  unsigned b_rank = b->parent->type == HWLOC_OBJ_CORE ? b->sibling_rank : 0;
  return a_rank != b_rank ? BRAID_COMPARE(a_rank, b_rank)
                          : BRAID_COMPARE(a->logical_index, b->logical_index);
}

/* NUMA nodes hang beside hwloc's tree, not in it. */
static hwloc_obj_t numa_node_of(hwloc_obj_t object) {
  while (object && !object->memory_first_child)
    object = object->parent;
  return object ? object->memory_first_child : NULL;
}

static void list_places(Topology *topology) {
  hwloc_topology_t hwloc = topology->hwloc;
  for (hwloc_obj_t unit = NULL; (unit = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_PU, unit));) {
    Place place = {.unit = unit};
    place.shares[DISTANCE_CORE] = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, unit);
    place.shares[DISTANCE_L2] = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_L2CACHE, unit);
    place.shares[DISTANCE_L3] = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_L3CACHE, unit);
    place.shares[DISTANCE_NUMA_NODE] = numa_node_of(unit);
    place.shares[DISTANCE_PACKAGE] = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, unit);
    BRAID_PUSH(topology->places, place);
  }
  BRAID_SORT(topology->places, compare_places);
}

static bool discover(hwloc_topology_t hwloc, const char *synthetic) {
  if (synthetic)
    return hwloc_topology_set_synthetic(hwloc, synthetic) == 0 && hwloc_topology_load(hwloc) == 0;
  /* DONT_CHANGE_BINDING skips the CPUID back end, which visits every CPU in turn. */
  hwloc_topology_set_flags(
      hwloc, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING | HWLOC_TOPOLOGY_FLAG_NO_DISTANCES |
                 HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS);
  if (hwloc_topology_load(hwloc) != 0)
    return false;
  hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
  /* Without the flag a package that has lost its CPUs stays, for the sake of its memory. */
  if (allowed && hwloc_topology_is_thissystem(hwloc) &&
      hwloc_get_cpubind(hwloc, allowed, HWLOC_CPUBIND_PROCESS) == 0)
    hwloc_topology_restrict(hwloc, allowed, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
  hwloc_bitmap_free(allowed);
  return true;
}

Topology *braid__topology_load(const char *synthetic) {
  Topology *topology = BRAID_NEW(Topology);
  if (hwloc_topology_init(&topology->hwloc) != 0) {
    free(topology);
    return NULL;
  }
  if (discover(topology->hwloc, synthetic)) {
    topology->is_this_machine = hwloc_topology_is_thissystem(topology->hwloc);
    list_places(topology);
  }
  if (topology->places.count > 0)
    return topology;
  braid__topology_destroy(topology);
  return NULL;
}

void braid__topology_destroy(Topology *topology) {
  if (!topology)
    return;
  hwloc_topology_destroy(topology->hwloc);
  free(topology->places.items);
  free(topology);
}

unsigned braid__topology_places(const Topology *topology) {
  return (unsigned)topology->places.count;
}

Distance braid__topology_distance(const Topology *topology, unsigned a, unsigned b) {
  const Place *first = &topology->places.items[a], *second = &topology->places.items[b];
  int level = DISTANCE_CORE;
  while (a != b && level < DISTANCE_MACHINE &&
         (!first->shares[level] || first->shares[level] != second->shares[level]))
    level++;
  return (Distance)level;
}

int braid__topology_current_place(const Topology *topology) {
  int cpu = topology->is_this_machine ? sched_getcpu() : -1;
  for (size_t i = 0; cpu >= 0 && i < topology->places.count; i++)
    if (topology->places.items[i].unit->os_index == (unsigned)cpu)
      return (int)i;
  return -1;
}

void braid__topology_pin(const Topology *topology, unsigned place) {
  /* A refusal, as some sandboxes give, costs locality and nothing else. */
  if (topology->is_this_machine)
    hwloc_set_cpubind(topology->hwloc, topology->places.items[place].unit->cpuset,
                      HWLOC_CPUBIND_THREAD);
}

void braid__topology_describe(const Topology *topology, Text *text) {
  static const struct {
    hwloc_obj_type_t type;
    const char *noun;
  } parts[] = {{HWLOC_OBJ_PACKAGE, "package"},
               {HWLOC_OBJ_NUMANODE, "NUMA node"},
               {HWLOC_OBJ_CORE, "core"},
               {HWLOC_OBJ_PU, "hardware thread"}};
  for (size_t i = 0; i < BRAID_COUNT(parts); i++) {
    int count = hwloc_get_nbobjs_by_type(topology->hwloc, parts[i].type);
    braid__text_printf(text, "%s%d %s%s", i ? ", " : "", count, parts[i].noun,
                       count == 1 ? "" : "s");
  }
  hwloc_obj_t package = hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PACKAGE, 0);
  const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
  if (model)
    braid__text_printf(text, " (%s)", model);
}
