// RUN: schedules %s --split-input-file --braid-inline | FileCheck %s
// RUN: schedules %s --split-input-file --braid-inline=max-growth=3 | FileCheck %s --check-prefix=LIMIT

// CHECK-LABEL: module @chain
// CHECK-NEXT: func.func @top
// CHECK-NEXT: arith.constant 16
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
// LIMIT-LABEL: module @chain
// LIMIT: func.func @top
// LIMIT-NEXT: arith.constant 8
// LIMIT-NEXT: call @leaf
module @chain {
  func.func private @leaf(%x: i32) -> i32 {
    %0 = arith.addi %x, %x : i32
    return %0 : i32
  }
  func.func private @middle(%x: i32) -> i32 {
    %0 = call @leaf(%x) : (i32) -> i32
    %1 = call @leaf(%0) : (i32) -> i32
    return %1 : i32
  }
  func.func @top() -> i32 {
    %0 = arith.constant 4 : i32
    %1 = call @middle(%0) : (i32) -> i32
    return %1 : i32
  }
}

// -----

// Recursion stays, a dead cycle goes, and a function whose address is taken is kept.
// CHECK-LABEL: module @survivors
// CHECK-NEXT: func.func private @forever
// CHECK-NOT: @dead
// CHECK: func.func private @escapes
// CHECK: func.func @top
// CHECK: call @forever
module @survivors {
  func.func private @forever() { call @forever() : () -> () return }
  func.func private @dead1() { call @dead2() : () -> () return }
  func.func private @dead2() { call @dead1() : () -> () return }
  func.func private @escapes() { return }
  func.func @top() -> (() -> ()) {
    call @forever() : () -> ()
    %0 = func.constant @escapes : () -> ()
    return %0 : () -> ()
  }
}

// -----

// Inlining makes the indirect call direct, and a second round inlines that.
// CHECK-LABEL: module @indirect
// CHECK-NEXT: func.func @top
// CHECK-NEXT: arith.constant 7
module @indirect {
  func.func private @seven() -> i32 {
    %0 = arith.constant 7 : i32
    return %0 : i32
  }
  func.func private @apply(%f: () -> i32) -> i32 {
    %0 = call_indirect %f() : () -> i32
    return %0 : i32
  }
  func.func @top() -> i32 {
    %0 = func.constant @seven : () -> i32
    %1 = call @apply(%0) : (() -> i32) -> i32
    return %1 : i32
  }
}

// -----

// A body of several blocks does not fit in a loop; a global keeps its function; a dialect's veto holds.
// CHECK-LABEL: module @obstacles
// CHECK: scf.for
// CHECK-NEXT: func.call @branchy
// CHECK: llvm.func @in_table
// CHECK: llvm.call @never
module @obstacles {
  func.func private @branchy(%c: i1, %m: memref<i1>) {
    cf.cond_br %c, ^store, ^done
  ^store:
    memref.store %c, %m[] : memref<i1>
    cf.br ^done
  ^done:
    return
  }
  func.func @top(%n: index, %e: index, %c: i1, %m: memref<i1>) {
    scf.for %i = %n to %e step %n {
      func.call @branchy(%c, %m) : (i1, memref<i1>) -> ()
    }
    return
  }
  llvm.func @in_table() attributes {sym_visibility = "private"} { llvm.return }
  llvm.mlir.global @table() : !llvm.ptr {
    %0 = llvm.mlir.addressof @in_table : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @never() attributes {no_inline} { llvm.return }
  llvm.func @user() {
    llvm.call @never() : () -> ()
    llvm.return
  }
}
