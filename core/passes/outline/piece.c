#include "bridge/cloning.h"
#include "bridge/context.h"
#include "bridge/effects.h"
#include "bridge/traits.h"
#include "passes/outline/outline.h"

#include <fnmatch.h>
#include <mlir-c/Dialect/LLVM.h>

/* A run must be this many times the weight of its call. Less would gain little, and cost time when
 * the program runs. */
enum { MIN_GAIN = 4 };

static Slot *slot_at(const Piece *piece, size_t index) {
  return &piece->listing->slots.items[index];
}

static bool is_member(const Slot *slot) {
  return (slot->kind == OP_MOVES || slot->kind == OP_ALLOCATES) && !slot->stays;
}

/* The call takes the place of the range's last op, so what stays must not need what moves. Returns
 * false if it does. */
static bool find_members(const Piece *piece) {
  for (size_t i = piece->end; i-- > piece->first;) {
    Slot *slot = slot_at(piece, i);
    slot->stays |=
        slot->kind == OP_ON_STACK || (slot->kind == OP_ALLOCATES && slot->last_use >= piece->end);
    if (!slot->stays)
      continue;
    if (slot->kind == OP_MOVES &&
        (mlirOperationGetNumRegions(slot->op) > 0 || braid__op_effects(slot->op, NULL, NULL)))
      return false;
    for (intptr_t j = 0; j < mlirOperationGetNumOperands(slot->op); j++) {
      Slot *needed = braid__slot_defining(piece->listing, mlirOperationGetOperand(slot->op, j));
      if (needed && needed >= slot_at(piece, piece->first))
        needed->stays = true;
    }
  }
  return true;
}

/* The body */

typedef struct Builder {
  Piece *piece;
  MlirBlock body;
  Mapping *mapping;
  bool writes_result; /* it is one linalg op with one result */
} Builder;

/* Bufferization takes what a call returns for a buffer that may be written, and that shares memory
 * with nothing but the call's operands. Later passes could make a result a constant, or a view of
 * another result, so it is copied. The result of one linalg op that sees no constant is safe as it
 * is. */
static MlirValue result_for(const Builder *builder, MlirValue output) {
  MlirValue value = braid__mapping_get(builder->mapping, output);
  MlirType type = mlirValueGetType(value);
  if (!mlirTypeIsATensor(type) || builder->writes_result ||
      !braid__context_has_loaded(mlirTypeGetContext(type), braid__ref("bufferization")))
    return value;
  MlirNamedAttribute segments =
      braid__named("operandSegmentSizes",
                   mlirDenseI32ArrayGet(mlirTypeGetContext(type), 3, (int32_t[]){0, 1, 0}));
  MlirOperationState state =
      mlirOperationStateGet(braid__ref("bufferization.alloc_tensor"), mlirValueGetLocation(value));
  mlirOperationStateAddAttributes(&state, 1, &segments);
  mlirOperationStateAddOperands(&state, 1, &value);
  mlirOperationStateAddResults(&state, 1, &type);
  MlirOperation copy = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(builder->body, copy);
  return mlirOperationGetResult(copy, 0);
}

static bool is_copied_in(const Builder *builder, MlirOperation op) {
  if (builder->writes_result && braid__op_is_constant(op) &&
      braid__has_result(op, mlirTypeIsATensor))
    return false;
  return braid__is_copied(op) || (builder->piece->has_weights && braid__is_weights(op));
}

static void supply(MlirValue value, void *data);

static void copy_op(Builder *builder, MlirOperation op) {
  braid__op_visit_inputs(op, supply, builder);
  mlirBlockAppendOwnedOperation(builder->body, braid__op_clone_mapped(op, builder->mapping));
}

static void supply(MlirValue value, void *data) {
  Builder *builder = data;
  if (!mlirValueIsNull(braid__mapping_get(builder->mapping, value)))
    return;
  MlirOperation op = braid__definer_of(value);
  if (op.ptr && is_copied_in(builder, op)) {
    copy_op(builder, op);
    return;
  }
  BRAID_PUSH(builder->piece->inputs, value);
  braid__mapping_set(builder->mapping, value,
                     mlirBlockAddArgument(builder->body, mlirValueGetType(value),
                                          braid__plain_location(mlirValueGetLocation(value))));
}

