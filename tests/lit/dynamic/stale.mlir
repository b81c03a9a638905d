// The innermost pipeline shrinks @middle, so @outer's pipeline must see it at its new size, whether
// or not the scheduler had measured it before.

// RUN: schedules %s -p 'builtin.module(builtin.module(braid-dynamic{on=descendants op-name=f,outer dynamic-pipeline=cse}))' \
// RUN:   | FileCheck %s
// CHECK: exit status 0

module @first {
  module @outer attributes {
    braid.pipeline = "braid-dynamic{on=children min-ops=3 dynamic-pipeline=braid-fail}"
  } {
    module @middle {
      func.func @f() {
        %0 = arith.constant 0 : i1
        return
      }
    }
  }
}
module @second {}
