// With no toolkit named, libdevice is the one beside ptxas. Both are mocks: this ptxas copies its
// input, so the "cubin" shows what was linked.
// RUN: rm -rf %t && mkdir -p %t/toolkit/bin %t/toolkit/nvvm/libdevice %t/links %t/wrappers
// RUN: printf '#!/bin/sh\ncp "$3" "$5"\n' > %t/toolkit/bin/ptxas && chmod +x %t/toolkit/bin/ptxas
// RUN: echo 'define float @__nv_tanhf(float) { ret float 42.0 }' | llvm-as -o %t/toolkit/nvvm/libdevice/libdevice.10.bc
// RUN: ln -s %t/toolkit/bin/ptxas %t/links/ptxas
// RUN: PATH=%t/links:$PATH braid-opt %s --gpu-module-to-binary=format=bin | gpu-object 0 | FileCheck %s
// CHECK-NOT: .extern
// CHECK: {{1109917696|0f42280000}}

// A wrapper script hides its toolkit, so the installed one is used.
// RUN: printf '#!/bin/sh\nexec %t/toolkit/bin/ptxas "$@"\n' > %t/wrappers/ptxas && chmod +x %t/wrappers/ptxas
// RUN: %if installed-libdevice %{ PATH=%t/wrappers:$PATH braid-opt %s --gpu-module-to-binary=format=bin \
// RUN:   | gpu-object 0 | FileCheck %s --check-prefix=INSTALLED %}
// INSTALLED-NOT: .extern
// INSTALLED: ex2.approx

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  llvm.func @__nv_tanhf(f32) -> f32
  llvm.func @k(%x: f32, %p: !llvm.ptr) attributes {nvvm.kernel} {
    %y = llvm.call @__nv_tanhf(%x) : (f32) -> f32
    llvm.store %y, %p : f32, !llvm.ptr
    llvm.return
  }
}
