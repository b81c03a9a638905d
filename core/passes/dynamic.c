/* braid-dynamic: chooses a pipeline for each of some ops, and runs them all at once. Every choice
 * is made on the IR as the pass finds it, before any pipeline starts. */
#include "braid/dynamic.h"

#include "braid/analysis.h"
#include "passes/builtin.h"

#include <mlir-c/BuiltinAttributes.h>

static const char pipeline_attribute[] = "braid.pipeline";

enum { CHOSEN, PASSED_OVER };

typedef struct Selection {
  BraidPass *pass;
  BraidFork *fork;
  const char *const *names;
  MlirStringRef attribute;
  uint64_t min_ops, max_ops;
  BraidPipeline *pipeline;
  BraidPipeline *otherwise;    /* null if there is none */
  BRAID_ARRAY(size_t) spawned; /* those that nothing is ordered after yet */
} Selection;

static MlirAttribute own_pipeline(MlirOperation op) {
  return mlirOperationGetDiscardableAttributeByName(op, braid__ref(pipeline_attribute));
}

static bool matches(const Selection *selection, MlirOperation op) {
  if (*selection->names && !braid__op_is_named(op, selection->names))
    return false;
  if (selection->attribute.length &&
      mlirAttributeIsNull(mlirOperationGetAttributeByName(op, selection->attribute)))
    return false;
  if (selection->min_ops == 0 && selection->max_ops == UINT64_MAX)
    return true;
  uint64_t ops = braid_op_cost(braid_analyses_nest(braid_pass_analyses(selection->pass), op));
  return ops >= selection->min_ops && ops <= selection->max_ops;
}

/* Returns null if nothing is to run on the op. */
static BraidPipeline *choose(const Selection *selection, MlirOperation op) {
  bool chosen = matches(selection, op);
  braid_pass_count(selection->pass, chosen ? CHOSEN : PASSED_OVER, 1);
  if (!chosen)
    return selection->otherwise;
  MlirAttribute text = own_pipeline(op);
  if (mlirAttributeIsNull(text))
    return selection->pipeline;

  Text problem = {0};
  BraidPipeline *pipeline = NULL;
  if (mlirAttributeIsAString(text))
    pipeline =
        braid_pass_intern(selection->pass, mlirStringAttrGetValue(text), braid__collect, &problem);
  else
    braid__text_puts(&problem, "it must be a string");
  if (!pipeline) {
    braid_emit(mlirOperationGetLocation(op), MlirDiagnosticError, "'%s' is not a pipeline: %s",
               pipeline_attribute, braid__text_string(&problem));
    braid_pass_fail(selection->pass);
  }
  free(problem.data);
  return pipeline;
}

/* Orders the op's pipeline after those spawned since `first_inside`, which are on ops inside it. */
static void consider(Selection *selection, MlirOperation op, size_t first_inside) {
  BraidPipeline *pipeline = choose(selection, op);
  if (!pipeline)
    return;
  size_t index = braid_spawn_pipeline(selection->fork, pipeline, op);
  while (selection->spawned.count > first_inside)
    braid_fork_order(selection->fork, selection->spawned.items[--selection->spawned.count], index);
  BRAID_PUSH(selection->spawned, index);
}

/* Inner ops go first, since a pipeline on an outer one might erase them. */
static void consider_under(Selection *selection, MlirOperation parent, bool at_any_depth) {
  BRAID_EACH_CHILD (op, parent) {
    size_t first_inside = selection->spawned.count;
    if (at_any_depth)
      consider_under(selection, op, true);
    if (braid_op_is_isolated(op))
      consider(selection, op, first_inside);
  }
}

