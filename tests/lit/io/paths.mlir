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
// CHECK-NEXT: "print"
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

// CHECK-NEXT: "parse"{{.*}}"reason":"a slice gave a diagnostic"
// CHECK-NEXT: "parse"{{.*}}"path":"serial"
llvm.func @a(!llvm.struct<"s", (i32)>)
llvm.func @b(!llvm.struct<"s", (i64)>)

// -----

// CHECK-NEXT: "parse"{{.*}}"reason":"it has distinct attributes"
// CHECK-NEXT: "print"{{.*}}"path":"serial"
func.func private @a() attributes {id = distinct[0]<>}
func.func private @b() attributes {id = distinct[0]<>}
