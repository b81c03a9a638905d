#include "harness/history.h"

#include "analysis/child_map.h"
#include "common.h"
#include "support/hash.h"
#include "trace/reader.h"

/* Keyed by a hash alone: a collision could only spoil the order. */
typedef struct Record {
  ChildEntry entry;
  uint64_t total_ns, count;
} Record;

struct History {
  ChildMap records;
};

static const void *key_of(MlirStringRef op, MlirStringRef symbol) {
  return (const void *)(uintptr_t)(braid__mix(braid__hash_bytes(op.data, op.length)) ^
                                   braid__hash_bytes(symbol.data, symbol.length));
}

static void note_span(void *data, const TraceSpan *span) {
  static const char *const scheduled[] = {"pipeline", "dynamic", "gpu", NULL};
  History *history = data;
  if (!braid__ref_in(braid__ref(span->category), scheduled))
    return;
  const void *key = key_of(braid__ref(span->op), braid__ref(span->symbol));
  Record *record = (Record *)braid__child_map_find(&history->records, key);
  if (!record) {
    record = BRAID_NEW(Record);
    record->entry.key = key;
    braid__child_map_insert(&history->records, &record->entry);
  }
  record->total_ns += span->duration_ns;
  record->count++;
}

Problem braid__history_read(const char *path, History **history) {
  *history = BRAID_NEW(History);
  return braid__problem_in(
      braid__trace_read(path, &(TraceVisitor){.span = note_span, .data = *history}),
      "--order-from");
}

void braid__history_destroy(History *history) {
  if (history)
    braid__child_map_drain(&history->records, braid__child_entry_free, NULL);
  free(history);
}

uint64_t braid__history_cost(MlirOperation op, void *history) {
  const Record *record = (Record *)braid__child_map_find(
      &((History *)history)->records, key_of(braid__op_name(op), braid_op_symbol(op)));
  return record ? record->total_ns / record->count / 1000 : 0;
}
