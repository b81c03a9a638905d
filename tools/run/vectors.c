/* MLIR converts most vector ops to LLVM only if they have one dimension. These passes leave no
 * others, on the host and in kernels alike. */
#include "bridge/vectors.h"
#include "passes.h"

#include <inttypes.h>
#include <mlir-c/AffineMap.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <stdio.h>

static bool has_several_dimensions(MlirType type) {
  return mlirTypeIsAVector(type) && mlirShapedTypeGetRank(type) > 1 &&
         !mlirVectorTypeIsScalable(type);
}

static MlirType flattened(MlirType type) {
  int64_t size = 1;
  for (intptr_t i = 0; i < mlirShapedTypeGetRank(type); i++)
    size *= mlirShapedTypeGetDimSize(type, i);
  return mlirVectorTypeGet(1, &size, mlirShapedTypeGetElementType(type));
}

static MlirOperation reshape(MlirValue value, MlirType type, MlirOperation next) {
  MlirOperationState cast = edit_begin("vector.shape_cast", next);
  mlirOperationStateAddOperands(&cast, 1, &value);
  return edit_insert(&cast, type, next);
}

/* Every math op works element by element, on operands and results of one shape. */
static void flatten_math(MlirOperation op) {
  if (!has_several_dimensions(mlirValueGetType(mlirOperationGetResult(op, 0))))
    return;
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirValue operand = mlirOperationGetOperand(op, i);
    MlirOperation cast = reshape(operand, flattened(mlirValueGetType(operand)), op);
    mlirOperationSetOperand(op, i, mlirOperationGetResult(cast, 0));
  }
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    MlirValue result = mlirOperationGetResult(op, i);
    MlirOperation cast = reshape(result, mlirValueGetType(result), op);
    mlirOperationMoveAfter(cast, op);
    mlirValueReplaceAllUsesExcept(result, mlirOperationGetResult(cast, 0), 1, &cast);
    mlirValueSetType(result, flattened(mlirValueGetType(result)));
  }
}

static void describe_transfer(MlirOperationState *transfer, MlirType vector, intptr_t num_indices,
                              bool is_read) {
  MlirContext context = mlirTypeGetContext(vector);
  intptr_t rank = mlirShapedTypeGetRank(vector);
  MlirNamedAttribute map = mlirNamedAttributeGet(
      mlirIdentifierGet(context, braid__ref("permutation_map")),
      mlirAffineMapAttrGet(mlirAffineMapMinorIdentityGet(context, num_indices, rank)));
  mlirOperationStateAddAttributes(transfer, 1, &map);
  Text bounds = {0};
  for (intptr_t i = 0; i < rank; i++)
    braid__text_printf(&bounds, "%strue%s", i ? "" : "[", i + 1 < rank ? "," : "]");
  edit_add_attribute(transfer, "in_bounds", braid__text_string(&bounds));
  char *segments = braid__format(is_read ? "array<i32: 1, %d, 1, 0>" : "array<i32: 1, 1, %d, 0>",
                                 (int)num_indices);
  edit_add_attribute(transfer, "operandSegmentSizes", segments);
  free(segments);
  free(bounds.data);
}

/* A load or a store is a transfer that stays in bounds, and MLIR can split those into rows. */
static void make_transfer(MlirOperation op) {
  bool is_read = mlirOperationGetNumResults(op) > 0;
  intptr_t base = is_read ? 0 : 1, count = mlirOperationGetNumOperands(op);
  MlirType vector =
      mlirValueGetType(is_read ? mlirOperationGetResult(op, 0) : mlirOperationGetOperand(op, 0));
  MlirType element =
      mlirShapedTypeGetElementType(mlirValueGetType(mlirOperationGetOperand(op, base)));
  if (!has_several_dimensions(vector) || mlirTypeIsAVector(element) ||
      mlirShapedTypeGetRank(vector) > count - base - 1)
    return;
  MlirOperationState transfer =
      edit_begin(is_read ? "vector.transfer_read" : "vector.transfer_write", op);
  for (intptr_t i = 0; i < count; i++)
    mlirOperationStateAddOperands(&transfer, 1, (MlirValue[]){mlirOperationGetOperand(op, i)});
  describe_transfer(&transfer, vector, count - base - 1, is_read);
  if (is_read) {
    MlirOperationState poison = edit_begin("ub.poison", op);
    MlirValue padding = mlirOperationGetResult(edit_insert(&poison, element, op), 0);
    mlirOperationStateAddOperands(&transfer, 1, &padding);
  }
  MlirOperation made = edit_insert(&transfer, is_read ? vector : (MlirType){NULL}, op);
  if (is_read)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, 0), mlirOperationGetResult(made, 0));
  mlirOperationDestroy(op);
}

