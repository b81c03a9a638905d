// RUN: schedules --like-mlir-opt %s --split-input-file --verify-diagnostics --cse | FileCheck %s --check-prefix=MET
// MET: exit status 0

// RUN: sed "s/.*@below.*//" %s > %t.mlir
// RUN: schedules --fails --like-mlir-opt %t.mlir --split-input-file --output-split-marker=//next --mlir-print-debuginfo \
// RUN:   | FileCheck %s --check-prefix=PLAIN
// PLAIN: .mlir:[[@LINE+14]]:25: error: use of undeclared SSA value name
// PLAIN: @first
// PLAIN: //next
// PLAIN: @third
// PLAIN: exit status 1

// RUN: not braid-opt %s --split-input-file --verify-diagnostics --braid-fail 2>&1 | FileCheck %s --check-prefix=UNMET
// UNMET: unexpected error: braid-fail

func.func @first() { return }

// -----

// expected-error @below {{undeclared SSA value}}
func.func @f() { return %x : i32 }

// -----

func.func @third() { return }

// REQUIRES: reference-mlir
