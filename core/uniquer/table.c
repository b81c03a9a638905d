/* An insert-only hash table with open addressing. tests/models/uniquer.pml models it.
 *
 * A slot is a tag, which is most of the key's hash, and a value. A thread probes until it meets an
 * equal instance or an empty slot. It claims the slot with one compare-and-swap of the tag,
 * constructs, and then stores the value. The claim comes first because a constructor consumes its
 * key and may have effects, so that it must run only once.
 *
 * To grow, one thread freezes each empty slot of the array, so that nothing more can be claimed
 * there, copies the others to an array of twice the size, and publishes that. It cannot wait for a
 * slot that is claimed but has no value yet, since the constructor may itself be waiting for the
 * new array. The copy of such a slot points back at the original, where the value will appear. Old
 * arrays stay until the table is destroyed, so no reader has to announce itself.
 *
 * Invariants
 *   - A tag changes once, from EMPTY. A value that is an instance never changes.
 *   - No empty or frozen slot lies between a key's first bucket and its slot. So all who want a key
 *     meet the one claim for it before they could make another.
 *
 * Progress: looking up an instance that exists writes nothing and waits for nobody, unless another
 * key with the same tag is being constructed. An insertion also waits while its stripe grows. Two
 * constructors could wait for each other only if each asked for a key with the other's tag; in
 * MLIR's uniquer it is enough for them to ask in each other's stripe. */
#include "uniquer/table.h"

#include "support/memory.h"
#include "support/os.h"
#include "uniquer/counts.h"
#include "uniquer/host.h"

#include <sched.h>

enum {
  /* Stripes fill at the same rate, so threads that are all inserting grow several at once. More of
   * them cost memory in each of a context's hundreds of nearly empty tables. */
  STRIPE_BITS = 4,
  SLOTS = 5, /* as many as fit in a cache line */
  /* An array grows when this share of its buckets is full, at a load of about two thirds. Counting
   * full buckets writes to a shared word a tenth as often as counting instances would. */
  FULL_SHARE = 3,
  /* A waiting thread spins, then yields, and then sleeps, since a constructor may copy a model. */
  SPINS = 200,
  YIELDS = 200,
  NAP_NS = 50 * 1000,
};

/* Tags. Every other one has the bit USED. */
enum { EMPTY, FROZEN, USED };

/* A value is an instance; or zero, just after a claim; or an address with one of these marks. */
enum {
  OWNED = 1,  /* of `this_thread` in the thread that is constructing */
  COPIED = 2, /* of the value in an older array */
  MARKS = OWNED | COPIED,
};

typedef struct Bucket {
  _Alignas(64) _Atomic uint32_t tags[SLOTS];
  _Atomic uintptr_t values[SLOTS];
} Bucket;

typedef struct Array {
  struct Array *older;
  _Atomic size_t full_buckets;
  atomic_bool is_growing;
  Bucket buckets[];
} Array;

/* An array's address, with the logarithm of its number of buckets in the low bits. A reader thus
 * stays out of the header, which insertions write. Zero is no array yet. */
typedef uintptr_t Sized;

struct UniqueTable {
  _Atomic Sized stripes[1 << STRIPE_BITS];
};

static BRAID_THREAD_LOCAL int this_thread;

/* NOLINTBEGIN(performance-no-int-to-ptr): these words are marked pointers */
static Array *array_of(Sized sized) { return (Array *)(sized & -_Alignof(Array)); }
static void *address_in(uintptr_t value) { return (void *)(value & ~(uintptr_t)MARKS); }
/* NOLINTEND(performance-no-int-to-ptr) */

static unsigned bits_of(Sized sized) { return sized & (_Alignof(Array) - 1); }
static size_t size_of(Sized sized) { return (size_t)1 << bits_of(sized); }
static bool is_instance(uintptr_t value) { return value && !(value & MARKS); }

/* Multiplying spreads a weak hash into the top bits, which choose the stripe and then the bucket.
 */
static uint32_t tag_of(uint32_t hash) { return hash * 0x9E3779B1u | USED; }

static size_t first_bucket(Sized sized, uint32_t tag) {
  return (uint64_t)(uint32_t)(tag << STRIPE_BITS) << bits_of(sized) >> 32;
}

