// A verifier that warns of one function is heard after each pass that has changed any other.

// DEFINE: %{same} = schedules --like-mlir-opt --own-flag=--auto-split=always %s
// RUN: %{same} --cse --canonicalize | FileCheck %s --implicit-check-not=warning:
// CHECK-COUNT-3: warning:

// The first pass leaves its dominance for the second, whose shards are undone after the third has
// erased some of their blocks.
// RUN: %{same} --cse --mem2reg --canonicalize > /dev/null
// RUN: (for i in $(seq 40); do sed -n "/^func.func @branches/,/^}/{s/@branches/@f$i/;p}" %s; done; \
// RUN:  cat %s) > %t
// RUN: schedules --like-mlir-opt --own-flag=--auto-split=always %t --cse --mem2reg --canonicalize > /dev/null

func.func @branches(%x: i8, %y: i8) -> i8 {
  %slot = memref.alloca() : memref<i8>
  %yes = arith.constant true
  %again = arith.constant true
  cf.cond_br %again, ^one, ^other
^one:
  memref.store %x, %slot[] : memref<i8>
  cf.br ^exit
^other:
  memref.store %y, %slot[] : memref<i8>
  cf.br ^exit
^exit:
  %result = memref.load %slot[] : memref<i8>
  return %result : i8
}

func.func @warns(%tile: !xegpu.tensor_desc<16xf16>) -> vector<16xf16> {
  %row = xegpu.load_nd %tile <{packed}> : !xegpu.tensor_desc<16xf16> -> vector<16xf16>
  return %row : vector<16xf16>
}
