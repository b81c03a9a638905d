/* One hash table for the process, since a destructor knows of no runner. Each bucket is a list, and
 * neighbouring buckets have different locks.
 *
 * Every op that is destroyed comes here, and nearly all leave after one or two relaxed loads. Those
 * miss nothing: an object is not destroyed while a watchpoint is being set on it. */
#include "analysis/watchpoint.h"

#include "bridge/destructors.h"
#include "support/hash.h"
#include "support/memory.h"

#include <pthread.h>
#include <stdatomic.h>

/* More buckets spare more ops the lock, and cost memory only when they are used. */
enum { NUM_BUCKETS = 1 << 16, NUM_LOCKS = 64 };

static _Atomic(Watchpoint *) buckets[NUM_BUCKETS];
static struct {
  _Alignas(BRAID_CACHE_LINE) pthread_mutex_t mutex;
} locks[NUM_LOCKS];
static atomic_size_t num_listed;

static size_t bucket_of(const void *address) {
  return braid__mix((uintptr_t)address) % NUM_BUCKETS;
}

static pthread_mutex_t *lock_of(size_t bucket) { return &locks[bucket % NUM_LOCKS].mutex; }

static Watchpoint *first_in(size_t bucket) {
  return atomic_load_explicit(&buckets[bucket], memory_order_relaxed);
}

/* The caller holds the bucket's lock. */
static void unlist(size_t bucket, Watchpoint *watch) {
  Watchpoint *first = first_in(bucket), **link = &first;
  while (*link != watch)
    link = &(*link)->next;
  *link = watch->next;
  watch->is_listed = false;
  atomic_store_explicit(&buckets[bucket], first, memory_order_relaxed);
  atomic_fetch_sub_explicit(&num_listed, 1, memory_order_relaxed);
}

static void tell_watches(const void *address) {
  size_t bucket = bucket_of(address);
  if (atomic_load_explicit(&num_listed, memory_order_relaxed) == 0 || !first_in(bucket))
    return;
  pthread_mutex_lock(lock_of(bucket));
  for (Watchpoint *watch = first_in(bucket), *next; watch; watch = next) {
    next = watch->next;
    if (watch->address == address) {
      unlist(bucket, watch);
      watch->notice(watch);
    }
  }
  pthread_mutex_unlock(lock_of(bucket));
}

static void start_watching(void) {
  for (size_t i = 0; i < NUM_LOCKS; i++)
    pthread_mutex_init(lock_of(i), NULL);
  braid__destructors_watch(tell_watches);
}

void braid__watchpoint_set(Watchpoint *watch, const void *address, void (*notice)(Watchpoint *)) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_watching);
  size_t bucket = bucket_of(address);
  pthread_mutex_lock(lock_of(bucket));
  if (!watch->is_listed) {
    *watch = (Watchpoint){address, notice, first_in(bucket), .is_listed = true};
    atomic_store_explicit(&buckets[bucket], watch, memory_order_relaxed);
    atomic_fetch_add_explicit(&num_listed, 1, memory_order_relaxed);
  }
  pthread_mutex_unlock(lock_of(bucket));
}

void braid__watchpoint_clear(Watchpoint *watch) {
  if (!watch->address)
    return;
  size_t bucket = bucket_of(watch->address);
  pthread_mutex_lock(lock_of(bucket));
  if (watch->is_listed)
    unlist(bucket, watch);
  pthread_mutex_unlock(lock_of(bucket));
}
