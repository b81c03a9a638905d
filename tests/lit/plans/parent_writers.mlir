// This pass declares a function in the module for each type that is printed. They must come in the
// order of a serial run.

// RUN: schedules --like-mlir-opt %s -p 'builtin.module(func.func(cse,convert-vector-to-llvm))' | FileCheck %s
// RUN: schedules %s -p 'builtin.module(braid-dynamic{on=children dynamic-pipeline=convert-vector-to-llvm})' | FileCheck %s
// RUN: schedules --like-mlir-opt %s -p 'builtin.module(func.func(composite-fixed-point-pass{pipeline=convert-vector-to-llvm}))' | FileCheck %s

// CHECK: llvm.func @printU64
// CHECK: llvm.func @printF64
// CHECK: llvm.func @printI64
// CHECK: llvm.func @printF32
// CHECK: exit status 0

func.func @a(%x: f32) { vector.print %x : f32 return }
func.func @b(%x: i64) { vector.print %x : i64 return }
func.func @c(%x: f64) { vector.print %x : f64 return }
func.func @d(%x: ui64) { vector.print %x : ui64 return }
