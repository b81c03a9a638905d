/* The instrument behind --mlir-pass-statistics. C++ passes count only in an MLIR with assertions.
 */
#include "instrument/tally.h"

#include <inttypes.h>

/* A pass's row has its statistics' definitions as its first sum, then their counts. */
enum { DEFINITIONS, FIRST_COUNT };

typedef struct Counter {
  BraidReportOptions options;
  Row *root;
} Counter;

static void before(const BraidScope *scope, BraidScopeState *state, void *data) {
  const Counter *counter = data;
  Row *parent = state->parent ? state->parent->pointer : counter->root;
  BraidScopeKind kind = braid_scope_kind(scope);
  size_t count = 0;
  for (uint64_t ignored; braid_scope_statistic(scope, count, &ignored);)
    count++;
  bool has_row =
      kind == BRAID_SCOPE_PIPELINE || kind == BRAID_SCOPE_PASS || kind == BRAID_SCOPE_STAGE;
  state->pointer = has_row ? braid__row_for(parent, scope, FIRST_COUNT + count) : parent;
}

static void after(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)data;
  Row *row = state->pointer;
  const BraidStatisticDef *def;
  uint64_t count;
  for (size_t i = 0; (def = braid_scope_statistic(scope, i, &count)); i++) {
    atomic_store_explicit(&row->sums[DEFINITIONS], (uintptr_t)(def - i), memory_order_relaxed);
    braid__row_add(row, FIRST_COUNT + i, count);
  }
}

static const BraidStatisticDef *definitions(const Row *row) {
  return (const BraidStatisticDef *)(uintptr_t)row->sums[DEFINITIONS];
}

static void print_counts(Text *text, const Row *row, int indent) {
  const BraidStatisticDef *defs = definitions(row);
  for (size_t i = 0; defs && defs[i].name; i++)
    braid__text_printf(text, "%*s(S) %" PRIu64 " %s - %s\n", indent, "",
                       (uint64_t)row->sums[FIRST_COUNT + i], defs[i].name,
                       defs[i].description ? defs[i].description : "");
}

static void print_tree(Text *text, const Row *row, int indent) {
  Rows children = braid__row_children(row, true);
  BRAID_EACH (child, children) {
    bool is_pipeline = (*child)->kind == BRAID_SCOPE_PIPELINE;
    bool is_shown = (*child)->kind == BRAID_SCOPE_PASS || (is_pipeline && row->title);
    if (is_shown)
      braid__text_printf(text, is_pipeline ? "%*s'%s' Pipeline\n" : "%*s%s\n", indent, "",
                         (*child)->title);
    print_counts(text, *child, indent + 2);
    print_tree(text, *child, is_shown ? indent + 2 : indent);
  }
  free((void *)children.items);
}

/* Gathers one row for each pass that counts, adding the others' counts to it. */
static void merge(Row *row, Rows *merged) {
  for (Row *child = row->newest_child; child; child = child->older)
    merge(child, merged);
  const BraidStatisticDef *defs = definitions(row);
  if (!defs)
    return;
  BRAID_EACH (same, *merged)
    if (strcmp((*same)->title, row->title) == 0) {
      for (size_t i = 0; defs[i].name; i++)
        braid__row_add(*same, FIRST_COUNT + i, row->sums[FIRST_COUNT + i]);
      return;
    }
  BRAID_PUSH(*merged, row);
}

static int compare_titles(const void *a, const void *b) {
  return strcmp((*(Row *const *)a)->title, (*(Row *const *)b)->title);
}

static void print_list(Text *text, Row *root) {
  Rows merged = {0};
  merge(root, &merged);
  BRAID_SORT(merged, compare_titles);
  BRAID_EACH (row, merged) {
    braid__text_printf(text, "%s\n", (*row)->title);
    print_counts(text, *row, 2);
  }
  free((void *)merged.items);
}

static void report(void *data) {
  Counter *counter = data;
  Text text = {0};
  braid__report_banner(&text, "Pass statistics report");
  if (counter->options.as_list)
    print_list(&text, counter->root);
  else
    print_tree(&text, counter->root, 0);
  braid__text_puts(&text, "\n");
  braid__report_write(&text, &counter->options);
  braid__row_destroy(counter->root);
  free(counter);
}

MlirLogicalResult braid_runner_report_statistics(BraidRunner *runner,
                                                 const BraidReportOptions *options) {
  Counter *counter = BRAID_NEW(Counter);
  *counter = (Counter){BRAID_OR_ZERO(options), braid__row_create(FIRST_COUNT)};
  BraidInstrument instrument = braid_instrument_for_all_scopes(before, after, counter);
  instrument.destroy = report;
  return braid_runner_instrument(runner, &instrument);
}
