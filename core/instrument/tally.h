/* A tree that sums scopes: all those with the same parent row, kind, name and place in their plan
 * share a row. Rows are only added, by compare-and-swap, so any thread may find one at any time. */
#ifndef BRAID_INSTRUMENT_TALLY_H
#define BRAID_INSTRUMENT_TALLY_H

#include "braid/instrument.h"
#include "common.h"

#include <stdatomic.h>

typedef struct Row {
  /* Constant. */
  BraidScopeKind kind;
  unsigned position;
  char *title;
  size_t rank; /* how many siblings came before it */
  struct Row *older;

  _Atomic(struct Row *) newest_child;
  _Alignas(BRAID_CACHE_LINE) _Atomic(uint64_t) sums[];
} Row;

typedef BRAID_ARRAY(Row *) Rows;

Row *braid__row_create(size_t num_sums);
void braid__row_destroy(Row *row);

/* Returns the scope's row under `parent`; a new one has `num_sums` zeros. */
Row *braid__row_for(Row *parent, const BraidScope *scope, size_t num_sums);

static inline void braid__row_add(Row *row, size_t sum, uint64_t amount) {
  if (amount)
    atomic_fetch_add_explicit(&row->sums[sum], amount, memory_order_relaxed);
}

/* Returns the children in plan order. Ties go by age, or by title, which no schedule changes. */
Rows braid__row_children(const Row *row, bool by_title);

/* Adds the banner that MLIR's reports begin with. */
void braid__report_banner(Text *text, const char *title);

/* Writes and frees a report. */
void braid__report_write(Text *text, const BraidReportOptions *options);

#endif
