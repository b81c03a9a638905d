// Plugins for mlir-opt. It is not built with sanitizers, so it cannot load one that is.
// UNSUPPORTED: sanitizers

// DEFINE: %{load} = %s --load-dialect-plugin=%plugins/mlir_plugin.so --load-pass-plugin=%plugins/mlir_plugin.so \
// DEFINE:   -p 'builtin.module(plugin-report,func.func(plugin-report))'

// RUN: schedules --like-mlir-opt %{load} --remarks-filter=census | FileCheck %s
// CHECK: remark: [Passed] Seen | Category:census
// CHECK-COUNT-2: warning: one of 2
// CHECK: "plugin.marker"
// CHECK: exit status 0

// RUN: schedules --like-mlir-opt %{load} --mlir-diagnostic-verbosity-level=warnings | FileCheck %s --check-prefix=QUIET
// QUIET-NOT: remark:
// QUIET: warning: one of 2
// QUIET-NOT: remark:

// RUN: braid-opt %{load} -j4 --sched-seed=1 --remarks-filter-passed=census --remark-format=yaml --remarks-output-file=%t.ours
// RUN: mlir-opt %{load} --mlir-disable-threading --remarks-filter-passed=census --remark-format=yaml --remarks-output-file=%t.theirs
// RUN: grep Seen %t.ours && diff %t.ours %t.theirs

func.func @a() {
  "plugin.marker"() : () -> ()
  return
}
func.func @b() { return }
