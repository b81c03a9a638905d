// c[i] += a[i] + b[i], by 100,000 launches from one loop.

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 32 : index
  %turns = arith.constant 100000 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32

  %a = gpu.alloc () : memref<32xi32>
  %b = gpu.alloc () : memref<32xi32>
  %c = gpu.alloc () : memref<32xi32>
  gpu.memset %a, %one : memref<32xi32>, i32
  gpu.memset %b, %two : memref<32xi32>, i32
  gpu.memset %c, %zero : memref<32xi32>, i32
  scf.for %turn = %c0 to %turns step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
      %x = memref.load %a[%tx] : memref<32xi32>
      %y = memref.load %b[%tx] : memref<32xi32>
      %before = memref.load %c[%tx] : memref<32xi32>
      %more = arith.addi %x, %y : i32
      %after = arith.addi %before, %more : i32
      memref.store %after, %c[%tx] : memref<32xi32>
      gpu.terminator
    }
  }
  %host = memref.alloca() : memref<32xi32>
  linalg.fill ins(%zero : i32) outs(%host : memref<32xi32>)
  gpu.memcpy %host, %c : memref<32xi32>, memref<32xi32>
  gpu.dealloc %a : memref<32xi32>
  gpu.dealloc %b : memref<32xi32>
  gpu.dealloc %c : memref<32xi32>

  %expected = arith.constant dense<300000> : vector<32xi32>
  %actual = vector.load %host[%c0] : memref<32xi32>, vector<32xi32>
  %differs = arith.cmpi ne, %expected, %actual : vector<32xi32>
  %ones = arith.extui %differs : vector<32xi1> to vector<32xi32>
  %wrong = vector.reduction <add>, %ones : vector<32xi32> into i32
  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %is_right = arith.cmpi eq, %wrong, %zero : i32
  %status = arith.select %is_right, %zero, %three : i32
  return %status : i32
}
