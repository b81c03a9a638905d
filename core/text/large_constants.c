#include "text/large_constants.h"

#include "braid/instrument.h"
#include "common.h"

typedef BRAID_ARRAY(BraidEdge) Edges;

/* The items between two large ones. */
typedef struct Stretch {
  const BraidLoop *loop;
  size_t first, end;
} Stretch;

static void run_item(void *data, size_t index) {
  const Stretch *stretch = data;
  stretch->loop->body(stretch->loop->data, stretch->first + index);
}

static int by_later_item(const void *a, const void *b) {
  return BRAID_COMPARE(((const BraidEdge *)b)->after, ((const BraidEdge *)a)->after);
}

/* Takes the edges that end in it from the back of `waiting`. */
static void run_stretch(Stretch stretch, Edges *waiting) {
  Edges edges = {0};
  while (waiting->count > 0 && waiting->items[waiting->count - 1].after < stretch.end) {
    BraidEdge edge = waiting->items[--waiting->count];
    if (edge.before >= stretch.first)
      BRAID_PUSH(edges, (BraidEdge){edge.before - stretch.first, edge.after - stretch.first});
  }
  if (stretch.first < stretch.end)
    braid_phase_run(&(BraidLoop){stretch.end - stretch.first, run_item, &stretch,
                                 stretch.loop->costs + stretch.first, edges.items,
                                 .num_edges = edges.count});
  free(edges.items);
}

void braid__run_large_items_here(const BraidLoop *loop, bool (*is_large)(const void *, size_t)) {
  size_t next = 0;
  while (next < loop->count && !is_large(loop->data, next))
    next++;
  if (next == loop->count) {
    braid_phase_run(loop);
    return;
  }
  Edges waiting = {0};
  for (size_t i = 0; i < loop->num_edges; i++)
    BRAID_PUSH(waiting, loop->edges[i]);
  BRAID_SORT(waiting, by_later_item);
  size_t first = 0;
  for (; next < loop->count; next++) {
    if (!is_large(loop->data, next))
      continue;
    run_stretch((Stretch){loop, first, next}, &waiting);
    loop->body(loop->data, next);
    first = next + 1;
  }
  run_stretch((Stretch){loop, first, loop->count}, &waiting);
  free(waiting.items);
}
