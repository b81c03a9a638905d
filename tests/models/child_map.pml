/* The insert-only hash trie of core/analysis/child_map.c.
 *
 * Covers   trie_insert, with splits of several levels and the freeing of a split that lost its
 *          compare-and-swap, and trie_find; one step for each access to a shared slot.
 * Bounds   Three threads. Each inserts any one of four keys and then looks up any one, so they may
 *          race for the same key. A hash has 3 bits, not 64, and a branch 2 slots, not 16.
 * Omits    Weak memory: Spin is sequentially consistent, so the memory orders go unchecked. Also
 *          the hash function, which is taken to be a bijection; draining, which has no rivals; and
 *          the locked table.
 *
 * Each BUG_ macro plants a mistake that the search must find. */
#include "promise.pml"

PROMISE(one_winner);  /* all who insert a key get the same entry */
PROMISE(stays_found); /* a lookup finds the winner of each key that was in before it began */
PROMISE(wait_free);   /* an insert loses at most twice at any slot */

#define THREADS 3
#define HASH_BITS 3
#define HASHES 8

/* A key is its own hash. 000 parts from 100 at the first level, from 010 at the second, and from
 * 001 at the last. */
#define nth_key(n) ((1 << (n)) >> 1)
#define digit(key, level) (((key) >> (HASH_BITS - 1 - (level))) & 1)

/* A slot holds 0, or an entry, which is its thread's number from 1, or BRANCH plus the index of a
 * branch's first slot. Each thread has room for the branches of one split. */
#define BRANCH 128
#define ROOT 0
#define is_branch(value) ((value) >= BRANCH)
#define slot_in(branch, key, level) ((branch) - BRANCH + digit(key, level))
#define own_branch(level) (BRANCH + 1 + 2 * (HASH_BITS * (own_entry - 1) + (level)))

byte slots[1 + 2 * HASH_BITS * THREADS];
byte key_of[1 + THREADS];

/* For the promises only. */
byte winner[HASHES];

inline choose(key, least) {
  if
  :: nth_key(0) >= least -> key = nth_key(0)
  :: nth_key(1) >= least -> key = nth_key(1)
  :: nth_key(2) >= least -> key = nth_key(2)
  :: nth_key(3) >= least -> key = nth_key(3)
  fi
}

/* Fills this thread's branches, from `level` down to where the two keys part. */
inline split(resident) {
  d_step {
    i = level;
    do
#ifndef BUG_SPLIT_ONE_LEVEL
    :: digit(key_of[resident], i) == digit(key, i) ->
       slots[slot_in(own_branch(i), key, i)] = own_branch(i + 1);
       i++
#endif
    :: else -> break
    od;
    slots[slot_in(own_branch(i), key_of[resident], i)] = resident;
    slots[slot_in(own_branch(i), key, i)] = own_entry;
    i = 0
  }
}

inline free_split() {
  for (i : 0 .. 2 * HASH_BITS - 1) { slots[own_branch(0) - BRANCH + i] = 0 }
  i = 0
}

#ifdef BUG_PUBLISH_BY_STORE
#define can_publish true
#else
#define can_publish (slots[slot] == found)
#endif

inline insert() {
  slot = ROOT;
  do
  :: found = slots[slot];
     if
     :: is_branch(found) -> slot = slot_in(found, key, level); level++; losses = 0
     :: else ->
        if
        :: found && key_of[found] == key -> promise(one_winner, found == winner[key]); break
#ifndef BUG_BRANCH_PUBLISHED_EMPTY
        :: found && key_of[found] != key -> split(found)
#endif
        :: else
        fi;
        atomic {
          if
          :: can_publish ->
             slots[slot] = (found -> own_branch(level) : own_entry);
             promise(one_winner, !winner[key]);
             winner[key] = own_entry;
             break
          :: else ->
             free_split();
             losses++;
             promise(wait_free, losses <= 2)
          fi
        }
#ifdef BUG_LOSER_TAKES_RIVAL
        if
        :: !found && !is_branch(slots[slot]) ->
           promise(one_winner, slots[slot] == winner[key]);
           break
        :: else
        fi
#endif
     fi
  od;
#ifdef BUG_BRANCH_PUBLISHED_EMPTY
  if
  :: found && key_of[found] != key -> split(found)
  :: else
  fi;
#endif
  slot = 0; level = 0; losses = 0; found = 0
}

inline find() {
  atomic { was_in = winner[key] != 0; found = slots[ROOT] }
  do
  :: d_step { is_branch(found) -> found = slots[slot_in(found, key, level)]; level++ }
  :: else -> break
  od;
  atomic {
    if
    :: found && key_of[found] == key -> promise(one_winner, found == winner[key])
    :: else -> promise(stays_found, !was_in)
    fi;
    key = 0; level = 0; found = 0; was_in = false
  }
}

proctype thread(byte own_entry) {
  byte key, slot, level, found, losses, i;
  bool was_in;
  key = key_of[own_entry];
  insert();
  choose(key, 0);
  find()
}

/* The threads are alike, so it is enough to try their keys in rising order. */
init {
  byte entry;
  atomic {
    for (entry : 1 .. THREADS) {
      choose(key_of[entry], key_of[entry - 1]);
      run thread(entry)
    }
  }
}
