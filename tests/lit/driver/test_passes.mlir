// MLIR's test dialect, and a spread of its test passes, give mlir-opt's bytes.
// REQUIRES: test-dialect

// DEFINE: %{same} = schedules --like-mlir-opt %s
// DEFINE: %{succeeds} = grep -ax 'exit status 0'

// RUN: %{same} --canonicalize --verify-roundtrip | FileCheck %s
// CHECK: "test.op_a"
// CHECK: exit status 0

// Rewrites.
// RUN: %{same} -p 'builtin.module(func.func(test-greedy-patterns))' | FileCheck %s --check-prefix=REWRITTEN
// REWRITTEN: "test.op_b"
// REWRITTEN: exit status 0
// RUN: %{same} --test-loop-unrolling=unroll-factor=2 | %{succeeds}
// RUN: %{same} --test-math-algebraic-simplification | %{succeeds}
// RUN: %{same} -p 'builtin.module(func.func(test-single-fold,test-function-pass,test-interface-pass))' | %{succeeds}

// Analyses, which print or emit remarks.
// RUN: %{same} --test-print-callgraph | %{succeeds}
// RUN: %{same} --test-print-nesting | %{succeeds}
// RUN: %{same} --test-side-effects | %{succeeds}
// RUN: %{same} --test-symbol-uses | %{succeeds}

// The pass manager's own tests.
// RUN: %{same} --test-options-pass='list=1,2 string=a' --dump-pass-pipeline | %{succeeds}
// RUN: %{same} --test-textual-pm-nested-pipeline --mlir-print-ir-after-all | %{succeeds}
// RUN: %{same} --fails -p 'builtin.module(test-pass-failure{gen-diagnostics})' | grep -x 'exit status 1'

func.func @rewritten(%x: i32) -> i32 {
  %0 = "test.op_a"(%x) {attr = 7 : i32} : (i32) -> i32
  return %0 : i32
}

func.func @squares(%values: memref<8xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %eight = arith.constant 8 : index
  %two = arith.constant 2.0 : f32
  scf.for %i = %zero to %eight step %one {
    %value = memref.load %values[%i] : memref<8xf32>
    %square = math.powf %value, %two : f32
    memref.store %square, %values[%i] : memref<8xf32>
  }
  return
}

func.func @caller(%x: i32) -> i32 {
  %0 = call @rewritten(%x) : (i32) -> i32
  return %0 : i32
}
