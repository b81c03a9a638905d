#include "simulator/event_queue.h"

#include <math.h>

static bool is_earlier(Event a, Event b) {
  return a.ns != b.ns ? a.ns < b.ns : a.worker < b.worker;
}

void braid__event_push(EventHeap *heap, Event event) {
  size_t hole = heap->count;
  BRAID_PUSH(*heap, event);
  for (; hole > 0 && is_earlier(event, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap->items[hole] = heap->items[(hole - 1) / 2];
  heap->items[hole] = event;
}

Event braid__event_pop(EventHeap *heap) {
  Event *events = heap->items, first = events[0], last = events[--heap->count];
  size_t hole = 0;
  for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
    child += child + 1 < heap->count && is_earlier(events[child + 1], events[child]);
    if (!is_earlier(events[child], last))
      break;
    events[hole] = events[child];
  }
  events[hole] = last;
  return first;
}

void braid__event_queue_add(EventQueue *queue, unsigned worker, uint64_t ns, bool is_steady) {
  if (is_steady)
    braid__event_push(&queue->by_wall, (Event){(uint64_t)queue->wall_ns + ns, worker});
  else
    braid__event_push(&queue->by_work, (Event){queue->work_ns + ns, worker});
}

unsigned braid__event_queue_next(EventQueue *queue, const BraidCalibration *calibration) {
  double slowdown =
      braid_calibration_slowdown(calibration, (unsigned)braid__event_queue_count(queue));
  const EventHeap *by_work = &queue->by_work, *by_wall = &queue->by_wall;
  double until_work =
      by_work->count ? slowdown * (double)(by_work->items[0].ns - queue->work_ns) : INFINITY;
  double until_wall =
      by_wall->count ? BRAID_MAX((double)by_wall->items[0].ns - queue->wall_ns, 0) : INFINITY;
  if (until_wall < until_work) {
    queue->wall_ns += until_wall;
    queue->work_ns += (uint64_t)(until_wall / slowdown);
    return braid__event_pop(&queue->by_wall).worker;
  }
  Event first = braid__event_pop(&queue->by_work);
  queue->wall_ns += until_work;
  queue->work_ns = first.ns;
  return first.worker;
}

void braid__event_queue_destroy(EventQueue *queue) {
  free(queue->by_work.items);
  free(queue->by_wall.items);
}
