#include "bridge/effects.h"
#include "bridge/traits.h"
#include "passes/outline/outline.h"

enum {
  /* An op on so few elements is better compiled with its neighbours, and a constant with so few is
   * often one that its user must be able to see, such as a permutation. */
  FEW_ELEMENTS = 16,
  /* A piece copies a chain of views, so a longer one would make the work quadratic. */
  MAX_VIEW_DEPTH = 8,
};

bool braid__has_operand(MlirOperation op, bool (*has)(MlirType)) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    if (has(mlirValueGetType(mlirOperationGetOperand(op, i))))
      return true;
  return false;
}

bool braid__has_result(MlirOperation op, bool (*has)(MlirType)) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    if (has(mlirValueGetType(mlirOperationGetResult(op, i))))
      return true;
  return false;
}

static bool is_array(MlirType type) { return braid__is_buffer(type) || mlirTypeIsATensor(type); }

static bool is_large_array(MlirType type) {
  if (!is_array(type) || !mlirShapedTypeHasStaticShape(type))
    return is_array(type);
  int64_t elements = 1;
  for (intptr_t i = 0; i < mlirShapedTypeGetRank(type) && elements <= FEW_ELEMENTS; i++)
    elements *= BRAID_MIN(mlirShapedTypeGetDimSize(type, i), FEW_ELEMENTS + 1);
  return elements > FEW_ELEMENTS;
}

static bool is_foreign(MlirType type) { return !braid__is_builtin(type); }

static bool is_plain(MlirOperation op) {
  return mlirOperationGetNumRegions(op) == 0 && mlirOperationGetNumResults(op) > 0 &&
         braid__op_effects(op, NULL, NULL) == 0;
}

static bool is_shallow_view(MlirOperation op) {
  for (int depth = 0; depth <= MAX_VIEW_DEPTH; depth++) {
    MlirValue source = op.ptr ? braid__op_view_source(op) : (MlirValue){NULL};
    if (mlirValueIsNull(source) || !braid__is_buffer(mlirValueGetType(source)))
      return depth > 0;
    op = braid__definer_of(source);
  }
  return false;
}

bool braid__is_copied(MlirOperation op) {
  if (!is_plain(op))
    return false;
  if (braid__op_is_constant(op))
    return !braid__has_result(op, is_large_array);
  return is_shallow_view(op) ||
         braid__ref_in(braid__op_name(op), LIST("memref.dim", "tensor.empty"));
}

bool braid__is_weights(MlirOperation op) {
  return mlirOperationGetNumOperands(op) == 0 && is_plain(op) && !braid__is_copied(op) &&
         (braid__op_is_constant(op) || braid__ref_is(braid__op_name(op), "memref.get_global"));
}

uint64_t braid__weight_of_passing(MlirType type) {
  return 1 + (is_array(type) && mlirShapedTypeHasRank(type) ? (uint64_t)mlirShapedTypeGetRank(type)
                                                            : 0);
}

typedef struct Survey {
  MlirOperation root;
  uint64_t weight;
  bool has_kernel;
  bool needs_place; /* some op would mean something else in another function */
} Survey;

static bool is_scoped_within(MlirOperation op, MlirOperation root) {
  while (op.ptr != root.ptr)
    if (braid__op_is_allocation_scope(op = mlirOperationGetParentOperation(op)))
      return true;
  return false;
}

static bool returns_twice(MlirAttribute callee) {
  MlirStringRef name = mlirSymbolRefAttrGetLeafReference(callee);
  return memmem(name.data, name.length, "setjmp", strlen("setjmp")) ||
         braid__ref_in(name, LIST("vfork", "getcontext"));
}

/* An op that does not say what it does may allocate on the stack, if it gives some kind of pointer.
 * LLVM's intrinsics include those for the stack, variadic arguments and coroutines. */
