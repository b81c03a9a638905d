// The trace says which way each module was read and written, and why.
// RUN: not braid-opt %s --split-input-file -j2 --parallel-io=always --trace=%t.json -o /dev/null 2>/dev/null
// RUN: grep -E '"name":"(parse|print)"' %t.json | FileCheck %s

// RUN: not braid-opt %s --split-input-file -j2 --trace=%t.json -o /dev/null 2>/dev/null
// RUN: grep '"path":"serial","reason":"the input is small"' %t.json && not grep '"parallel"' %t.json
// RUN: not braid-opt %s --split-input-file --parallel-io=false --trace=%t.json -o /dev/null 2>/dev/null
// RUN: grep '"reason":"it is turned off"' %t.json

// CHECK: "parse"{{.*}}"path":"parallel"
// CHECK-NEXT: "print"{{.*}}"path":"parallel"
module {
  func.func @a() { return }
  func.func @b() { return }
}

// -----

// CHECK-NEXT: "parse"{{.*}}"path":"parallel"
// CHECK-NEXT: "print"{{.*}}"path":"parallel"
#root = #llvm.tbaa_root<id = "root">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>
llvm.func @a(!llvm.struct<"s", (i32)>)
llvm.func @b(%p: !llvm.ptr, %s: !llvm.struct<"s", (i32)>) {
  llvm.store %s, %p {tbaa = [#tag]} : !llvm.struct<"s", (i32)>, !llvm.ptr
  llvm.return loc(#here)
}
#here = loc("s.c":1:1)

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"a value is defined at the top level"
// CHECK-NEXT: "print"{{.*}}"reason":"a value is defined at the top level"
func.func private @a()
%0 = arith.constant 0 : i1

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"a fragment gave a diagnostic"
llvm.func @first()
llvm.func @a(!llvm.struct<"s", (i32)>)
llvm.func @b(!llvm.struct<"s", (i64)>)

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"a distinct attribute or a resource is not written as MLIR prints it"
// CHECK-NEXT: "print"{{.*}}"path":"parallel"
func.func private @a() attributes {id = distinct[10]<>}
func.func private @b() attributes {id = distinct[0xA]<>}

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"a resource is not hexadecimal"
func.func private @a() attributes {w = dense_resource<w> : tensor<1xi8>}
{-# dialect_resources: {builtin: {w: "0x010000000G"}} #-}

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"a resource is defined twice"
// CHECK-NEXT: "print"{{.*}}"path":"parallel"
func.func private @a() attributes {w = dense_resource<w> : tensor<1xi8>}
{-# dialect_resources: {builtin: {w: "0x0100000001", w: "0x0100000002"}} #-}

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"a fragment defines a name that the scanner missed"
// CHECK-NEXT: "print"{{.*}}"path":"parallel"
#a = 1 #b = 2
func.func private @a()

// -----

// Only a location may use an alias that is defined later.
// CHECK-NEXT: "parse"{{.*}}"reason":"a fragment gave a diagnostic"
func.func private @a() attributes {a = #later}
#later = 1

// -----

// In a gpu.module, the ops of the builtin dialect need their prefix.
// CHECK-NEXT: "parse"{{.*}}"reason":"a fragment gave a diagnostic"
gpu.module @a {
  module {}
}

// REQUIRES: fast-paths
