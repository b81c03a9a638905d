// The small function is the slow one, which only a trace can tell. One worker shows the order.
// DEFINE: %{run} = braid-opt %s -j1 -o /dev/null \
// DEFINE:   -p 'builtin.module(func.func(braid-spin{us=100},braid-dynamic{op-name=small dynamic-pipeline=braid-spin}))'
// DEFINE: %{order} = grep -oP '"name":"braid-dynamic".*"symbol":"\K\w+'

// RUN: %{run} --trace=%t.first.json && %{order} %t.first.json | xargs | grep -x 'large small'

// Its time is set here, so that the test does not depend on a clock.
// RUN: sed -E '/"symbol":"small"/s/"dur":[0-9.]+/"dur":9000000/' %t.first.json > %t.slow.json
// RUN: %{run} --order-from=%t.slow.json --trace=%t.second.json && %{order} %t.second.json | xargs | grep -x 'small large'

// RUN: not %{run} --order-from=%s 2>&1 | FileCheck %s
// CHECK: error: --order-from: {{.*}}order_from.mlir

func.func @large() {
  %0 = arith.constant 0 : i1
  return
}
func.func @small() { return }
