// A pass that says that it changed nothing is not verified. If it broke the IR, the printer finds
// that out and uses the generic form.

// DEFINE: %{same} = schedules --like-mlir-opt %damage %s
// RUN: %{same} -p 'builtin.module(damage{step=outer})' | FileCheck %s
// RUN: %{same} -p 'builtin.module(canonicalize,damage{step=outer},cse)' | FileCheck %s
// RUN: %{same} -p 'builtin.module(func.func(canonicalize,damage{step=inner}))' | FileCheck %s
// RUN: %{same} -p 'builtin.module(canonicalize,func.func(damage{step=inner}),func.func(cse))' | FileCheck %s
// RUN: schedules --like-mlir-opt --own-flag=--parallel-io=always %damage %s \
// RUN:   -p 'builtin.module(func.func(damage{step=inner}))' | FileCheck %s
// RUN: schedules %damage %s --braid-dynamic='on=children dynamic-pipeline=damage{step=inner}' | FileCheck %s
// CHECK: "arith.constant"() <{value = 1 : i8}> : () -> i32
// CHECK: exit status 0

// The printer verifies only after such a claim by an unknown pass that nothing has checked since.
// DEFINE: %{trace} = braid-opt %damage %s -o /dev/null --trace=-
// DEFINE: %{verifies} = grep '"name":"print".*"verifies":1'
// RUN: %{trace} -p 'builtin.module(canonicalize,count-verified)' | %{verifies}
// RUN: %{trace} -p 'builtin.module(count-verified,canonicalize)' | not %{verifies}
// RUN: %{trace} -p 'builtin.module(func.func(canonicalize,cse,mem2reg),cse,braid-spin{us=1})' | not %{verifies}

module attributes {probe.steps = {outer = "property"}, probe.lies = "outer"} {
  func.func @f() -> i32 attributes {probe.steps = {inner = "property"}, probe.lies = "inner"} {
    %0 = arith.constant 7 : i32
    return %0 : i32
  }
  func.func @g() { return }
}
