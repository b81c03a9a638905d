/* Giving a shard copies of the symbols that it names, and of those that the copies name in turn.
 *
 * Most are stubs, in which each function's body only returns. A stub is valid, so no pass need know
 * of it. The few ops that read the body of another function are non-local ops, and get it whole. */
#include "bridge/context.h"
#include "split/shards.h"

/* Functions of other kinds are copied whole, since Braid does not know how they return. */
bool braid__stub_drops_body(MlirOperation op) {
  static const char *const functions[] = {"llvm.func", "func.func", "gpu.func", NULL};
  return braid__ref_in(braid__op_name(op), functions) && braid_op_has_callable_body(op);
}

bool braid__stub_is_of_children(MlirOperation op) {
  if (!braid__op_is_module(op) && !braid__ref_is(braid__op_name(op), "gpu.module"))
    return false;
  BRAID_EACH_CHILD (child, op)
    if (mlirOperationGetNumResults(child) > 0)
      return false;
  return true;
}

typedef struct Copier {
  Shards *shards;
  Shard *shard;
  size_t index;
  uint64_t size; /* of all copies so far */
} Copier;

static void add_copy(Copier *copier, Child *child, const Member *member, bool has_bodies) {
  size_t mark = copier->index + 1;
  if (child->shard == copier->index || child->body_copied_to == mark ||
      (child->stub_copied_to == mark && !has_bodies))
    return;
  if (!member)
    *(has_bodies ? &child->body_copied_to : &child->stub_copied_to) = mark;
  copier->size += member ? 1 : has_bodies ? child->size : child->stub_size;
  BRAID_PUSH(copier->shard->copies, (Copy){child, member, has_bodies});
}

static void copy_used_symbols(Copier *copier, const Child *user, bool has_bodies) {
  BRAID_EACH (use, user->uses) {
    if (use->is_in_body && !has_bodies)
      continue;
    Reference reference = use->reference;
    Child *child = (Child *)braid__child_map_find(&copier->shards->symbols, reference.root.data);
    if (!child)
      continue;
    const char *inner = reference.nested.data;
    add_copy(copier, child, inner ? (Member *)braid__child_map_find(&child->members, inner) : NULL,
             use->reads_body);
  }
}

/* In the module's order, and for one child the fullest first. */
static int compare_copies(const void *left, const void *right) {
  const Copy *a = left, *b = right;
  if (a->original != b->original)
    return BRAID_COMPARE(a->original, b->original);
  return a->member != b->member ? BRAID_COMPARE((uintptr_t)a->member, (uintptr_t)b->member)
                                : BRAID_COMPARE(b->has_bodies, a->has_bodies);
}

bool braid__copies_plan(Shards *shards, uint64_t budget) {
  for (size_t i = 0; i < shards->children.count; i++)
    shards->children.items[i].stub_copied_to = shards->children.items[i].body_copied_to = 0;
  Copier copier = {.shards = shards};
  for (; copier.index < shards->list.count && copier.size <= budget; copier.index++) {
    Shard *shard = copier.shard = &shards->list.items[copier.index];
    BRAID_EACH (declaration, shards->declarations)
      add_copy(&copier, *declaration, NULL, false);
    copy_used_symbols(&copier, &shards->itself, false);
    for (size_t i = 0; i < shard->count; i++)
      copy_used_symbols(&copier, &shards->children.items[shard->first + i], true);
    for (size_t i = 0; i < shard->copies.count; i++)
      copy_used_symbols(&copier, shard->copies.items[i].original,
                        shard->copies.items[i].has_bodies);
    BRAID_SORT(shard->copies, compare_copies);
  }
  shards->has_copies = copier.size > 0;
  return copier.size <= budget;
}

static int compare_originals(const void *original, const void *copy) {
  return BRAID_COMPARE((const Child *)original, ((const Copy *)copy)->original);
}