static void run(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  const char *on = braid_pass_string(pass, "on");
  Selection selection = {.pass = pass,
                         .fork = braid_fork_open(pass),
                         .names = braid_pass_list(pass, "op-name"),
                         .attribute = braid__ref(braid_pass_string(pass, "has-attr")),
                         .min_ops = (uint64_t)braid_pass_int(pass, "min-ops"),
                         .max_ops = (uint64_t)braid_pass_int(pass, "max-ops"),
                         .pipeline = braid_pass_pipeline(pass, "dynamic-pipeline"),
                         .otherwise = braid_pass_pipeline(pass, "else-pipeline")};
  if (braid_pipeline_is_empty(selection.otherwise))
    selection.otherwise = NULL;

  MlirOperation parent = mlirOperationGetParentOperation(op);
  if (strcmp(on, "self") == 0)
    consider(&selection, op, 0);
  else if (strcmp(on, "parent") != 0)
    consider_under(&selection, op, strcmp(on, "descendants") == 0);
  else if (!mlirOperationIsNull(parent))
    braid_spawn_pipeline(selection.fork, selection.pipeline, parent);
  else
    braid_pass_error(pass, "the op has no parent; a target must be it or be nested under it");

  if (mlirLogicalResultIsFailure(braid_fork_wait(selection.fork)))
    braid_pass_fail(pass);
  free(selection.spawned.items);
  braid_pass_only_ran_pipelines(pass);
}

/* One that does not parse is reported later, and only if its op is chosen. Earlier passes may yet
 * change an op's attributes and size, so only its name can rule it out now. */
static MlirWalkResult declare_own_pipeline(MlirOperation op, void *pass) {
  if (mlirOperationGetNumRegions(op) == 0 || !braid_op_is_isolated(op))
    return MlirWalkResultAdvance;
  MlirAttribute text = own_pipeline(op);
  const char *const *names = braid_pass_list(pass, "op-name");
  if (!mlirAttributeIsNull(text) && mlirAttributeIsAString(text) &&
      (!*names || braid__op_is_named(op, names)))
    braid_pass_intern(pass, mlirStringAttrGetValue(text), NULL, NULL);
  return MlirWalkResultAdvance;
}

static void initialize(BraidPass *pass, MlirOperation root, void *data) {
  (void)data;
  braid__pass_natural(pass, "min-ops");
  if (braid_pass_int(pass, "max-ops") != -1)
    braid__pass_natural(pass, "max-ops");
  if (!mlirOperationIsNull(root))
    mlirOperationWalk(root, declare_own_pipeline, pass, MlirWalkPreOrder);
}

const BraidPassDef braid__dynamic_pass = {
    .name = "braid-dynamic",
    .description = "Choose a pipeline for each op by name, attribute or size, and run them at once",
    .options =
        (const BraidOptionDef[]){
            {.name = "dynamic-pipeline",
             .type = BRAID_OPTION_PIPELINE,
             .description = "For ops that match, unless they have a braid.pipeline attribute"},
            {.name = "else-pipeline",
             .type = BRAID_OPTION_PIPELINE,
             .description = "For ops that do not match"},
            {.name = "on",
             .type = BRAID_OPTION_STRING,
             .description = "self, children, descendants, or parent (which is refused)",
             .default_string = "self",
             .choices = (const char *const[]){"self", "children", "descendants", "parent", NULL}},
            {.name = "op-name",
             .type = BRAID_OPTION_LIST,
             .description = "Match only these symbols or op names"},
            {.name = "has-attr",
             .type = BRAID_OPTION_STRING,
             .description = "Match only ops with this attribute"},
            {.name = "min-ops",
             .type = BRAID_OPTION_INT,
             .description = "Match only ops that hold at least this many ops"},
            {.name = "max-ops",
             .type = BRAID_OPTION_INT,
             .description = "Match only ops that hold at most this many ops; -1 for no limit",
             .default_int = -1},
            {0}},
    .statistics = (const BraidStatisticDef[]){[CHOSEN] = {"matched", "Ops that matched"},
                                              [PASSED_OVER] = {"unmatched", "Ops that did not"},
                                              {0}},
    .initialize = initialize,
    .run = run,
};
