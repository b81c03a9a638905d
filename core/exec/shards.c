#include "exec/shards.h"

#include "bridge/context.h"
#include "bridge/dialects.h"
#include "exec/execute.h"

/* Sizes are in ops. A pass spends some hundred microseconds on its patterns before it looks at an
 * op, so shards are of a good size unless that would leave too few to balance the workers. */
enum {
  MIN_MODULE_SIZE = 2000,
  MIN_SIZE = 250,
  GOOD_SIZE = 3000,
  SHARDS_PER_WORKER = 8,
};

typedef struct Child {
  MlirOperation op;
  uint64_t size;
  MlirIdentifier barred; /* an op in it that the rule does not allow */
} Child;

typedef struct Census {
  BRAID_ARRAY(Child) children;
  BRAID_ARRAY(MlirIdentifier) barred;
} Census;

static bool refuse(Text *why_not, const char *reason) {
  braid__text_puts(why_not, reason);
  return false;
}

static bool refuse_for(Text *why_not, const char *before, MlirStringRef name, const char *after) {
  braid__text_printf(why_not, "%s'%.*s'%s", before, BRAID_REF_ARGS(name), after);
  return false;
}

static MlirWalkResult count_down(MlirOperation op, void *data) {
  (void)op;
  return --*(uint64_t *)data ? MlirWalkResultAdvance : MlirWalkResultInterrupt;
}

static bool is_large(MlirOperation module) {
  uint64_t missing = MIN_MODULE_SIZE;
  mlirOperationWalk(module, count_down, &missing, MlirWalkPreOrder);
  return missing == 0;
}

/* A shard has no parent, so it cannot inherit a data layout or a target from one. */
static bool inherits_nothing(MlirOperation module) {
  for (MlirOperation op = module; !mlirOperationIsNull(op = mlirOperationGetParentOperation(op));)
    if (!braid__op_is_module(op) || mlirOperationGetNumDiscardableAttributes(op) > 0)
      return false;
  return true;
}

/* Whether no value and no constant can pass between the child and the module's body. The LLVM
 * dialect has a few such ops that are not symbols, as its lists of constructors and flags. */
static bool stands_alone(MlirOperation child) {
  if (mlirOperationGetNumResults(child) > 0 || mlirOperationGetNumOperands(child) > 0 ||
      !braid_op_is_registered(child))
    return false;
  if (mlirOperationGetNumRegions(child) > 0)
    return braid_op_is_isolated(child) || braid__ref_is(braid__op_name(child), "llvm.comdat");
  return braid_op_symbol(child).data || braid__ref_starts_with(braid__op_name(child), "llvm.");
}

static bool check_module(const Shards *shards, BraidSplitting splitting, Text *why_not) {
  MlirOperation module = shards->module;
  if (splitting != BRAID_SPLIT_ALWAYS && !is_large(module))
    return refuse(why_not, "the module is small");
  MlirStringRef dialect = braid__loaded_dialect_without(mlirOperationGetContext(module),
                                                        BRAID_DIALECT_REWRITES_LOCALLY);
  if (dialect.data)
    return refuse_for(why_not, "the rewrites of dialect ", dialect, " may look across functions");
  if (!inherits_nothing(module))
    return refuse(why_not, "the module may inherit a data layout");
  MlirBlock body = braid__body_of(module);
  if (mlirBlockIsNull(body) || !mlirBlockIsNull(mlirBlockGetNextInRegion(body)))
    return refuse(why_not, "the module is not valid");
  const char *objection = shards->rule->objection ? shards->rule->objection(module) : NULL;
  return !objection || refuse(why_not, objection);
}

typedef struct Count {
  const Census *census;
  Child child;
} Count;

static MlirWalkResult count_op(MlirOperation op, void *data) {
  Count *count = data;
  count->child.size++;
  BRAID_EACH (name, count->census->barred)
    if (name->ptr == mlirOperationGetName(op).ptr)
      count->child.barred = *name;
  return MlirWalkResultAdvance;
}

static void count_child(void *data, size_t index) {
  Census *census = data;
  Count count = {census, census->children.items[index]};
  mlirOperationWalk(count.child.op, count_op, &count, MlirWalkPreOrder);
  census->children.items[index] = count.child;
}

