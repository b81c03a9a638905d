// A function that has not changed is verified again once an earlier sibling in the same stage has
// changed its surface. With threads that is a race, in mlir-opt too.

// DEFINE: %{flags} = %damage %s -p 'builtin.module(damage{step=a},func.func(damage{step=b}),damage{step=c})'
// RUN: not mlir-opt %{flags} --mlir-disable-threading 2> %t.expected
// RUN: not braid-opt %{flags} -j1 2> %t.actual
// RUN: diff %t.expected %t.actual
// RUN: FileCheck %s < %t.actual
// CHECK: sees what is forbidden
// CHECK-NOT: remark: step c

func.func @changes() attributes {probe.steps = {b = "forbid"}} {
  return
}

func.func @stays() {
  "probe.looks_out"() {at = @changes} : () -> ()
  return
}