/* A copy of a vector.extract or vector.insert, with `value` for the index of one dimension, which
 * was the operand at `dropped`. */
static MlirOperation copy_with_index(MlirOperation op, intptr_t dimension, intptr_t dropped,
                                     int64_t value) {
  MlirAttribute position = mlirOperationGetAttributeByName(op, braid__ref("static_position"));
  Text text = {0};
  for (intptr_t i = 0; i < mlirDenseArrayGetNumElements(position); i++)
    braid__text_printf(&text, "%s%" PRId64, i ? ", " : "array<i64: ",
                       i == dimension ? value : mlirDenseI64ArrayGetElement(position, i));
  braid__text_puts(&text, ">");
  MlirOperationState copy = mlirOperationStateGet(braid__op_name(op), mlirOperationGetLocation(op));
  edit_add_attribute(&copy, "static_position", braid__text_string(&text));
  free(text.data);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    mlirOperationStateAddOperands(&copy, i != dropped,
                                  (MlirValue[]){mlirOperationGetOperand(op, i)});
  return edit_insert(&copy, mlirValueGetType(mlirOperationGetResult(op, 0)), op);
}

static MlirValue select_if_equal(MlirValue index, int64_t value, MlirValue then,
                                 MlirValue otherwise, MlirOperation next) {
  MlirOperationState constant = edit_begin("arith.constant", next),
                     compare = edit_begin("arith.cmpi", next),
                     select = edit_begin("arith.select", next);
  char text[32];
  snprintf(text, sizeof text, "%" PRId64 " : index", value);
  edit_add_attribute(&constant, "value", text);
  MlirValue pair[] = {
      index, mlirOperationGetResult(edit_insert(&constant, mlirValueGetType(index), next), 0)};
  mlirOperationStateAddOperands(&compare, BRAID_COUNT(pair), pair);
  edit_add_attribute(&compare, "predicate", "0 : i64"); /* eq */
  MlirType i1 = mlirIntegerTypeGet(mlirOperationGetContext(next), 1);
  MlirValue choice[] = {mlirOperationGetResult(edit_insert(&compare, i1, next), 0), then,
                        otherwise};
  mlirOperationStateAddOperands(&select, BRAID_COUNT(choice), choice);
  return mlirOperationGetResult(edit_insert(&select, mlirValueGetType(then), next), 0);
}

/* In LLVM the rows of a vector are the members of an array, which only a constant can index. So an
 * index that varies picks among the results for all its values. Returns the op's result. */
static MlirValue make_rows_constant(MlirOperation op) {
  intptr_t source = braid__ref_is(braid__op_name(op), "vector.insert") ? 1 : 0, dimension = 0;
  MlirType vector = mlirValueGetType(mlirOperationGetOperand(op, source));
  MlirAttribute position = mlirOperationGetAttributeByName(op, braid__ref("static_position"));
  if (mlirOperationGetNumOperands(op) == source + 1 || !has_several_dimensions(vector))
    return mlirOperationGetResult(op, 0);
  while (!mlirShapedTypeIsDynamicSize(mlirDenseI64ArrayGetElement(position, dimension)))
    dimension++;
  if (dimension == mlirShapedTypeGetRank(vector) - 1)
    return mlirOperationGetResult(op, 0);
  MlirValue index = mlirOperationGetOperand(op, source + 1), result = {NULL};
  for (int64_t i = 0; i < mlirShapedTypeGetDimSize(vector, dimension); i++) {
    MlirValue row = make_rows_constant(copy_with_index(op, dimension, source + 1, i));
    result = i ? select_if_equal(index, i, row, result, op) : row;
  }
  mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, 0), result);
  mlirOperationDestroy(op);
  return result;
}

static void index_rows(MlirOperation op) {
  if (braid__ref_in(braid__op_name(op),
                    (const char *const[]){"vector.extract", "vector.insert", NULL}))
    make_rows_constant(op);
}

static void prepare(BraidPass *pass, MlirOperation op, void *data) {
  (void)pass, (void)data;
  edit_each(op, "math.", flatten_math);
  edit_each(op, "vector.load", make_transfer);
  edit_each(op, "vector.store", make_transfer);
  if (edit_each(op, "vector.", index_rows))
    vectors_lower_masks_and_reductions(op);
}

static void split(BraidPass *pass, MlirOperation op, void *data) {
  (void)data;
  if (edit_each(op, "vector.", NULL))
    vectors_lower_dimensions(op);
  else
    braid_pass_preserve_all(pass);
}

static const char *const dialects[] = {"arith", "memref", "scf", "ub", "vector", NULL};

const BraidPassDef prepare_vectors_pass = {
    .name = "braid-run-prepare-vectors", .dialects = dialects, .run = prepare};
const BraidPassDef split_vectors_pass = {
    .name = "braid-run-split-vectors", .dialects = dialects, .run = split};