/* Returns the weight of what it has moved. */
static uint64_t fill_body(Piece *piece, MlirBlock body, MlirLocation location) {
  MlirOperation first = slot_at(piece, piece->first)->op;
  Builder builder = {piece, body, braid__mapping_create(),
                     piece->is_kernel && mlirOperationGetNumResults(first) == 1 &&
                         braid__ref_starts_with(braid__op_name(first), "linalg.")};
  Values returned = {0};
  uint64_t weight = 0;
  for (size_t i = piece->first; i < piece->end; i++) {
    const Slot *slot = slot_at(piece, i);
    if (!is_member(slot))
      continue;
    copy_op(&builder, slot->op);
    weight += slot->weight;
    for (intptr_t j = 0; slot->last_use >= piece->end && j < mlirOperationGetNumResults(slot->op);
         j++)
      BRAID_PUSH(piece->outputs, mlirOperationGetResult(slot->op, j));
  }
  BRAID_EACH (output, piece->outputs)
    BRAID_PUSH(returned, result_for(&builder, *output));
  MlirOperationState state = mlirOperationStateGet(braid__ref("func.return"), location);
  mlirOperationStateAddOperands(&state, (intptr_t)returned.count, returned.items);
  mlirBlockAppendOwnedOperation(body, mlirOperationCreate(&state));
  free(returned.items);
  braid__mapping_destroy(builder.mapping);
  return weight;
}

/* The signature */

/* Some dialects have types, such as tokens, that no function may take. An unranked tensor could
 * not be copied. */
static bool may_be_passed(const Piece *piece, MlirType type) {
  if (braid__is_builtin(type))
    return !mlirTypeIsAUnrankedTensor(type);
  MlirType giant = mlirTypeAttrGetValue(
      mlirOperationGetAttributeByName(piece->listing->function, braid__ref("function_type")));
  intptr_t inputs = mlirFunctionTypeGetNumInputs(giant);
  for (intptr_t i = 0; i < inputs + mlirFunctionTypeGetNumResults(giant); i++) {
    MlirType passed = i < inputs ? mlirFunctionTypeGetInput(giant, i)
                                 : mlirFunctionTypeGetResult(giant, i - inputs);
    if (mlirTypeIDEqual(mlirTypeGetTypeID(passed), mlirTypeGetTypeID(type)))
      return true;
  }
  return false;
}

static bool is_worth_a_call(const Piece *piece, uint64_t weight) {
  uint64_t call = 1;
  const Values *lists[] = {&piece->inputs, &piece->outputs};
  for (size_t i = 0; i < BRAID_COUNT(lists); i++)
    BRAID_EACH (value, *lists[i]) {
      if (!may_be_passed(piece, mlirValueGetType(*value)))
        return false;
      call += braid__weight_of_passing(mlirValueGetType(*value));
    }
  return piece->is_kernel || weight >= MIN_GAIN * call;
}

typedef BRAID_ARRAY(MlirType) Types;

static Types types_of(const Values *values) {
  Types types = {0};
  BRAID_EACH (value, *values)
    BRAID_PUSH(types, mlirValueGetType(*value));
  return types;
}

static MlirAttribute type_of_function(const Piece *piece, MlirBlock body, MlirContext context) {
  Types inputs = {0}, results = types_of(&piece->outputs);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(body); i++)
    BRAID_PUSH(inputs, mlirValueGetType(mlirBlockGetArgument(body, i)));
  MlirType type = mlirFunctionTypeGet(context, (intptr_t)inputs.count, inputs.items,
                                      (intptr_t)results.count, results.items);
  free(inputs.items);
  free(results.items);
  return mlirTypeAttrGet(type);
}

/* These say what code to make for the giant's ops, wherever those are. */
static bool is_inherited(MlirStringRef name) {
  for (const char *const *pattern = LIST("*target_*", "*tune_cpu", "*_fp_math*", "*fp_contract",
                                         "*vscale_range", "*frame_pointer", "*uwtable*");
       *pattern; pattern++)
    if (fnmatch(*pattern, name.data, 0) == 0)
      return true;
  return false;
}

/* LLVM's flags for the giant, with `noinline` in place of any other about inlining. */
static MlirAttribute flags_for_llvm(MlirOperation giant, MlirContext context) {
  BRAID_ARRAY(MlirAttribute) flags = {0};
  BRAID_PUSH(flags, mlirStringAttrGet(context, braid__ref("noinline")));
  MlirAttribute own = mlirOperationGetAttributeByName(giant, braid__ref("passthrough"));
  for (intptr_t i = 0;
       own.ptr && mlirAttributeIsAArray(own) && i < mlirArrayAttrGetNumElements(own); i++) {
    MlirAttribute flag = mlirArrayAttrGetElement(own, i);
    if (mlirAttributeIsAArray(flag) ||
        (mlirAttributeIsAString(flag) &&
         braid__ref_in(mlirStringAttrGetValue(flag),
                       LIST("optnone", "optsize", "minsize", "strictfp"))))
      BRAID_PUSH(flags, flag);
  }
  MlirAttribute list = mlirArrayAttrGet(context, (intptr_t)flags.count, flags.items);
  free(flags.items);
  return list;
}

