// Only what has changed is verified again. Each function counts the calls of its verifier.

// DEFINE: %{steps} = count-verified,damage{step=a},count-verified,damage{step=b},count-verified,\
// DEFINE:   func.func(damage{step=c},damage{step=d}),count-verified,damage{step=e},count-verified,\
// DEFINE:   damage{step=f},count-verified,damage{step=g},count-verified
// DEFINE: %{count} = schedules %damage -p 'builtin.module(%{steps})'

// RUN: %{count} %s | FileCheck %s
// CHECK: step a
// CHECK: verified 3
// The cache is full, and one function changes.
// CHECK: step b
// CHECK: verified 1
// One function changes in one of two nested passes.
// CHECK: verified 1
// The module's cache has learnt of that.
// CHECK: step e
// CHECK: verified 0
// The interface changes.
// CHECK: step f
// CHECK: verified 3
// CHECK: step g
// CHECK: verified 0

// RUN: %{count} %s --incremental-verify=false | FileCheck %s --check-prefix=ALL
// RUN: sed 's/"probe.counts"/"stranger.counts"/' %s > %t.mlir
// RUN: %{count} %t.mlir | FileCheck %s --check-prefix=ALL
// ALL: step b
// ALL: verified 3
// ALL: verified 6
// ALL: step e
// ALL: verified 3

module attributes {probe.steps = {b = "harmless", f = "forbid"}} {
  func.func @first() {
    "probe.counts"() : () -> ()
    return
  }
  func.func @second() attributes {probe.steps = {d = "harmless"}, probe.seed = 7} {
    %one = arith.constant 1 : i32
    "probe.counts"() : () -> ()
    return
  }
  func.func @third() {
    "probe.counts"() : () -> ()
    return
  }
}

// REQUIRES: fast-paths
