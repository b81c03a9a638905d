// Math and vectors of several dimensions. The host checks their numbers. The same functions compile
// for both vendors' kernels, on workgroup memory too.

// RUN: %mock braid-run %s --target=cuda --format=isa | FileCheck %s
// RUN: %mock braid-run %s --target=cuda | FileCheck %s
// RUN: %mock braid-run %s --target=rocm | FileCheck %s

// A failed assertion traps on AMD, and calls the driver's handler on NVIDIA.
// RUN: rm -rf %t && braid-run %s --chip=gfx90a --emit-exe=%t.exe --kernel-cache=%t
// RUN: for entry in %t/*; do tail -c +48 $entry | llvm-objdump -d - || exit 1; done | grep 's_trap 2'
// RUN: braid-run %s --chip=sm_90 --format=isa --emit-exe=%t.exe && grep -a __assertfail %t.exe

// Math on vectors in a kernel reaches NVIDIA's library.
// RUN: sed 's/%%4 = func.call @integers(%%3) : (!square) ->/%%4, %%cos = math.sincos %%3 :/' %s \
// RUN:   | braid-run - --chip=sm_90 --format=isa --emit-exe=%t.exe

// An op that nothing lowers is named.
// RUN: echo 'func.func @main() { return } func.func @f(%%m: memref<?xf32>) -> memref<4xf32> { \
// RUN:   %%r = memref.realloc %%m : memref<?xf32> to memref<4xf32> return %%r : memref<4xf32> }' \
// RUN:   | %status 1 %mock braid-run - | grep "error: 'memref.realloc' op has no lowering for this target"

!square = vector<2x2xf32>
#matmul = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
           iterator_types = ["parallel", "parallel", "reduction"]}

func.func private @product(%x: !square) -> !square {
  %turned = vector.transpose %x, [1, 0] : !square to !square
  %y = vector.contract #matmul %x, %turned, %x : !square, !square into !square
  return %y : !square
}

func.func private @sums(%x: !square) -> !square {
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %rows = vector.multi_reduction <add>, %x, %zeros [1] : !square to vector<2xf32>
  %running, %totals = vector.scan <add>, %x, %zeros {inclusive = true, reduction_dim = 0} : !square, vector<2xf32>
  %y = vector.outerproduct %rows, %totals, %running : vector<2xf32>, vector<2xf32>
  return %y : !square
}

func.func private @indexed(%x: !square, %i: index, %j: index) -> !square {
  %row = vector.extract %x[%i] : vector<2xf32> from !square
  %element = vector.extract %x[%j, %i] : f32 from !square
  %copied = vector.insert %row, %x[%j] : vector<2xf32> into !square
  %y = vector.insert %element, %copied[%i, %j] : f32 into !square
  return %y : !square
}

func.func private @edges(%m: memref<3x3xf32>, %i: index, %j: index) -> !square {
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %corner = vector.transfer_read %m[%c2, %i], %pad : memref<3x3xf32>, !square
  %mask = vector.create_mask %c2, %i : vector<2x2xi1>
  %column = vector.mask %mask { vector.transfer_read %m[%j, %j], %pad : memref<3x3xf32>, !square } : vector<2x2xi1> -> !square
  %block = vector.load %m[%i, %j] : memref<3x3xf32>, !square
  %y = vector.fma %corner, %column, %block : !square
  return %y : !square
}

func.func private @integers(%x: !square) -> !square {
  %whole = arith.fptosi %x : !square to vector<2x2xi32>
  %power = math.ipowi %whole, %whole : vector<2x2xi32>
  %zeros = math.ctlz %power : vector<2x2xi32>
  %y = arith.sitofp %zeros : vector<2x2xi32> to !square
  return %y : !square
}

func.func @in_kernel(%m: memref<3x3xf32>, %i: index, %j: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
             workgroup(%shared: memref<2x2xf32, #gpu.address_space<workgroup>>) {
    %is_sound = arith.cmpi ult, %j, %i : index
    cf.assert %is_sound, "out of order"
    %0 = func.call @edges(%m, %i, %j) : (memref<3x3xf32>, index, index) -> !square
    %1 = func.call @product(%0) : (!square) -> !square
    %2 = func.call @sums(%1) : (!square) -> !square
    %3 = func.call @indexed(%2, %i, %j) : (!square, index, index) -> !square
    %4 = func.call @integers(%3) : (!square) -> !square
    vector.transfer_write %4, %shared[%j, %j] : !square, memref<2x2xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %5 = vector.load %shared[%j, %j] : memref<2x2xf32, #gpu.address_space<workgroup>>, !square
    vector.store %5, %m[%j, %j] : memref<3x3xf32>, !square
    gpu.terminator
  }
  return
}

func.func private @math(%x: f32, %wide: f64, %narrow: f16, %square: !square) {
  // CHECK: 0.5205
  // CHECK-NEXT: 0.4795
  // CHECK-NEXT: 0.520508
  %0 = math.erf %x : f32
  vector.print %0 : f32
  %1 = math.erfc %wide : f64
  vector.print %1 : f64
  %2 = math.erf %narrow : f16
  %3 = arith.extf %2 : f16 to f32
  vector.print %3 : f32

  // CHECK-NEXT: 0.481212
  // CHECK-NEXT: 0.549306
  %4 = math.asinh %x : f32
  vector.print %4 : f32
  %5 = math.atanh %x : f32
  vector.print %5 : f32

  // CHECK-NEXT: ( ( 1, 1.25992 ), ( 1.44225, 1.5874 ) )
  // CHECK-NEXT: ( ( 0, 1.31696 ), ( 1.76275, 2.06344 ) )
  // CHECK-NEXT: ( ( 0.841471, 0.909297 ), ( 0.14112, -0.756802 ) )
  // CHECK-NEXT: ( ( 0.540302, 1.31696 ), ( 1.76275, 2.06344 ) )
  %6 = math.cbrt %square : !square
  vector.print %6 : !square
  %7 = math.acosh %square : !square
  vector.print %7 : !square
  %sin, %cos = math.sincos %square : !square
  vector.print %sin : !square
  %8 = math.clampf %cos to [%7, %square] : !square
  vector.print %8 : !square
  return
}

memref.global constant @nine : memref<3x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 0.5 : f32
  %wide = arith.constant 0.5 : f64
  %narrow = arith.constant 0.5 : f16
  %x = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !square
  call @math(%half, %wide, %narrow, %x) : (f32, f64, f16, !square) -> ()

  // CHECK-NEXT: ( ( 6, 13 ), ( 14, 29 ) )
  %0 = call @product(%x) : (!square) -> !square
  vector.print %0 : !square
  // CHECK-NEXT: ( ( 13, 20 ), ( 32, 48 ) )
  %1 = call @sums(%x) : (!square) -> !square
  vector.print %1 : !square
  // CHECK-NEXT: ( ( 3, 4 ), ( 2, 4 ) )
  %2 = call @indexed(%x, %c1, %c0) : (!square, index, index) -> !square
  vector.print %2 : !square
  // CHECK-NEXT: ( ( 12, -4 ), ( 3, 9 ) )
  %nine = memref.get_global @nine : memref<3x3xf32>
  %3 = call @edges(%nine, %c1, %c0) : (memref<3x3xf32>, index, index) -> !square
  vector.print %3 : !square
  // CHECK-NEXT: ( ( 31, 29 ), ( 27, 23 ) )
  %4 = call @integers(%x) : (!square) -> !square
  vector.print %4 : !square
  return
}

// REQUIRES: reference-mlir
