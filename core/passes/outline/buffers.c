/* How a piece takes its buffers.
 *
 * Lowering passes a memref as a descriptor of up to a dozen scalars, and can say nothing of what it
 * aliases. A piece would then be slow to compile, and slower to run than its ops were in the giant,
 * where LLVM saw each buffer come from `malloc`. A *bare* piece instead takes one pointer for each
 * buffer, marked `noalias` where that is known, and an integer for each part of the layout that is
 * dynamic. It loses the pointer that `free` needs, so it must only use the buffers' contents. */
#include "bridge/effects.h"
#include "bridge/traits.h"
#include "passes/outline/outline.h"

/* What a buffer is a view of. */
static MlirValue root_of(MlirValue value) {
  for (MlirOperation op; (op = braid__definer_of(value)).ptr && braid__op_view_source(op).ptr;)
    value = braid__op_view_source(op);
  return value;
}

static bool is_new(MlirValue root) {
  MlirOperation op = braid__definer_of(root);
  unsigned effects = op.ptr ? braid__op_effects(op, NULL, NULL) : 0;
  return effects == EFFECT_ALLOCATE || effects == EFFECT_ALLOCATE_ON_STACK;
}

static bool is_argument_of(MlirValue value, MlirBlock block) {
  return mlirValueIsABlockArgument(value) &&
         mlirBlockEqual(mlirBlockArgumentGetOwner(value), block);
}

static bool has_attribute(MlirOperation op, const char *name) {
  return op.ptr && !mlirAttributeIsNull(mlirOperationGetAttributeByName(op, braid__ref(name)));
}

/* What the body does */

typedef struct Conduct {
  const Piece *piece;
  MlirBlock body;
  bool needs_descriptors;
  bool strays; /* it may reach memory by other means than its buffers */
} Conduct;

static void note_effect(unsigned effect, MlirValue value, void *data) {
  Conduct *conduct = data;
  MlirValue root = mlirValueIsNull(value) ? value : root_of(value);
  if (root.ptr && is_new(root))
    return;
  conduct->needs_descriptors |= effect == EFFECT_FREE;
  conduct->strays |= !root.ptr || !is_argument_of(root, conduct->body) ||
                     !braid__is_buffer(mlirValueGetType(root));
}

static bool may_hold_descriptor(MlirType type) {
  if (!braid__is_buffer(type))
    return !braid__is_builtin(type) || mlirTypeIsATensor(type);
  MlirType element = mlirShapedTypeGetElementType(type);
  return braid__is_buffer(element) || !braid__is_builtin(element);
}

static bool calls_bare_function(const Piece *piece, MlirOperation op) {
  MlirAttribute callee;
  return braid__call_callee(op, &callee) && !mlirAttributeIsNull(callee) &&
         has_attribute(mlirSymbolTableLookup(piece->listing->symbols,
                                             mlirSymbolRefAttrGetRootReference(callee)),
                       "llvm.bareptr");
}

static MlirWalkResult note_op(MlirOperation op, void *data) {
  Conduct *conduct = data;
  bool is_unknown = braid__op_effects(op, note_effect, conduct) & EFFECT_UNKNOWN;
  conduct->strays |= is_unknown;
  if (braid__has_operand(op, braid__is_buffer) && !calls_bare_function(conduct->piece, op))
    conduct->needs_descriptors |= is_unknown || braid__has_operand(op, may_hold_descriptor) ||
                                  braid__has_result(op, may_hold_descriptor);
  return MlirWalkResultAdvance;
}

/* Aliasing */

/* Returns the memref.global that the value is, or null. */
static MlirOperation global_of(const Piece *piece, MlirValue value) {
  MlirOperation op = braid__definer_of(value);
  if (!op.ptr || !braid__ref_is(braid__op_name(op), "memref.get_global"))
    return (MlirOperation){NULL};
  return mlirSymbolTableLookup(
      piece->listing->symbols,
      mlirFlatSymbolRefAttrGetValue(mlirOperationGetAttributeByName(op, braid__ref("name"))));
}

