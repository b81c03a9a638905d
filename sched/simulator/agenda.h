/* When each busy worker of a simulation is next due.
 *
 * Workers that run together all slow down alike. So their events are ordered on a clock that counts
 * work done, and the wall clock follows that at a rate which depends on how many are busy. Steady
 * work does not slow down, and its events are ordered on the wall clock. */
#ifndef BRAID_SIMULATOR_AGENDA_H
#define BRAID_SIMULATOR_AGENDA_H

#include "braid/calibration.h"
#include "support/memory.h"

#include <stdbool.h>

typedef struct Event {
  uint64_t ns;
  unsigned worker;
} Event;

typedef BRAID_ARRAY(Event) EventHeap;

/* Zero is empty. */
typedef struct Agenda {
  uint64_t work_ns;
  double wall_ns;
  EventHeap by_work, by_wall;
} Agenda;

static inline size_t braid__agenda_count(const Agenda *agenda) {
  return agenda->by_work.count + agenda->by_wall.count;
}

/* Makes a worker due after `ns` of work. */
void braid__agenda_add(Agenda *agenda, unsigned worker, uint64_t ns, bool is_steady);

/* Moves both clocks to the first event, and returns its worker. There must be one. */
unsigned braid__agenda_next(Agenda *agenda, const BraidCalibration *calibration);

void braid__agenda_destroy(Agenda *agenda);

#endif
