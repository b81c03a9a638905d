// CUDA must be told that host memory is read-only, and must not be told so of any other.

// RUN: %mock braid-run %s --target=cuda 2>&1 | FileCheck %s
// RUN: braid-run %s --chip=sm_90 --emit-exe=%t && %mock %t 2>&1 | FileCheck %s
// CHECK: register read-only host1 of 16 bytes
// CHECK: register host2 of 16 bytes
// CHECK: the calls were in order

// Neither HIP nor a device that uses the host's page tables needs the flag.
// RUN: %mock braid-run %s --target=rocm 2>&1 | grep 'register host1'
// RUN: %mock MOCK_HOST_PAGE_TABLES=1 braid-run %s --target=cuda 2>&1 | grep 'register host1'

// RUN: sed 's/memcpy %%copy, %%table/memcpy %%table, %%copy/' %s | %status 99 %mock braid-run - | grep 'MISUSE: a copy to read-only'

memref.global "private" constant @table : memref<4xi32> = dense<[2, 3, 5, 7]>
memref.global "private" @copy : memref<4xi32> = dense<[1, 2, 3, 4]>

func.func @main() {
  %table = memref.get_global @table : memref<4xi32>
  %copy = memref.get_global @copy : memref<4xi32>
  %table_bytes = memref.cast %table : memref<4xi32> to memref<*xi32>
  %copy_bytes = memref.cast %copy : memref<4xi32> to memref<*xi32>
  gpu.host_register %table_bytes : memref<*xi32>
  gpu.host_register %copy_bytes : memref<*xi32>
  gpu.memcpy %copy, %table : memref<4xi32>, memref<4xi32>
  gpu.host_unregister %table_bytes : memref<*xi32>
  gpu.host_unregister %copy_bytes : memref<*xi32>
  return
}
