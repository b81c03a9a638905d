// A shard finds the symbols that its ops name, as they are at that point of the whole pass.

// DEFINE: %{plugin} = --load-pass-plugin=%plugins/vetted.so
// DEFINE: %{same} = schedules --like-mlir-opt --own-flag=--auto-split=always %s
// DEFINE: %{decide} = decisions braid-opt --auto-split=always %s
// DEFINE: %{all-split} = FileCheck %s --check-prefix=SPLIT --implicit-check-not=whole
// SPLIT: : split

// The fold of a load reads a constant global, whether that comes earlier or later.
// RUN: %{same} --canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: %{same} --fold-memref-alias-ops | FileCheck %s --check-prefix=FOLD
// RUN: %{same} --lower-affine --convert-arith-to-llvm --finalize-memref-to-llvm > /dev/null
// RUN: %{decide} --canonicalize --fold-memref-alias-ops --lower-affine --finalize-memref-to-llvm \
// RUN:   | %{all-split}
// FOLD-LABEL: @loads
// FOLD-NOT:   affine.load
// FOLD:       return

// Verifiers between fused passes read a comdat, a privatizer and another function's body.
// RUN: %{same} --cse --convert-scf-to-cf --canonicalize --cse > /dev/null
// RUN: %{decide} --cse --convert-scf-to-cf --canonicalize --cse | %{all-split}

// A pass of one's own finds functions, globals, kernels and selectors.
// RUN: %{same} %{plugin} -p 'builtin.module(look-up)' | FileCheck %s --check-prefix=FOUND
// RUN: %{decide} %{plugin} -p 'builtin.module(look-up)' | %{all-split}
// FOUND-LABEL: @names
// FOUND-NEXT:  x.found = {{.*}}sym_name = "loads"
// FOUND-NEXT:  x.found = {{.*}}sym_name = "late"
// FOUND-NEXT:  x.found = {{.*}}sym_name = "kernel"
// FOUND-NEXT:  x.found = {{.*}}sym_name = "second"

// What one pass has made of a function's body is there for the next, and both are still split.
// RUN: %{same} %{plugin} -p 'builtin.module(measure,look-up)' | FileCheck %s --check-prefix=FRESH
// RUN: %{decide} %{plugin} -p 'builtin.module(measure,look-up)' | %{all-split}
// FRESH: x.found = {{.*}}sym_name = "loads", x.size = 7

memref.global "private" constant @early : memref<2xf32> = dense<1.0>

llvm.comdat @table {
  llvm.comdat_selector @first any
  llvm.comdat_selector @second any
}

omp.private {type = private} @privatizer : i32

func.func @loads(%i: index) -> f32 {
  %early = memref.get_global @early : memref<2xf32>
  %late = memref.get_global @late : memref<2xf32>
  %a = affine.load %early[symbol(%i)] : memref<2xf32>
  %b = affine.load %late[1] : memref<2xf32>
  %sum = arith.addf %a, %b : f32
  return %sum : f32
}

func.func @names() -> (i8, i8, i8, i8) {
  %0 = ub.poison {x.names = @loads} : i8
  %1 = ub.poison {x.names = @late} : i8
  %2 = ub.poison {x.names = @kernels::@kernel} : i8
  %3 = ub.poison {x.names = @table::@second} : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

llvm.func @first(%p: !llvm.ptr) -> !llvm.ptr comdat(@table::@first) {
  omp.parallel private(@privatizer %p -> %own : !llvm.ptr) {
    llvm.store volatile %own, %own : !llvm.ptr, !llvm.ptr
    omp.terminator
  }
  %label = llvm.blockaddress <function = @second, tag = <id = 4>> : !llvm.ptr
  llvm.return %label : !llvm.ptr
}

llvm.func @second() comdat(@table::@second) {
  llvm.br ^label
^label:
  llvm.blocktag <id = 4>
  llvm.return
}

gpu.module @kernels {
  gpu.func @kernel(%x: f32) kernel {
    gpu.printf "%f", %x : f32
    gpu.return
  }
}

memref.global "private" constant @late : memref<2xf32> = dense<[2.0, 3.0]>
