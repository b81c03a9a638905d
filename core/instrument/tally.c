#include "instrument/tally.h"

Row *braid__row_create(size_t num_sums) {
  return braid__allocate_aligned(1, sizeof(Row) + num_sums * sizeof(uint64_t));
}

void braid__row_destroy(Row *row) {
  for (Row *child = atomic_load(&row->newest_child), *older; child; child = older) {
    older = child->older;
    braid__row_destroy(child);
  }
  free(row->title);
  free(row);
}

static Row *find(Row *row, const BraidScope *scope) {
  while (row &&
         (row->position != braid_scope_position(scope) || row->kind != braid_scope_kind(scope) ||
          !braid__ref_is(braid_scope_title(scope), row->title)))
    row = row->older;
  return row;
}

Row *braid__row_for(Row *parent, const BraidScope *scope, size_t num_sums) {
  Row *newest = atomic_load_explicit(&parent->newest_child, memory_order_acquire);
  Row *found = find(newest, scope);
  if (found)
    return found;
  MlirStringRef title = braid_scope_title(scope);
  Row *row = braid__row_create(num_sums);
  row->kind = braid_scope_kind(scope);
  row->position = braid_scope_position(scope);
  row->title = braid__copy_string(title.data, title.length);
  do {
    row->older = newest;
    row->rank = newest ? newest->rank + 1 : 0;
    if (atomic_compare_exchange_strong(&parent->newest_child, &newest, row))
      return row;
  } while (!(found = find(newest, scope)));
  braid__row_destroy(row);
  return found;
}

static int compare(const Row *a, const Row *b, int tie) {
  if (a->position != b->position)
    return BRAID_COMPARE(a->position, b->position);
  bool a_verifies = a->kind == BRAID_SCOPE_VERIFY, b_verifies = b->kind == BRAID_SCOPE_VERIFY;
  return a_verifies != b_verifies ? a_verifies - b_verifies : tie;
}

static int compare_by_age(const void *left, const void *right) {
  const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
  return compare(a, b, BRAID_COMPARE(a->rank, b->rank));
}

static int compare_by_title(const void *left, const void *right) {
  const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
  return compare(a, b, strcmp(a->title, b->title));
}

Rows braid__row_children(const Row *row, bool by_title) {
  Rows children = {0};
  for (Row *child = atomic_load(&row->newest_child); child; child = child->older)
    BRAID_PUSH(children, child);
  BRAID_SORT(children, by_title ? compare_by_title : compare_by_age);
  return children;
}

void braid__report_banner(Text *text, const char *title) {
  static const char rule[] =
      "===-------------------------------------------------------------------------===\n";
  int margin = (int)(sizeof rule - 1 - strlen(title) - strlen("...  ...")) / 2;
  braid__text_printf(text, "%s%*s... %s ...\n%s", rule, margin, "", title, rule);
}

void braid__report_write(Text *text, const BraidReportOptions *options) {
  fputs(braid__text_string(text), options->stream ? options->stream : stderr);
  free(text->data);
}
