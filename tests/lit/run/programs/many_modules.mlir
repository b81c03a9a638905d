// Eight kernels, each in a module of its own. The kth appends the digit k to a number in memory that
// host and device share, so the result shows that each ran once, and in order.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %number = gpu.alloc host_shared () : memref<1xi32>
  memref.store %zero, %number[%c0] : memref<1xi32>

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 1 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 2 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 3 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 4 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 5 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 6 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 7 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %digit = arith.constant 8 : i32
    func.call @append(%number, %digit) : (memref<1xi32>, i32) -> ()
    gpu.terminator
  }

  %actual = memref.load %number[%c0] : memref<1xi32>
  gpu.dealloc %number : memref<1xi32>
  %expected = arith.constant 12345678 : i32
  %differs = arith.cmpi ne, %actual, %expected : i32
  %wrong = arith.extui %differs : i1 to i32
  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %status = arith.muli %wrong, %three : i32
  return %status : i32
}

func.func private @append(%number: memref<1xi32>, %digit: i32) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %old = memref.load %number[%c0] : memref<1xi32>
  %shifted = arith.muli %old, %ten : i32
  %new = arith.addi %shifted, %digit : i32
  memref.store %new, %number[%c0] : memref<1xi32>
  return
}
