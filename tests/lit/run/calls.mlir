// What the test programs leave out.

// RUN: %mock MOCK_DEVICES=2 braid-run %s --target=cuda 2>&1 | FileCheck %s
// RUN: %mock MOCK_DEVICES=2 braid-run %s --target=rocm 2>&1 | FileCheck %s
// CHECK: use device 1
// CHECK-NEXT: register host1 of 44 bytes
// CHECK-NEXT: allocate memory1 of 14 bytes
// CHECK-NEXT: fill memory1 with 7 2-byte 15360s
// CHECK-NEXT: load module2
// CHECK-NEXT: launch module2.main_kernel(memory1, memory1, 0, 7, 1) on {{.*}}, 2x3x1 of 7x1x2, sharing 60000 bytes
// CHECK-NEXT: free memory1
// CHECK-NEXT: unregister host1
// CHECK: ( 1.5, -2 )
// CHECK: the calls were in order
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %device = arith.constant 1 : i32
  %bytes = arith.constant 60000 : i32
  %one = arith.constant 1.0 : f16
  gpu.set_default_device %device

  %host = memref.alloca() : memref<4x8xf32>
  %part = memref.subview %host[1, 2] [2, 3] [1, 1]
      : memref<4x8xf32> to memref<2x3xf32, strided<[8, 1], offset: 10>>
  %unranked = memref.cast %part : memref<2x3xf32, strided<[8, 1], offset: 10>> to memref<*xf32>
  gpu.host_register %unranked : memref<*xf32>

  %empty = gpu.alloc (%c0) : memref<?xf16>
  gpu.memset %empty, %one : memref<?xf16>, f16
  gpu.dealloc %empty : memref<?xf16>
  %halves = gpu.alloc (%c7) : memref<?xf16>
  gpu.memset %halves, %one : memref<?xf16>, f16
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c3, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c2)
             dynamic_shared_memory_size %bytes {
    %x = memref.load %halves[%tx] : memref<?xf16>
    gpu.barrier
    %sum = arith.addf %x, %x : f16
    memref.store %sum, %halves[%tx] : memref<?xf16>
    gpu.terminator
  }
  gpu.dealloc %halves : memref<?xf16>
  gpu.host_unregister %unranked : memref<*xf32>

  %pair = arith.constant dense<[1.5, -2.0]> : vector<2xf32>
  vector.print %pair : vector<2xf32>
  return
}
