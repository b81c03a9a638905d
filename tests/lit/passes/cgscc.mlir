// RUN: schedules %s --braid-cgscc=pipeline=cse --mlir-print-ir-after=cse -o /dev/null | FileCheck %s
// CHECK: func.func @leaf
// CHECK: func.func @even
// CHECK: func.func @odd
// CHECK: func.func @main
// CHECK: func.func @apart

// Callers of a function that failed are skipped; others are not.
// RUN: schedules --fails %s --braid-cgscc='pipeline=braid-fail{op-name=leaf,main,apart}' | FileCheck %s --check-prefix=FAIL
// FAIL: failing on 'leaf'
// FAIL-NOT: failing on 'main'
// FAIL: failing on 'apart'

// RUN: not braid-opt %s -p 'builtin.module(func.func(braid-cgscc))' 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE: braid-cgscc: needs an op that defines a symbol table

func.func @main() { call @odd() : () -> () return }
func.func @even() { call @odd() : () -> () return }
func.func @odd() { call @even() : () -> () call @leaf() : () -> () return }
func.func @leaf() { return }
func.func @apart() { return }
