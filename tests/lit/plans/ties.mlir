// An op whose verifier looks into a sibling runs while its siblings hold still, and so does a symbol
// that its users look into. The other children still run at once.

// DEFINE: %{turns} = braid-opt %s -j4 --trace=%t.json -o /dev/null
// RUN: %{turns} -p 'builtin.module(any(cse))' && FileCheck %s -DN=3 < %t.json
// RUN: %{turns} -p 'builtin.module(llvm.func(cse))' && FileCheck %s -DN=1 < %t.json
// CHECK: "turns":[[N]]

// Stages do not overlap.
// RUN: %{turns} -p 'builtin.module(llvm.func(cse),any(cse))'
// RUN: grep -c '"cat":"stage"' %t.json | FileCheck %s --check-prefix=TWO --match-full-lines
// TWO: 2

// Canonicalizing @labels drops the tag. So @before is valid and @after is not, on every schedule,
// whether a stage, a fork or one of MLIR's loops runs the pipelines.
// DEFINE: %{check} = FileCheck %s --check-prefix=ORDER --implicit-check-not=error:
// RUN: schedules --fails --like-mlir-opt %s -p 'builtin.module(any(canonicalize))' | %{check}
// RUN: schedules --fails %s -p 'builtin.module(braid-dynamic{on=children dynamic-pipeline=canonicalize})' \
// RUN:   | %{check}
// RUN: schedules --fails --like-mlir-opt %s --load-pass-plugin=%plugins/each_function.so \
// RUN:   -p 'builtin.module(each-function)' | %{check}

omp.private {type = private} @privatizer : i32

llvm.mlir.global @before() : !llvm.ptr {
  %label = llvm.blockaddress <function = @labels, tag = <id = 1>> : !llvm.ptr
  llvm.return %label : !llvm.ptr
}

llvm.func @labels() -> !llvm.ptr {
  llvm.blocktag <id = 0>
  %own = llvm.blockaddress <function = @labels, tag = <id = 0>> : !llvm.ptr
  llvm.return %own : !llvm.ptr
^dead:
  llvm.blocktag <id = 1>
  llvm.unreachable
}

llvm.func @after() -> !llvm.ptr {
  // ORDER: ties.mlir:[[@LINE+1]]:12: error: 'llvm.blockaddress' op expects an existing block label
  %label = llvm.blockaddress <function = @labels, tag = <id = 1>> : !llvm.ptr
  llvm.return %label : !llvm.ptr
}
