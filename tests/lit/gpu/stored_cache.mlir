// An entry that release 0.1 stored is still found, and gives what compiling gives. Its key holds
// the version of LLVM.
// REQUIRES: llvm-22.1.8

// RUN: rm -rf %t && cp -r %S/../Inputs/stored_cache %t
// RUN: braid-opt %s --gpu-module-to-binary=format=isa --kernel-cache=%t --mlir-pass-statistics \
// RUN:   2>&1 >%t.out | grep cache-hits | grep -w 1
// RUN: braid-opt %s --gpu-module-to-binary=format=isa | cmp - %t.out

module attributes {gpu.container_module} {
  gpu.module @m [#nvvm.target] { llvm.func @k() attributes {gpu.kernel} { llvm.return } }
}
