/* braid-inline: a bottom-up inliner.
 *
 * A function is visited once its callees are finished and will not change again, so any number of
 * callers can copy one at once. A body is always copied, never moved, and dead functions are erased
 * only after the walk; so the result does not depend on which caller came first.
 *
 * Recursive functions are never inlined, and calls that arrive in a copied body were already turned
 * down once, so each visit is finite. */
#include "braid/call_graph.h"
#include "braid/dynamic.h"
#include "passes/builtin.h"

enum { INLINED, TOO_LARGE, ERASED };

typedef struct Function {
  uint64_t ops;             /* once it is finished */
  BRAID_ARRAY(size_t) uses; /* the functions that it then refers to, by call or otherwise */
  bool has_unknown_uses;
  bool gained_direct_calls;
  bool is_live;
} Function;

/* One walk over the call graph. A visit writes only its own Function. */
typedef struct Round {
  BraidPass *pass;
  BraidAnalyses *analyses;
  const BraidCallGraph *graph;
  BraidInliner *inliner;
  BraidPipeline *simplify;
  uint64_t max_growth;
  Function *functions;
} Round;

typedef struct Site {
  MlirOperation call;
  size_t callee;
} Site;

/* Looks through one op that lies directly in a symbol table. */
typedef struct Scan {
  const Round *round;
  MlirOperation table;
  Function *function;
  BRAID_ARRAY(Site) sites;
} Scan;

static size_t resolve(const Scan *scan, MlirAttribute reference) {
  BraidAnalyses *table = braid_analyses_nest(scan->round->analyses, scan->table);
  return braid_call_graph_find(scan->round->graph, braid_symbol_lookup(table, reference));
}

static void note_call(MlirOperation call, MlirAttribute callee, void *data) {
  Scan *scan = data;
  if (!mlirAttributeIsNull(callee))
    BRAID_PUSH(scan->sites, (Site){call, resolve(scan, callee)});
}

static void note_use(MlirAttribute reference, void *data) {
  Scan *scan = data;
  size_t node = resolve(scan, reference);
  if (node != BRAID_NO_NODE)
    BRAID_PUSH(scan->function->uses, node);
}

static void find_uses(const Round *round, MlirOperation op, Function *function) {
  Scan scan = {.round = round, .table = mlirOperationGetParentOperation(op), .function = function};
  function->has_unknown_uses |=
      mlirLogicalResultIsFailure(braid_op_walk_symbol_uses(op, note_use, &scan));
}

/* A body from another symbol table would bring references that mean something else here. */
static bool is_candidate(const Scan *scan, size_t callee) {
  const BraidCallGraph *graph = scan->round->graph;
  return callee != BRAID_NO_NODE && !braid_call_graph_is_recursive(graph, callee) &&
         mlirOperationEqual(mlirOperationGetParentOperation(braid_call_graph_op(graph, callee)),
                            scan->table);
}

static void inline_calls(const Round *round, MlirOperation caller) {
  Scan scan = {.round = round, .table = mlirOperationGetParentOperation(caller)};
  braid_op_walk_calls(caller, note_call, &scan);
  uint64_t budget = round->max_growth;
  BRAID_EACH (site, scan.sites) {
    if (!is_candidate(&scan, site->callee))
      continue;
    uint64_t ops = round->functions[site->callee].ops;
    MlirOperation callee = braid_call_graph_op(round->graph, site->callee);
    if (ops > budget) {
      braid_pass_count(round->pass, TOO_LARGE, 1);
    } else if (mlirLogicalResultIsSuccess(braid_inline_call(round->inliner, site->call, callee))) {
      braid_pass_count(round->pass, INLINED, 1);
      budget -= ops;
    }
  }
  free(scan.sites.items);
}

static void count_indirect(MlirOperation call, MlirAttribute callee, void *count) {
  (void)call;
  *(size_t *)count += mlirAttributeIsNull(callee);
}

static size_t indirect_calls_in(MlirOperation op) {
  size_t count = 0;
  braid_op_walk_calls(op, count_indirect, &count);
  return count;
}

static MlirLogicalResult visit(BraidPass *pass, const BraidCallGraph *graph, size_t node,
                               void *data) {
  const Round *round = data;
  Function *function = &round->functions[node];
  MlirOperation op = braid_call_graph_op(graph, node);
  inline_calls(round, op);
  braid_analyses_invalidate(braid_analyses_nest(round->analyses, op));

  size_t indirect_calls = indirect_calls_in(op);
  if (mlirLogicalResultIsFailure(braid_run_pipeline(pass, round->simplify, op)))
    return mlirLogicalResultFailure();
  function->gained_direct_calls = indirect_calls > 0 && indirect_calls_in(op) < indirect_calls;
  function->ops = braid_op_cost(braid_analyses_nest(round->analyses, op));
  find_uses(round, op, function);
  return mlirLogicalResultSuccess();
}