/* Lowering gives a private function external linkage unless it is told otherwise. */
static MlirOperation make_function(Piece *piece, MlirRegion region, MlirLocation location) {
  MlirOperation giant = piece->listing->function;
  MlirContext context = mlirOperationGetContext(giant);
  MlirBlock body = mlirRegionGetFirstBlock(region);
  MlirAttribute unit = mlirUnitAttrGet(context), arguments = braid__buffers_receive(piece, body);
  const MlirNamedAttribute own[] = {
      braid__named("sym_name", mlirStringAttrGet(context, braid__ref("piece"))),
      braid__named("sym_visibility", mlirStringAttrGet(context, braid__ref("private"))),
      braid__named("function_type", type_of_function(piece, body, context)),
      braid__named("arg_attrs", arguments),
      braid__named("no_inline", unit),
      braid__named("passthrough", flags_for_llvm(giant, context)),
      braid__named("llvm.linkage", mlirLLVMLinkageAttrGet(context, MlirLLVMLinkageInternal)),
      braid__named("llvm.bareptr", unit)};
  MlirOperationState state = mlirOperationStateGet(braid__ref("func.func"), location);
  mlirOperationStateAddAttributes(&state, (intptr_t)BRAID_COUNT(own) - !piece->is_bare, own);
  for (intptr_t i = 0; i < mlirOperationGetNumDiscardableAttributes(giant); i++) {
    MlirNamedAttribute attribute = mlirOperationGetDiscardableAttribute(giant, i);
    if (is_inherited(mlirIdentifierStr(attribute.name)))
      mlirOperationStateAddAttributes(&state, 1, &attribute);
  }
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  return mlirOperationCreate(&state);
}

void braid__piece_build(Piece *piece) {
  if (!find_members(piece))
    return;
  MlirLocation location =
      braid__plain_location(mlirOperationGetLocation(slot_at(piece, piece->first)->op));
  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, mlirBlockCreate(0, NULL, NULL));
  if (!is_worth_a_call(piece, fill_body(piece, mlirRegionGetFirstBlock(region), location))) {
    mlirRegionDestroy(region);
    return;
  }
  piece->function = make_function(piece, region, location);
  piece->hash = braid__op_hash_alike(piece->function);
}

/* The call */

static MlirOperation add_call(const Piece *piece, MlirOperation callee) {
  MlirOperation last = slot_at(piece, piece->end - 1)->op,
                place = mlirOperationGetNextInBlock(last);
  Values operands = {0};
  BRAID_EACH (input, piece->inputs)
    braid__buffers_pass(piece, *input, place, &operands);
  Types results = types_of(&piece->outputs);
  MlirNamedAttribute name = braid__named(
      "callee", mlirFlatSymbolRefAttrGet(mlirOperationGetContext(last), braid_op_symbol(callee)));
  MlirOperationState state =
      mlirOperationStateGet(braid__ref("func.call"), mlirOperationGetLocation(last));
  mlirOperationStateAddAttributes(&state, 1, &name);
  mlirOperationStateAddOperands(&state, (intptr_t)operands.count, operands.items);
  mlirOperationStateAddResults(&state, (intptr_t)results.count, results.items);
  MlirOperation call = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperationBefore(piece->listing->block, place, call);
  free(operands.items);
  free(results.items);
  return call;
}

/* A view that later ops use may need one of the call's results. */
void braid__piece_replace(const Piece *piece, MlirOperation callee) {
  MlirOperation call = add_call(piece, callee);
  for (size_t i = 0; i < piece->outputs.count; i++)
    mlirValueReplaceAllUsesOfWith(piece->outputs.items[i],
                                  mlirOperationGetResult(call, (intptr_t)i));
  for (size_t i = piece->end; i-- > piece->first;) {
    const Slot *slot = slot_at(piece, i);
    if (is_member(slot) || (slot->kind == OP_COPIED && !braid__op_has_uses(slot->op)))
      mlirOperationDestroy(slot->op);
    else if (slot->kind == OP_COPIED && !slot->stays)
      mlirOperationMoveAfter(slot->op, call);
  }
}