static bool is_parameter(const Piece *piece, MlirValue value) {
  return is_argument_of(value, braid__body_of(piece->listing->function));
}

static bool is_declared_noalias(const Piece *piece, MlirValue value) {
  MlirAttribute all =
      mlirOperationGetAttributeByName(piece->listing->function, braid__ref("arg_attrs"));
  return all.ptr && is_parameter(piece, value) &&
         mlirDictionaryAttrGetElementByName(
             mlirArrayAttrGetElement(all, mlirBlockArgumentGetArgNumber(value)),
             braid__ref("llvm.noalias"))
             .ptr;
}

/* Whether nothing that is written through one of two inputs can be seen through the other. */
static bool are_apart(const Piece *piece, MlirValue a, MlirValue b) {
  MlirOperation global = global_of(piece, a), other = global_of(piece, b);
  if (has_attribute(global, "constant") || (global.ptr && other.ptr && global.ptr != other.ptr))
    return true;
  return (is_new(a) || is_declared_noalias(piece, a)) &&
         (is_new(b) || other.ptr || is_parameter(piece, b));
}

static bool is_noalias(const Piece *piece, MlirValue input) {
  BRAID_EACH (other, piece->inputs)
    if (other->ptr != input.ptr && braid__is_buffer(mlirValueGetType(*other)) &&
        !are_apart(piece, input, *other) && !are_apart(piece, *other, input))
      return false;
  return true;
}

/* Layouts */

/* The offset, the sizes and the strides, in the order that MLIR's ops give them. */
typedef struct Layout {
  intptr_t rank, count, num_dynamic;
  int64_t *numbers; /* for free(); null if the type is not that of a strided buffer */
} Layout;

static Layout layout_of(MlirType type) {
  if (!mlirTypeIsAMemRef(type))
    return (Layout){0};
  intptr_t rank = mlirShapedTypeGetRank(type);
  Layout layout = {rank, 1 + 2 * rank, .numbers = BRAID_NEW_ARRAY(int64_t, 1 + 2 * (size_t)rank)};
  if (mlirLogicalResultIsFailure(
          mlirMemRefTypeGetStridesAndOffset(type, &layout.numbers[1 + rank], layout.numbers))) {
    free(layout.numbers);
    return (Layout){0};
  }
  for (intptr_t i = 0; i < rank; i++)
    layout.numbers[1 + i] = mlirShapedTypeGetDimSize(type, i);
  for (intptr_t i = 0; i < layout.count; i++)
    layout.num_dynamic += mlirShapedTypeIsDynamicSize(layout.numbers[i]);
  return layout;
}

/* Bufferization would make a tensor a buffer whose layout is dynamic. */
static bool may_be_bare(const Values *values) {
  BRAID_EACH (value, *values) {
    MlirType type = mlirValueGetType(*value);
    Layout layout = layout_of(type);
    free(layout.numbers);
    if (layout.count == 0 && (braid__is_buffer(type) || may_hold_descriptor(type)))
      return false;
  }
  return true;
}

static MlirType base_type_of(MlirType buffer) {
  return mlirMemRefTypeContiguousGet(mlirShapedTypeGetElementType(buffer), 0, NULL,
                                     mlirMemRefTypeGetMemorySpace(buffer));
}

