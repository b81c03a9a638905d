// Every failing module is reported, in source order, and none is converted.
// A fatal error leaks its job's LLVM context, on purpose.
// RUN: export LSAN_OPTIONS=detect_leaks=0
// RUN: rm -rf %t && mkdir -p %t/tmp %t/toolkit/bin
// RUN: env TMPDIR=%t/tmp schedules --fails %s --gpu-module-to-binary=format=isa --mlir-print-ir-after-failure | FileCheck %s

// CHECK-NOT: error
gpu.module @fine [#nvvm.target<chip = "sm_80">] {}
// CHECK: errors.mlir:[[@LINE+1]]:1: error: cannot serialize @chip for gfx1: LLVM knows no such chip for 'amdgcn-amd-amdhsa'
gpu.module @chip [#rocdl.target<chip = "gfx1">] {}
// CHECK: errors.mlir:[[@LINE+1]]:1: error: the module has no target attributes
gpu.module @bare {}
// CHECK: errors.mlir:[[@LINE+1]]:1: error: cannot serialize @fatal for sm_70: Cannot select: intrinsic %llvm.amdgcn.workitem.id.x
gpu.module @fatal [#nvvm.target<chip = "sm_70">] {
  llvm.func @k() -> i32 {
    %0 = rocdl.workitem.id.x : i32
    llvm.return %0 : i32
  }
}
// CHECK: error: cannot be converted to LLVM IR
// CHECK: errors.mlir:[[@LINE+1]]:1: error: Failed creating the llvm::Module.
gpu.module @unlowered [#nvvm.target<chip = "sm_70">] {
  func.func @f() { return }
}
// CHECK: IR Dump After GpuModuleToBinaryPass Failed
// CHECK-NOT: gpu.binary
// CHECK: exit status 1

// A stand-in for ptxas, which fails and litters.
// RUN: printf '#!/bin/sh\ntouch "$3.litter"; echo "no room in $3" >&2; exit 3\n' > %t/toolkit/bin/ptxas
// RUN: chmod +x %t/toolkit/bin/ptxas && mkdir -p %t/toolkit/nvvm/libdevice
// RUN: llvm-as /dev/null -o %t/toolkit/nvvm/libdevice/libdevice.10.bc
// RUN: env TMPDIR=%t/tmp schedules --fails %s --gpu-module-to-binary='toolkit=%t/toolkit format=bin' | FileCheck %s --check-prefix=TOOL
// TOOL: error: `ptxas` invocation failed. Log:
// TOOL-NEXT: no room in kernel.ptx
// RUN: test -z "$(ls -A %t/tmp)"
