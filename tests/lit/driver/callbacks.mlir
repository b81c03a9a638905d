// A driver reaches its runner once, and then the pass manager of each part of the input.

// RUN: APPEND=canonicalize %plugins/hooked-opt %s --split-input-file --cse 2>%t | FileCheck %s
// RUN: xargs < %t | grep -x 'runner manager pass cse pass canonicalize manager pass cse pass canonicalize'
// CHECK: arith.constant 0 : i32
// CHECK: func.func private @second

// A callback's failure fails the run before any pass.
// RUN: APPEND=nope not %plugins/hooked-opt %s --cse 2>&1 | FileCheck %s --check-prefix=FAILS \
// RUN:   --implicit-check-not='pass cse' --implicit-check-not=func.func
// FAILS: 'nope' does not refer to a registered pass

func.func @first(%x: i32) -> i32 {
  %0 = arith.subi %x, %x : i32
  return %0 : i32
}

// -----

func.func private @second()