/* Replaces the argument at `index` with its base and what is dynamic about its layout. */
static void take_apart(MlirBlock body, intptr_t index, const Layout *layout) {
  MlirValue whole = mlirBlockGetArgument(body, index);
  MlirType type = mlirValueGetType(whole);
  MlirContext context = mlirTypeGetContext(type);
  MlirLocation location = mlirValueGetLocation(whole);
  MlirOperationState state = mlirOperationStateGet(braid__ref("memref.reinterpret_cast"), location);
  MlirValue part = mlirBlockInsertArgument(body, index++, base_type_of(type), location);
  mlirOperationStateAddOperands(&state, 1, &part);
  int32_t segments[4] = {1};
  for (intptr_t i = 0; i < layout->count; i++)
    if (mlirShapedTypeIsDynamicSize(layout->numbers[i])) {
      part = mlirBlockInsertArgument(body, index++, mlirIndexTypeGet(context), location);
      mlirOperationStateAddOperands(&state, 1, &part);
      segments[1 + (i > 0) + (i > layout->rank)]++;
    }
  const MlirNamedAttribute attributes[] = {
      braid__named("operandSegmentSizes", mlirDenseI32ArrayGet(context, 4, segments)),
      braid__named("static_offsets", mlirDenseI64ArrayGet(context, 1, layout->numbers)),
      braid__named("static_sizes",
                   mlirDenseI64ArrayGet(context, layout->rank, layout->numbers + 1)),
      braid__named("static_strides", mlirDenseI64ArrayGet(context, layout->rank,
                                                          layout->numbers + 1 + layout->rank))};
  mlirOperationStateAddAttributes(&state, BRAID_COUNT(attributes), attributes);
  mlirOperationStateAddResults(&state, 1, &type);
  MlirOperation cast = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperation(body, 0, cast);
  mlirValueReplaceAllUsesOfWith(whole, mlirOperationGetResult(cast, 0));
  mlirBlockEraseArgument(body, (unsigned)index);
}

MlirAttribute braid__buffers_receive(Piece *piece, MlirBlock body) {
  Conduct conduct = {piece, .body = body};
  for (MlirOperation op = mlirBlockGetFirstOperation(body); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    mlirOperationWalk(op, note_op, &conduct, MlirWalkPreOrder);
  piece->is_bare =
      !conduct.needs_descriptors && may_be_bare(&piece->inputs) && may_be_bare(&piece->outputs);

  MlirContext context = mlirOperationGetContext(piece->listing->function);
  MlirNamedAttribute noalias = braid__named("llvm.noalias", mlirUnitAttrGet(context));
  BRAID_ARRAY(MlirAttribute) lists = {0};
  BRAID_EACH (input, piece->inputs) {
    Layout layout = piece->is_bare ? layout_of(mlirValueGetType(*input)) : (Layout){0};
    if (layout.num_dynamic > 0)
      take_apart(body, (intptr_t)lists.count, &layout);
    bool is_marked = layout.count > 0 && !conduct.strays && is_noalias(piece, *input);
    for (intptr_t i = 0; i <= layout.num_dynamic; i++)
      BRAID_PUSH(lists, mlirDictionaryAttrGet(context, i == 0 && is_marked, &noalias));
    free(layout.numbers);
  }
  MlirAttribute all = mlirArrayAttrGet(context, (intptr_t)lists.count, lists.items);
  free(lists.items);
  return all;
}

void braid__buffers_pass(const Piece *piece, MlirValue input, MlirOperation place,
                         Values *operands) {
  MlirType type = mlirValueGetType(input), index = mlirIndexTypeGet(mlirTypeGetContext(type));
  Layout layout = piece->is_bare ? layout_of(type) : (Layout){0};
  if (layout.num_dynamic == 0) {
    BRAID_PUSH(*operands, input);
    free(layout.numbers);
    return;
  }
  MlirOperationState state = mlirOperationStateGet(braid__ref("memref.extract_strided_metadata"),
                                                   mlirOperationGetLocation(place));
  MlirType base = base_type_of(type);
  mlirOperationStateAddOperands(&state, 1, &input);
  for (intptr_t i = 0; i <= layout.count; i++)
    mlirOperationStateAddResults(&state, 1, i == 0 ? &base : &index);
  MlirOperation parts = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperationBefore(piece->listing->block, place, parts);
  for (intptr_t i = 0; i <= layout.count; i++)
    if (i == 0 || mlirShapedTypeIsDynamicSize(layout.numbers[i - 1]))
      BRAID_PUSH(*operands, mlirOperationGetResult(parts, i));
  free(layout.numbers);
}
