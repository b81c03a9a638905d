// DEFINE: %{program} = %S/programs/sm_90/tensor_map.mlir
// RUN: %status 3 %mock braid-run %{program} | FileCheck %s --check-prefix=PROGRAM
// RUN: %status 3 %mock braid-run %{program} --format=isa | FileCheck %s --check-prefix=PROGRAM
// PROGRAM: map memory1+0 as type 3 [32 of 128 by 4] [8 of 64 by 512], modes 0 0 0 0
// PROGRAM: launch module1.main_kernel(memory3 mapping memory1, memory2,

// RUN: %mock braid-run %s 2>&1 | uniq | FileCheck %s
// RUN: %status 1 %mock braid-run %s --target=rocm | grep 'error: .*nvgpu.tma.create.descriptor'

// A map is freed on its own device, and only with its own part of a buffer.
// RUN: %mock MOCK_DEVICES=2 braid-run %s --entry=parts 2>&1 | FileCheck %s --check-prefix=PARTS

// What the driver would not see, the runtime refuses.
// DEFINE: %{edited} = %s | %status 1 %mock braid-run -
// RUN: sed 's/%%c8 = arith.constant 8/%%c8 = arith.constant 4294967304/' %{edited} | grep "box needs sizes of 1 to 256, not 4294967304"
// RUN: %status 1 %mock braid-run %s --entry=sparse_rows | grep 'error: a tensor map needs a last stride of 1, not 2'
// RUN: %status 1 %mock braid-run %s --entry=scalar | grep 'error: a tensor map needs 1 to 5 dimensions, not 0'
// RUN: %status 1 %mock MOCK_FAIL=cuTensorMapEncodeTiled braid-run %s | grep 'error: cuTensorMapEncodeTiled failed'

// The mock knows the driver's rules.
// DEFINE: %{misused} = %s | %status 99 %mock braid-run -
// RUN: sed 's/%%c8 = arith.constant 8/%%c8 = arith.constant 9/' %{misused} | grep 'MISUSE: .* rows of 36 bytes'
// RUN: sed 's/%%c64 = arith.constant 64/%%c64 = arith.constant 72/' %{misused} | grep 'MISUSE: .* rows of 144 bytes'
// RUN: sed 's/0, 8\] \[/0, 9] [/; s/offset: 4104/offset: 4105/' %{misused} | grep 'MISUSE: .* misaligned tensor'
// RUN: %status 99 %mock MOCK_CHIP=sm_80 braid-run %s | grep 'MISUSE: a tensor map on sm_80'

!view = memref<3x16x64xf16, strided<[4096, 128, 1], offset: 4104>>
!halves = !nvgpu.tensormap.descriptor<tensor = memref<1x8x64xf16, 3>, swizzle = swizzle_128b, l2promo = l2promo_128b, oob = nan, interleave = none>
!row = !nvgpu.tensormap.descriptor<tensor = memref<8xf32, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index

  // A view's offset and strides count.
  // CHECK: map memory1+8208 as type 6 [64 of 64 by 2] [8 of 16 by 256] [1 of 3 by 8192], modes 0 3 2 1
  // CHECK-NEXT: allocate memory2 of 128 bytes
  %tensor = gpu.alloc () : memref<4x32x128xf16>
  %view = memref.subview %tensor[1, 0, 8] [3, 16, 64] [1, 1, 1] : memref<4x32x128xf16> to !view
  %unranked = memref.cast %view : !view to memref<*xf16>
  %map = nvgpu.tma.create.descriptor %unranked box[%c1, %c8, %c64] : memref<*xf16> -> !halves

  // Every map of a buffer goes with it.
  // CHECK: allocate memory3 of 128 bytes
  // CHECK-DAG: free memory2
  // CHECK-DAG: free memory3
  // CHECK: free memory1
  %whole = memref.cast %tensor : memref<4x32x128xf16> to memref<*xf16>
  %other = nvgpu.tma.create.descriptor %whole box[%c1, %c8, %c64] : memref<*xf16> -> !halves
  gpu.dealloc %tensor : memref<4x32x128xf16>

  // A loop makes one copy of a map, here of host memory.
  // CHECK: map host1+0 as type 7 [8 of 64 by 4]
  // CHECK-NEXT: allocate memory4
  // CHECK-NOT: allocate
  // CHECK: free memory4
  // CHECK-NEXT: unregister host1
  // CHECK: the calls were in order
  %host = memref.alloca() {alignment = 16} : memref<64xf32>
  %bytes = memref.cast %host : memref<64xf32> to memref<*xf32>
  gpu.host_register %bytes : memref<*xf32>
  affine.for %turn = 0 to 1000 {
    %again = nvgpu.tma.create.descriptor %bytes box[%c8] : memref<*xf32> -> !row
  }
  gpu.host_unregister %bytes : memref<*xf32>
  return
}

// PARTS: free memory1
// PARTS-NEXT: use device 1
// PARTS-NEXT: unregister host1
// PARTS-NEXT: free memory2
// PARTS-NEXT: unregister host2
func.func @parts() {
  %box = arith.constant 8 : index
  %second = arith.constant 1 : i32
  %host = memref.alloca() {alignment = 16} : memref<64xf32>
  %low = memref.subview %host[0] [32] [1] : memref<64xf32> to memref<32xf32, strided<[1]>>
  %high = memref.subview %host[32] [32] [1] : memref<64xf32> to memref<32xf32, strided<[1], offset: 32>>
  %a = memref.cast %low : memref<32xf32, strided<[1]>> to memref<*xf32>
  %b = memref.cast %high : memref<32xf32, strided<[1], offset: 32>> to memref<*xf32>
  gpu.host_register %a : memref<*xf32>
  gpu.host_register %b : memref<*xf32>
  %of_a = nvgpu.tma.create.descriptor %a box[%box] : memref<*xf32> -> !row
  gpu.set_default_device %second
  %of_b = nvgpu.tma.create.descriptor %b box[%box] : memref<*xf32> -> !row
  gpu.host_unregister %a : memref<*xf32>
  gpu.host_unregister %b : memref<*xf32>
  return
}

func.func @sparse_rows() {
  %box = arith.constant 8 : index
  %tensor = gpu.alloc () : memref<64xf32>
  %even = memref.subview %tensor[0] [32] [2] : memref<64xf32> to memref<32xf32, strided<[2]>>
  %unranked = memref.cast %even : memref<32xf32, strided<[2]>> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %unranked box[%box] : memref<*xf32> -> !row
  return
}

func.func @scalar() {
  %box = arith.constant 8 : index
  %tensor = gpu.alloc () : memref<f32>
  %unranked = memref.cast %tensor : memref<f32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %unranked box[%box] : memref<*xf32> -> !row
  return
}
