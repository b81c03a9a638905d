// Pipelines that MLIR's own passes start, from MLIR's own parallel loops, come out in order too.

// RUN: schedules --like-mlir-opt %s --inline --mlir-print-ir-after-all | FileCheck %s
// RUN: schedules --like-mlir-opt %s --mlir-print-ir-after-all \
// RUN:   -p 'builtin.module(composite-fixed-point-pass{pipeline=func.func(canonicalize,cse)})' | FileCheck %s
// CHECK: IR Dump After Canonicalizer
// CHECK: exit status 0

// The inliner stops at its first failure, however many threads had got further.
// RUN: schedules --fails %s --inline=default-pipeline=braid-fail | FileCheck %s --check-prefix=FAIL
// FAIL-COUNT-1: error: braid-fail
// FAIL-NOT: error
// FAIL: exit status 1

// What it leaves behind then is the same too, if it is to be dumped.
// RUN: schedules --fails %s --mlir-print-ir-after-failure \
// RUN:   --inline='default-pipeline=braid-spin,cse,braid-fail{op-name=c}' | grep 'Inliner Failed'

// Its loop is serial if its pipeline has to be.
// RUN: schedules %s --inline='default-pipeline=braid-spin,print-ir' -o /dev/null | grep 'IR Dump'

func.func @a() { %0 = arith.constant 0 : i1 call @b() : () -> () return }
func.func @b() { %0 = arith.constant 0 : i1 call @c() : () -> () return }
func.func @c() { %0 = arith.constant 0 : i1 call @d() : () -> () return }
func.func @d() { %0 = arith.constant 0 : i1 call @a() : () -> () return }

// REQUIRES: fast-paths
