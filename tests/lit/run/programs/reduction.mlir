// The sum of 0 to 4095. Each thread adds up a stride of registered host memory, and then adds its
// part to the total atomically.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %blocks = arith.constant 4 : index
  %threads = arith.constant 64 : index
  %stride = arith.constant 256 : index
  %n = arith.constant 4096 : index
  %zero = arith.constant 0 : i32

  %numbers = memref.alloc() : memref<4096xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %numbers[%i] : memref<4096xi32>
  }
  %unranked = memref.cast %numbers : memref<4096xi32> to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>
  %total = gpu.alloc () : memref<1xi32>
  gpu.memset %total, %zero : memref<1xi32>, i32

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %base = arith.muli %bx, %threads : index
    %first = arith.addi %base, %tx : index
    %part = scf.for %i = %first to %n step %stride iter_args(%sum = %zero) -> i32 {
      %x = memref.load %numbers[%i] : memref<4096xi32>
      %next = arith.addi %sum, %x : i32
      scf.yield %next : i32
    }
    %before = memref.atomic_rmw addi %part, %total[%c0] : (i32, memref<1xi32>) -> i32
    gpu.terminator
  }

  %result = memref.alloca() : memref<1xi32>
  memref.store %zero, %result[%c0] : memref<1xi32>
  gpu.memcpy %result, %total : memref<1xi32>, memref<1xi32>
  gpu.dealloc %total : memref<1xi32>
  gpu.host_unregister %unranked : memref<*xi32>
  memref.dealloc %numbers : memref<4096xi32>

  %actual = memref.load %result[%c0] : memref<1xi32>
  %expected = arith.constant 8386560 : i32
  %differs = arith.cmpi ne, %actual, %expected : i32
  %wrong = arith.extui %differs : i1 to i32
  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %status = arith.muli %wrong, %three : i32
  return %status : i32
}
