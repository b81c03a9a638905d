#include "loop/turns.h"

#include "loop/deadlock.h"
#include "support/os.h"
#include "support/stack.h"

/* The bits of an item's state. */
enum { STARTED = 1, AWAITED = 2, DONE = 4 };

/* A wait that can be called off looks for that after this long, and then ever less often. */
enum { FIRST_POLL_NS = 1000 * 1000 };

void braid__turns_open(Turns *turns, size_t count, void (*run)(void *, size_t), void *data) {
  turns->run = run;
  turns->data = data;
  turns->states = BRAID_NEW_ARRAY(atomic_uint, count);
  pthread_mutex_init(&turns->lock, NULL);
  pthread_cond_init(&turns->changed, NULL);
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
  bool was_needed = braid__set_thread_needed(true);
  turns->run(turns->data, index);
  braid__set_thread_needed(was_needed);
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
  pthread_cond_destroy(&turns->changed);
  pthread_mutex_destroy(&turns->lock);
  free((void *)turns->states);
}

/* The caller holds the lock. */
static bool summon_sweeper(Turns *turns, size_t wanted) {
  turns->wanted = BRAID_MAX(turns->wanted, wanted);
  pthread_cond_broadcast(&turns->changed);
  if (!turns->has_sweeper)
    turns->has_sweeper = braid__start_deep_thread(&turns->sweeper, sweep, turns) == 0;
  return turns->has_sweeper;
}

typedef struct Wait {
  atomic_bool *awaits_turns;
  const atomic_bool *unless;
  DeadlockWatch watch;
} Wait;

static bool goes_on(const Wait *wait) {
  return atomic_load(wait->awaits_turns) && !(wait->unless && atomic_load(wait->unless));
}

static bool await_items_before(Turns *turns, size_t index, Wait *wait) {
  pthread_mutex_lock(&turns->lock);
  size_t front = turns->front;
  while (turns->front < index && atomic_load(&turns->states[turns->front]) & DONE)
    turns->front++;
  /* The sweeper will not announce what it finds already passed. */
  if (turns->front > front)
    pthread_cond_broadcast(&turns->changed);
  if (turns->front < index && goes_on(wait) && !summon_sweeper(turns, index))
    atomic_store(wait->awaits_turns, false);
  for (uint64_t start_ns = braid__wall_ns(); turns->front < index && goes_on(wait);) {
    if (braid__is_deadlocked(&wait->watch)) {
      atomic_store(wait->awaits_turns, false);
      break;
    }
    uint64_t now_ns = braid__wall_ns(), ns = wait->watch.next_look_ns;
    if (wait->unless)
      ns = BRAID_MIN(ns, now_ns + FIRST_POLL_NS + (now_ns - start_ns) / 2);
    braid__cond_wait_until(&turns->changed, &turns->lock, ns);
  }
  bool has_turn = turns->front >= index;
  pthread_mutex_unlock(&turns->lock);
  return has_turn;
}

static bool await_outermost_first(const Strand *strand, Wait *wait) {
  const Collector *collector = strand->collector;
  if (!strand->position)
    return true;
  bool has_turn = await_outermost_first(&collector->parent, wait);
  if (!collector->turns)
    return has_turn && collector->runs_in_order;
  size_t index = (size_t)(strand->position - collector->sequence->positions);
  return await_items_before(collector->turns, index, wait) && has_turn;
}

bool braid__await_turn(const Strand *strand, const atomic_bool *unless) {
  if (!strand->awaits_turns)
    return false;
  bool was_needed = braid__set_thread_needed(false);
  bool has_turn = await_outermost_first(strand, &(Wait){strand->awaits_turns, .unless = unless});
  braid__set_thread_needed(was_needed);
  return has_turn;
}
