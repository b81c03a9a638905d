#include "loop/turns.h"

#include "support/os.h"
#include "support/stack.h"

#include <errno.h>

/* The bits of an item's state. */
enum { STARTED = 1, AWAITED = 2, DONE = 4 };

/* The process is idle if it uses less than this in a second. Threads that only watch use some. */
enum { IDLE_CPU_NS = 20 * 1000 * 1000 };

void braid__turns_open(Turns *turns, Handover *handover, size_t count, void (*run)(void *, size_t),
                       void *data) {
  *turns = (Turns){handover,
                   run,
                   data,
                   .states = BRAID_NEW_ARRAY(atomic_uint, count),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
  handover->turns = turns;
}

static void await_item(atomic_uint *state) {
  for (unsigned seen; !((seen = atomic_fetch_or(state, AWAITED)) & DONE);)
    braid__wait_while(state, seen | AWAITED);
}

void braid__turns_take(Turns *turns, size_t index) {
  atomic_uint *state = &turns->states[index];
  if (BRAID_UNLIKELY(atomic_fetch_or(state, STARTED) & STARTED)) {
    await_item(state);
    return;
  }
  turns->run(turns->data, index);
  if (BRAID_UNLIKELY(atomic_exchange(state, STARTED | DONE) & AWAITED))
    braid__wake_waiters(state);
}

static void *sweep(void *data) {
  Turns *turns = data;
  void *signal_stack = braid__signal_stack_begin();
  pthread_mutex_lock(&turns->lock);
  while (!turns->is_closed) {
    size_t index = turns->front;
    if (index >= turns->wanted) {
      pthread_cond_wait(&turns->changed, &turns->lock);
      continue;
    }
    pthread_mutex_unlock(&turns->lock);
    if (turns->start_in_order)
      await_item(&turns->states[index]);
    else
      braid__turns_take(turns, index);
    pthread_mutex_lock(&turns->lock);
    turns->front = BRAID_MAX(turns->front, index + 1);
    pthread_cond_broadcast(&turns->changed);
  }
  pthread_mutex_unlock(&turns->lock);
  braid__signal_stack_end(signal_stack);
  return NULL;
}

void braid__turns_close(Turns *turns) {
  if (turns->has_sweeper) {
    pthread_mutex_lock(&turns->lock);
    turns->is_closed = true;
    pthread_cond_broadcast(&turns->changed);
    pthread_mutex_unlock(&turns->lock);
    pthread_join(turns->sweeper, NULL);
  }
  turns->handover->turns = NULL;
  pthread_cond_destroy(&turns->changed);
  pthread_mutex_destroy(&turns->lock);
  free((void *)turns->states);
}

/* The caller of each of the next two holds the lock. */
static bool summon_sweeper(Turns *turns, size_t wanted) {
  turns->wanted = BRAID_MAX(turns->wanted, wanted);
  pthread_cond_broadcast(&turns->changed);
  if (turns->has_sweeper)
    return true;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, BRAID_STACK_BYTES);
  turns->has_sweeper = pthread_create(&turns->sweeper, &attributes, sweep, turns) == 0;
  pthread_attr_destroy(&attributes);
  return turns->has_sweeper;
}

/* Waits for up to a second. Returns false if nothing went on anywhere in that time. */
static bool wait_for_front(Turns *turns, size_t index) {
  size_t front = turns->front;
  uint64_t cpu_ns = braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec++;
  while (turns->front < index)
    if (pthread_cond_clockwait(&turns->changed, &turns->lock, CLOCK_MONOTONIC, &deadline) ==
        ETIMEDOUT)
      return turns->front > front ||
             braid__clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns >= IDLE_CPU_NS;
  return true;
}

static bool await_items_before(Turns *turns, size_t index, atomic_bool *awaits_turns) {
  pthread_mutex_lock(&turns->lock);
  size_t front = turns->front;
  while (turns->front < index && atomic_load(&turns->states[turns->front]) & DONE)
    turns->front++;
  /* The sweeper will not announce what it finds already passed. */
  if (turns->front > front)
    pthread_cond_broadcast(&turns->changed);
  while (turns->front < index && atomic_load(awaits_turns))
    if (!summon_sweeper(turns, index) || !wait_for_front(turns, index))
      atomic_store(awaits_turns, false);
  bool has_turn = turns->front >= index;
  pthread_mutex_unlock(&turns->lock);
  return has_turn;
}

static bool await_outermost_first(const Strand *strand, atomic_bool *awaits_turns) {
  const Handover *collector = strand->collector;
  if (!collector)
    return true;
  bool has_turn = await_outermost_first(&collector->parent, awaits_turns);
  if (!collector->turns)
    return has_turn && collector->runs_in_order;
  return await_items_before(collector->turns, strand->position.index, awaits_turns) && has_turn;
}

bool braid__await_turn(const Strand *strand) {
  return strand->awaits_turns && await_outermost_first(strand, strand->awaits_turns);
}
