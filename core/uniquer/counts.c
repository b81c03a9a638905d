#include "uniquer/counts.h"

#include "support/memory.h"

#include <stdatomic.h>

static struct {
  _Alignas(BRAID_CACHE_LINE) _Atomic uint64_t of[BRAID_UNIQUER_GROWTH + 1];
} counts;

void braid__uniquer_note(BraidUniquerEvent event) {
  atomic_fetch_add_explicit(&counts.of[event], 1, memory_order_relaxed);
}

/* A newer libbraid.so may ask of an event that this program does not know. */
uint64_t braid_uniquer_count(BraidUniquerEvent event) {
  if ((size_t)event >= BRAID_COUNT(counts.of))
    return 0;
  return atomic_load_explicit(&counts.of[event], memory_order_relaxed);
}