/* Adds what globals and other ops that are not functions refer to. */
static void find_outside_uses(const Round *round, MlirOperation table, Function *outside) {
  BRAID_EACH_CHILD (op, table) {
    if (braid_call_graph_find(round->graph, op) != BRAID_NO_NODE)
      continue;
    find_uses(round, op, outside);
    if (braid_op_is_symbol_table(op))
      find_outside_uses(round, op, outside);
  }
}

static void erase_dead_functions(const Round *round) {
  size_t count = braid_call_graph_size(round->graph);
  Function outside = {0}; /* its uses are the work list */
  find_outside_uses(round, braid_analyses_op(round->analyses), &outside);
  for (size_t node = 0; node < count; node++)
    if (!braid_op_is_discardable(braid_call_graph_op(round->graph, node)))
      BRAID_PUSH(outside.uses, node);
  while (outside.uses.count > 0) {
    Function *function = &round->functions[outside.uses.items[--outside.uses.count]];
    if (function->is_live)
      continue;
    function->is_live = true;
    outside.has_unknown_uses |= function->has_unknown_uses;
    BRAID_EACH (used, function->uses)
      BRAID_PUSH(outside.uses, *used);
  }
  free(outside.uses.items);

  for (size_t node = 0; node < count && !outside.has_unknown_uses; node++)
    if (!round->functions[node].is_live) {
      braid_analyses_erase_op(round->analyses, braid_call_graph_op(round->graph, node));
      braid_pass_count(round->pass, ERASED, 1);
    }
}

/* Returns whether another round could inline more. */
static bool run_round(Round *round) {
  round->graph = braid_call_graph(round->analyses);
  size_t count = round->graph ? braid_call_graph_size(round->graph) : 0;
  round->functions = BRAID_NEW_ARRAY(Function, count);
  bool succeeded = mlirLogicalResultIsSuccess(braid_call_graph_walk(round->pass, visit, round));
  if (succeeded)
    erase_dead_functions(round);
  else
    braid_pass_fail(round->pass);

  bool again = false;
  for (size_t node = 0; node < count; node++) {
    again |= round->functions[node].gained_direct_calls;
    free(round->functions[node].uses.items);
  }
  free(round->functions);
  braid_analyses_invalidate(round->analyses);
  return succeeded && again;
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)op, (void)data;
  Round round = {.pass = pass,
                 .analyses = braid_pass_analyses(pass),
                 .inliner = braid_inliner_create(braid_pass_context(pass)),
                 .simplify = braid_pass_pipeline(pass, "pipeline"),
                 .max_growth = (uint64_t)braid_pass_int(pass, "max-growth")};
  int64_t rounds_left = braid_pass_int(pass, "max-rounds");
  while (rounds_left-- > 0 && run_round(&round)) {
  }
  braid_inliner_destroy(round.inliner);
}

static void initialize(BraidPass *pass, MlirOperation root, void *data) {
  (void)root, (void)data;
  braid__pass_natural(pass, "max-growth");
  braid__pass_natural(pass, "max-rounds");
}

const BraidPassDef braid__inline_pass = {
    .name = "braid-inline",
    .description = "Inline calls bottom-up and in parallel, and erase dead private functions",
    .options =
        (const BraidOptionDef[]){
            {.name = "pipeline",
             .type = BRAID_OPTION_PIPELINE,
             .description = "Simplifies each function once its calls are inlined",
             .default_string = "canonicalize"},
            {.name = "max-growth",
             .type = BRAID_OPTION_INT,
             .description = "The most ops that one round may copy into one function",
             .default_int = 2000},
            {.name = "max-rounds",
             .type = BRAID_OPTION_INT,
             .description = "A further round runs when simplifying made an indirect call direct",
             .default_int = 4},
            {0}},
    .statistics =
        (const BraidStatisticDef[]){[INLINED] = {"inlined", "Calls inlined"},
                                    [TOO_LARGE] = {"too-large", "Calls left by the growth limit"},
                                    [ERASED] = {"erased", "Dead functions erased"},
                                    {0}},
    .initialize = initialize,
    .run = run,
};
