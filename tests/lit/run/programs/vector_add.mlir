// c[i] = a[i] + b[i], over a length that is no multiple of the block.
// Like the other programs here, it prints how many numbers are wrong and returns 3 if any is.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %blocks = arith.constant 8 : index
  %threads = arith.constant 128 : index
  %n = arith.constant 1000 : index
  %half = arith.constant 0.5 : f32
  %zero = arith.constant 0 : i32

  %a = memref.alloc() : memref<1000xf32>
  %b = memref.alloc() : memref<1000xf32>
  %c = memref.alloc() : memref<1000xf32>
  scf.for %i = %c0 to %n step %c1 {
    %whole = arith.index_cast %i : index to i32
    %x = arith.sitofp %whole : i32 to f32
    memref.store %x, %a[%i] : memref<1000xf32>
    memref.store %half, %b[%i] : memref<1000xf32>
    memref.store %x, %c[%i] : memref<1000xf32>
  }

  %da = gpu.alloc () : memref<1000xf32>
  %db = gpu.alloc () : memref<1000xf32>
  %dc = gpu.alloc () : memref<1000xf32>
  gpu.memcpy %da, %a : memref<1000xf32>, memref<1000xf32>
  gpu.memcpy %db, %b : memref<1000xf32>, memref<1000xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %first = arith.muli %bx, %threads : index
    %i = arith.addi %first, %tx : index
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %x = memref.load %da[%i] : memref<1000xf32>
      %y = memref.load %db[%i] : memref<1000xf32>
      %sum = arith.addf %x, %y : f32
      memref.store %sum, %dc[%i] : memref<1000xf32>
    }
    gpu.terminator
  }
  gpu.memcpy %c, %dc : memref<1000xf32>, memref<1000xf32>
  gpu.dealloc %da : memref<1000xf32>
  gpu.dealloc %db : memref<1000xf32>
  gpu.dealloc %dc : memref<1000xf32>

  %wrong = scf.for %i = %c0 to %n step %c1 iter_args(%count = %zero) -> i32 {
    %x = memref.load %a[%i] : memref<1000xf32>
    %expected = arith.addf %x, %half : f32
    %actual = memref.load %c[%i] : memref<1000xf32>
    %differs = arith.cmpf une, %expected, %actual : f32
    %one_more = arith.extui %differs : i1 to i32
    %next = arith.addi %count, %one_more : i32
    scf.yield %next : i32
  }
  memref.dealloc %a : memref<1000xf32>
  memref.dealloc %b : memref<1000xf32>
  memref.dealloc %c : memref<1000xf32>

  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %is_right = arith.cmpi eq, %wrong, %zero : i32
  %status = arith.select %is_right, %zero, %three : i32
  return %status : i32
}
