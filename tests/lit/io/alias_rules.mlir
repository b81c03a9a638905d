// Braid names aliases by MLIR's rules. Each function is a slice of its own.

// DEFINE: %{flags} = %s --load-dialect-plugin=%plugins/alias_dialect.so --split-input-file \
// DEFINE:   --mlir-print-debuginfo --allow-unregistered-dialect
// RUN: mlir-opt %{flags} > %t.expected
// RUN: braid-opt %{flags} -j4 --parallel-io=always --trace=%t.json > %t.out
// RUN: diff %t.expected %t.out
// RUN: FileCheck %s < %t.out
// RUN: grep '"name":"print"' %t.json | FileCheck %s --check-prefix=PATH

// They go by depth, then types first, then by prefix. Types and attributes share the numbers. What
// has no alias itself still adds to the depth.
// PATH:       "path":"parallel"
// CHECK:      !b = !alias.t<"b">
// CHECK-NEXT: #a = #alias.a<"a", 2 : i64>
// CHECK-NEXT: #a1 = #alias.a<"a", 1 : i64>
// CHECK-NEXT: #ab = #alias.a<"ab">
// CHECK-NEXT: #b1 = #alias.a<"b">
// CHECK-NEXT: !z = !alias.t<"z", #b1>
// CHECK-NEXT: #a2 = #alias.a<"a", #ab>
// CHECK-NEXT: !a3 = !alias.t<"a", [#ab]>
func.func private @f() attributes {x = [!alias.t<"a", [#alias.a<"ab">]>, #alias.a<"a", 2>]}
func.func private @g() attributes {x = [#alias.a<"a", #alias.a<"ab">>, #alias.a<"a", 1>]}
func.func private @h(!alias.t<"z", #alias.a<"b">>, !alias.t<"b">)

// -----

// An alias comes after the module only if nothing but ops' locations leads to it, however much
// later something else does.
// PATH-NEXT:  "path":"parallel"
// CHECK:      #early = #alias.a<"early">
// CHECK-NEXT: #loc{{.*}} = loc("shared":1:1)
// CHECK-NEXT: #loc{{.*}} = loc(fused<#early>
// CHECK-NEXT: module
// CHECK:      #late = #alias.a<"late">
func.func private @f() loc(fused<#alias.a<"early">>["shared":1:1])
func.func private @g() loc(fused<#alias.a<"late">>["shared":1:1])
func.func private @h() attributes {x = loc(fused<#alias.a<"early">>["shared":1:1])}

// -----

// The modules' own attributes and locations take their turns among the slices.
// PATH-NEXT:  "path":"parallel"
// CHECK:      #a = #alias.a<"a", 1 : i64>
// CHECK-NEXT: #a1 = #alias.a<"a", 2 : i64>
// CHECK-NEXT: #a2 = #alias.a<"a", 3 : i64>
// CHECK-NEXT: #a3 = #alias.a<"a", 4 : i64>
// CHECK-NEXT: #a4 = #alias.a<"a", 5 : i64>
module attributes {x.y = #alias.a<"a", 1>} {
  func.func private @f() attributes {x = #alias.a<"a", 2>}
  module attributes {x.y = #alias.a<"a", 3>} {
    func.func private @g() attributes {x = #alias.a<"a", 4>}
  }
  func.func private @h() attributes {x = #alias.a<"a", 5>}
}

// -----

// The first mention of an attribute settles whether its type counts. That of a number or of a dense
// array never does, and neither does a memref's identity layout.
// PATH-NEXT:  "path":"parallel"
// CHECK:      {{^}}!shown = !alias.t<"shown">
// CHECK-NOT:  {{^(!hidden|#map)}} =
// CHECK:      module
func.func private @f() attributes {x = #alias.untyped<"", "s" : !alias.t<"hidden">>}
func.func private @g() attributes {x = "s" : !alias.t<"hidden">, y = "s" : !alias.t<"shown">}
func.func private @h(memref<2xi8>) attributes {x = #alias.untyped<"", "s" : !alias.t<"shown">>}

// -----

// The depths in a cycle depend on where it is entered.
// PATH-NEXT:  "path":"parallel"
// CHECK:      {{^}}!inner = !alias.t<"inner"
// CHECK-NEXT: !second = !alias.t<"second"
// CHECK-NEXT: !outer = !alias.t<"outer"
// CHECK-NEXT: !first = !alias.t<"first"
func.func private @f(!llvm.struct<"s", (!alias.t<"outer", !alias.t<"inner", !llvm.struct<"s">>>)>)
func.func private @g(!alias.t<"first", !llvm.struct<"t", (!alias.t<"second", !llvm.struct<"t">>)>>)
func.func private @h(!llvm.struct<"a", (struct<"b", (struct<"a">)>)>)
func.func private @i(!spirv.struct<p, (!spirv.ptr<!spirv.struct<p>, Uniform>)>)

// -----

// A name is made an identifier, and an underscore parts its last digit from its number.
// PATH-NEXT:  "path":"parallel"
// CHECK:      #$-_ = #alias.a<"$-_">
// CHECK-NEXT: #_2Ex = #alias.a<".x">
// CHECK-NEXT: #_7up = #alias.a<"7up">
// CHECK-NEXT: #_a_b = #alias.a<" a b">
// CHECK-NEXT: #c9C3A9z = #alias.a<"c\09\C3\A9z">
// CHECK-NEXT: #v2 = #alias.a<"v2">
// CHECK-NEXT: #v2_1 = #alias.a<"v2", unit>
// CHECK-NEXT: #v3 = #alias.a<"v3">
// CHECK-NEXT: #x2Ey = #alias.a<"x.y">
// CHECK-NEXT: #x2Ey1 = #alias.a<"x2Ey">
func.func private @f() attributes {x = [#alias.a<"x.y">, #alias.a<"x2Ey">, #alias.a<"v2">]}
func.func private @g() attributes {x = [#alias.a<"7up">, #alias.a<".x">, #alias.a<" a b">]}
func.func private @h() attributes {x = [#alias.a<"c\09\C3\A9z">, #alias.a<"$-_">]}
func.func private @i() attributes {x = [#alias.a<"v2", unit>, #alias.a<"v3">]}

// -----

// A hook may name another dialect's attribute. The last offer wins, or the first that is final.
// PATH-NEXT: "path":"parallel"
// CHECK-DAG: {{^}}#[[LAST:(alias|rival)]] = loc("overridable")
// CHECK-DAG: {{^}}#{{(alias|rival)}} = loc("final")
// CHECK:     x = #[[LAST]]}
func.func private @f() attributes {x = loc("overridable")}
func.func private @g() attributes {x = loc("final"), y = #alias.a<"">, z = #rival.a<"">}

// -----

// Prefixes that could give the same alias are left to MLIR.
// PATH-NEXT: "reason":"the names of two aliases may collide"
func.func private @f() attributes {x = [#alias.a<"a">, #alias.a<"a1">]}
func.func private @g() attributes {x = [#alias.a<"a", 1, #alias.a<"a1">>]}

// -----

// PATH-NEXT: "reason":"the names of two aliases may collide"
func.func private @f() attributes {x = [#alias.a<"a1">, #alias.a<"a1", 1>]}
func.func private @g() attributes {x = [#alias.a<"a1_1">]}

// -----

// PATH-NEXT: "reason":"the names of two aliases may collide"
func.func private @f() attributes {x = [#alias.a<"a1">, #alias.a<"a1", 1>]}
func.func private @g() attributes {x = [#alias.a<"a1_">, #alias.a<"a1_", 1>]}

// -----

// MLIR puts stray text before the next name, which may be in another slice.
// PATH-NEXT: "reason":"an alias hook writes a name and then declines"
// CHECK:     #strayloc = loc("next")
func.func private @f() attributes {x = #alias.stray<"stray">}
func.func private @g() loc("next")

// REQUIRES: reference-mlir, fast-paths
