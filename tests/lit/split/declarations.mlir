// Declarations come out in mlir-opt's order, whichever function needs each first.

// DEFINE: %{passes} = --finalize-memref-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts
// DEFINE: %{same} = schedules --like-mlir-opt --own-flag=--auto-split=always %{passes}
// DEFINE: %{decide} = decisions braid-opt --auto-split=always %{passes}

// RUN: %{same} %s | FileCheck %s
// RUN: %{decide} %s | FileCheck %s --check-prefix=SPLIT
// CHECK:      llvm.func @memrefCopy
// CHECK-NEXT: llvm.func @malloc
// CHECK-NEXT: llvm.func @free
// CHECK-NEXT: llvm.func @frees
// SPLIT: convert-func-to-llvm: split
// SPLIT: finalize-memref-to-llvm: split

// One that the module has stays where it is.
// RUN: (cat %s; echo 'llvm.func @malloc(i64) -> !llvm.ptr') > %t.has
// RUN: %{same} %t.has > /dev/null
// RUN: %{decide} %t.has | FileCheck %s --check-prefix=SPLIT

// RUN: (cat %s; echo 'llvm.func @malloc(i8)') > %t.clash
// RUN: %{same} --fails %t.clash | FileCheck %s --check-prefix=CLASH
// CLASH: error: redefinition of reserved function 'malloc' of different type

// RUN: (cat %s; echo 'llvm.func @free(%%p: !llvm.ptr) { llvm.return }') > %t.own
// RUN: %{same} %t.own > /dev/null
// RUN: %{decide} %t.own | FileCheck %s --check-prefix=OWN
// OWN: finalize-memref-to-llvm: whole, since the module has an @free of its own

// A call is converted as its callee says, which is in another shard.
// RUN: sed 's/^\(func.func @frees.*\) {/\1 attributes {llvm.bareptr} {/' %s > %t.bare
// RUN: %{same} %t.bare > /dev/null
// RUN: %{decide} %t.bare | FileCheck %s --check-prefix=SPLIT

// The stub of @copies needs malloc too, which an earlier shard has declared.
// RUN: (cat %s; echo 'func.func @last(%%m: memref<4xf32, strided<[2]>>) { \
// RUN:   call @copies(%%m) : (memref<4xf32, strided<[2]>>) -> memref<*xf32> return }') > %t.last
// RUN: %{same} %t.last > /dev/null
// RUN: %{decide} %t.last | FileCheck %s --check-prefix=SPLIT

func.func @frees(%m: memref<4xf32>) {
  memref.dealloc %m : memref<4xf32>
  return
}

memref.global "private" constant @table : memref<4xf32> = dense<1.0>

func.func @both() attributes {llvm.emit_c_interface} {
  %m = memref.alloc() : memref<4xf32>
  call @frees(%m) : (memref<4xf32>) -> ()
  %n = memref.alloc() : memref<4xf32>
  memref.dealloc %n : memref<4xf32>
  return
}

func.func @copies(%to: memref<4xf32, strided<[2]>>) -> memref<*xf32> {
  %table = memref.get_global @table : memref<4xf32>
  memref.copy %table, %to : memref<4xf32> to memref<4xf32, strided<[2]>>
  %m = memref.alloc() : memref<4xf32>
  %unranked = memref.cast %m : memref<4xf32> to memref<*xf32>
  return %unranked : memref<*xf32>
}

// REQUIRES: reference-mlir
