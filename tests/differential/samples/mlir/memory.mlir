// PIPELINE: mem2reg,expand-strided-metadata,finalize-memref-to-llvm,convert-func-to-llvm
// PIPELINE: fold-memref-alias-ops,loop-invariant-code-motion,control-flow-sink
func.func @scratch(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %slot = memref.alloca() : memref<f32>
  memref.store %x, %slot[] : memref<f32>
  %heap = memref.alloc() : memref<8x8xf32>
  %row = memref.subview %heap[2, 0] [1, 8] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[1], offset: 16>>
  scf.for %i = %c0 to %n step %c1 {
    %square = arith.mulf %x, %x : f32
    memref.store %square, %row[%i] : memref<8xf32, strided<[1], offset: 16>>
  }
  memref.dealloc %heap : memref<8x8xf32>
  %y = memref.load %slot[] : memref<f32>
  return %y : f32
}
func.func @gather(%from: memref<?xf32, strided<[2]>>, %to: memref<?xf32>) {
  memref.copy %from, %to : memref<?xf32, strided<[2]>> to memref<?xf32>
  return
}
func.func @any_rank() -> memref<*xf32> {
  %heap = memref.alloc() {alignment = 64} : memref<4xf32>
  %erased = memref.cast %heap : memref<4xf32> to memref<*xf32>
  return %erased : memref<*xf32>
}
func.func @use_any_rank() -> index {
  %erased = func.call @any_rank() : () -> memref<*xf32>
  %rank = memref.rank %erased : memref<*xf32>
  return %rank : index
}

// -----

// A type converter reports this memory space once, however many functions have it.
// PIPELINE: finalize-memref-to-llvm
func.func @near_a() {
  %buffer = memref.alloca() : memref<2xi8, "near">
  return
}
func.func @near_b() {
  %buffer = memref.alloca() : memref<2xi8, "near">
  return
}

// -----

// PIPELINE: convert-func-to-llvm,finalize-memref-to-llvm
llvm.func @malloc(i64) -> !llvm.ptr
func.func private @bare(memref<4xf32>) attributes {llvm.bareptr}
func.func @calls_bare() {
  %heap = memref.alloc() : memref<4xf32>
  func.call @bare(%heap) : (memref<4xf32>) -> ()
  return
}

// -----

// PIPELINE: convert-index-to-llvm,convert-arith-to-llvm,convert-func-to-llvm
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
  func.func @narrow(%i: index) -> index {
    %twice = index.add %i, %i
    %more = arith.muli %twice, %i : index
    return %more : index
  }
}

// -----

func.func @advance(%p: !ptr.ptr<#ptr.generic_space>) -> !ptr.ptr<#ptr.generic_space> {
  %none = index.constant 0
  %same = ptr.ptr_add %p, %none : !ptr.ptr<#ptr.generic_space>, index
  return %same : !ptr.ptr<#ptr.generic_space>
}