static Sized create_array(unsigned bits, Array *older) {
  Array *array = braid__uniquer_allocate(sizeof(Array) + (sizeof(Bucket) << bits));
  array->older = older;
  return (Sized)array | bits;
}

static void pause_briefly(unsigned *turns) {
  if (*turns == 0)
    braid__uniquer_note(BRAID_UNIQUER_WAIT);
  if (*turns < SPINS)
    braid__cpu_relax();
  else if (*turns < SPINS + YIELDS)
    sched_yield();
  else
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
  *turns += *turns < SPINS + YIELDS;
}

/* Acquire: whoever gets an instance must see what its constructor wrote. */
static uintptr_t load_value(const _Atomic uintptr_t *value) {
  return atomic_load_explicit(value, memory_order_acquire);
}

/* Waits for a claimed slot's instance. Returns zero if it is this thread that is constructing it,
 * further up its stack: that is another key, or the constructor would never end. */
static __attribute__((noinline)) uintptr_t await_instance(const _Atomic uintptr_t *slot) {
  for (unsigned turns = 0;;) {
    uintptr_t value = load_value(slot);
    if (is_instance(value))
      return value;
    if (value & COPIED)
      slot = address_in(value);
    else if (address_in(value) == &this_thread)
      return 0;
    else
      pause_briefly(&turns);
  }
}

/* What a larger array should hold for this slot. */
static uintptr_t copy_of(const _Atomic uintptr_t *slot) {
  uintptr_t value = load_value(slot);
  if (value & COPIED) {
    slot = address_in(value);
    value = load_value(slot);
  }
  return is_instance(value) ? value : (uintptr_t)slot | COPIED;
}

/* Adds to an array that no other thread can see yet. Returns whether that filled a bucket. */
static bool add_unshared(Sized sized, uint32_t tag, uintptr_t value) {
  for (size_t index = first_bucket(sized, tag);; index = (index + 1) & (size_of(sized) - 1)) {
    Bucket *bucket = &array_of(sized)->buckets[index];
    unsigned used = 0;
    for (unsigned slot = 0; slot < SLOTS; slot++)
      used += atomic_load_explicit(&bucket->tags[slot], memory_order_relaxed) != EMPTY;
    if (used < SLOTS) {
      atomic_store_explicit(&bucket->tags[used], tag, memory_order_relaxed);
      atomic_store_explicit(&bucket->values[used], value, memory_order_relaxed);
      return used == SLOTS - 1;
    }
  }
}

/* Gives an empty slot the tag `wanted` and returns EMPTY, or returns the tag that it has. Relaxed:
 * a tag says nothing about other memory. */
static uint32_t take_if_empty(_Atomic uint32_t *slot, uint32_t wanted) {
  uint32_t found = EMPTY;
  atomic_compare_exchange_strong_explicit(slot, &found, wanted, memory_order_relaxed,
                                          memory_order_relaxed);
  return found;
}

/* A bucket fills from the front, so freezing its first empty slot closes it. */
static __attribute__((noinline)) void grow(_Atomic Sized *stripe, Sized old) {
  Sized larger = create_array(bits_of(old) + 1, array_of(old));
  size_t full_buckets = 0;
  for (size_t index = 0; index < size_of(old); index++) {
    Bucket *bucket = &array_of(old)->buckets[index];
    for (unsigned slot = 0; slot < SLOTS; slot++) {
      uint32_t tag = atomic_load_explicit(&bucket->tags[slot], memory_order_relaxed);
      if (tag == EMPTY && (tag = take_if_empty(&bucket->tags[slot], FROZEN)) == EMPTY)
        break;
      full_buckets += add_unshared(larger, tag, copy_of(&bucket->values[slot]));
    }
  }
  atomic_store_explicit(&array_of(larger)->full_buckets, full_buckets, memory_order_relaxed);
  /* Release: a thread that acquires the array must see its slots, and their instances. */
  atomic_store_explicit(stripe, larger, memory_order_release);
  braid__uniquer_note(BRAID_UNIQUER_GROWTH);
}

