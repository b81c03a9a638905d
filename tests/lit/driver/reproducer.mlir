// DEFINE: %{whole} = %s --mlir-pass-pipeline-crash-reproducer=%t.mlir
// DEFINE: %{local} = %{whole} --mlir-pass-pipeline-local-reproducer
// DEFINE: %{failing} = -p 'builtin.module(cse,builtin.module(func.func(cse,transform-interpreter)))'

// A failure gives mlir-opt's messages, and its file but for the threading. With a local
// reproducer, mlir-opt reports a second time, at the last op.
// RUN: schedules --fails --like-mlir-opt %{whole} %{failing} | FileCheck %s --check-prefix=FAILED
// RUN: schedules --fails %{local} %{failing} | FileCheck %s --check-prefix=FAILED
// FAILED: note: Pipeline failed while executing {{.*}}`InterpreterPass` on 'func.func' operation: @a
// RUN: not mlir-opt %{local} %{failing} --mlir-disable-threading && mv %t.mlir %t.theirs
// RUN: not braid-opt %{local} %{failing} --mlir-disable-threading && cmp %t.mlir %t.theirs
// RUN: not mlir-opt %{whole} %{failing} --mlir-disable-threading && mv %t.mlir %t.theirs
// RUN: not braid-opt %{whole} %{failing} -j4 && sed 's/threading: false/threading: true/' %t.mlir | cmp - %t.theirs
// RUN: schedules --fails --like-mlir-opt %t.mlir --run-reproducer | grep 'could not find a nested named'

// Success writes nothing.
// RUN: rm %t.mlir && braid-opt %{local} --cse && not test -e %t.mlir

// A crash names the pass and the op, and its reproducer crashes again.
// DEFINE: %{crashing} = -p 'builtin.module(builtin.module(func.func(canonicalize,braid-fail{crash=1 op-name=c})))'
// RUN: not --crash braid-opt %{whole} %{crashing} -j4 --sched=static 2>&1 | FileCheck %s --check-prefix=CRASH
// CRASH: braid-opt: error: crashed with SIGABRT in pass 'braid-fail' on 'func.func' @c at {{.*}}reproducer.mlir:{{[0-9]+}}:3
// CRASH-NEXT: note: reproducer generated at
// RUN: FileCheck %s --check-prefix=WHOLE < %t.mlir
// WHOLE-COUNT-3: arith.subi
// WHOLE: pipeline: "builtin.module(builtin.module(func.func(canonicalize{{.*}}braid-fail
// RUN: not --crash braid-opt %t.mlir --run-reproducer -j4 2>&1 | grep "pass 'braid-fail' on 'func.func' @c"

// The local one has the op as the pass found it, among siblings as their stage did.
// RUN: not --crash braid-opt %{local} %{crashing} -j4 --sched=static
// RUN: FileCheck %s --check-prefix=LOCAL < %t.mlir && mlir-opt %t.mlir
// RUN: not --crash braid-opt %{local} -j4 --sched-seed=1 \
// RUN:   --braid-dynamic='on=descendants op-name=func.func dynamic-pipeline=canonicalize,braid-fail{crash=1 op-name=c}'
// RUN: FileCheck %s --check-prefix=LOCAL < %t.mlir
// LOCAL-COUNT-2: arith.subi
// LOCAL: func.func @c
// LOCAL-NEXT: arith.constant 0
// LOCAL: pipeline: "builtin.module(builtin.module(func.func(braid-fail{{[^,]*}})))"
// RUN: not --crash braid-opt %t.mlir --run-reproducer -j4 2>&1 | grep "pass 'braid-fail' on 'func.func' @c"

// RUN: not braid-opt %s --braid-fail --mlir-pass-pipeline-crash-reproducer=%t.missing/r.mlir 2>&1 \
// RUN:   | grep 'cannot write a reproducer to .*: No such file or directory'

module {
  func.func @a(%x: i32) -> i32 {
    %y = arith.subi %x, %x : i32
    return %y : i32
  }
}
module {
  func.func @b(%x: i32) -> i32 {
    %y = arith.subi %x, %x : i32
    return %y : i32
  }
  func.func @c(%x: i32) -> i32 {
    %y = call @b(%x) : (i32) -> i32
    %z = arith.subi %y, %y : i32
    return %z : i32
  }
}
