/* The call graph of a symbol table, and its strongly connected components.
 *
 * A node is a function: a callable, IsolatedFromAbove op with a body, directly in the table or in
 * a table nested in it. Nodes are numbered in source order, and an edge is a direct call.
 * Components are numbered callees first. A graph is immutable. */
#ifndef BRAID_CALL_GRAPH_H
#define BRAID_CALL_GRAPH_H

#include "braid/analysis.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidCallGraph BraidCallGraph;

typedef struct BraidNodes {
  const size_t *items; /* ascending, with no repeats */
  size_t count;
} BraidNodes;

#define BRAID_NO_NODE SIZE_MAX

/* Null if the op defines no symbol table. */
extern const BraidAnalysisDef braid_call_graph_analysis;
const BraidCallGraph *braid_call_graph(BraidAnalyses *analyses);

size_t braid_call_graph_size(const BraidCallGraph *graph);
MlirOperation braid_call_graph_op(const BraidCallGraph *graph, size_t node);
BraidNodes braid_call_graph_callees(const BraidCallGraph *graph, size_t node);

/* Returns the op's node, or BRAID_NO_NODE. It does not read the op. */
size_t braid_call_graph_find(const BraidCallGraph *graph, MlirOperation op);

size_t braid_call_graph_num_sccs(const BraidCallGraph *graph);
size_t braid_call_graph_scc_of(const BraidCallGraph *graph, size_t node);
BraidNodes braid_call_graph_scc(const BraidCallGraph *graph, size_t scc);

/* Whether the function can reach itself. */
bool braid_call_graph_is_recursive(const BraidCallGraph *graph, size_t node);

/* Calls `visit` for every node of the graph of the pass's op, callees before callers. A component
 * starts as soon as the components that it calls are done, and visits its nodes in turn. If a visit
 * fails, the rest of its component and all that call it are skipped. A visit may change its own
 * function, and read those that it calls. */
MlirLogicalResult braid_call_graph_walk(BraidPass *pass,
                                        MlirLogicalResult (*visit)(BraidPass *pass,
                                                                   const BraidCallGraph *graph,
                                                                   size_t node, void *data),
                                        void *data);

#ifdef __cplusplus
}
#endif
#endif
