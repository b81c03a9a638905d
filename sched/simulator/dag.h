/* A graph without its nesting, as the literature on scheduling has it. A task becomes a node for
 * each stretch between its loops, and each loop's tasks lie between two of those. */
#ifndef BRAID_SIMULATOR_DAG_H
#define BRAID_SIMULATOR_DAG_H

#include "simulator/graph.h"

typedef struct Node {
  uint64_t ns, steady_ns;
  BraidTaskInfo info; /* of its task; empty for the root */
  size_t first_edge, end_edge;
} Node;

/* Every edge leads to a later node. The first node is the only source, and the last the only sink.
 */
typedef struct Dag {
  BRAID_ARRAY(Node) nodes;
  BRAID_ARRAY(BraidEdge) edges; /* by `before` */
} Dag;

/* The tasks are those of a run with the options' workers and grain. */
Dag braid__dag_create(const BraidGraph *graph, const BraidSimulationOptions *options);
void braid__dag_destroy(Dag *dag);

/* Sets `after` to the index of each successor of a node in turn. */
#define EACH_SUCCESSOR(after, dag, node)        \
  for (size_t edge = (node)->first_edge, after; \
       edge < (node)->end_edge && (after = (dag)->edges.items[edge].after, true); edge++)

#endif
