/* Where a round cuts its block.
 *
 * A run ends where the fewest values are live, among the places that give it a fair size. That
 * depends only on the ops nearby, as in content-defined chunking. So layers that repeat are cut at
 * the same places, wherever the first cut fell, and their pieces come out equal. */
#include "bridge/cloning.h"
#include "bridge/digest.h"
#include "bridge/traits.h"
#include "passes/outline/outline.h"

void braid__choose_kernels(Listing *listing, Pieces *pieces) {
  for (size_t i = 0; i < listing->slots.count; i++)
    if (listing->slots.items[i].is_kernel)
      BRAID_PUSH(*pieces, (Piece){listing, i, i + 1, .is_kernel = true});
}

static bool is_in_sequence(const Slot *slot) {
  return slot->kind == OP_MOVES || slot->kind == OP_ALLOCATES;
}

/* Returns, for each slot, how many earlier ops have a result that it or a later one uses. */
static size_t *count_live(const Listing *listing) {
  size_t count = listing->slots.count, *live = BRAID_NEW_ARRAY(size_t, count + 2);
  for (size_t i = 0; i < count; i++) {
    const Slot *slot = &listing->slots.items[i];
    if (is_in_sequence(slot) && slot->last_use > i) {
      live[i + 1]++;
      live[slot->last_use + 1]--;
    }
  }
  for (size_t i = 1; i <= count; i++)
    live[i] += live[i - 1];
  return live;
}

/* It breaks ties between cuts, so it must be the same in every process. */
static uint64_t rank_of(MlirOperation op) {
  MlirAttribute callee;
  bool is_direct = braid__call_callee(op, &callee) && !mlirAttributeIsNull(callee);
  return braid__digest_text(is_direct ? mlirSymbolRefAttrGetLeafReference(callee)
                                      : braid__op_name(op));
}

/* Returns the end of the run that begins at `first`, or `first` if too little can move. */
static size_t end_of_run(const Listing *listing, const size_t *live, size_t first, uint64_t size) {
  uint64_t weight = 0, least = size / 3, most = size + size / 2, best_rank = 0;
  size_t best = first, last = first;
  for (size_t i = first; i < listing->slots.count; i++) {
    const Slot *slot = &listing->slots.items[i];
    if (slot->kind == OP_PINNED)
      break;
    if (!is_in_sequence(slot))
      continue;
    if (weight + slot->weight > most && best > first)
      return best;
    weight += slot->weight;
    last = i + 1;
    uint64_t rank = rank_of(slot->op);
    if (weight >= least && (best == first || live[last] < live[best] ||
                            (live[last] == live[best] && rank < best_rank))) {
      best = last;
      best_rank = rank;
    }
  }
  return best > first ? last : first;
}

typedef struct Likeness {
  Digest digest;
  Piece *piece;
} Likeness;

static int compare_likenesses(const void *a, const void *b) {
  return BRAID_COMPARE(((const Likeness *)a)->digest, ((const Likeness *)b)->digest);
}

static void find_unique_runs(const Listing *listing, Pieces *pieces) {
  BRAID_ARRAY(Likeness) all = {0};
  BRAID_EACH (piece, *pieces) {
    Digest digest = 0;
    for (size_t i = piece->first; i < piece->end; i++)
      if (is_in_sequence(&listing->slots.items[i]))
        digest = braid__digest_add(digest, braid__op_hash_alike(listing->slots.items[i].op));
    BRAID_PUSH(all, (Likeness){digest, piece});
  }
  BRAID_SORT(all, compare_likenesses);
  for (size_t i = 0; i < all.count; i++)
    all.items[i].piece->has_weights =
        (i == 0 || all.items[i - 1].digest != all.items[i].digest) &&
        (i + 1 == all.count || all.items[i + 1].digest != all.items[i].digest);
  free(all.items);
}

/* In a loop, a call would slow down a run that has none yet. */
static bool has_call(const Listing *listing, size_t first, size_t end) {
  MlirAttribute callee;
  while (first < end && !braid__call_callee(listing->slots.items[first].op, &callee))
    first++;
  return first < end;
}

void braid__choose_runs(Listing *listing, uint64_t size, Pieces *pieces) {
  size_t *live = count_live(listing);
  for (size_t first = 0; first < listing->slots.count;) {
    size_t end = is_in_sequence(&listing->slots.items[first])
                     ? end_of_run(listing, live, first, size)
                     : first;
    if (end > first && (!listing->is_nested || has_call(listing, first, end)))
      BRAID_PUSH(*pieces, (Piece){listing, first, .end = end});
    first = BRAID_MAX(end, first + 1);
  }
  free(live);
  find_unique_runs(listing, pieces);
}
