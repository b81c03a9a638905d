/* One stripe of the table in core/uniquer/table.c.
 *
 * Covers   Probing, claiming, constructing, waiting for another thread's instance, and growing,
 *          also while instances are being constructed; one step for each access to a shared word.
 * Bounds   Three threads, each of which asks for any one of four keys. Two of the keys have the same
 *          tag, and two constructors ask for another key. A bucket has 2 slots, not 5, and the array
 *          grows at most twice, from one bucket.
 * Omits    Weak memory: Spin is sequentially consistent, so the memory orders go unchecked. Also the
 *          making of a stripe's first array, and destruction, which has no rivals.
 *
 * Each BUG_ macro plants a mistake that the search must find. */
#include "promise.pml"

PROMISE(constructed_once); /* each key's constructor runs once */
PROMISE(right_instance);   /* a thread gets its key's instance, and only once that is complete */

#define THREADS 3
#define KEYS 4
#define SLOTS 2
#define MOST_BITS 2

#define EMPTY 0
#define FROZEN 1
#define USED 2
#define tag_of(key) (USED + ((key) == 1 -> 0 : (key)))

/* The constructor of key 1 asks for key 0, which has its tag, and that of key 3 for key 2. */
#define has_part(key) ((key) & 1)

/* A value is 0, or an instance, which is its key plus 1, or a mark plus a thread or a slot. */
#define OWNED 16
#define COPIED 32
#define is_instance(value) ((value) > 0 && (value) < OWNED)

/* The arrays lie one after the other. The one with `bits` has 1 << bits buckets. */
#define first_slot(bits) (SLOTS * ((1 << (bits)) - 1))
#define slots_in(bits) (SLOTS << (bits))
#define home(bits, tag) (first_slot(bits) + SLOTS * (((tag) - USED) >> (MOST_BITS - (bits))))
#define after(bits, slot) (first_slot(bits) + ((slot) + 1 - first_slot(bits)) % slots_in(bits))

#define ALL_SLOTS (SLOTS * (1 + 2 + 4))
byte tags[ALL_SLOTS], values[ALL_SLOTS];
bool is_growing[MOST_BITS + 1];
byte stripe; /* the bits of its array */

/* For the promises only. */
bool is_begun[KEYS], is_complete[KEYS];

inline copy_of(source) {
  value = values[source];
  origin = source;
  if
  :: value & COPIED -> origin = value - COPIED; value = values[origin]
  :: else
  fi;
#if defined(BUG_GROWTH_AWAITS_VALUES)
  atomic { is_instance(values[origin]) -> value = values[origin] }
#elif !defined(BUG_COPY_KEEPS_MARK)
  value = (is_instance(value) -> value : COPIED + origin)
#endif
}

inline grow() {
  from = first_slot(bits);
  do
  :: from == first_slot(bits + 1) -> break
  :: else ->
     atomic {
       tag = tags[from];
#ifndef BUG_NO_FREEZING
       tags[from] = (tag == EMPTY -> FROZEN : tag)
#endif
     }
     if
     :: tag == EMPTY -> from = from - from % SLOTS + SLOTS
     :: else ->
        copy_of(from);
        d_step {
          origin = home(bits + 1, tag);
          do
          :: tags[origin] != EMPTY -> origin = after(bits + 1, origin)
          :: else -> break
          od;
          tags[origin] = tag;
          values[origin] = value;
          from++;
          origin = 0; value = 0; tag = 0
        }
     fi
  od;
  atomic { stripe = bits + 1; from = 0 }
}

/* Leaves 0 in `value` if this thread is constructing the slot's instance. */
inline await_instance() {
  origin = slot;
  do
  :: atomic { is_instance(values[origin]) -> value = values[origin]; origin = 0; break }
  :: atomic { values[origin] & COPIED -> origin = values[origin] - COPIED }
#ifdef BUG_SKIPS_UNFINISHED
  :: atomic { values[origin] < COPIED && !is_instance(values[origin]) -> origin = 0; break }
#elif !defined(BUG_AWAITS_ITSELF)
  :: atomic { values[origin] == OWNED + _pid -> origin = 0; break }
#endif
  od
}

#ifdef BUG_CLAIM_BY_STORE
#define can_claim true
#else
#define can_claim (tags[slot] == EMPTY)
#endif

/* Finds the instance of `wanted`, or else claims a slot and leaves its number plus 1 in `claim`. */
inline find_or_claim(wanted, claim) {
  atomic { bits = stripe; slot = home(bits, tag_of(wanted)); left = slots_in(bits) }
  do
  :: tag = (left -> tags[slot] : FROZEN);
     if
     :: tag == EMPTY ->
        atomic {
          if
          :: can_claim -> tags[slot] = tag_of(wanted); claim = slot + 1; break
          :: else -> tag = tags[slot]
          fi
        }
     :: else
     fi;
     if
     :: tag == FROZEN ->
        atomic { stripe != bits -> bits = stripe; slot = home(bits, tag_of(wanted)); left = slots_in(bits) }
     :: else ->
        if
        :: tag == tag_of(wanted) -> await_instance()
        :: else
        fi;
        atomic {
          if
          :: value == wanted + 1 -> promise(right_instance, is_complete[wanted]); break
          :: else -> slot = after(bits, slot); left--; value = 0; tag = 0
          fi
        }
     fi
  od;
  if
  :: claim ->
     atomic { values[slot] = OWNED + _pid; left = 0 }
     if
     :: atomic { slot % SLOTS == SLOTS - 1 && bits < MOST_BITS && !is_growing[bits] ->
                 is_growing[bits] = true }
        grow()
     :: else
     fi;
     atomic { promise(constructed_once, !is_begun[wanted]); is_begun[wanted] = true }
  :: else
  fi;
  d_step { bits = 0; slot = 0; left = 0; tag = 0; value = 0 }
}

inline finish(wanted, claim) {
#ifdef BUG_PUBLISHED_UNFINISHED
  values[claim - 1] = wanted + 1;
  is_complete[wanted] = true
#else
  is_complete[wanted] = true;
  values[claim - 1] = wanted + 1
#endif
}

proctype thread(byte key) {
  byte outer, inner, bits, slot, left, tag, value, origin, from;
  find_or_claim(key, outer);
  if
  :: outer && has_part(key) ->
     find_or_claim((key - 1), inner);
     if
     :: inner -> finish((key - 1), inner)
     :: else
     fi
  :: else
  fi;
  if
  :: outer -> finish(key, outer)
  :: else
  fi;
  d_step { key = 0; outer = 0; inner = 0 }
}

/* The threads are alike, so it is enough to try their keys in rising order. */
init {
  byte key, count;
  atomic {
    for (count : 1 .. THREADS) {
      do
      :: key < KEYS - 1 -> key++
      :: break
      od;
      run thread(key)
    }
  }
}
