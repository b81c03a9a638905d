// The device is given its own address of registered host memory, which under the mock always differs
// from the host's.

// RUN: %mock MOCK_DEVICES=2 braid-run %s --target=rocm 2>&1 | FileCheck %s
// RUN: %mock MOCK_DEVICES=2 braid-run %s --target=cuda 2>&1 | FileCheck %s

!floats = memref<?xf32, strided<[?], offset: ?>>
!integers = memref<?xi32, strided<[?], offset: ?>>

module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @floats(%m: !floats) kernel { gpu.return }
  gpu.func @integers(%m: !integers) kernel { gpu.return }
}

func.func private @mgpuMemGetDeviceMemRef1dFloat(!floats) -> !floats
func.func private @mgpuMemGetDeviceMemRef1dInt32(!integers) -> !integers

func.func private @launch(%m: !floats) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@floats blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : !floats)
  return
}

func.func private @print_whether_moved(%host: !floats, %device: !floats) {
  %a = memref.extract_aligned_pointer_as_index %host : !floats -> index
  %b = memref.extract_aligned_pointer_as_index %device : !floats -> index
  %differs = arith.cmpi ne, %a, %b : index
  vector.print %differs : i1
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %buffer = memref.alloc() {alignment = 4096} : memref<16xf32>
  %low = memref.subview %buffer[%c1] [%c2] [%c1] : memref<16xf32> to !floats
  %high = memref.subview %buffer[%c8] [%c2] [%c2] : memref<16xf32> to !floats
  %low_bytes = memref.cast %low : !floats to memref<*xf32>
  %high_bytes = memref.cast %high : !floats to memref<*xf32>
  gpu.host_register %low_bytes : memref<*xf32>
  gpu.host_register %high_bytes : memref<*xf32>

  // Two views of one buffer are told apart.
  // CHECK: floats(host1, host1, 1, 2, 1)
  // CHECK-NEXT: floats(host2, host2, 8, 2, 2)
  call @launch(%low) : (!floats) -> ()
  call @launch(%high) : (!floats) -> ()

  // CHECK-NEXT: floats(host2, host2, 8, 2, 2)
  %mapped = call @mgpuMemGetDeviceMemRef1dFloat(%high) : (!floats) -> !floats
  call @launch(%mapped) : (!floats) -> ()

  // CHECK: fill host3 with 4 4-byte 5s
  // CHECK: use device 1
  // CHECK: integers(host3, host3, 0, 4, 1)
  %five = arith.constant 5 : i32
  %second = arith.constant 1 : i32
  %numbers = memref.alloca() : memref<4xi32>
  %number_bytes = memref.cast %numbers : memref<4xi32> to memref<*xi32>
  gpu.host_register %number_bytes : memref<*xi32>
  gpu.memset %numbers, %five : memref<4xi32>, i32
  gpu.set_default_device %second
  %view = memref.cast %numbers : memref<4xi32> to !integers
  %seen = call @mgpuMemGetDeviceMemRef1dInt32(%view) : (!integers) -> !integers
  gpu.launch_func @kernels::@integers blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%seen : !integers)

  gpu.host_unregister %number_bytes : memref<*xi32>
  gpu.host_unregister %high_bytes : memref<*xf32>
  gpu.host_unregister %low_bytes : memref<*xf32>

  // CHECK: {{^}}1{{$}}
  // CHECK: the calls were in order
  call @print_whether_moved(%high, %mapped) : (!floats, !floats) -> ()
  memref.dealloc %buffer : memref<16xf32>
  return
}
}
