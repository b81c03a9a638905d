// Every failing module is reported, in source order, and none is converted.
// A fatal error leaks its job's LLVM context, on purpose.
// RUN: export ASAN_OPTIONS=detect_leaks=0
// RUN: rm -rf %t && mkdir -p %t/tmp %t/toolkit/bin
// RUN: env TMPDIR=%t/tmp schedules %s --gpu-module-to-binary=format=isa --mlir-print-ir-after-failure | FileCheck %s

// CHECK-NOT: error
gpu.module @fine [#nvvm.target<chip = "sm_80">] {}
// CHECK: errors.mlir:[[@LINE+1]]:1: error: cannot serialize @chip for gfx1: LLVM knows no such chip for 'amdgcn-amd-amdhsa'
gpu.module @chip [#rocdl.target<chip = "gfx1">] {}
// CHECK: errors.mlir:[[@LINE+1]]:1: error: cannot serialize @bare: the module has no target attributes
gpu.module @bare {}
// CHECK: errors.mlir:[[@LINE+1]]:1: error: cannot serialize @fatal for sm_70: Cannot select: intrinsic %llvm.amdgcn.workitem.id.x
gpu.module @fatal [#nvvm.target<chip = "sm_70">] {
  llvm.func @k() -> i32 {
    %0 = rocdl.workitem.id.x : i32
    llvm.return %0 : i32
  }
}
// CHECK: error: cannot be converted to LLVM IR
// CHECK: errors.mlir:[[@LINE+1]]:1: error: cannot serialize @unlowered for sm_70: the step 'lower' failed
gpu.module @unlowered [#nvvm.target<chip = "sm_70">] {
  func.func @f() { return }
}
// CHECK: IR Dump After GpuModuleToBinaryPass Failed
// CHECK-NOT: gpu.binary
// CHECK: exit status 1

// RUN: not braid-opt %s --gpu-module-to-binary=format=elf 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: option 'format' cannot be 'elf'; it is one of llvm,

// RUN: not env PATH= $(command -v braid-opt) %s --gpu-module-to-binary 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot serialize @fine for sm_80: cannot find 'ptxas'; give toolkit=DIR

// A stand-in for ptxas, which fails and litters.
// RUN: printf '#!/bin/sh\ntouch "$3.litter"; echo "no room in $3" >&2; exit 3\n' > %t/toolkit/bin/ptxas
// RUN: chmod +x %t/toolkit/bin/ptxas && mkdir -p %t/toolkit/nvvm/libdevice
// RUN: llvm-as /dev/null -o %t/toolkit/nvvm/libdevice/libdevice.10.bc
// RUN: env TMPDIR=%t/tmp schedules %s --gpu-module-to-binary=toolkit=%t/toolkit | FileCheck %s --check-prefix=TOOL
// TOOL: cannot serialize @fine for sm_80: '{{.*}}/toolkit/bin/ptxas' failed with exit status 3
// TOOL-NEXT: no room in kernel.ptx
// RUN: test -z "$(ls -A %t/tmp)"
