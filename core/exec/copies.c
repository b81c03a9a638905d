/* Lending a shard copies of the symbols that it names, and of those that the copies name in turn.
 *
 * Most are stubs, in which each function's body only returns. A stub is valid, so no pass need know
 * of it. The few ops that read the body of another function are far readers, and get it whole. */
#include "bridge/context.h"
#include "exec/shards.h"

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

typedef struct Lender {
  Shards *shards;
  Shard *shard;
  size_t index;
  uint64_t size; /* of all copies so far */
} Lender;

static void lend(Lender *lender, Child *child, const Member *member, bool has_bodies) {
  size_t mark = lender->index + 1;
  if (child->shard == lender->index || child->body_lent_to == mark ||
      (child->stub_lent_to == mark && !has_bodies))
    return;
  if (!member)
    *(has_bodies ? &child->body_lent_to : &child->stub_lent_to) = mark;
  lender->size += member ? 1 : has_bodies ? child->size : child->stub_size;
  BRAID_PUSH(lender->shard->copies, (Copy){child, member, has_bodies});
}

static void lend_mentioned(Lender *lender, const Child *user, bool has_bodies) {
  BRAID_EACH (mention, user->mentions) {
    if (mention->is_in_body && !has_bodies)
      continue;
    Reference reference = mention->reference;
    Child *child = (Child *)braid__child_map_find(&lender->shards->symbols, reference.root.data);
    if (!child)
      continue;
    const char *inner = reference.nested.data;
    lend(lender, child, inner ? (Member *)braid__child_map_find(&child->members, inner) : NULL,
         mention->reads_body);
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
    shards->children.items[i].stub_lent_to = shards->children.items[i].body_lent_to = 0;
  Lender lender = {.shards = shards};
  for (; lender.index < shards->list.count && lender.size <= budget; lender.index++) {
    Shard *shard = lender.shard = &shards->list.items[lender.index];
    BRAID_EACH (declaration, shards->declarations)
      lend(&lender, *declaration, NULL, false);
    lend_mentioned(&lender, &shards->itself, false);
    for (size_t i = 0; i < shard->count; i++)
      lend_mentioned(&lender, &shards->children.items[shard->first + i], true);
    for (size_t i = 0; i < shard->copies.count; i++)
      lend_mentioned(&lender, shard->copies.items[i].original, shard->copies.items[i].has_bodies);
    BRAID_SORT(shard->copies, compare_copies);
  }
  shards->has_copies = lender.size > 0;
  return lender.size <= budget;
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
  MlirOperation stub = braid__op_shell(op);
  BRAID_EACH_CHILD (child, op)
    append(stub, stub_of(child));
  return stub;
}

/* Copies one child, as the run of entries from `copy` on asks, and returns the end of that run. */
static const Copy *make_copy(MlirOperation shell, const Copy *copy, const Copy *end) {
  const Copy *first = copy;
  MlirOperation original = first->original->op;
  MlirOperation made = append(shell, first->member       ? braid__op_shell(original)
                                     : first->has_bodies ? mlirOperationClone(original)
                                                         : stub_of(original));
  for (; copy != end && copy->original == first->original; copy++)
    if (first->member && (copy == first || copy->member != copy[-1].member))
      append(made, mlirOperationClone(copy->member->op));
  return copy;
}

static MlirOperation add_fence(MlirOperation shell) {
  return append(shell,
                mlirModuleGetOperation(mlirModuleCreateEmpty(mlirOperationGetLocation(shell))));
}

void braid__copies_make(Shards *shards, size_t index) {
  Shard *shard = &shards->list.items[index];
  shard->shell = braid__op_shell(shards->module);
  if (shard->copies.count == 0)
    return;
  const Copy *copy = shard->copies.items, *end = copy + shard->copies.count;
  for (; copy != end && copy->original->shard < index; shard->num_early_copies++)
    copy = make_copy(shard->shell, copy, end);
  if (shard->num_early_copies > 0)
    shard->front_fence = add_fence(shard->shell);
  if (copy != end)
    shard->back_fence = add_fence(shard->shell);
  while (copy != end)
    copy = make_copy(shard->shell, copy, end);
}

/* Moves `*op` on to the fence, if there should be one, and returns whether it is there. */
static bool reach_fence(MlirOperation *op, MlirOperation fence) {
  if (mlirOperationIsNull(fence))
    return true;
  while (op->ptr && op->ptr != fence.ptr)
    *op = mlirOperationGetNextInBlock(*op);
  return op->ptr && braid__op_is_module(*op);
}

bool braid__fences_stand(const Shard *shard) {
  MlirOperation op = braid_op_first_child(shard->shell);
  return reach_fence(&op, shard->front_fence) && reach_fence(&op, shard->back_fence);
}

static MlirOperation skip(MlirOperation op, size_t count) {
  while (count-- > 0)
    op = mlirOperationGetNextInBlock(op);
  return op;
}

void braid__fences_find(Shard *shard) {
  if (shard->num_early_copies > 0)
    shard->front_fence = skip(braid_op_first_child(shard->shell), shard->num_early_copies);
  shard->back_fence = skip(braid__first_own_child(shard), shard->count);
}

MlirOperation braid__first_own_child(const Shard *shard) {
  return shard->front_fence.ptr ? mlirOperationGetNextInBlock(shard->front_fence)
                                : braid_op_first_child(shard->shell);
}

uint64_t braid__copies_size(const Shard *shard) {
  uint64_t size = 0;
  MlirOperation own = braid__first_own_child(shard);
  for (MlirOperation op = braid_op_first_child(shard->shell); op.ptr != own.ptr;
       op = mlirOperationGetNextInBlock(op))
    size += braid__op_count(op);
  for (MlirOperation op = shard->back_fence; op.ptr; op = mlirOperationGetNextInBlock(op))
    size += braid__op_count(op);
  return size;
}
