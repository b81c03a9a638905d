/* The kinds lie in a hash table that changes only while no other thread is using it. Each thread
 * finds its arena in a list that only grows, at the front, by compare-and-swap. */
#include "uniquer/uniquer.h"

#include "support/memory.h"
#include "uniquer/counts.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
  FIRST_KIND_BITS = 6,
  /* More lists and locks make two threads less likely to share one. */
  ARENA_LIST_BITS = 6,
  LOCK_BITS = 8,
};

typedef struct ThreadArena {
  const void *thread; /* a later thread may get the same address, and then inherits the arena */
  Arena *arena;
  struct ThreadArena *next;
} ThreadArena;

struct Uniquer {
  StorageKind *kinds; /* at most half are in use */
  unsigned kind_bits;
  size_t kind_count;
  _Atomic(ThreadArena *) arenas[1 << ARENA_LIST_BITS];
};

static _Atomic BraidUniquer selected;
static BRAID_THREAD_LOCAL unsigned uniquers_created; /* its address also names the thread */

__attribute__((constructor)) static void read_environment(void) {
  const char *setting = getenv("BRAID_FAST_PATHS");
  if (setting && strcmp(setting, "off") == 0)
    selected = BRAID_UNIQUER_LOCKED;
}

void braid_uniquer_select(BraidUniquer uniquer) { atomic_store(&selected, uniquer); }

BraidUniquer braid_uniquer_selected(void) { return atomic_load(&selected); }

bool braid_uniquer_is_in_place(void) {
  unsigned before = uniquers_created;
  braid__create_and_destroy_a_context();
  return uniquers_created != before;
}

static size_t index_of(const void *address, unsigned bits) {
  return (uint64_t)(uintptr_t)address * 0x9E3779B97F4A7C15u >> (64 - bits);
}

static StorageKind *find_kind(const Uniquer *uniquer, const void *id) {
  size_t index = index_of(id, uniquer->kind_bits);
  while (uniquer->kinds[index].id != id && uniquer->kinds[index].id)
    index = (index + 1) & (((size_t)1 << uniquer->kind_bits) - 1);
  return &uniquer->kinds[index];
}

static void resize_kinds(Uniquer *uniquer, unsigned bits) {
  StorageKind *old = uniquer->kinds;
  size_t old_size = old ? (size_t)1 << uniquer->kind_bits : 0;
  uniquer->kinds = braid__uniquer_allocate(sizeof(StorageKind) << bits);
  uniquer->kind_bits = bits;
  for (size_t i = 0; i < old_size; i++)
    if (old[i].id)
      *find_kind(uniquer, old[i].id) = old[i];
  braid__uniquer_free(old);
}

static StorageKind *find_or_add_kind(Uniquer *uniquer, const void *id) {
  if (!find_kind(uniquer, id)->id && ++uniquer->kind_count >> (uniquer->kind_bits - 1))
    resize_kinds(uniquer, uniquer->kind_bits + 1);
  StorageKind *kind = find_kind(uniquer, id);
  kind->id = id;
  return kind;
}

Uniquer *braid__uniquer_create(void) {
  uniquers_created++;
  if (braid_uniquer_selected() == BRAID_UNIQUER_LOCKED)
    return NULL;
  Uniquer *uniquer = braid__uniquer_allocate(sizeof(Uniquer));
  resize_kinds(uniquer, FIRST_KIND_BITS);
  return uniquer;
}

void braid__uniquer_destroy(Uniquer *uniquer) {
  for (size_t i = 0; i < (size_t)1 << uniquer->kind_bits; i++) {
    const StorageKind *kind = &uniquer->kinds[i];
    if (kind->table)
      braid__unique_table_destroy(kind->table, kind->destroy, kind->destroy_data);
  }
  for (size_t i = 0; i < BRAID_COUNT(uniquer->arenas); i++) {
    for (ThreadArena *own = uniquer->arenas[i], *next; own; own = next) {
      next = own->next;
      braid__arena_destroy(own->arena);
      braid__uniquer_free(own);
    }
  }
  braid__uniquer_free(uniquer->kinds);
  braid__uniquer_free(uniquer);
}

const StorageKind *braid__uniquer_kind(const Uniquer *uniquer, const void *id) {
  return find_kind(uniquer, id);
}

void braid__uniquer_add_table(Uniquer *uniquer, const void *id,
                              void (*destroy)(void *instance, void *data), void *data) {
  StorageKind *kind = find_or_add_kind(uniquer, id);
  if (!kind->table)
    *kind = (StorageKind){id, braid__unique_table_create(), kind->singleton, destroy, data};
}

void braid__uniquer_add_singleton(Uniquer *uniquer, const void *id, void *instance) {
  StorageKind *kind = find_or_add_kind(uniquer, id);
  if (!kind->singleton)
    kind->singleton = instance;
}

void *braid__uniquer_get(const Uniquer *uniquer, const void *id, const UniqueKey *key) {
  return braid__unique_table_get(find_kind(uniquer, id)->table, key);
}

Arena *braid__uniquer_arena(Uniquer *uniquer) {
  const void *thread = &uniquers_created;
  _Atomic(ThreadArena *) *list = &uniquer->arenas[index_of(thread, ARENA_LIST_BITS)];
  /* Acquire and release: a thread that walks the list must see each link's fields. */
  ThreadArena *first = atomic_load_explicit(list, memory_order_acquire);
  for (const ThreadArena *own = first; own; own = own->next)
    if (own->thread == thread)
      return own->arena;
  ThreadArena *own = braid__uniquer_allocate(sizeof(ThreadArena));
  *own = (ThreadArena){thread, braid__arena_create(), first};
  while (!atomic_compare_exchange_weak_explicit(list, &own->next, own, memory_order_acq_rel,
                                                memory_order_acquire)) {
  }
  return own->arena;
}

static struct {
  _Alignas(64) pthread_mutex_t mutex;
} locks[1 << LOCK_BITS] = {[0 ...(1 << LOCK_BITS) - 1] = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}};

void braid__mutation_begin(const void *instance) {
  pthread_mutex_t *mutex = &locks[index_of(instance, LOCK_BITS)].mutex;
  if (pthread_mutex_trylock(mutex) == 0)
    return;
  braid__uniquer_note(BRAID_UNIQUER_WAIT);
  pthread_mutex_lock(mutex);
}

void braid__mutation_end(const void *instance) {
  pthread_mutex_unlock(&locks[index_of(instance, LOCK_BITS)].mutex);
}
