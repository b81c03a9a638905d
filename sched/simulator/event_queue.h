/* When each busy worker of a simulation is next due.
 *
 * Workers that run together all slow down alike. So their events are ordered on a clock that counts
 * work done, and the wall clock follows that at a rate which depends on how many are busy. Steady
 * work does not slow down, and its events are ordered on the wall clock. */
#ifndef BRAID_SIMULATOR_EVENT_QUEUE_H
#define BRAID_SIMULATOR_EVENT_QUEUE_H

#include "braid/calibration.h"
#include "support/memory.h"

#include <stdbool.h>

typedef struct Event {
  uint64_t ns;
  unsigned worker;
} Event;

typedef BRAID_ARRAY(Event) EventHeap;

/* The least `ns` comes out first, and of equals the least `worker`. */
void braid__event_push(EventHeap *heap, Event event);
Event braid__event_pop(EventHeap *heap);

/* Zero is empty. */
typedef struct EventQueue {
  uint64_t work_ns;
  double wall_ns;
  EventHeap by_work, by_wall;
} EventQueue;

static inline size_t braid__event_queue_count(const EventQueue *queue) {
  return queue->by_work.count + queue->by_wall.count;
}

/* Makes a worker due after `ns` of work. */
void braid__event_queue_add(EventQueue *queue, unsigned worker, uint64_t ns, bool is_steady);

/* Moves both clocks to the first event, and returns its worker. There must be one. */
unsigned braid__event_queue_next(EventQueue *queue, const BraidCalibration *calibration);

void braid__event_queue_destroy(EventQueue *queue);

#endif
