// Plugins for mlir-opt. It is not built with sanitizers, so it cannot load one that is.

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
// RUN: braid-opt %{load} --remarks-filter=census --remark-format=bitstream --remarks-output-file=%t.ours
// RUN: mlir-opt %{load} --mlir-disable-threading --remarks-filter=census --remark-format=bitstream --remarks-output-file=%t.theirs
// RUN: grep Seen %t.ours && cmp %t.ours %t.theirs
// RUN: schedules --like-mlir-opt %{load} --remarks-filter=census --remark-format=yaml --remarks-output-file=- | grep Seen

// MLIR holds remarks in the order of their addresses, so these runs have only one.
// DEFINE: %{final} = schedules --like-mlir-opt %s --load-dialect-plugin=%plugins/mlir_plugin.so \
// DEFINE:   --load-pass-plugin=%plugins/mlir_plugin.so -p 'builtin.module(plugin-report,plugin-report)' \
// DEFINE:   --remarks-filter=census --remark-policy=final
// RUN: %{final} | grep -c 'remark: .Passed. Seen' | grep -x 1
// RUN: %{final} --remark-format=yaml --remarks-output-file=- | grep Seen
// RUN: %{final} --emit-bytecode -o /dev/null | grep 'exit status 0'

func.func @a() {
  "plugin.marker"() : () -> ()
  return
}
func.func @b() { return }

// REQUIRES: reference-mlir
