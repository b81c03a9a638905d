#include "simulator/dag.h"

typedef struct Builder {
  Dag dag;
  const BraidGraph *graph;
  BraidSimulationOptions options;
} Builder;

/* An item of a loop, as nodes. */
typedef struct Chain {
  size_t first, last;
  bool waits, is_awaited; /* for another item, and by one */
} Chain;

static size_t add_node(Builder *builder, BraidTaskInfo info, uint64_t ns) {
  BRAID_PUSH(builder->dag.nodes, (Node){ns, .info = info});
  return builder->dag.nodes.count - 1;
}

static void add_edge(Builder *builder, size_t before, size_t after) {
  BRAID_PUSH(builder->dag.edges, (BraidEdge){before, after});
}

static Chain add_task(Builder *builder, size_t task, BraidTaskInfo info);

/* Returns the node that follows the loop. */
static size_t add_loop(Builder *builder, const GraphStep *step, size_t fork) {
  const BraidLoop *loop = step->loop;
  Pieces pieces = braid__step_pieces(step, &builder->options);
  size_t count = pieces.count ? pieces.count : loop->count;
  Chain *chains = BRAID_NEW_ARRAY(Chain, count);
  for (size_t i = 0; i < count; i++) {
    BraidTaskInfo info = {0};
    if (loop && loop->describe)
      loop->describe(loop->data, pieces.count ? pieces.items[i].origin : i, &info);
    if (pieces.count)
      chains[i].first = chains[i].last = add_node(builder, info, pieces.items[i].ns);
    else
      chains[i] = add_task(builder, step->first_task + i, info);
  }
  for (size_t i = 0; !pieces.count && i < loop->num_edges; i++) {
    Chain *before = &chains[loop->edges[i].before], *after = &chains[loop->edges[i].after];
    before->is_awaited = after->waits = true;
    add_edge(builder, before->last, after->first);
  }
  size_t join = count ? add_node(builder, builder->dag.nodes.items[fork].info, 0) : fork;
  for (size_t i = 0; i < count; i++) {
    if (!chains[i].waits)
      add_edge(builder, fork, chains[i].first);
    if (!chains[i].is_awaited)
      add_edge(builder, chains[i].last, join);
  }
  free(chains);
  free(pieces.items);
  return join;
}

static Chain add_task(Builder *builder, size_t task, BraidTaskInfo info) {
  Chain chain = {0};
  chain.first = chain.last = add_node(builder, info, 0);
  BRAID_EACH (step, builder->graph->tasks.items[task]) {
    Node *node = &builder->dag.nodes.items[chain.last];
    if (step->kind == GRAPH_WORK)
      *(step->is_steady ? &node->steady_ns : &node->ns) += step->ns;
    else if (step->kind != GRAPH_MARK)
      chain.last = add_loop(builder, step, chain.last);
  }
  return chain;
}

static int compare_edges(const void *left, const void *right) {
  const BraidEdge *a = left, *b = right;
  return a->before != b->before ? BRAID_COMPARE(a->before, b->before)
                                : BRAID_COMPARE(a->after, b->after);
}

Dag braid__dag_create(const BraidGraph *graph, const BraidSimulationOptions *options) {
  Builder builder = {.graph = graph, .options = BRAID_OR_ZERO(options)};
  builder.options.workers = BRAID_MAX(builder.options.workers, 1);
  add_task(&builder, BRAID_GRAPH_ROOT, (BraidTaskInfo){0});
  Dag dag = builder.dag;
  BRAID_SORT(dag.edges, compare_edges);
  for (size_t i = 0, edge = 0; i < dag.nodes.count; i++) {
    dag.nodes.items[i].first_edge = edge;
    while (edge < dag.edges.count && dag.edges.items[edge].before == i)
      edge++;
    dag.nodes.items[i].end_edge = edge;
  }
  return dag;
}

void braid__dag_destroy(Dag *dag) {
  free(dag->nodes.items);
  free(dag->edges.items);
}
