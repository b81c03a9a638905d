// A nested pass can break a sibling that has been verified already, or that no pass visits. The run
// succeeds, and the printer's own check gives the generic form.

// DEFINE: %{same} = schedules --like-mlir-opt %s
// RUN: %{same} -p 'builtin.module(any(canonicalize))' | FileCheck %s
// RUN: %{same} -p 'builtin.module(llvm.func(canonicalize,cse))' | FileCheck %s
// RUN: schedules %s -p 'builtin.module(braid-dynamic{on=children dynamic-pipeline=canonicalize})' \
// RUN:   | FileCheck %s
// CHECK: "builtin.module"()

// The same where a verifier reads only a sibling's attributes.
// RUN: echo 'func.func @a() { "probe.looks_out"() {at = @b} : () -> () return } \
// RUN:   func.func @b() attributes {probe.steps = {a = "forbid"}} { return }' > %t
// RUN: braid-opt -j1 %damage %t -p 'builtin.module(func.func(damage{step=a}))' | FileCheck %s

llvm.mlir.global @table() : !llvm.ptr {
  %label = llvm.blockaddress <function = @labels, tag = <id = 1>> : !llvm.ptr
  llvm.return %label : !llvm.ptr
}

llvm.func @labels() {
  llvm.return
^dead:
  llvm.blocktag <id = 1>
  llvm.unreachable
}
