// Where MLIR's pass has an error for a cause, Braid's has its words and its notes.

// RUN: schedules --like-mlir-opt %s --split-input-file --gpu-module-to-binary=format=isa --verify-diagnostics | grep -x 'exit status 0'

// RUN: grep -v '// expected' %s > %t.mlir
// DEFINE: %{like} = schedules --fails --like-mlir-opt %t.mlir --split-input-file
// RUN: %{like} --gpu-module-to-binary=format=isa | grep 'note: see current operation'
// RUN: %{like} --gpu-module-to-binary='format=llvm l=%t.missing' | grep 'does not exist or is not a file'

// expected-error @+1 {{the module has no target attributes}}
gpu.module @bare {}

// -----

// expected-error @+2 {{Failed creating the llvm::Module.}}
// expected-error @+1 {{An error happened while serializing the module.}}
gpu.module @unlowered [#rocdl.target<chip = "gfx90a">] {
  // expected-error @+1 {{cannot be converted to LLVM IR}}
  func.func @f() { return }
}

// -----

// expected-error @+3 {{Failed to lookup target for triple 'none'}}
// expected-error @+2 {{Target Machine unavailable for triple none}}
// expected-error @+1 {{An error happened while serializing the module.}}
gpu.module @triple [#nvvm.target<triple = "none">] {}

// -----

// expected-error @+1 {{An error happened while serializing the module.}}
gpu.module @no_spirv [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {}
