// One stream makes a[i] = i while another fills b with 7. A third waits for both, through events,
// and multiplies them.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 256 : index
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %host = memref.alloca() : memref<256xi32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %seven, %host[%i] : memref<256xi32>
  }

  %first0 = gpu.wait async
  %second0 = gpu.wait async
  %a, %first1 = gpu.alloc async [%first0] () : memref<256xi32>
  %b, %second1 = gpu.alloc async [%second0] () : memref<256xi32>
  %first2 = gpu.launch async [%first1]
      blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %x = arith.index_cast %tx : index to i32
    memref.store %x, %a[%tx] : memref<256xi32>
    gpu.terminator
  }
  %second2 = gpu.memset async [%second1] %b, %seven : memref<256xi32>, i32

  %both0 = gpu.wait async [%first2, %second2]
  %both1 = gpu.launch async [%both0]
      blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %x = memref.load %a[%tx] : memref<256xi32>
    %y = memref.load %b[%tx] : memref<256xi32>
    %product = arith.muli %x, %y : i32
    memref.store %product, %b[%tx] : memref<256xi32>
    gpu.terminator
  }
  %both2 = gpu.memcpy async [%both1] %host, %b : memref<256xi32>, memref<256xi32>
  gpu.wait [%first2, %second2, %both2]
  gpu.dealloc %a : memref<256xi32>
  gpu.dealloc %b : memref<256xi32>

  %wrong = scf.for %i = %c0 to %n step %c1 iter_args(%count = %zero) -> i32 {
    %x = arith.index_cast %i : index to i32
    %expected = arith.muli %x, %seven : i32
    %actual = memref.load %host[%i] : memref<256xi32>
    %differs = arith.cmpi ne, %expected, %actual : i32
    %one_more = arith.extui %differs : i1 to i32
    %next = arith.addi %count, %one_more : i32
    scf.yield %next : i32
  }
  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %is_right = arith.cmpi eq, %wrong, %zero : i32
  %status = arith.select %is_right, %zero, %three : i32
  return %status : i32
}