static bool take_census(const Shards *shards, Census *census, Text *why_not) {
  BRAID_EACH_CHILD (op, shards->module) {
    if (!stands_alone(op))
      return refuse_for(why_not, "", braid__op_name(op), " lies loose in the module");
    BRAID_PUSH(census->children, (Child){.op = op});
  }
  MlirContext context = mlirOperationGetContext(shards->module);
  for (const char *const *name = shards->rule->unless_ops; name && *name; name++)
    BRAID_PUSH(census->barred, mlirIdentifierGet(context, braid__ref(*name)));
  /* With splitting off only a trace asks, which must not add tasks to the run that it records. */
  braid__fan_out(&(BraidLoop){.count = census->children.count, .body = count_child, .data = census},
                 braid__strand()->runner->splitting == BRAID_SPLIT_NEVER);
  BRAID_EACH (child, census->children)
    if (child->barred.ptr)
      return refuse_for(why_not, "the module holds ", mlirIdentifierStr(child->barred), "");
  return true;
}

static uint64_t shard_size(const Census *census, const BraidRunner *runner) {
  if (runner->splitting == BRAID_SPLIT_ALWAYS)
    return 1;
  uint64_t total = 0;
  BRAID_EACH (child, census->children)
    total += child->size;
  uint64_t balanced = total / SHARDS_PER_WORKER / braid_scheduler_width(runner->scheduler);
  return BRAID_MAX(BRAID_MIN(balanced, GOOD_SIZE), MIN_SIZE);
}

static bool divide(Shards *shards, const Census *census, uint64_t full, Text *why_not) {
  BRAID_EACH (child, census->children) {
    if (shards->list.count == 0 || shards->costs.items[shards->list.count - 1] >= full) {
      BRAID_PUSH(shards->list, (Shard){.first = child->op});
      BRAID_PUSH(shards->costs, 0);
    }
    size_t last = shards->list.count - 1;
    shards->list.items[last].count++;
    shards->costs.items[last] += child->size;
    if (braid__rule_adds_symbols(shards->rule) &&
        !braid__declarations_note(shards, child->op, last, why_not))
      return false;
  }
  return shards->list.count > 1 || refuse(why_not, "the module has too few children");
}

bool braid__shards_plan(Shards *shards, const Frame *frame, const BraidSplitRule *rule,
                        Text *why_not) {
  const BraidRunner *runner = frame->run->runner;
  *shards = (Shards){frame->op, .rule = rule};
  Census census = {0};
  bool can_cut = check_module(shards, runner->splitting, why_not) &&
                 take_census(shards, &census, why_not) &&
                 divide(shards, &census, shard_size(&census, runner), why_not);
  free(census.children.items);
  free(census.barred.items);
  return can_cut;
}

void braid__shards_destroy(Shards *shards) {
  BRAID_EACH (shard, shards->list)
    if (!mlirOperationIsNull(shard->shell))
      mlirOperationDestroy(shard->shell);
  braid__child_map_drain(&shards->homes, braid__child_entry_free, NULL);
  free(shards->list.items);
  free(shards->costs.items);
  free(shards->declarations.items);
  free(shards->added.items);
}

void braid__shards_cut(Shards *shards) {
  for (size_t i = 0; i < shards->list.count; i++) {
    Shard *shard = &shards->list.items[i];
    if (mlirOperationIsNull(shard->shell))
      shard->shell = braid__op_shell(shards->module);
    braid__move_ops(braid__body_of(shards->module), shard->count, braid__body_of(shard->shell));
    braid__declarations_lend(shards, i);
  }
}

void braid__shards_merge(Shards *shards) {
  for (size_t i = 0; i < shards->list.count; i++) {
    Shard *shard = &shards->list.items[i];
    if (braid__rule_adds_symbols(shards->rule))
      braid__declarations_collect(shards, i);
    shard->first = braid_op_first_child(shard->shell);
    shard->count = 0;
    BRAID_EACH_CHILD (child, shard->shell)
      shard->count++;
    braid__move_ops(braid__body_of(shard->shell), shard->count, braid__body_of(shards->module));
  }
  braid__declarations_place(shards);
}