static bool needs_frame(MlirOperation op, MlirOperation root) {
  unsigned effects = braid__op_effects(op, NULL, NULL);
  MlirAttribute callee;
  if (braid__call_callee(op, &callee))
    return !mlirAttributeIsNull(callee) && returns_twice(callee);
  if (effects & EFFECT_UNKNOWN)
    return !braid_op_is_registered(op) || braid__has_result(op, is_foreign) ||
           braid__ref_starts_with(braid__op_name(op), "llvm.intr.");
  return (effects & EFFECT_ALLOCATE_ON_STACK) && !is_scoped_within(op, root);
}

static MlirStringRef dialect_of(MlirOperation op) {
  MlirStringRef name = braid__op_name(op);
  return mlirStringRefCreate(name.data, strcspn(name.data, "."));
}

/* Their ops ask nothing of where they are, or of where a value comes from. */
static bool is_of_plain_dialect(MlirOperation op) {
  return braid__ref_in(dialect_of(op), LIST("affine", "arith", "complex", "func", "linalg", "math",
                                            "memref", "scf", "tensor", "tosa", "vector"));
}

static bool lies_in(MlirOperation op, MlirOperation root) {
  while (op.ptr && op.ptr != root.ptr)
    op = mlirOperationGetParentOperation(op);
  return op.ptr;
}

/* OpenMP and OpenACC write a clause as an op that gives a pointer, and the directive reads that op.
 */
static bool needs_definer(MlirOperation op, MlirOperation root) {
  if (is_of_plain_dialect(op) || is_plain(op))
    return false;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue operand = mlirOperationGetOperand(op, i);
    MlirOperation definer = braid__definer_of(operand);
    MlirType type = mlirValueGetType(operand);
    if (definer.ptr && (braid__is_buffer(type) || is_foreign(type)) &&
        mlirStringRefEqual(dialect_of(definer), dialect_of(op)) && !lies_in(definer, root))
      return true;
  }
  return false;
}

static MlirWalkResult survey_op(MlirOperation op, void *data) {
  Survey *survey = data;
  MlirAttribute callee;
  bool is_call = braid__call_callee(op, &callee);
  intptr_t operands = mlirOperationGetNumOperands(op), results = mlirOperationGetNumResults(op);
  survey->weight++;
  for (intptr_t i = 0; i < operands + results; i++) {
    MlirType type = mlirValueGetType(i < operands ? mlirOperationGetOperand(op, i)
                                                  : mlirOperationGetResult(op, i - operands));
    survey->weight += is_call || is_array(type) ? braid__weight_of_passing(type) : 0;
  }
  survey->has_kernel |= mlirOperationGetNumRegions(op) > 0 &&
                        (braid__op_is_loop(op) || braid__has_operand(op, is_large_array) ||
                         braid__has_result(op, is_large_array));
  survey->needs_place |= needs_frame(op, survey->root) || needs_definer(op, survey->root);
  return MlirWalkResultAdvance;
}

static Survey survey_of(MlirOperation op) {
  Survey survey = {.root = op};
  mlirOperationWalk(op, survey_op, &survey, MlirWalkPreOrder);
  return survey;
}

uint64_t braid__weight_of(MlirOperation op) { return survey_of(op).weight; }

bool braid__may_outline_inside(MlirOperation op) {
  if (!braid__ref_in(braid__op_name(op), LIST("scf.for", "scf.while", "scf.if", "scf.index_switch",
                                              "scf.execute_region", "affine.for", "affine.if")))
    return false;
  BRAID_EACH_CHILD (child, op)
    if (mlirOperationGetNumRegions(child) > 0 && survey_of(child).has_kernel)
      return true;
  return false;
}

/* At the top of a function, an op's parent is a func.func before and after it moves. In a loop, an
 * op of another dialect may need that loop, and an affine op may need to see how an index is made.
 */
static bool may_leave_loop(MlirOperation op) {
  return !braid__has_result(op, mlirTypeIsAIndex) && is_of_plain_dialect(op);
}

