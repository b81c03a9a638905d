// MLIR sees no change in a pass that touches only the location of a block's argument.

// RUN: schedules --like-mlir-opt %s --strip-debuginfo --cse --mlir-print-ir-after-all \
// RUN:   --mlir-print-ir-after-change | FileCheck %s --implicit-check-not="IR Dump"
// CHECK: IR Dump After CSE

module {
  func.func @f(%x: i8 loc("here")) {
    %unused = arith.addi %x, %x : i8 loc(unknown)
    return loc(unknown)
  } loc(unknown)
} loc(unknown)
