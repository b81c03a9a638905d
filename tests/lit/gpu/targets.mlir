// Several targets on one module, a library to link, and targets that MLIR serializes itself.

// RUN: echo 'define i32 @answer() { ret i32 42 }' | llvm-as -o %t.bc
// RUN: sed 's|LIBRARY|%t.bc|' %s > %t.mlir
// RUN: mlir-opt %t.mlir --gpu-module-to-binary=format=isa | %untimed > %t.expected
// RUN: schedules %t.mlir --gpu-module-to-binary=format=isa > %t.out
// RUN: diff <(grep -a gpu.binary %t.expected) <(grep -a gpu.binary %t.out)
// RUN: FileCheck %s < %t.out

// CHECK: gpu.binary @three {{.*}}sm_70{{.*}}42{{.*}}gfx1100{{.*}}42{{.*}}sm_90{{.*}}.extern .func
gpu.module @three [#nvvm.target<chip = "sm_70", link = ["LIBRARY"]>,
                   #rocdl.target<chip = "gfx1100", link = ["LIBRARY"]>,
                   #nvvm.target<chip = "sm_90", features = "+ptx80">] {
  llvm.func @answer() -> i32
  llvm.func @ask() -> i32 {
    %0 = llvm.call @answer() : () -> i32
    llvm.return %0 : i32
  }
}

// CHECK: gpu.binary @spirv {{.*}}#spirv.target_env{{.*}}"\03\02#\07
gpu.module @spirv [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
  spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
    spirv.func @main() "None" { spirv.Return }
    spirv.EntryPoint "GLCompute" @main
  }
}

// CHECK: gpu.binary @xe1 {{.*}}#xevm.target{{.*}}OpCapability
// CHECK: gpu.binary @xe2 {{.*}}#xevm.target{{.*}}OpCapability
gpu.module @xe1 [#xevm.target] { llvm.func spir_kernelcc @k1() { llvm.return } }
gpu.module @xe2 [#xevm.target] { llvm.func spir_kernelcc @k2() { llvm.return } }

// REQUIRES: reference-mlir