static OpKind kind_of(MlirOperation op, const Survey *survey, bool is_nested) {
  if (braid__is_copied(op))
    return OP_COPIED;
  if (braid__is_weights(op))
    return OP_WEIGHTS;
  unsigned effects = mlirOperationGetNumRegions(op) > 0 ? 0 : braid__op_effects(op, NULL, NULL);
  if (effects == EFFECT_ALLOCATE_ON_STACK)
    return OP_ON_STACK;
  if (survey->needs_place || braid__op_is_terminator(op) || braid_op_symbol(op).data ||
      (is_nested && !may_leave_loop(op)))
    return OP_PINNED;
  if (braid__has_result(op, braid__is_buffer))
    return effects == EFFECT_ALLOCATE && mlirOperationGetNumResults(op) == 1 ? OP_ALLOCATES
                                                                             : OP_PINNED;
  /* Bufferization must see which buffer such a tensor stands for. */
  bool wraps_buffer =
      braid__has_operand(op, braid__is_buffer) && braid__has_result(op, mlirTypeIsATensor);
  return wraps_buffer ? OP_PINNED : OP_MOVES;
}

void braid__erase_unused(MlirBlock block) {
  OpPath ops = {0};
  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    BRAID_PUSH(ops, op);
  while (ops.count > 0) {
    MlirOperation op = ops.items[--ops.count];
    if (!braid__op_has_uses(op) && (braid__is_copied(op) || braid__is_weights(op)))
      mlirOperationDestroy(op);
  }
  free(ops.items);
}

static Slot *slot_of(Listing *listing, MlirOperation op) {
  return op.ptr ? (Slot *)braid__child_map_find(&listing->by_op, op.ptr) : NULL;
}

Slot *braid__slot_defining(Listing *listing, MlirValue value) {
  return slot_of(listing, braid__definer_of(value));
}

/* A user in another block comes after every slot. */
static size_t last_use_by(Listing *listing, MlirOperation user) {
  while (user.ptr && !mlirBlockEqual(mlirOperationGetBlock(user), listing->block))
    user = mlirOperationGetParentOperation(user);
  const Slot *slot = slot_of(listing, user);
  if (!slot)
    return listing->slots.count;
  return slot->kind == OP_COPIED ? slot->last_use : (size_t)(slot - listing->slots.items);
}

static void find_last_use(Listing *listing, Slot *slot) {
  for (intptr_t i = 0; i < mlirOperationGetNumResults(slot->op); i++)
    for (MlirOpOperand use = mlirValueGetFirstUse(mlirOperationGetResult(slot->op, i));
         !mlirOpOperandIsNull(use); use = mlirOpOperandGetNextUse(use)) {
      size_t last = last_use_by(listing, mlirOpOperandGetOwner(use));
      slot->last_use = BRAID_MAX(slot->last_use, last);
    }
}

void braid__listing_fill(Listing *listing) {
  for (MlirOperation op = mlirBlockGetFirstOperation(listing->block); op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    Survey survey = survey_of(op);
    OpKind kind = kind_of(op, &survey, listing->is_nested);
    BRAID_PUSH(
        listing->slots,
        (Slot){
            {op.ptr}, op, kind, survey.weight, .is_kernel = kind == OP_MOVES && survey.has_kernel});
    listing->weight += survey.weight;
  }
  BRAID_EACH (slot, listing->slots)
    braid__child_map_insert(&listing->by_op, &slot->entry);
  for (size_t i = listing->slots.count; i-- > 0;)
    find_last_use(listing, &listing->slots.items[i]);
}

void braid__listing_clear(Listing *listing) {
  braid__child_map_drain(&listing->by_op, NULL, NULL);
  free(listing->slots.items);
  *listing = (Listing){listing->function, listing->symbols, listing->block,
                       .is_nested = listing->is_nested};
}
