/* The instrument behind --mlir-timing. Both of its columns add up.
 *
 * Busy time: each moment of each thread goes to the innermost scope there, so what a join helps
 * with goes to the work that was done, and a wait with nothing inside it goes to nobody. A row
 * shows its own busy time and that of its logical children.
 *
 * Wall time: a scope is direct if the calling thread runs it outside any wait, and delegated
 * otherwise. Direct scopes are measured. The length of a direct wait is shared among the delegated
 * work that was done for that row, in proportion to busy time. */
#include "braid/instrument.h"
#include "instrument/tally.h"
#include "support/json_writer.h"
#include "support/os.h"

#include <pthread.h>

enum { DIRECT_SELF, DIRECT_WAIT, DELEGATED_SELF, NUM_SUMS }; /* a row's sums, in nanoseconds */
enum { START, NESTED, IS_DIRECT };                           /* a scope's numbers */

typedef struct Timer {
  BraidReportOptions options;
  uint64_t start_ns;
  pthread_t caller;
  Row *root;
} Timer;

static void before(const BraidScope *scope, BraidScopeState *state, void *data) {
  Timer *timer = data;
  BraidScopeKind kind = braid_scope_kind(scope);
  Row *parent = state->parent ? state->parent->pointer : timer->root;
  bool has_row = kind != BRAID_SCOPE_TASK && kind != BRAID_SCOPE_WAIT;
  state->pointer = has_row ? braid__row_for(parent, scope, NUM_SUMS) : parent;
  /* A wait is never a logical parent, so nothing inside one passes this test. */
  state->numbers[IS_DIRECT] = state->parent == state->enclosing &&
                              (state->parent ? state->parent->numbers[IS_DIRECT]
                                             : pthread_equal(pthread_self(), timer->caller));
  state->numbers[START] = braid__wall_ns();
}

static void after(const BraidScope *scope, BraidScopeState *state, void *data) {
  (void)data;
  uint64_t elapsed = braid__wall_ns() - state->numbers[START];
  if (state->enclosing)
    state->enclosing->numbers[NESTED] += elapsed;
  bool is_direct = state->numbers[IS_DIRECT];
  if (braid_scope_kind(scope) != BRAID_SCOPE_WAIT)
    braid__row_add(state->pointer, is_direct ? DIRECT_SELF : DELEGATED_SELF,
                   elapsed - state->numbers[NESTED]);
  else if (is_direct)
    braid__row_add(state->pointer, DIRECT_WAIT, elapsed);
}

/* A line of the report, in seconds. */
typedef struct Line {
  char *name;
  unsigned depth;
  double busy, wall;         /* with the lines under it */
  double own_busy, own_wall; /* without */
} Line;

typedef BRAID_ARRAY(Line) Lines;

static double seconds(const Row *row, size_t sum) { return 1e-9 * (double)row->sums[sum]; }

static double delegated_time(const Row *row) {
  double total = seconds(row, DELEGATED_SELF);
  for (const Row *child = row->newest_child; child; child = child->older)
    total += delegated_time(child);
  return total;
}

static char *name_of(const Row *row) {
  switch (row->kind) {
  case BRAID_SCOPE_PIPELINE:
    return braid__format("'%s' Pipeline", row->title);
  case BRAID_SCOPE_ANALYSIS:
    return braid__format("(A) %s", row->title);
  case BRAID_SCOPE_VERIFY:
    return braid__format("Verifier");
  default:
    return braid__format("%s", row->title);
  }
}

/* Adds the lines of `row`, whose share of waits further up is `rate` times its delegated time.
 * A stage, and a run's outermost pipeline, have no line: their time is their parent's. */
static void add_lines(Lines *lines, size_t parent, const Row *row, double rate,
                      bool is_root_child) {
  size_t index = parent;
  if (row->title && row->kind != BRAID_SCOPE_STAGE &&
      !(is_root_child && row->kind == BRAID_SCOPE_PIPELINE)) {
    index = lines->count;
    BRAID_PUSH(*lines, (Line){.name = name_of(row), .depth = lines->items[parent].depth + 1});
  }
  double spread = delegated_time(row), waited = seconds(row, DIRECT_WAIT);
  if (spread > 0) {
    rate += waited / spread;
    waited = 0;
  }
  lines->items[index].own_busy += seconds(row, DIRECT_SELF) + seconds(row, DELEGATED_SELF);
  lines->items[index].own_wall +=
      seconds(row, DIRECT_SELF) + waited + rate * seconds(row, DELEGATED_SELF);

  Rows children = braid__row_children(row, false);
  BRAID_EACH (child, children)
    add_lines(lines, index, *child, rate, !row->title);
  free((void *)children.items);
}

