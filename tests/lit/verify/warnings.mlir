// A verifier that succeeds with a warning gives it after every pass, as in mlir-opt.

// RUN: schedules --like-mlir-opt %damage %s \
// RUN:   -p 'builtin.module(damage{step=a},func.func(damage,damage),damage{step=b},damage{step=c})' \
// RUN:   | FileCheck %s
// CHECK: step a
// CHECK-COUNT-3: warning: valid, but odd
// CHECK: step b
// CHECK: warning: valid, but odd
// CHECK: step c
// CHECK: warning: valid, but odd
// CHECK: exit status 0

func.func @quiet() {
  return
}

func.func @odd() {
  "probe.warns"() : () -> ()
  return
}
