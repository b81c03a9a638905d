// Shards whose work cannot be kept go back to their checkpoints, and the pass runs whole.

// DEFINE: %{args} = %s --load-pass-plugin=%plugins/vetted.so
// DEFINE: %{same} = schedules --like-mlir-opt --own-flag=--auto-split=always %{args}
// DEFINE: %{decide} = decisions braid-opt --auto-split=always %{args}

// A type converter complains once of each type, wherever it meets it again.
// RUN: %{same} --finalize-memref-to-llvm \
// RUN:   | FileCheck %s --check-prefix=TYPES --implicit-check-not=error:
// TYPES-COUNT-2: error: conversion of memref memory space "odd"

// Diagnostics come in the pass's own order. The passes before it are undone and done again, which
// leaves even the uses of each value in their order, as bytecode records.
// RUN: %{same} -p 'builtin.module(canonicalize,lower-affine,speak,cse)' --emit-bytecode \
// RUN:   | FileCheck %s --check-prefix=SPOKEN
// RUN: %{decide} -p 'builtin.module(canonicalize,lower-affine,speak,cse)' \
// RUN:   | FileCheck %s --check-prefix=AROUND
// SPOKEN: remark: spoken
// SPOKEN-NEXT: @last
// SPOKEN: remark: spoken
// SPOKEN-NEXT: @first
// AROUND: canonicalize: split
// AROUND: cse: split
// AROUND: speak: whole, since it has something to say

// Resources that shards have made leave their names free.
// RUN: %{same} -p 'builtin.module(attach)' | FileCheck %s --check-prefix=BLOBS
// BLOBS: @first{{.*}}dense_resource<blob>
// BLOBS: @middle{{.*}}dense_resource<blob_1>
// BLOBS: @last{{.*}}dense_resource<blob_2>

// RUN: %{same} -p 'builtin.module(cse,mark-module)' | FileCheck %s --check-prefix=MARKED
// MARKED: module attributes {x.marked}

// A pass may erase a separator.
// RUN: %{same} -p 'builtin.module(drop-modules,cse)' | FileCheck %s --check-prefix=SEPARATORS
// SEPARATORS-COUNT-3: func.func
// SEPARATORS-NOT: func.func

// The module is left with the analyses that the whole passes would have left.
// RUN: %{same} -p 'builtin.module(mem2reg,show-cached,cse,show-cached,canonicalize,show-cached)' \
// RUN:   | FileCheck %s --check-prefix=CACHED
// CACHED: dominance 1, layout 1
// CACHED: dominance 1, layout 0
// CACHED: dominance 0, layout 0
// RUN: %{same} -p 'builtin.module(count-children,show-cached)' | FileCheck %s --check-prefix=COUNTED
// COUNTED: children 3

func.func @first(%m: memref<8xf32>, %i: index) -> f32 attributes {x.speaks} {
  %odd = memref.alloc() : memref<2xf32, "odd">
  %a = arith.addi %i, %i : index
  %b = arith.addi %i, %i : index
  %x = call @last(%m, %a) : (memref<8xf32>, index) -> f32
  %y = call @last(%m, %b) : (memref<8xf32>, index) -> f32
  %sum = arith.addf %y, %x : f32
  return %sum : f32
}

func.func @middle() {
  %odd = memref.alloc() : memref<2xf32, "odd">
  %other = memref.alloc() : memref<3xf32, "odd">
  return
}

func.func @last(%m: memref<8xf32>, %i: index) -> f32 attributes {x.speaks} {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %j = 0 to 8 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %m[%j] : memref<8xf32>
    %square = arith.mulf %x, %x : f32
    %next = arith.addf %sum, %square : f32
    affine.store %next, %m[%j] : memref<8xf32>
    affine.yield %next : f32
  }
  return %total : f32
}
