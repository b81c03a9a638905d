#include "simulator/agenda.h"

#include <math.h>

static bool is_earlier(Event a, Event b) {
  return a.ns != b.ns ? a.ns < b.ns : a.worker < b.worker;
}

static void push(EventHeap *heap, Event event) {
  size_t hole = heap->count;
  BRAID_PUSH(*heap, event);
  for (; hole > 0 && is_earlier(event, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap->items[hole] = heap->items[(hole - 1) / 2];
  heap->items[hole] = event;
}

static Event pop(EventHeap *heap) {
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

void braid__agenda_add(Agenda *agenda, unsigned worker, uint64_t ns, bool is_steady) {
  if (is_steady)
    push(&agenda->by_wall, (Event){(uint64_t)agenda->wall_ns + ns, worker});
  else
    push(&agenda->by_work, (Event){agenda->work_ns + ns, worker});
}

unsigned braid__agenda_next(Agenda *agenda, const BraidCalibration *calibration) {
  double slowdown = braid_calibration_slowdown(calibration, (unsigned)braid__agenda_count(agenda));
  const EventHeap *by_work = &agenda->by_work, *by_wall = &agenda->by_wall;
  double until_work =
      by_work->count ? slowdown * (double)(by_work->items[0].ns - agenda->work_ns) : INFINITY;
  double until_wall =
      by_wall->count ? BRAID_MAX((double)by_wall->items[0].ns - agenda->wall_ns, 0) : INFINITY;
  if (until_wall < until_work) {
    agenda->wall_ns += until_wall;
    agenda->work_ns += (uint64_t)(until_wall / slowdown);
    return pop(&agenda->by_wall).worker;
  }
  Event first = pop(&agenda->by_work);
  agenda->wall_ns += until_work;
  agenda->work_ns = first.ns;
  return first.worker;
}

void braid__agenda_destroy(Agenda *agenda) {
  free(agenda->by_work.items);
  free(agenda->by_wall.items);
}
