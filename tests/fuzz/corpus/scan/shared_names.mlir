#map = affine_map<(d0) -> (d0 + 1)>
#set = affine_set<(d0) : (d0 - 2 >= 0)>
#id = distinct[0]<"one">
!row = memref<4xf32, #map>
module @outer attributes {a.b = #id} {
  func.func private @a(!row) attributes {x = distinct[1]<>, y = #set} loc(#here)
  // A comment with a brace }
  func.func @b() -> tensor<2xi8> {
    %0 = arith.constant dense_resource<bytes> : tensor<2xi8> loc(#here)
    return %0 : tensor<2xi8>
  }
  llvm.mlir.global @c("}\22\0A") : !llvm.array<3 x i8>
  llvm.func @d(!llvm.struct<"node", (ptr, i32)>)
  memref.global @e : memref<2xi8> = dense<"0x0102">
} loc(#there)
#here = loc("a.c":1:2)
#there = loc(callsite(#here at #here))
{-#
  dialect_resources: {
    builtin: {
      bytes: "0x010000000102"
    }
  }
#-}
