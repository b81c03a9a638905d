// The manual's back end.
// DEFINE: %{serialize} = schedules --fails %s --split-input-file --load-braid-plugin=%plugins/riscv_backend.so --gpu-module-to-binary=format=bin

// RUN: %{serialize} > %t.out && FileCheck %s < %t.out
// RUN: gpu-object 0 < %t.out > %t.o && llvm-readelf --file-header --symbols %t.o | FileCheck %s --check-prefix=ELF
// RUN: llvm-objdump -d %t.o | grep -w mul
// ELF: Machine: RISC-V
// ELF: FUNC {{.*}} square

// RUN: not braid-opt %s --split-input-file --gpu-module-to-binary 2>&1 | FileCheck %s --check-prefix=WITHOUT
// WITHOUT: Failed to lookup target for triple 'riscv64'

gpu.module @portable [#rocdl.target<triple = "riscv64", chip = "generic-rv64", features = "+m">] {
  llvm.func @square(%x: i64) -> i64 {
    %0 = llvm.mul %x, %x : i64
    llvm.return %0 : i64
  }
}

// -----

// CHECK: error: cannot serialize @amd_only for generic-rv64: RISC-V has no 'llvm.amdgcn.workitem.id.x'
gpu.module @amd_only [#rocdl.target<triple = "riscv64", chip = "generic-rv64">] {
  llvm.func @lane() -> i32 {
    %0 = rocdl.workitem.id.x : i32
    llvm.return %0 : i32
  }
}
