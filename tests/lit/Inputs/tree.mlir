func.func @a(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %x, %x : i32
  %2 = arith.muli %0, %1 : i32
  return %2 : i32
}
module @inner {
  func.func @b() -> i32 {
    %0 = arith.constant 2 : i32
    %1 = arith.addi %0, %0 : i32
    return %1 : i32
  }
  module @innermost {
    func.func @c() {
      %0 = arith.constant 3 : i32
      return
    }
  }
}
llvm.func @d(%x: i32) -> i32 {
  %0 = llvm.add %x, %x : i32
  llvm.return %x : i32
}
func.func @e() attributes {hot} {
  affine.for %i = 0 to 4 {
    %0 = arith.constant 5 : i32
  }
  return
}
memref.global @table : memref<4xi8> = dense<[1, 2, 3, 4]>
