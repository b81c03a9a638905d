/* The call graph analysis: finding functions and calls, then components (Tarjan, 1972). */
#include "braid/call_graph.h"

#include "analysis/child_map.h"
#include "braid/ir.h"
#include "support/memory.h"

typedef BRAID_ARRAY(size_t) Indices;

typedef struct Node {
  ChildEntry entry; /* the key is the op */
  Indices callees;
  size_t scc;
} Node;

struct BraidCallGraph {
  BRAID_ARRAY(Node) nodes;
  ChildMap by_op;
  Indices members;    /* the nodes, component by component */
  Indices scc_starts; /* into `members`, with one more for the end */
};

static int compare_indices(const void *a, const void *b) {
  return BRAID_COMPARE(*(const size_t *)a, *(const size_t *)b);
}

static void find_functions(BraidCallGraph *graph, MlirOperation table) {
  BRAID_EACH_CHILD (op, table) {
    if (braid_op_is_isolated(op) && braid_op_has_callable_body(op))
      BRAID_PUSH(graph->nodes, (Node){.entry.key = op.ptr, .scc = BRAID_NO_NODE});
    else if (braid_op_is_symbol_table(op))
      find_functions(graph, op);
  }
}

typedef struct CallScan {
  const BraidCallGraph *graph;
  BraidAnalyses *table;
  Indices *callees;
} CallScan;

static void add_call(MlirOperation call, MlirAttribute callee, void *data) {
  (void)call;
  CallScan *scan = data;
  if (mlirAttributeIsNull(callee))
    return;
  size_t node = braid_call_graph_find(scan->graph, braid_symbol_lookup(scan->table, callee));
  if (node != BRAID_NO_NODE)
    BRAID_PUSH(*scan->callees, node);
}

static void find_calls(BraidCallGraph *graph, BraidAnalyses *analyses, size_t node) {
  MlirOperation op = braid_call_graph_op(graph, node);
  Indices *callees = &graph->nodes.items[node].callees;
  CallScan scan = {graph, braid_analyses_nest(analyses, mlirOperationGetParentOperation(op)),
                   callees};
  braid_op_walk_calls(op, add_call, &scan);
  BRAID_SORT(*callees, compare_indices);
  size_t distinct = 0;
  BRAID_EACH (callee, *callees)
    if (distinct == 0 || callees->items[distinct - 1] != *callee)
      callees->items[distinct++] = *callee;
  callees->count = distinct;
}

/* The search keeps its own stack, since a chain of calls can be as long as the module. */
typedef struct Search {
  struct Visit {
    size_t order; /* when the node was reached, from 1 */
    size_t low;   /* the earliest open node that it is known to reach */
    size_t next_callee;
  } *visits;
  size_t reached;
  Indices path; /* from the search's root to the current node */
  Indices open; /* reached, but in no component yet */
} Search;

static void reach(Search *search, size_t node) {
  search->visits[node].order = search->visits[node].low = ++search->reached;
  BRAID_PUSH(search->path, node);
  BRAID_PUSH(search->open, node);
}

static void close_component(BraidCallGraph *graph, Search *search, size_t root) {
  size_t start = graph->members.count, member;
  do {
    member = search->open.items[--search->open.count];
    graph->nodes.items[member].scc = graph->scc_starts.count;
    BRAID_PUSH(graph->members, member);
  } while (member != root);
  qsort(graph->members.items + start, graph->members.count - start, sizeof(size_t),
        compare_indices);
  BRAID_PUSH(graph->scc_starts, start);
}

static void search_from(BraidCallGraph *graph, Search *search, size_t root) {
  for (reach(search, root); search->path.count > 0;) {
    size_t node = search->path.items[search->path.count - 1];
    struct Visit *visit = &search->visits[node];
    const Indices *callees = &graph->nodes.items[node].callees;
    if (visit->next_callee == callees->count) {
      search->path.count--;
      if (visit->low == visit->order)
        close_component(graph, search, node);
      continue;
    }
    /* An edge is left in place while its callee is searched, and finished on the way back. */
    size_t callee = callees->items[visit->next_callee];
    if (search->visits[callee].order == 0) {
      reach(search, callee);
      continue;
    }
    if (graph->nodes.items[callee].scc == BRAID_NO_NODE)
      visit->low = BRAID_MIN(visit->low, search->visits[callee].low);
    visit->next_callee++;
  }
}

static void find_components(BraidCallGraph *graph) {
  Search search = {.visits = BRAID_NEW_ARRAY(struct Visit, graph->nodes.count)};
  for (size_t node = 0; node < graph->nodes.count; node++)
    if (search.visits[node].order == 0)
      search_from(graph, &search, node);
  BRAID_PUSH(graph->scc_starts, graph->members.count);
  free(search.visits);
  free(search.path.items);
  free(search.open.items);
}

static void *compute(BraidAnalyses *analyses, MlirOperation op) {
  if (!braid_op_is_symbol_table(op))
    return NULL;
  BraidCallGraph *graph = BRAID_NEW(BraidCallGraph);
  find_functions(graph, op);
  BRAID_EACH (node, graph->nodes)
    braid__child_map_insert(&graph->by_op, &node->entry);
  for (size_t node = 0; node < graph->nodes.count; node++)
    find_calls(graph, analyses, node);
  find_components(graph);
  return graph;
}

static void destroy(void *result) {
  BraidCallGraph *graph = result;
  braid__child_map_drain(&graph->by_op, NULL, NULL);
  BRAID_EACH (node, graph->nodes)
    free(node->callees.items);
  free(graph->nodes.items);
  free(graph->members.items);
  free(graph->scc_starts.items);
  free(graph);
}

const BraidAnalysisDef braid_call_graph_analysis = {
    .name = "CallGraph",
    .dependencies = (const BraidAnalysisDef *const[]){&braid_symbol_table_analysis, NULL},
    .compute = compute,
    .destroy = destroy};

const BraidCallGraph *braid_call_graph(BraidAnalyses *analyses) {
  return braid_analyses_get(analyses, &braid_call_graph_analysis);
}

size_t braid_call_graph_size(const BraidCallGraph *graph) { return graph->nodes.count; }

MlirOperation braid_call_graph_op(const BraidCallGraph *graph, size_t node) {
  return (MlirOperation){(void *)graph->nodes.items[node].entry.key};
}

BraidNodes braid_call_graph_callees(const BraidCallGraph *graph, size_t node) {
  const Indices *callees = &graph->nodes.items[node].callees;
  return (BraidNodes){callees->items, callees->count};
}

size_t braid_call_graph_find(const BraidCallGraph *graph, MlirOperation op) {
  const Node *node = (const Node *)braid__child_map_find((ChildMap *)&graph->by_op, op.ptr);
  return node ? (size_t)(node - graph->nodes.items) : BRAID_NO_NODE;
}

size_t braid_call_graph_num_sccs(const BraidCallGraph *graph) {
  return graph->scc_starts.count - 1;
}

size_t braid_call_graph_scc_of(const BraidCallGraph *graph, size_t node) {
  return graph->nodes.items[node].scc;
}

BraidNodes braid_call_graph_scc(const BraidCallGraph *graph, size_t scc) {
  const size_t *starts = graph->scc_starts.items;
  return (BraidNodes){graph->members.items + starts[scc], starts[scc + 1] - starts[scc]};
}

bool braid_call_graph_is_recursive(const BraidCallGraph *graph, size_t node) {
  BRAID_EACH (callee, graph->nodes.items[node].callees)
    if (graph->nodes.items[*callee].scc == graph->nodes.items[node].scc)
      return true;
  return false;
}
