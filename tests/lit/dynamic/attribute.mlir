// RUN: schedules --fails %s --split-input-file --braid-dynamic='on=children dynamic-pipeline=cse' | FileCheck %s

// CHECK: error: 'braid.pipeline' is not a pipeline: {{.*}}'nope'
// CHECK: error: 'braid.pipeline' is not a pipeline: it must be a string
// CHECK: error: {{.*}} looks like runaway recursion

// The attribute's pipeline needs a dialect that nothing else loads.
// CHECK-LABEL: func.func @own
// CHECK: cf.cond_br
// CHECK-LABEL: func.func @plain
// CHECK-NEXT: return
func.func @own(%c: i1) attributes {braid.pipeline = "convert-scf-to-cf"} {
  scf.if %c {}
  return
}
func.func @plain() {
  %0 = arith.constant 1 : i8
  return
}

// -----

func.func @typo() attributes {braid.pipeline = "nope"} { return }
func.func @number() attributes {braid.pipeline = 7} { return }

// -----

func.func @forever() attributes {braid.pipeline = "braid-dynamic"} { return }
