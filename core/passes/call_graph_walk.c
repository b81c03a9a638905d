/* The bottom-up walk: a task for each component, ordered by the calls between them. */
#include "braid/call_graph.h"
#include "braid/dynamic.h"
#include "braid/ir.h"
#include "support/memory.h"

typedef struct Component {
  const BraidCallGraph *graph;
  BraidNodes nodes;
  MlirLogicalResult (*visit)(BraidPass *, const BraidCallGraph *, size_t, void *);
  void *data;
} Component;

static MlirLogicalResult visit_component(BraidPass *pass, void *data) {
  const Component *component = data;
  BRAID_EACH (node, component->nodes)
    if (mlirLogicalResultIsFailure(
            component->visit(pass, component->graph, *node, component->data)))
      return mlirLogicalResultFailure();
  return mlirLogicalResultSuccess();
}

MlirLogicalResult braid_call_graph_walk(
    BraidPass *pass,
    MlirLogicalResult (*visit)(BraidPass *, const BraidCallGraph *, size_t, void *), void *data) {
  BraidAnalyses *analyses = braid_pass_analyses(pass);
  const BraidCallGraph *graph = braid_call_graph(analyses);
  if (!graph) {
    braid_pass_error(pass, "needs an op that defines a symbol table");
    return mlirLogicalResultFailure();
  }

  size_t count = braid_call_graph_num_sccs(graph);
  Component *components = BRAID_NEW_ARRAY(Component, count);
  BraidFork *fork = braid_fork_open(pass);
  for (size_t scc = 0; scc < count; scc++) {
    components[scc] = (Component){graph, braid_call_graph_scc(graph, scc), visit, data};
    uint64_t cost = 0;
    BRAID_EACH (node, components[scc].nodes) {
      MlirOperation op = braid_call_graph_op(graph, *node);
      cost += braid_pass_expected_cost(pass, op, braid_op_cost(braid_analyses_nest(analyses, op)));
    }
    braid_spawn_task(fork, visit_component, &components[scc], cost);
    BRAID_EACH (node, components[scc].nodes) {
      BraidNodes callees = braid_call_graph_callees(graph, *node);
      BRAID_EACH (callee, callees)
        if (braid_call_graph_scc_of(graph, *callee) != scc)
          braid_fork_order(fork, braid_call_graph_scc_of(graph, *callee), scc);
    }
  }
  MlirLogicalResult result = braid_fork_wait(fork);
  free(components);
  return result;
}
