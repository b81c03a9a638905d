// The manual's plugin.
// RUN: test $(wc -l < %S/../../../docs/examples/by_loops.c) -lt 80
// RUN: schedules %s --load-braid-plugin %plugins/by_loops.so --by-loops --mlir-pass-statistics | FileCheck %s

// CHECK: (S) 1 with-loops

// CHECK-LABEL: func.func @looping
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.for
func.func @looping(%n: index, %out: memref<?xindex>) {
  scf.for %i = %n to %n step %n {
    %square = arith.muli %n, %n : index
    memref.store %square, %out[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func.func @straight
// CHECK-NEXT: return %arg0
func.func @straight(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
