/* What a module's children hold, as far as it matters for cutting the module. */
#include "split/shards.h"

/* The function, its return, and the op that makes what it returns. */
enum { STUB_SIZE = 3 };

typedef struct Listing {
  Shards *shards;
  BRAID_ARRAY(MlirIdentifier) barred;
} Listing;

typedef struct Visit {
  const Listing *listing;
  Child *child;
  MlirOperation function; /* whose body a stub would drop; or null */
  bool is_in_body;        /* the current op is */
} Visit;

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

static void object(Child *child, const char *obstacle, MlirStringRef obstacle_name) {
  child->obstacle = obstacle;
  child->obstacle_name = obstacle_name;
}

static void note_reference(Reference reference, void *data) {
  const Visit *visit = data;
  BRAID_PUSH(visit->child->uses, (SymbolUse){reference, .is_in_body = visit->is_in_body});
}

static MlirWalkResult visit_op(MlirOperation op, void *data) {
  Visit *visit = data;
  Child *child = visit->child;
  visit->is_in_body = visit->function.ptr && visit->function.ptr != op.ptr;
  child->size++;
  child->stub_size += visit->function.ptr == op.ptr ? STUB_SIZE : !visit->is_in_body;
  size_t first_use = child->uses.count;
  unsigned references = braid__op_visit_references(op, note_reference, visit);
  for (size_t i = first_use; i < child->uses.count; i++)
    child->uses.items[i].reads_body = references & READS_BODIES;
  bool is_barred = references & READS_MODULE;
  BRAID_EACH (name, visit->listing->barred)
    is_barred |= name->ptr == mlirOperationGetName(op).ptr;
  if (is_barred)
    object(child, "the module holds ", braid__op_name(op));
  return MlirWalkResultAdvance;
}

static void visit_all(MlirOperation op, Visit *visit) {
  visit->function = braid__stub_drops_body(op) ? op : (MlirOperation){NULL};
  if (!braid__stub_is_of_children(op)) {
    mlirOperationWalk(op, visit_op, visit, MlirWalkPreOrder);
    return;
  }
  visit_op(op, visit);
  BRAID_EACH_CHILD (inner, op)
    visit_all(inner, visit);
}

void braid__symbols_add(ChildMap *map, MlirOperation symbol) {
  Member *member = BRAID_NEW(Member);
  *member = (Member){{braid_op_symbol(symbol).data}, symbol};
  if (braid__child_map_insert(map, &member->entry) != &member->entry)
    free(member);
}

/* C++ and Fortran put a selector for thousands of symbols in one such table. */
static void list_members(Child *child) {
  if (!braid__ref_is(braid__op_name(child->op), "llvm.comdat") || child->uses.count > 0)
    return;
  BRAID_EACH_CHILD (op, child->op)
    braid__symbols_add(&child->members, op);
}

static void visit_child(void *data, size_t index) {
  const Listing *listing = data;
  Child *child = &listing->shards->children.items[index];
  visit_all(child->op, &(Visit){.listing = listing, .child = child});
  list_members(child);
  MlirStringRef symbol = braid_op_symbol(child->op);
  child->entry.key = symbol.data;
  if (symbol.data &&
      braid__child_map_insert(&listing->shards->symbols, &child->entry) != &child->entry)
    object(child, "the module has two symbols named ", symbol);
}

/* A shard has no parent in which to go on looking. */
static void object_to_outer_symbols(Shards *shards, Child *child) {
  if (braid_op_is_symbol_table(child->op))
    return;
  BRAID_EACH (use, child->uses)
    if (!braid__child_map_find(&shards->symbols, use->reference.root.data))
      object(child, "the module names an outer symbol, ", use->reference.root);
}

bool braid__list_children(Shards *shards, Text *why_not) {
  BRAID_EACH_CHILD (op, shards->module) {
    if (!stands_alone(op))
      return braid__refuse_for(why_not, "", braid__op_name(op), " lies loose in the module");
    BRAID_PUSH(shards->children, (Child){.op = op});
  }
  Listing listing = {.shards = shards};
  MlirContext context = mlirOperationGetContext(shards->module);
  for (const char *const *name = shards->rule->unless_ops; name && *name; name++)
    BRAID_PUSH(listing.barred, mlirIdentifierGet(context, braid__ref(*name)));
  /* A trace must not add tasks to the run that it records. */
  braid__split_loop(shards->children.count, visit_child, &listing, shards->is_trial);
  visit_op(shards->module, &(Visit){.listing = &listing, .child = &shards->itself});
  free(listing.barred.items);
  bool is_nested = !mlirOperationIsNull(mlirOperationGetParentOperation(shards->module));
  BRAID_EACH (child, shards->children) {
    if (is_nested)
      object_to_outer_symbols(shards, child);
    if (child->obstacle)
      return braid__refuse_for(why_not, child->obstacle, child->obstacle_name, "");
  }
  return true;
}
