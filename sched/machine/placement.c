#include "machine/placement.h"

#include "support/hash.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

typedef struct Slot {
  _Alignas(BRAID_CACHE_LINE) atomic_int place; /* written by its worker; -1 until it is known */

  /* Its worker's alone. */
  uint16_t *victims;
  unsigned sorted_at; /* the value of `moves` that `victims` reflects */
  uint64_t random;
  cpu_set_t *affinity_before;
} Slot;

struct BraidPolicyHost {
  unsigned workers;
  const BraidPolicyOption *options; /* may be null */
  BraidPin pin;
  bool shuffle;
  Slot *slots;
  atomic_uint moves; /* changes whenever a place does */

  pthread_mutex_t load_lock;
  atomic_bool loaded;
  Topology *topology;
};

/* The most CPUs that Linux can be built for. */
enum { MAX_CPUS = 8192 };

Placement *braid__placement_create(const BraidSchedulerOptions *options) {
  Topology *topology = NULL;
  if (options->topology && !(topology = braid__topology_load(options->topology)))
    return NULL;
  Placement *placement = BRAID_NEW(Placement);
  placement->workers = options->workers;
  placement->options = options->policy ? options->policy->options : NULL;
  placement->pin = options->pin;
  placement->shuffle = options->seed != 0;
  placement->slots = BRAID_NEW_ALIGNED(Slot, options->workers);
  for (unsigned i = 0; i < options->workers; i++) {
    atomic_init(&placement->slots[i].place, -1);
    placement->slots[i].random = braid__mix(options->seed) + i;
  }
  pthread_mutex_init(&placement->load_lock, NULL);
  placement->topology = topology;
  atomic_init(&placement->loaded, topology != NULL);
  return placement;
}

void braid__placement_destroy(Placement *placement) {
  for (unsigned i = 0; i < placement->workers; i++)
    free(placement->slots[i].victims);
  free(placement->slots);
  braid__topology_destroy(placement->topology);
  pthread_mutex_destroy(&placement->load_lock);
  free(placement);
}

const Topology *braid__placement_topology(Placement *placement) {
  /* Acquire, and release below: whoever sees `loaded` sees the topology. */
  if (!atomic_load_explicit(&placement->loaded, memory_order_acquire)) {
    pthread_mutex_lock(&placement->load_lock);
    if (!atomic_load_explicit(&placement->loaded, memory_order_relaxed)) {
      placement->topology = braid__topology_load(NULL);
      atomic_store_explicit(&placement->loaded, true, memory_order_release);
    }
    pthread_mutex_unlock(&placement->load_lock);
  }
  return placement->topology;
}

static unsigned place_of(const Placement *placement, const Topology *topology, unsigned worker) {
  int place = atomic_load_explicit(&placement->slots[worker].place, memory_order_relaxed);
  return place >= 0 ? (unsigned)place : worker % braid__topology_places(topology);
}

void braid__placement_update(Placement *placement, unsigned worker) {
  if (placement->pin != BRAID_PIN_NONE ||
      !atomic_load_explicit(&placement->loaded, memory_order_acquire) || !placement->topology)
    return;
  int place = braid__topology_current_place(placement->topology);
  if (atomic_exchange_explicit(&placement->slots[worker].place, place, memory_order_relaxed) !=
      place)
    atomic_fetch_add_explicit(&placement->moves, 1, memory_order_relaxed);
}

void braid__placement_arrive(Placement *placement, unsigned worker) {
  const Topology *topology =
      placement->pin == BRAID_PIN_CORES ? braid__placement_topology(placement) : NULL;
  if (!topology) {
    braid__placement_update(placement, worker);
    return;
  }
  if (worker == 0) {
    cpu_set_t *before = braid__allocate(1, CPU_ALLOC_SIZE(MAX_CPUS));
    sched_getaffinity(0, CPU_ALLOC_SIZE(MAX_CPUS), before);
    placement->slots[0].affinity_before = before;
  }
  braid__topology_pin(topology, place_of(placement, topology, worker));
}

void braid__placement_leave(Placement *placement, unsigned worker) {
  Slot *slot = &placement->slots[worker];
  if (!slot->affinity_before)
    return;
  sched_setaffinity(0, CPU_ALLOC_SIZE(MAX_CPUS), slot->affinity_before);
  free(slot->affinity_before);
  slot->affinity_before = NULL;
}

/* Workers at the same distance come in ring order, so that thieves spread over their victims. */
static void sort_victims(Placement *placement, unsigned worker) {
  unsigned workers = placement->workers;
  const Topology *topology = workers > 2 ? braid__placement_topology(placement) : NULL;
  uint8_t distances[BRAID_MAX_WORKERS] = {0};
  for (unsigned i = 0; topology && i < workers; i++)
    distances[i] = (uint8_t)braid__topology_distance(
        topology, place_of(placement, topology, worker), place_of(placement, topology, i));
  uint16_t *next = placement->slots[worker].victims;
  for (int distance = DISTANCE_CORE; distance <= DISTANCE_MACHINE; distance++)
    for (unsigned step = 1; step < workers; step++) {
      unsigned victim = (worker + step) % workers;
      if (distances[victim] == distance)
        *next++ = (uint16_t)victim;
    }
}

static void shuffle_victims(Slot *slot, unsigned count) {
  for (unsigned i = count; i > 1; i--) {
    uint16_t *other = &slot->victims[braid__random(&slot->random) % i];
    uint16_t last = slot->victims[i - 1];
    slot->victims[i - 1] = *other;
    *other = last;
  }
}

const uint16_t *braid_policy_host_victims(BraidPolicyHost *host, unsigned worker) {
  Slot *slot = &host->slots[worker];
  unsigned moves = atomic_load_explicit(&host->moves, memory_order_relaxed);
  if (!slot->victims || slot->sorted_at != moves) {
    if (!slot->victims)
      slot->victims = BRAID_NEW_ARRAY(uint16_t, host->workers);
    sort_victims(host, worker);
    slot->sorted_at = moves;
  }
  if (host->shuffle)
    shuffle_victims(slot, host->workers - 1);
  return slot->victims;
}

unsigned braid_policy_host_workers(const BraidPolicyHost *host) { return host->workers; }

const BraidPolicyOption *braid_policy_host_option(const BraidPolicyHost *host, const char *name) {
  for (const BraidPolicyOption *option = host->options; option && option->name; option++)
    if (strcmp(option->name, name) == 0)
      return option;
  return NULL;
}
