omp.private {type = firstprivate} @own_copy : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i32
  llvm.store %value, %to : i32, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
omp.declare_reduction @plus : i32 init {
^bb0(%unused: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  omp.yield(%sum : i32)
} atomic {
^bb0(%into: !llvm.ptr, %from: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i32
  %old = llvm.atomicrmw add %into, %value monotonic : !llvm.ptr, i32
  omp.yield
}
omp.critical.declare @door
func.func private @hand_over(!llvm.ptr, !llvm.ptr)
func.func @team(%x: !llvm.ptr, %sum: !llvm.ptr) {
  omp.parallel private(@own_copy %x -> %mine : !llvm.ptr) reduction(@plus %sum -> %part : !llvm.ptr) {
    omp.critical(@door) {
      omp.terminator
    }
    omp.single copyprivate(%mine -> @hand_over : !llvm.ptr) {
      omp.terminator
    }
    omp.terminator
  }
  return
}
func.func @shared_loop(%sum: !llvm.ptr, %n: i32) {
  omp.wsloop reduction(@plus %sum -> %part : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      llvm.store %i, %part : i32, !llvm.ptr
      omp.yield
    }
  }
  return
}
func.func @tiled(%n: i32) {
  %loop = omp.new_cli
  %outer = omp.new_cli
  %inner = omp.new_cli
  omp.canonical_loop(%loop) %i : i32 in range(%n) {
    omp.terminator
  }
  omp.tile (%outer, %inner) <- (%loop) sizes(%n : i32)
  return
}

// -----

acc.private.recipe @own_float : memref<f32> init {
^bb0(%original: memref<f32>):
  %copy = memref.alloca() : memref<f32>
  acc.yield %copy : memref<f32>
}
func.func @offload(%x: memref<f32>) {
  %mine = acc.private varPtr(%x : memref<f32>) recipe(@own_float) -> memref<f32>
  acc.parallel private(%mine : memref<f32>) {
    acc.yield
  }
  return
}