bool braid__has_copy_of(const Shard *shard, const Child *original) {
  return shard->copies.count > 0 && bsearch(original, shard->copies.items, shard->copies.count,
                                            sizeof(Copy), compare_originals);
}

static MlirOperation append(MlirOperation parent, MlirOperation op) {
  mlirBlockAppendOwnedOperation(braid__body_of(parent), op);
  return op;
}

static MlirOperation stub_of(MlirOperation op) {
  if (braid__stub_drops_body(op))
    return braid__function_stub(op);
  if (!braid__stub_is_of_children(op))
    return mlirOperationClone(op);
  MlirOperation stub = braid__op_clone_empty(op);
  BRAID_EACH_CHILD (child, op)
    append(stub, stub_of(child));
  return stub;
}

/* Copies one child, as the run of entries from `copy` on asks, and returns the end of that run. */
static const Copy *make_copy(MlirOperation shard_op, const Copy *copy, const Copy *end) {
  const Copy *first = copy;
  MlirOperation original = first->original->op;
  MlirOperation made = append(shard_op, first->member       ? braid__op_clone_empty(original)
                                        : first->has_bodies ? mlirOperationClone(original)
                                                            : stub_of(original));
  for (; copy != end && copy->original == first->original; copy++)
    if (first->member && (copy == first || copy->member != copy[-1].member))
      append(made, mlirOperationClone(copy->member->op));
  return copy;
}

static MlirOperation add_separator(MlirOperation shard_op) {
  return append(shard_op,
                mlirModuleGetOperation(mlirModuleCreateEmpty(mlirOperationGetLocation(shard_op))));
}

void braid__copies_make(Shards *shards, size_t index) {
  Shard *shard = &shards->list.items[index];
  shard->op = braid__op_clone_empty(shards->module);
  if (shard->copies.count == 0)
    return;
  const Copy *copy = shard->copies.items, *end = copy + shard->copies.count;
  for (; copy != end && copy->original->shard < index; shard->num_early_copies++)
    copy = make_copy(shard->op, copy, end);
  if (shard->num_early_copies > 0)
    shard->front_separator = add_separator(shard->op);
  if (copy != end)
    shard->back_separator = add_separator(shard->op);
  while (copy != end)
    copy = make_copy(shard->op, copy, end);
}

/* Moves `*op` on to the separator, if there should be one, and returns whether it is there. */
static bool reach_separator(MlirOperation *op, MlirOperation separator) {
  if (mlirOperationIsNull(separator))
    return true;
  while (op->ptr && op->ptr != separator.ptr)
    *op = mlirOperationGetNextInBlock(*op);
  return op->ptr && braid__op_is_module(*op);
}

bool braid__separators_remain(const Shard *shard) {
  MlirOperation op = braid_op_first_child(shard->op);
  return reach_separator(&op, shard->front_separator) &&
         reach_separator(&op, shard->back_separator);
}

static MlirOperation skip(MlirOperation op, size_t count) {
  while (count-- > 0)
    op = mlirOperationGetNextInBlock(op);
  return op;
}

void braid__separators_find(Shard *shard) {
  if (shard->num_early_copies > 0)
    shard->front_separator = skip(braid_op_first_child(shard->op), shard->num_early_copies);
  shard->back_separator = skip(braid__first_own_child(shard), shard->count);
}

MlirOperation braid__first_own_child(const Shard *shard) {
  return shard->front_separator.ptr ? mlirOperationGetNextInBlock(shard->front_separator)
                                    : braid_op_first_child(shard->op);
}

uint64_t braid__copies_size(const Shard *shard) {
  uint64_t size = 0;
  MlirOperation own = braid__first_own_child(shard);
  for (MlirOperation op = braid_op_first_child(shard->op); op.ptr != own.ptr;
       op = mlirOperationGetNextInBlock(op))
    size += braid__op_count(op);
  for (MlirOperation op = shard->back_separator; op.ptr; op = mlirOperationGetNextInBlock(op))
    size += braid__op_count(op);
  return size;
}
