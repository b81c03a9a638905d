/* A device may see registered host memory at another address than the host does. The runtime cannot
 * tell which of a kernel's arguments are pointers, so this pass, which follows gpu-to-llvm, sends
 * each through braid_gpu_runtime_device_pointer. */
#include "passes.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Dialect/LLVM.h>

#define TRANSLATOR "braid_gpu_runtime_device_pointer"

/* Among gpu.launch_func's groups of operands. */
enum { ARGUMENTS_SEGMENT = 11 };

static bool has_type(MlirOperation op, intptr_t index, MlirType type) {
  return index < mlirOperationGetNumOperands(op) &&
         mlirTypeEqual(mlirValueGetType(mlirOperationGetOperand(op, index)), type);
}

/* A memref has become two pointers, and then its offset. */
static MlirValue offset_for(MlirOperation launch, intptr_t index) {
  MlirType i64 = mlirIntegerTypeGet(mlirOperationGetContext(launch), 64);
  MlirType pointer = mlirValueGetType(mlirOperationGetOperand(launch, index));
  intptr_t last = has_type(launch, index + 1, pointer) ? index + 1 : index;
  if (has_type(launch, last - 1, pointer) && has_type(launch, last + 1, i64))
    return mlirOperationGetOperand(launch, last + 1);
  MlirOperationState zero = edit_begin("llvm.mlir.zero", launch);
  return mlirOperationGetResult(edit_insert(&zero, i64, launch), 0);
}

static void translate_arguments(MlirOperation launch) {
  MlirType pointer = mlirLLVMPointerTypeGet(mlirOperationGetContext(launch), 0);
  MlirAttribute segments =
      mlirOperationGetAttributeByName(launch, braid__ref("operandSegmentSizes"));
  intptr_t first = 0;
  for (intptr_t i = 0; i < ARGUMENTS_SEGMENT; i++)
    first += mlirDenseI32ArrayGetElement(segments, i);
  intptr_t end = first + mlirDenseI32ArrayGetElement(segments, ARGUMENTS_SEGMENT);
  for (intptr_t i = first; i < end; i++) {
    if (!has_type(launch, i, pointer))
      continue;
    MlirOperationState call = edit_begin("llvm.call", launch);
    MlirValue operands[] = {mlirOperationGetOperand(launch, i), offset_for(launch, i)};
    mlirOperationStateAddOperands(&call, BRAID_COUNT(operands), operands);
    edit_add_attribute(&call, "callee", "@" TRANSLATOR);
    edit_add_attribute(&call, "operandSegmentSizes", "array<i32: 2, 0>");
    edit_add_attribute(&call, "op_bundle_sizes", "array<i32>");
    mlirOperationSetOperand(launch, i,
                            mlirOperationGetResult(edit_insert(&call, pointer, launch), 0));
  }
}

static void run(BraidPass *pass, MlirOperation module, void *data) {
  (void)data;
  edit_each(module, "gpu.launch_func", translate_arguments);
  BRAID_EACH_CHILD (child, module)
    if (braid__ref_is(braid_op_symbol(child), TRANSLATOR))
      return;
  MlirOperation declaration =
      mlirOperationCreateParse(braid_pass_context(pass),
                               braid__ref("llvm.func @" TRANSLATOR "(!llvm.ptr, i64) -> !llvm.ptr"),
                               braid__ref("braid-run"));
  mlirBlockAppendOwnedOperation(braid__body_of(module), declaration);
}

const BraidPassDef device_pointers_pass = {.name = "braid-run-device-pointers",
                                           .anchor = "builtin.module",
                                           .dialects = (const char *const[]){"llvm", NULL},
                                           .run = run};
