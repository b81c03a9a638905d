/* test-misbehave{how=... at=SYMBOL}: does one of the things that a pass must not. */
#include <braid/ir.h>
#include <braid/pass.h>

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static void mark(MlirOperation op, int64_t number) {
  MlirType type = mlirIntegerTypeGet(mlirOperationGetContext(op), 64);
  mlirOperationSetAttributeByName(op, mlirStringRefCreateFromCString("test.mark"),
                                  mlirIntegerAttrGet(type, number));
}

static size_t overflow(size_t depth) {
  volatile char frame[256] = {0};
  return depth == SIZE_MAX ? 0 : overflow(depth + 1) + (size_t)frame[depth % sizeof frame];
}

static void *construct(__attribute__((unused)) BraidPass *pass,
                       __attribute__((unused)) void *data) {
  return calloc(1, sizeof(int64_t));
}

static void *clone(__attribute__((unused)) const void *data) { return calloc(1, sizeof(int64_t)); }

static void run(BraidPass *pass, MlirOperation op, void *data) {
  static atomic_int calls;
  int64_t *ops_seen = data;
  ++*ops_seen;
  const char *how = braid_pass_string(pass, "how"), *at = braid_pass_string(pass, "at");
  if (*at && !mlirStringRefEqual(braid_op_symbol(op), mlirStringRefCreateFromCString(at)))
    return;
  MlirOperation parent = mlirOperationGetParentOperation(op);
  if (strcmp(how, "count-ops") == 0)
    mark(op, *ops_seen);
  else if (strcmp(how, "count-calls") == 0)
    mark(op, calls++);
  else if (strcmp(how, "use-address") == 0)
    mark(op, (intptr_t)mlirOperationGetLocation(op).ptr);
  else if (strcmp(how, "say-count") == 0)
    braid_emit(mlirOperationGetLocation(op), MlirDiagnosticRemark, "%d", (int)*ops_seen);
  else if (strcmp(how, "mark-parent") == 0)
    mark(parent, 1);
  else if (strcmp(how, "mark-sibling") == 0)
    mark(braid_op_first_child(braid_op_first_child(parent)), 1);
  else if (strcmp(how, "overflow") == 0)
    mark(op, (int64_t)overflow(0));
  else if (strcmp(how, "exhaust") == 0)
    braid_pipeline_parse(mlirStringRefCreate(how, SIZE_MAX / 4), NULL, NULL);
}

static const BraidOptionDef options[] = {
    {.name = "how", .type = BRAID_OPTION_STRING}, {.name = "at", .type = BRAID_OPTION_STRING}, {0}};
static const BraidPassDef misbehave = {.name = "test-misbehave",
                                       .options = options,
                                       .construct = construct,
                                       .clone = clone,
                                       .run = run,
                                       .destruct = free};

BRAID_PLUGIN() { return braid_pass_register(&misbehave); }
