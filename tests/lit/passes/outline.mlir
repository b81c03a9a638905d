// RUN: braid-opt %s --allow-unregistered-dialect --braid-outline=size=20 | FileCheck %s
// RUN: braid-opt %s --allow-unregistered-dialect --braid-outline > %t.outlined
// RUN: braid-opt %s --allow-unregistered-dialect | diff - %t.outlined

!buffer = memref<64xf32>
!strided = memref<64xf32, strided<[?], offset: ?>>

// Equal kernels are one function. Two arguments may be one buffer, and a new one is no other.
// CHECK-LABEL: func.func @shares(
// CHECK: call @[[APART:shares_copy_[0-9]+]](%arg0, %alloc)
// CHECK: call @[[APART]](%alloc, %arg1)
// CHECK: call @[[MAY_ALIAS:shares_copy_[0-9]+]](%arg0, %arg1)
// CHECK: %[[BASE:.*]], %[[OFFSET:.*]], %{{.*}}, %[[STRIDE:.*]] = memref.extract_strided_metadata %arg2
// CHECK: call @[[STRIDED:shares_copy_[0-9]+]](%[[BASE]], %[[OFFSET]], %[[STRIDE]], %alloc)
func.func @shares(%a: !buffer, %b: !buffer, %c: !strided) -> !buffer attributes {target_cpu = "znver3"} {
  %new = memref.alloc() : !buffer
  linalg.copy ins(%a : !buffer) outs(%new : !buffer) loc("first")
  linalg.copy ins(%new : !buffer) outs(%b : !buffer) loc("second")
  linalg.copy ins(%a : !buffer) outs(%b : !buffer)
  linalg.copy ins(%c : !strided) outs(%new : !buffer)
  return %new : !buffer
}

// CHECK-LABEL: func.func @stays(
// CHECK-NOT: call
// CHECK: {{^}}  }
func.func @stays(%cell: memref<memref<f32>>, %flag: i1, %a: !buffer) -> !buffer {
  // The stack allocation outlives the op that it is in.
  scf.if %flag {
    %local = memref.alloca() : memref<f32>
    affine.for %i = 0 to 4 {
      memref.store %local, %cell[] : memref<memref<f32>>
    }
  }
  // Nothing says what this needs.
  affine.for %i = 0 to 4 {
    "my.op"(%i) : (index) -> ()
  }
  // The directive reads the op that makes its operand.
  %device = acc.copyin varPtr(%a : !buffer) -> !buffer
  acc.serial dataOperands(%device : !buffer) {
    acc.yield
  }
  // Its result is a buffer.
  %r = affine.for %i = 0 to 4 iter_args(%b = %a) -> !buffer {
    affine.yield %b : !buffer
  }
  return %r : !buffer
}

// The sum will fold to a constant, which the caller must not be given to write.
// CHECK-LABEL: func.func @constant(
// CHECK: call @[[LOOP:constant_for_[0-9]+]]
func.func @constant(%t: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %one = arith.constant dense<1> : tensor<4x4xi32>
  %r = affine.for %i = 0 to 1 iter_args(%x = %t) -> tensor<4x4xi32> {
    %two = arith.addi %one, %one : tensor<4x4xi32>
    affine.yield %two : tensor<4x4xi32>
  }
  return %r : tensor<4x4xi32>
}

// CHECK: func.func private @[[APART]](%arg0: memref<64xf32> {llvm.noalias}, %arg1: memref<64xf32> {llvm.noalias})
// CHECK-SAME: llvm.bareptr, llvm.linkage = #llvm.linkage<internal>, no_inline
// CHECK-SAME: target_cpu = "znver3"
// CHECK: func.func private @[[MAY_ALIAS]](%arg0: memref<64xf32>, %arg1: memref<64xf32>)
// CHECK: func.func private @[[STRIDED]](%arg0: memref<f32> {llvm.noalias}, %arg1: index, %arg2: index,
// CHECK-NEXT: memref.reinterpret_cast %arg0 to offset: [%arg1], sizes: [64], strides: [%arg2]
// CHECK: func.func private @[[LOOP]]
// CHECK: %[[COPY:.*]] = bufferization.alloc_tensor() copy
// CHECK-NEXT: return %[[COPY]]
