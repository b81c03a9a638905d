#include "simulator/graph.h"

#include "runtime/loop.h"

#include <string.h>

BraidGraph *braid_graph_create(void) {
  BraidGraph *graph = BRAID_NEW(BraidGraph);
  BRAID_PUSH(graph->tasks, (GraphTask){0});
  return graph;
}

void braid_graph_destroy(BraidGraph *graph) {
  if (!graph)
    return;
  BRAID_EACH (task, graph->tasks) {
    BRAID_EACH (step, *task) {
      if (!step->loop)
        continue;
      free((void *)step->loop->costs);
      free((void *)step->loop->edges);
      free(step->loop->data);
      free(step->loop);
      if (step->recut)
        free(step->recut->units.items);
      free(step->recut);
    }
    free(task->items);
  }
  free(graph->tasks.items);
  free(graph);
}

static void add_step(BraidGraph *graph, size_t task, GraphStep step) {
  if (task >= graph->tasks.count)
    braid__fatal("a step was added to a task that the graph does not have");
  GraphTask *steps = &graph->tasks.items[task];
  graph->work_ns += step.ns;
  graph->num_groups += step.kind == GRAPH_LOOP || step.kind == GRAPH_DIVISIBLE;
  GraphStep *last = steps->count ? &steps->items[steps->count - 1] : NULL;
  if (step.kind == GRAPH_WORK && last && last->kind == GRAPH_WORK &&
      last->is_steady == step.is_steady)
    last->ns += step.ns;
  else
    BRAID_PUSH(*steps, step);
}

void braid_graph_add_work(BraidGraph *graph, size_t task, uint64_t ns) {
  if (ns > 0)
    add_step(graph, task, (GraphStep){.kind = GRAPH_WORK, .ns = ns});
}

void braid_graph_add_steady_work(BraidGraph *graph, size_t task, uint64_t ns) {
  if (ns > 0)
    add_step(graph, task, (GraphStep){.kind = GRAPH_WORK, .is_steady = true, .ns = ns});
}

static void *duplicate(const void *items, size_t count, size_t size) {
  return items && count ? memcpy(braid__allocate(count, size), items, count * size) : NULL;
}

static void describe_again(void *infos, size_t index, BraidTaskInfo *info) {
  *info = ((const BraidTaskInfo *)infos)[index];
}

static void copy_descriptions(BraidLoop *copy, const BraidLoop *loop) {
  BraidTaskInfo *infos = copy->data = BRAID_NEW_ARRAY(BraidTaskInfo, loop->count);
  for (size_t i = 0; i < loop->count; i++)
    loop->describe(loop->data, i, &infos[i]);
  copy->describe = describe_again;
}

size_t braid_graph_add_loop(BraidGraph *graph, size_t task, const BraidLoop *loop) {
  braid__loop_check_edges(loop);
  size_t first = graph->tasks.count;
  BraidLoop *copy = BRAID_NEW(BraidLoop);
  *copy = (BraidLoop){.count = loop->count,
                      .costs = duplicate(loop->costs, loop->count, sizeof(uint64_t)),
                      .edges = duplicate(loop->edges, loop->num_edges, sizeof(BraidEdge)),
                      .num_edges = loop->num_edges};
  if (loop->describe)
    copy_descriptions(copy, loop);
  add_step(graph, task, (GraphStep){.kind = GRAPH_LOOP, .first_task = first, .loop = copy});
  for (size_t i = 0; i < loop->count; i++)
    BRAID_PUSH(graph->tasks, (GraphTask){0});
  return first;
}

void braid_graph_add_mark(BraidGraph *graph, size_t task, uint64_t tag) {
  add_step(graph, task, (GraphStep){.kind = GRAPH_MARK, .tag = tag});
}

void braid_graph_add_divisible(BraidGraph *graph, size_t task, uint64_t ns, uint64_t grain_ns) {
  uint64_t max_pieces = ns / BRAID_MAX(grain_ns, 1);
  if (max_pieces < 2)
    braid_graph_add_work(graph, task, ns);
  else
    add_step(graph, task, (GraphStep){.kind = GRAPH_DIVISIBLE, .ns = ns, .max_pieces = max_pieces});
}

static uint64_t work_under(const BraidGraph *graph, size_t task) {
  uint64_t ns = 0;
  BRAID_EACH (step, graph->tasks.items[task]) {
    ns += step->ns;
    for (size_t i = 0; step->loop && i < step->loop->count; i++)
      ns += work_under(graph, step->first_task + i);
  }
  return ns;
}

void braid__graph_allow_recut(BraidGraph *graph, size_t task, Recut recut) {
  const GraphTask *steps = &graph->tasks.items[task];
  GraphStep *step = &steps->items[steps->count - 1];
  Piece *units = recut.units.items;
  for (size_t first = 0, end = 0; first < recut.units.count; first = end) {
    uint64_t size = 0, ns = work_under(graph, step->first_task + units[first].origin);
    for (; end < recut.units.count && units[end].origin == units[first].origin; end++)
      size += units[end].size;
    for (size_t i = first; i < end; size -= units[i++].size) {
      units[i].ns =
          i + 1 == end ? ns : (uint64_t)((double)ns * (double)units[i].size / (double)size);
      ns -= units[i].ns;
    }
  }
  step->recut = duplicate(&recut, 1, sizeof recut);
}

static Pieces gather(const Recut *recut, const BraidSimulationOptions *options) {
  uint64_t total = 0;
  BRAID_EACH (unit, recut->units)
    total += unit->size;
  uint64_t size =
      options->grain ? options->grain : braid__cut_size(recut->cut, total, options->workers);
  Pieces pieces = {0};
  if (size == braid__cut_size(recut->cut, total, recut->workers))
    return pieces;
  BRAID_EACH (unit, recut->units) {
    if (pieces.count == 0 || pieces.items[pieces.count - 1].size >= size)
      BRAID_PUSH(pieces, (Piece){.origin = unit->origin});
    pieces.items[pieces.count - 1].ns += unit->ns;
    pieces.items[pieces.count - 1].size += unit->size;
  }
  return pieces;
}

Pieces braid__step_pieces(const GraphStep *step, const BraidSimulationOptions *options) {
  if (step->recut)
    return gather(step->recut, options);
  Pieces pieces = {0};
  size_t count = BRAID_MIN(step->max_pieces, options->workers);
  for (size_t i = 0; i < count; i++)
    BRAID_PUSH(pieces, (Piece){step->ns / count + (i < step->ns % count), .size = 1});
  return pieces;
}