static void sum_subtrees(Lines *lines) {
  for (size_t i = lines->count; i-- > 0;) {
    Line *line = &lines->items[i];
    line->busy = line->own_busy;
    line->wall = line->own_wall;
    for (const Line *next = line + 1;
         next < lines->items + lines->count && next->depth > line->depth; next++)
      if (next->depth == line->depth + 1) {
        line->busy += next->busy;
        line->wall += next->wall;
      }
  }
}

static int compare_by_wall(const void *a, const void *b) {
  return BRAID_COMPARE(((const Line *)b)->wall, ((const Line *)a)->wall);
}

/* Leaves, after the root, one line for each name, with its own time only. */
static void flatten(Lines *lines) {
  size_t kept = 1;
  for (size_t i = 1; i < lines->count; i++) {
    Line line = lines->items[i];
    size_t same = 1;
    while (same < kept && strcmp(lines->items[same].name, line.name) != 0)
      same++;
    if (same == kept)
      lines->items[kept++] = (Line){.name = line.name, .depth = 1};
    else
      free(line.name);
    lines->items[same].busy += line.own_busy;
    lines->items[same].wall += line.own_wall;
  }
  lines->count = kept;
  qsort(lines->items + 1, kept - 1, sizeof(Line), compare_by_wall);
}

static double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

static void print_text(Text *text, const Lines *lines, const Line *total) {
  braid__report_banner(text, "Execution time report");
  braid__text_printf(text,
                     "  Total Execution Time: %.4f seconds\n\n"
                     "  ----User Time----  ----Wall Time----  ----Name----\n",
                     total->wall);
  for (const Line *line = lines->items + 1; line <= total; line++)
    braid__text_printf(text, "  %8.4f (%5.1f%%)  %8.4f (%5.1f%%)  %*s%s\n", line->busy,
                       percent(line->busy, total->busy), line->wall,
                       percent(line->wall, total->wall), 2 * ((int)line->depth - 1), "",
                       line->name);
}

static void add_time(Text *text, const char *key, double time, double total) {
  braid__json_begin(text, key, '{');
  braid__json_add_rounded(text, "duration", time, 6);
  braid__json_add_rounded(text, "percentage", percent(time, total), 1);
  braid__json_end(text, '}');
}

static void print_json(Text *text, const Lines *lines, const Line *total) {
  braid__json_begin(text, NULL, '[');
  for (const Line *line = lines->items + 1; line <= total; line++) {
    braid__json_new_line(text, 2 * (line->depth - 1));
    braid__json_begin(text, NULL, '{');
    add_time(text, "user", line->busy, total->busy);
    add_time(text, "wall", line->wall, total->wall);
    braid__json_add_string(text, "name", line->name);
    braid__json_begin(text, "passes", '[');
    unsigned next_depth = line < total ? line[1].depth : 1;
    for (unsigned depth = line->depth; depth >= next_depth; depth--) {
      braid__json_end(text, ']');
      braid__json_end(text, '}');
    }
  }
  braid__text_puts(text, "\n]\n");
}

static void report(void *data) {
  Timer *timer = data;
  Lines lines = {0};
  BRAID_PUSH(lines, (Line){0});
  add_lines(&lines, 0, timer->root, 0, false);
  sum_subtrees(&lines);
  Line all = lines.items[0];
  double unseen = 1e-9 * (double)(braid__wall_ns() - timer->start_ns) - all.wall;
  unseen = BRAID_MAX(unseen, 0);
  if (timer->options.as_list)
    flatten(&lines);
  BRAID_PUSH(lines,
             (Line){braid__format("Rest"), 1, all.own_busy + unseen, all.own_wall + unseen, 0, 0});
  BRAID_PUSH(lines, (Line){braid__format("Total"), 1, all.busy + unseen, all.wall + unseen, 0, 0});

  Text text = {0};
  (timer->options.as_json ? print_json : print_text)(&text, &lines, &lines.items[lines.count - 1]);
  braid__report_write(&text, &timer->options);
  BRAID_EACH (line, lines)
    free(line->name);
  free(lines.items);
  braid__row_destroy(timer->root);
  free(timer);
}

MlirLogicalResult braid_runner_report_timing(BraidRunner *runner,
                                             const BraidReportOptions *options) {
  Timer *timer = BRAID_NEW(Timer);
  *timer = (Timer){BRAID_OR_ZERO(options), braid__wall_ns(), pthread_self(),
                   braid__row_create(NUM_SUMS)};
  BraidInstrument instrument = braid_instrument_for_all_scopes(before, after, timer);
  instrument.destroy = report;
  return braid_runner_instrument(runner, &instrument);
}
