// A program that needs the sparse calls gets one line, whether it has their ops or calls them.

// RUN: %status 1 %nothing braid-run %s --chip=sm_90 --emit-exe=%t | FileCheck %s --check-prefixes=OP,ONE
// OP: braid-run: error: gpu.create_dn_tensor needs the sparse calls, which Braid's runtime lacks; {{.*}}
// RUN: grep -v '_dn_tensor' %s > %t.mlir
// RUN: %status 1 %mock braid-run %t.mlir --shared-libs=%plugins/mock_driver.so | grep -v ^mock: | FileCheck %s --check-prefixes=CALL,ONE
// CALL: braid-run: error: mgpuCreateSparseEnv needs the sparse calls{{.*}}
// ONE-NOT: {{.}}

// A library may supply them.
// RUN: echo 'int puts(const char *); void mgpuCreateSparseEnv(void) { puts("supplied"); }' | cc -shared -fPIC -xc - -o %t.so
// RUN: %mock braid-run %t.mlir --shared-libs=%t.so | grep -x supplied

func.func private @mgpuCreateSparseEnv()

func.func @main() {
  %size = arith.constant 4 : index
  %values = memref.alloca() : memref<4xf32>
  %start = gpu.wait async
  %vector, %made = gpu.create_dn_tensor async [%start] %values, %size : index into memref<4xf32>
  call @mgpuCreateSparseEnv() : () -> ()
  gpu.wait [%start]
  return
}
