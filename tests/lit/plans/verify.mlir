// The verifier checks the input, each op after a pass, and symbol uses after a stage.

// DEFINE: %{break} = schedules --like-mlir-opt %s --split-input-file

// RUN: %{break} --fails | FileCheck %s --check-prefix=INPUT
// INPUT: error: type of return operand 0
// INPUT: error: type of return operand 0
// INPUT: error: 'func.call' op 'nowhere' does not reference a valid function
// INPUT: exit status 1

// RUN: %{break} --fails --mlir-very-unsafe-disable-verifier-on-parsing -p 'builtin.module(func.func(sccp))' \
// RUN:   --mlir-print-ir-after-failure | FileCheck %s --check-prefix=AFTER
// AFTER: error: type of return operand 0
// AFTER: IR Dump After SCCP Failed
// AFTER: error: 'func.call' op 'nowhere' does not reference a valid function

// RUN: %{break} --mlir-very-unsafe-disable-verifier-on-parsing -p 'builtin.module(func.func(sccp))' \
// RUN:   --verify-each=false | FileCheck %s --check-prefix=NEVER
// NEVER-NOT: error
// NEVER: "func.return"
// NEVER: exit status 0

func.func @a(%x: i32) -> i64 { return %x : i32 }
func.func @b(%x: i32) -> i64 { return %x : i32 }

// -----

func.func @caller() {
  call @nowhere() : () -> ()
  return
}
