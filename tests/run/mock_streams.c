/* The mock's streams and events, and the order between them. */
#include "mock_state.h"

#include <stdlib.h>

static bool is_awaited(struct Tick tick) { return tick.work <= tick.stream->awaited_work; }

static struct Tick *tick_of(const Clock *clock, const Thing *stream) {
  for (size_t i = 0; i < clock->count; i++)
    if (clock->ticks[i].stream == stream)
      return &clock->ticks[i];
  return NULL;
}

static bool is_behind(struct Tick tick, const Clock *clock) {
  const struct Tick *known = tick_of(clock, tick.stream);
  return is_awaited(tick) || (known && tick.work <= known->work);
}

static void advance(Clock *clock, struct Tick tick) {
  if (is_behind(tick, clock))
    return;
  struct Tick *place = tick_of(clock, tick.stream);
  for (size_t i = 0; !place && i < clock->count; i++)
    if (is_awaited(clock->ticks[i]))
      place = &clock->ticks[i];
  if (!place) {
    struct Tick *ticks = reallocarray(clock->ticks, clock->count + 1, sizeof *ticks);
    REQUIRE(ticks, "out of memory");
    clock->ticks = ticks;
    place = &ticks[clock->count++];
  }
  *place = tick;
}

void mock_merge(Clock *into, const Clock *from) {
  for (size_t i = 0; i < from->count; i++)
    advance(into, from->ticks[i]);
}

bool mock_precedes(const Clock *before, const Clock *after) {
  for (size_t i = 0; i < before->count; i++)
    if (!is_behind(before->ticks[i], after))
      return false;
  return true;
}

bool mock_is_awaited(const Clock *clock) { return mock_precedes(clock, &(Clock){0}); }

static void await(const Clock *clock) {
  for (size_t i = 0; i < clock->count; i++)
    if (!is_awaited(clock->ticks[i]))
      clock->ticks[i].stream->awaited_work = clock->ticks[i].work;
}

Thing *mock_enqueue(void *stream) {
  Thing *thing = mock_current(stream, STREAM);
  advance(&thing->clock, (struct Tick){thing, ++thing->work});
  return thing;
}

void *mock_create_stream(void) { return mock_create(STREAM); }
void *mock_create_event(void) { return mock_create(EVENT); }
void mock_destroy_stream(void *stream) { mock_destroy(mock_live(stream, STREAM)); }
void mock_destroy_event(void *event) { mock_destroy(mock_live(event, EVENT)); }

void mock_await_stream(void *stream) { await(&mock_live(stream, STREAM)->clock); }

static const Thing *recorded(void *event) {
  REQUIRE(mock_live(event, EVENT)->is_recorded, "a wait for an event that was never recorded");
  return event;
}

void mock_await_event(void *event) { await(&recorded(event)->clock); }

void mock_record(void *event, void *stream) {
  Thing *mark = mock_live(event, EVENT), *queue = mock_live(stream, STREAM);
  REQUIRE(mark->device == queue->device, "%s and %s are of different devices", mark->name,
          queue->name);
  mark->clock.count = 0;
  mock_merge(&mark->clock, &queue->clock);
  mark->is_recorded = true;
  LOG("record %s on %s", mark->name, queue->name);
}

void mock_order_after(void *stream, void *event) {
  Thing *queue = mock_live(stream, STREAM);
  mock_merge(&queue->clock, &recorded(event)->clock);
  LOG("%s waits for %s", queue->name, recorded(event)->name);
}
