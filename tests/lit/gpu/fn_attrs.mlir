// On the host, from a static pipeline and then a dynamic one; a later value replaces an earlier.
// RUN: braid-opt %s -p 'builtin.module(func.func(braid-fn-attrs{match=^hel attrs=noinline,my-key=1}), \
// RUN:   symbol-privatize{exclude=helper,plain},symbol-dce,convert-to-llvm, \
// RUN:   braid-dynamic{on=children op-name=helper dynamic-pipeline=braid-fn-attrs{attrs=my-key=7}})' \
// RUN:   | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=HOST
// HOST: define void @helper() #0
// HOST: define void @plain() {
// HOST: attributes #0 = { noinline "my-key"="7" }

// Set on the host function before outlining, they reach its kernel and no other.
// RUN: braid-opt %s --braid-fn-attrs='match=^tuned$ attrs=nvvm.maxnreg=24' \
// RUN:   --gpu-lower-to-nvvm-pipeline='cubin-format=isa cubin-chip=sm_70' | FileCheck %s --check-prefix=PTX
// PTX: gpu.binary @tuned_kernel {{.*}}.maxnreg 24
// PTX: gpu.binary @untuned_kernel
// PTX-NOT: maxnreg

// DEFINE: %{amd} = rocdl-attach-target{chip=gfx90a},gpu.module(convert-gpu-to-rocdl,reconcile-unrealized-casts),gpu-module-to-binary{format=isa}
// DEFINE: %{size} = attrs=amdgpu-flat-work-group-size=1,128,cold
// RUN: schedules %s -p 'builtin.module(braid-fn-attrs{match=^tuned %{size}},gpu-kernel-outlining,%{amd})' \
// RUN:   | FileCheck %s --check-prefix=AMD
// RUN: braid-opt %s -p 'builtin.module(gpu-kernel-outlining,gpu.module(gpu.func(braid-fn-attrs{match=^tuned_kernel %{size}})),%{amd})' \
// RUN:   | FileCheck %s --check-prefix=AMD
// AMD: gpu.binary @tuned_kernel {{.*}}.max_flat_workgroup_size: 128
// AMD: gpu.binary @untuned_kernel {{.*}}.max_flat_workgroup_size: 256

// RUN: schedules --like-mlir-opt %s --gpu-kernel-outlining --mlir-print-ir-after-all | grep 'exit status 0'

// RUN: not braid-opt %s --braid-fn-attrs='match=[ attrs==1' 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: '=1' in option 'attrs' is neither NAME nor NAME=VALUE
// BAD: option 'match' is not a regular expression

func.func @helper() { return }
func.func @plain() { return }

func.func @tuned(%n: index, %out: memref<?xindex>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    memref.store %x, %out[%x] : memref<?xindex>
    gpu.terminator
  }
  return
}

func.func @untuned(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%x, %y, %z) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  return
}
