/* braid-gpu-streams. gpu-to-llvm lowers memory operations only on a stream, so each synchronous one
 * gets a stream of its own and a wait. MLIR's gpu-async-region would do that too, but it also
 * chains the streams that the program keeps apart, and makes host_shared allocations unlowerable.
 */
#include "passes/passes.h"

#include "common.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Dialect/GPU.h>

typedef BRAID_ARRAY(MlirOperation) Ops;

static bool is_token(MlirValue value) {
  return mlirTypeIsAGPUAsyncTokenType(mlirValueGetType(value));
}

static MlirWalkResult find_synchronous(MlirOperation op, void *data) {
  static const char *const names[] = {"gpu.alloc", "gpu.dealloc", "gpu.memcpy", "gpu.memset", NULL};
  intptr_t results = mlirOperationGetNumResults(op);
  if (braid__ref_in(braid__op_name(op), names) &&
      (results == 0 || !is_token(mlirOperationGetResult(op, results - 1))) &&
      mlirAttributeIsNull(mlirOperationGetAttributeByName(op, braid__ref("hostShared"))))
    BRAID_PUSH(*(Ops *)data, op);
  return MlirWalkResultAdvance;
}

static MlirOperation insert_before(MlirOperation op, MlirOperationState *state) {
  MlirOperation made = mlirOperationCreate(state);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(op), op, made);
  return made;
}

static void add_operands(MlirOperationState *state, MlirOperation op, intptr_t from, intptr_t to) {
  for (intptr_t i = from; i < to; i++)
    mlirOperationStateAddOperands(state, 1, (MlirValue[]){mlirOperationGetOperand(op, i)});
}

/* Copies the op, with `token` for the `num_tokens` that lead its operands and one as a last result.
 */
static MlirOperation copy_onto_stream(MlirOperation op, intptr_t num_tokens, MlirValue token) {
  MlirOperationState state =
      mlirOperationStateGet(braid__op_name(op), mlirOperationGetLocation(op));
  mlirOperationStateAddOperands(&state, 1, &token);
  add_operands(&state, op, num_tokens, mlirOperationGetNumOperands(op));
  for (intptr_t i = 0; i < mlirOperationGetNumResults(op); i++)
    mlirOperationStateAddResults(&state, 1,
                                 (MlirType[]){mlirValueGetType(mlirOperationGetResult(op, i))});
  mlirOperationStateAddResults(&state, 1, (MlirType[]){mlirValueGetType(token)});
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); i++) {
    MlirNamedAttribute named = mlirOperationGetAttribute(op, i);
    if (braid__ref_is(mlirIdentifierStr(named.name), "operandSegmentSizes")) /* gpu.alloc's */
      named.attribute =
          mlirDenseI32ArrayGet(mlirOperationGetContext(op), 3,
                               (int32_t[]){1, mlirDenseI32ArrayGetElement(named.attribute, 1),
                                           mlirDenseI32ArrayGetElement(named.attribute, 2)});
    mlirOperationStateAddAttributes(&state, 1, &named);
  }
  return insert_before(op, &state);
}

static void put_on_stream(MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op);
  intptr_t num_tokens = 0, num_results = mlirOperationGetNumResults(op);
  while (num_tokens < mlirOperationGetNumOperands(op) &&
         is_token(mlirOperationGetOperand(op, num_tokens)))
    num_tokens++;

  MlirOperationState fork = mlirOperationStateGet(braid__ref("gpu.wait"), location), join = fork;
  add_operands(&fork, op, 0, num_tokens);
  mlirOperationStateAddResults(&fork, 1,
                               (MlirType[]){mlirGPUAsyncTokenTypeGet(mlirOperationGetContext(op))});
  MlirOperation copy =
      copy_onto_stream(op, num_tokens, mlirOperationGetResult(insert_before(op, &fork), 0));
  mlirOperationStateAddOperands(&join, 1, (MlirValue[]){mlirOperationGetResult(copy, num_results)});
  insert_before(op, &join);

  for (intptr_t i = 0; i < num_results; i++)
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(op, i), mlirOperationGetResult(copy, i));
  mlirOperationDestroy(op);
}

static void run(BraidPass *pass, MlirOperation root, void *data) {
  (void)data;
  Ops ops = {0};
  mlirOperationWalk(root, find_synchronous, &ops, MlirWalkPreOrder);
  BRAID_EACH (op, ops)
    put_on_stream(*op);
  if (ops.count == 0)
    braid_pass_preserve_all(pass);
  free(ops.items);
}

const BraidPassDef braid__streams_pass = {
    .name = "braid-gpu-streams",
    .description = "Put synchronous GPU memory operations on streams, for gpu-to-llvm",
    .run = run,
};
