// The manual's examples of embedding.

// RUN: %plugins/my-opt %s -j4 --parallel-io=always | FileCheck %s --check-prefix=KEPT
// KEPT-COUNT-2: "my.probe"
// RUN: %plugins/my-opt %s -j4 --strip-probes --braid-spin=us=1 --trace=%t.json | FileCheck %s
// CHECK-NOT: my.probe
// CHECK: func.func @b
// CHECK-NOT: my.probe
// RUN: test $(grep -c '"cat":"pass","name":"strip-probes"' %t.json) = 2

// It has only what it registered, and goes by its own name.
// RUN: %plugins/my-opt --show-dialects | grep 'Dialects: builtin,func,my$'
// RUN: not %plugins/my-opt %s --cse 2>&1 | grep "Unknown command line argument '--cse'"
// RUN: not %plugins/my-opt -j0 2>&1 | grep '^my-opt: error: -j'
// RUN: %plugins/my-opt --help | grep '^Usage: my-opt '

// It reads IRDL all the same.
// RUN: echo 'irdl.dialect @x { irdl.operation @y }' > %t.irdl.mlir
// RUN: echo '"x.y"() : () -> ()' | %plugins/my-opt --irdl-file=%t.irdl.mlir | grep '"x.y"'

// RUN: %plugins/embed 2>&1 | FileCheck %s --check-prefix=EMBED
// EMBED: arith.constant 0 : i32
// EMBED: return %arg0

func.func @a() {
  "my.probe"() : () -> ()
  return
}
func.func @b() {
  "my.probe"() : () -> ()
  return
}
