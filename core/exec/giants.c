#include "exec/giants.h"

#include "braid/instrument.h"

#include <mlir-c/BuiltinTypes.h>

/* A module with more functions keeps workers busy, and would take long to search. */
enum { MAX_FUNCTIONS = 64, MIN_KERNELS = 32 };

/* The function with more than half of all their ops; or null. */
static MlirOperation find_largest(const Frame *frame) {
  OpPath functions = {0};
  BRAID_EACH_CHILD (child, frame->op)
    if (braid_op_has_callable_body(child))
      BRAID_PUSH(functions, child);
  MlirOperation largest = {NULL};
  uint64_t total = 0, most = 0;
  for (size_t i = 0; functions.count <= MAX_FUNCTIONS && i < functions.count; i++) {
    uint64_t ops = braid__verifier_count_child(frame->verifier, functions.items[i]);
    total += ops;
    if (ops > most) {
      most = ops;
      largest = functions.items[i];
    }
  }
  free(functions.items);
  return 2 * most > total ? largest : (MlirOperation){NULL};
}

static GiantState state_of(MlirOperation function) {
  size_t kernels = 0;
  bool has_tensors = false;
  BRAID_EACH_CHILD (op, function) {
    bool is_on_tensors = mlirOperationGetNumResults(op) > 0 &&
                         mlirTypeIsATensor(mlirValueGetType(mlirOperationGetResult(op, 0)));
    has_tensors |= is_on_tensors;
    kernels += mlirOperationGetNumRegions(op) > 0 ||
               (is_on_tensors && mlirOperationGetNumOperands(op) > 0);
  }
  return kernels < MIN_KERNELS ? GIANT_NONE : has_tensors ? GIANT_OF_TENSORS : GIANT_OF_BUFFERS;
}

void braid__look_for_giant(const Frame *frame, const Step *next) {
  if (frame->run->giant == GIANT_OF_BUFFERS)
    return;
  MlirOperation function = find_largest(frame);
  if (!function.ptr || !braid__ref_is(braid__op_name(function), "func.func"))
    return;
  GiantState state = state_of(function);
  if (state <= frame->run->giant)
    return;
  frame->run->giant = state;
  MlirStringRef pass = braid__step_is_stage(next) ? braid__plan_first_pass(next->branches.items[0])
                                                  : next->prototype->name;
  BraidScope *scope = braid_scope_open("giant", "giant", function);
  if (scope)
    braid_scope_annotate(scope, (BraidTraceArg){"outline_before", pass.data, pass.length, 0});
  braid_scope_close(scope);
}
