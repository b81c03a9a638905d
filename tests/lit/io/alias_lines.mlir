// The scanner does not look at the brackets on a line between two definitions of aliases.

// DEFINE: %{flags} = %s --split-input-file --allow-unregistered-dialect
// RUN: mlir-opt %{flags} > %t.expected
// RUN: braid-opt %{flags} -j4 --parallel-io=always --trace=%t.json | diff %t.expected -
// RUN: grep '"name":"parse"' %t.json | FileCheck %s

// A line that only uses an alias is not the start of a definition.
// CHECK: "path":"parallel"
#a = 1
#b = [
#a,
#a]
#c = "(" // [
#d = [#b, #c]
func.func private @f() attributes {x = #d}

// -----

// One that only looks like a definition sends the parse the serial way.
// CHECK-NEXT: "path":"serial"
#a = #other.thing<(
#b = 1)>
#c = [#a]
func.func private @f() attributes {x = #c}

// -----

// Resources on such a line are not overlooked.
// CHECK-NEXT: "reason":"its resources do not begin a line"
#a = 1 {-# external_resources: {mine: {a: true}} #-}
#b = 2
func.func private @f() attributes {x = [#a, #b]}

// REQUIRES: fast-paths
