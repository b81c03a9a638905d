/* Sharing a module's children out among tasks. */
#include "bridge/context.h"
#include "loop/loop.h"
#include "verify/cache.h"

enum {
  /* More balance the load better, and cost a task each. The number is the same for any workers, so
   * that one trace predicts for all. */
  BATCHES_WANTED = 256,
  /* Fewer ops are not worth a task. A child of unknown size is taken to have this many. */
  MIN_OPS_IN_BATCH = 512,
};

static size_t weight_of(const Record *record) {
  return record->contents.num_ops ? record->contents.num_ops : MIN_OPS_IN_BATCH;
}

Batches braid__cache_batches(const VerifyCache *cache) {
  size_t total = 0, grain = braid_scheduler_grain(braid__strand()->runner->scheduler);
  BRAID_EACH (record, cache->children)
    total += weight_of(*record);
  size_t share = grain ? grain : BRAID_MAX(total / BATCHES_WANTED, (size_t)MIN_OPS_IN_BATCH);

  Batches batches = {0};
  size_t weight = share;
  BRAID_EACH (record, cache->children) {
    if (weight >= share) {
      BRAID_PUSH(batches, (Batch){record, 0});
      weight = 0;
    }
    batches.items[batches.count - 1].count++;
    weight += weight_of(*record);
  }
  return batches;
}

void braid__for_each_batch(size_t count, void (*body)(void *, size_t), void *data) {
  /* In microseconds: enough that no two batches share a task. */
  enum { BATCH_COST = 1000 };
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; i++)
    costs[i] = BATCH_COST;
  const Strand *strand = braid__strand();
  const BraidRunner *runner = strand->runner;
  bool in_turn = count < 2 || runner->needs_serial ||
                 braid_scheduler_is_sequential(runner->scheduler) ||
                 !braid__context_is_multithreaded(strand->context);
  braid__loop_each(strand, &(BraidLoop){.count = count, .body = body, .data = data, .costs = costs},
                   !in_turn, in_turn);
  free(costs);
}
