// A pass can break an op without touching it. The verifier still sees that after the same pass.

// DEFINE: %{compare} = schedules --fails --like-mlir-opt %damage --split-input-file
// DEFINE: %{check} = FileCheck %s --implicit-check-not='step c'

// RUN: %{compare} %s -p 'builtin.module(damage{step=a},damage{step=b},damage{step=c})' | %{check}

// The same from within a stage, where the function has the steps.
// RUN: sed 's/^module attributes \(.*\) {$/module { func.func @f(%%x: i32) attributes \1 {/; /^  func.func @f/d' %s > %t
// RUN: %{compare} %t -p 'builtin.module(func.func(damage{step=a},damage{step=b}),damage{step=c})' \
// RUN:   | %{check}

// CHECK: error: 'llvm.mlir.constant' op expected array attribute of size 1
module attributes {probe.steps = {a = "name-struct", b = "fill-struct"}} {
  func.func @f(%x: i32) {
    %empty = llvm.mlir.constant([]) : !llvm.struct<()>
    return
  }
}

// -----

// CHECK: error: 'probe.reads_blob' op has a blob that begins with 9
module attributes {probe.steps = {b = "replace-blob"}} {
  func.func @f(%x: i32) {
    "probe.reads_blob"() {blob = dense_resource<data> : tensor<1xi8>} : () -> ()
    return
  }
}
{-# dialect_resources: {builtin: {data: "0x0100000000"}} #-}

// -----

// CHECK: error: 'probe.reads_blob' op has a blob that begins with 9
module attributes {probe.steps = {b = "overwrite-blob"}} {
  func.func @f(%x: i32) {
    "probe.reads_blob"() {blob = dense_resource<data> : tensor<1xi8>} : () -> ()
    return
  }
}
{-# dialect_resources: {builtin: {data: "0x0100000000"}} #-}

// -----

// CHECK: error: 'probe.knows_users' op has a user in no block
module attributes {probe.steps = {b = "stray-user"}} {
  func.func @f(%x: i32) {
    %0 = "probe.knows_users"() : () -> i32
    %1 = arith.addi %0, %0 : i32
    %2 = arith.muli %0, %0 : i32
    return
  }
}