static void note_full_bucket(_Atomic Sized *stripe, Sized sized) {
  Array *array = array_of(sized);
  size_t full = 1 + atomic_fetch_add_explicit(&array->full_buckets, 1, memory_order_relaxed);
  if (full * FULL_SHARE >= size_of(sized) &&
      !atomic_exchange_explicit(&array->is_growing, true, memory_order_relaxed))
    grow(stripe, sized);
}

/* Growing comes before constructing, or a constructor that needed room would wait for itself. */
static void *fill(_Atomic Sized *stripe, Sized sized, Bucket *bucket, unsigned slot,
                  const UniqueKey *key) {
  atomic_store_explicit(&bucket->values[slot], (uintptr_t)&this_thread | OWNED,
                        memory_order_relaxed);
  if (slot == SLOTS - 1)
    note_full_bucket(stripe, sized);
  void *instance = key->construct(key);
  /* Release: see load_value. */
  atomic_store_explicit(&bucket->values[slot], (uintptr_t)instance, memory_order_release);
  return instance;
}

/* Returns null if the key is not in the array and cannot be added to it. */
static void *probe(_Atomic Sized *stripe, Sized sized, uint32_t wanted, const UniqueKey *key) {
  size_t index = first_bucket(sized, wanted);
  for (size_t left = size_of(sized); left > 0; left--, index = (index + 1) & (size_of(sized) - 1)) {
    Bucket *bucket = &array_of(sized)->buckets[index];
    for (unsigned slot = 0; slot < SLOTS; slot++) {
      uint32_t tag = atomic_load_explicit(&bucket->tags[slot], memory_order_relaxed);
      if (tag == EMPTY) {
        if ((tag = take_if_empty(&bucket->tags[slot], wanted)) == EMPTY)
          return fill(stripe, sized, bucket, slot, key);
        braid__uniquer_note(BRAID_UNIQUER_RETRY);
      }
      if (tag == FROZEN)
        return NULL;
      if (tag != wanted)
        continue;
      uintptr_t value = load_value(&bucket->values[slot]);
      if (BRAID_UNLIKELY(!is_instance(value)))
        value = await_instance(&bucket->values[slot]);
      if (value && key->equals(key, address_in(value)))
        return address_in(value);
    }
  }
  return NULL;
}

/* Returns once the stripe has an array other than `old`. */
static __attribute__((noinline)) void await_next_array(_Atomic Sized *stripe, Sized old) {
  if (!old) {
    Sized first = create_array(0, NULL);
    /* Release: as in grow. */
    if (!atomic_compare_exchange_strong_explicit(stripe, &old, first, memory_order_release,
                                                 memory_order_relaxed))
      braid__uniquer_free(array_of(first));
    return;
  }
  for (unsigned turns = 0; atomic_load_explicit(stripe, memory_order_relaxed) == old;)
    pause_briefly(&turns);
}

void *braid__unique_table_get(UniqueTable *table, const UniqueKey *key) {
  uint32_t tag = tag_of(key->hash);
  _Atomic Sized *stripe = &table->stripes[tag >> (32 - STRIPE_BITS)];
  for (;;) {
    Sized sized = atomic_load_explicit(stripe, memory_order_acquire);
    void *instance = sized ? probe(stripe, sized, tag, key) : NULL;
    if (BRAID_LIKELY(instance))
      return instance;
    await_next_array(stripe, sized);
  }
}

UniqueTable *braid__unique_table_create(void) {
  return braid__uniquer_allocate(sizeof(UniqueTable));
}

void braid__unique_table_destroy(UniqueTable *table, void (*destroy)(void *instance, void *data),
                                 void *data) {
  for (size_t stripe = 0; stripe < BRAID_COUNT(table->stripes); stripe++) {
    Sized sized = table->stripes[stripe];
    for (size_t index = 0; destroy && sized && index < size_of(sized); index++) {
      Bucket *bucket = &array_of(sized)->buckets[index];
      for (unsigned slot = 0; slot < SLOTS && bucket->tags[slot] != EMPTY; slot++)
        destroy(address_in(copy_of(&bucket->values[slot])), data);
    }
    for (Array *array = array_of(sized), *older; array; array = older) {
      older = array->older;
      braid__uniquer_free(array);
    }
  }
  braid__uniquer_free(table);
}
