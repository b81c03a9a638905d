/* Checkpoints, and the IR that a failed run leaves to its host. */
#include "braid/split.h"
#include "bridge/checkpoint.h"
#include "helpers/fixture.h"

static const char source[] =
    "module {\n"
    "func.func @loop(%m: memref<8xf32>, %n: index, %c: i1) -> f32 {\n"
    "  %zero = arith.constant 0 : index\n"
    "  %one = arith.constant 1 : index\n"
    "  %start = arith.constant {x.note = \"kept\"} 0.0 : f32\n"
    "  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %start) -> f32 {\n"
    "    %j = arith.addi %i, %zero overflow<nsw> : index\n"
    "    %x = memref.load %m[%j] : memref<8xf32>\n"
    "    %next = arith.addf %sum, %x fastmath<fast> : f32\n"
    "    scf.yield %next : f32\n"
    "  }\n"
    "  cf.cond_br %c, ^exit(%total, %one : f32, index), ^exit(%start, %n : f32, index)\n"
    "^exit(%result: f32, %dead: index):\n"
    "  return %result : f32\n"
    "}\n"
    "func.func @twice(%x: i32) -> i32 {\n"
    "  %a = arith.muli %x, %x : i32\n"
    "  %b = arith.muli %x, %x : i32\n"
    "  %c = arith.subi %b, %a : i32\n"
    "  return %c : i32\n"
    "}\n"
    "llvm.func @slot(%c: i1, %x: i32) -> i1 {\n"
    "  %one = llvm.mlir.constant(1 : i32) : i32\n"
    "  %slot = llvm.alloca %one x i1 : (i32) -> !llvm.ptr\n"
    "  llvm.store %c, %slot : i1, !llvm.ptr\n"
    "  llvm.cond_br %c, ^flip, ^exit\n"
    "^flip:\n"
    "  %flipped = llvm.xor %c, %c : i1\n"
    "  llvm.store %flipped, %slot : i1, !llvm.ptr\n"
    "  llvm.br ^exit\n"
    "^exit:\n"
    "  %result = llvm.load %slot : !llvm.ptr -> i1\n"
    "  llvm.return %result : i1\n"
    "}}\n";

/* Bytecode has the locations, and the order of each value's uses. */
static Text bytecode_of(MlirOperation op) {
  Text bytes = {0};
  mlirOperationWriteBytecode(op, braid__collect, &bytes);
  return bytes;
}

static bool has_bytecode(MlirOperation op, const Text *expected) {
  Text actual = bytecode_of(op);
  bool is_equal = mlirStringRefEqual(braid__text_ref(&actual), braid__text_ref(expected));
  free(actual.data);
  return is_equal;
}

static MlirOperation first_in(MlirOperation root, const char *function) {
  return braid_op_first_child(find_symbol(root, function));
}

TEST(any_rewriting_is_undone_and_can_be_done_again) {
  const char *const pipelines[] = {
      "cse",
      "canonicalize",
      "mem2reg",
      "convert-scf-to-cf",
      "func.func(strip-debuginfo)",
      "convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts,canonicalize"};
  for (size_t i = 0; i < BRAID_COUNT(pipelines); i++) {
    Fixture fixture;
    fixture_open_default(&fixture, source);
    /* This use now comes before those of later ops. */
    MlirOperation op = first_in(fixture.module, "twice");
    mlirOperationSetOperand(op, 0, mlirOperationGetOperand(op, 0));
    Text before = bytecode_of(fixture.module);
    Checkpoint *checkpoint = braid__checkpoint_take(fixture.module, 0);
    assert_true(fixture_run(&fixture, pipelines[i]));
    assert_false(has_bytecode(fixture.module, &before));
    Text after = bytecode_of(fixture.module);
    braid__checkpoint_restore(checkpoint);
    assert_true(mlirOperationVerify(fixture.module));
    assert_true(has_bytecode(fixture.module, &before));
    assert_true(fixture_run(&fixture, pipelines[i]));
    assert_true(has_bytecode(fixture.module, &after));
    braid__checkpoint_destroy(checkpoint);
    free(after.data);
    free(before.data);
    fixture_close(&fixture);
  }
}

TEST(ops_that_survive_keep_their_addresses) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  MlirOperation function = find_symbol(fixture.module, "twice"),
                op = braid_op_first_child(function);
  Checkpoint *checkpoint = braid__checkpoint_take(fixture.module, 0);
  assert_true(fixture_run(&fixture, "cse"));
  braid__checkpoint_restore(checkpoint);
  assert_ptr_equal(find_symbol(fixture.module, "twice").ptr, function.ptr);
  assert_ptr_equal(first_in(fixture.module, "twice").ptr, op.ptr);
  braid__checkpoint_destroy(checkpoint);
  fixture_close(&fixture);
}

static Text left_by_failure(const char *pipeline, BraidSplitting splitting) {
  Fixture fixture;
  fixture_open_default(&fixture, source);
  braid_runner_set_splitting(fixture.runner, splitting);
  braid_runner_set_verifier(fixture.runner, false);
  assert_false(fixture_run(&fixture, pipeline));
  Text left = bytecode_of(fixture.module);
  fixture_close(&fixture);
  return left;
}

/* The first fails in a split pass, and the second in a stage that another could overlap. */
TEST(a_failure_leaves_the_ir_of_a_run_with_barriers) {
  const char *const pipelines[] = {
      "cse,canonicalize{max-iterations=1 test-convergence},convert-arith-to-llvm",
      "func.func(braid-fail{op-name=loop}),any(canonicalize)"};
  for (size_t i = 0; i < BRAID_COUNT(pipelines); i++) {
    Text whole = left_by_failure(pipelines[i], BRAID_SPLIT_NEVER);
    for (int trial = 0; trial < 10; trial++) {
      Text split = left_by_failure(pipelines[i], BRAID_SPLIT_ALWAYS);
      assert_true(mlirStringRefEqual(braid__text_ref(&split), braid__text_ref(&whole)));
      free(split.data);
    }
    free(whole.data);
  }
}

int main(void) {
  register_passes();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_rewriting_is_undone_and_can_be_done_again),
      cmocka_unit_test(ops_that_survive_keep_their_addresses),
      cmocka_unit_test(a_failure_leaves_the_ir_of_a_run_with_barriers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
