// No loop grows the stack, whatever it allocates there; and what a later turn can still see keeps
// memory of its own.

// DEFINE: %{link} = braid-run %s --emit-exe=%t --shared-libs=$(llvm-config --libdir)/libmlir_c_runner_utils.so
// DEFINE: %{on_small_stack} = (ulimit -s 128 && %mock %t 2>&1 | tail -n1)
// RUN: %{link} --chip=sm_90 --entry=launch && %{on_small_stack}
// RUN: %{link} --chip=gfx90a --entry=launch && %{on_small_stack}
// RUN: %{link} --chip=sm_90 --entry=unranked && %{on_small_stack}
// RUN: %{link} --chip=sm_90 --entry=own && %{on_small_stack}
// RUN: %{link} --chip=sm_90 --entry=branches && %{on_small_stack}
// RUN: %{link} --chip=sm_90 --entry=scoped && %{on_small_stack}
// RUN: %mock braid-run %s --entry=launch 2>&1 | grep -c 'launch module' | grep -x 25000
// RUN: for entry in carried stored passed; do %mock braid-run %s --entry=$entry || exit 1; done | FileCheck %s

func.func @launch() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %turns = arith.constant 25000 : index
  %a = gpu.alloc () : memref<1xf32>
  %b = gpu.alloc () : memref<1xf32>
  %c = gpu.alloc () : memref<1xf32>
  scf.for %turn = %c0 to %turns step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      linalg.add ins(%a, %b : memref<1xf32>, memref<1xf32>) outs(%c : memref<1xf32>)
      gpu.terminator
    }
  }
  gpu.dealloc %a : memref<1xf32>
  gpu.dealloc %b : memref<1xf32>
  gpu.dealloc %c : memref<1xf32>
  return
}

func.func private @same(%m: memref<*xf32>) -> memref<*xf32> attributes {no_inline} {
  return %m : memref<*xf32>
}

func.func private @first_size(%m: memref<*xf32>) -> index {
  %c0 = arith.constant 0 : index
  gpu.host_register %m : memref<*xf32>
  gpu.host_unregister %m : memref<*xf32>
  %size = memref.dim %m, %c0 : memref<*xf32>
  return %size : index
}

// Descriptors: of a cast, of a call's result, whose size is not constant, and of a strided copy.
func.func @unranked() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %turns = arith.constant 12500 : index
  %m = memref.alloca() : memref<4xf32>
  %half = memref.alloca() : memref<2xf32>
  %odd = memref.subview %m[1] [2] [2] : memref<4xf32> to memref<2xf32, strided<[2], offset: 1>>
  %total = scf.for %turn = %c0 to %turns step %c1 iter_args(%sum = %c0) -> index {
    %cast = memref.cast %m : memref<4xf32> to memref<*xf32>
    %result = func.call @same(%cast) : (memref<*xf32>) -> memref<*xf32>
    memref.copy %odd, %half : memref<2xf32, strided<[2], offset: 1>> to memref<2xf32>
    %size = func.call @first_size(%result) : (memref<*xf32>) -> index
    %next = arith.addi %sum, %size : index
    scf.yield %next : index
  }
  vector.print %total : index
  return
}

func.func private @through_device(%m: memref<?xi8>) {
  %unranked = memref.cast %m : memref<?xi8> to memref<*xi8>
  gpu.host_register %unranked : memref<*xi8>
  gpu.host_unregister %unranked : memref<*xi8>
  return
}

// The program's own buffers: a large one, and one that grows with every turn.
func.func @own() {
  %c1 = arith.constant 1 : index
  %turns = arith.constant 2000 : index
  %seven = arith.constant 7 : i8
  %nine = arith.constant 9 : i8
  scf.for %turn = %c1 to %turns step %c1 {
    %large = memref.alloca() : memref<10000xi8>
    %growing = memref.alloca(%turn) : memref<?xi8>
    %view = memref.cast %large : memref<10000xi8> to memref<?xi8>
    linalg.fill ins(%seven : i8) outs(%view : memref<?xi8>)
    linalg.fill ins(%nine : i8) outs(%growing : memref<?xi8>)
    func.call @through_device(%view) : (memref<?xi8>) -> ()
    func.call @through_device(%growing) : (memref<?xi8>) -> ()
    %first = affine.load %large[0] : memref<10000xi8>
    %is_intact = arith.cmpi eq, %first, %seven : i8
    cf.assert %is_intact, "the buffers overlap"
  }
  return
}

// A loop of plain branches, in which two descriptors meet.
func.func @branches() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %turns = arith.constant 12500 : index
  %a = memref.alloca() : memref<4xf32>
  %b = memref.alloca() : memref<2x2xf32>
  cf.br ^top(%c0 : index)
^top(%turn: index):
  %is_odd = arith.index_cast %turn : index to i1
  %either = scf.if %is_odd -> memref<*xf32> {
    %cast = memref.cast %a : memref<4xf32> to memref<*xf32>
    scf.yield %cast : memref<*xf32>
  } else {
    %cast = memref.cast %b : memref<2x2xf32> to memref<*xf32>
    scf.yield %cast : memref<*xf32>
  }
  gpu.host_register %either : memref<*xf32>
  gpu.host_unregister %either : memref<*xf32>
  %next = arith.addi %turn, %c1 : index
  %again = arith.cmpi ult, %next, %turns : index
  cf.cond_br %again, ^top(%next : index), ^done
^done:
  return
}

// Each turn reads the descriptor of the turn before, after making its own.
// CHECK: {{^}}9{{$}}
// CHECK-NEXT: {{^}}1{{$}}
// CHECK-NEXT: {{^}}2{{$}}
func.func @carried() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloca() : memref<9xf32>
  %whole = memref.cast %m : memref<9xf32> to memref<*xf32>
  scf.for %turn = %c1 to %c4 step %c1 iter_args(%before = %whole) -> memref<*xf32> {
    %part = memref.subview %m[0] [%turn] [1] : memref<9xf32> to memref<?xf32, strided<[1]>>
    %now = memref.cast %part : memref<?xf32, strided<[1]>> to memref<*xf32>
    %size = memref.dim %before, %c0 : memref<*xf32>
    vector.print %size : index
    scf.yield %now : memref<*xf32>
  }
  return
}

// Cells that are kept in a list: by the loop itself, and then by a function that it calls.
// CHECK-NEXT: {{^}}0{{$}}
func.func @stored() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %list = memref.alloca() : memref<2xmemref<index>>
  cf.br ^top(%c0 : index)
^top(%turn: index):
  %cell = memref.alloca() : memref<index>
  memref.store %turn, %cell[] : memref<index>
  memref.store %cell, %list[%turn] : memref<2xmemref<index>>
  %again = arith.cmpi eq, %turn, %c0 : index
  cf.cond_br %again, ^top(%c1 : index), ^done
^done:
  func.call @print_first(%list) : (memref<2xmemref<index>>) -> ()
  return
}

// CHECK-NEXT: {{^}}0{{$}}
func.func @passed() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %list = memref.alloca() : memref<2xmemref<index>>
  cf.br ^top(%c0 : index)
^top(%turn: index):
  %cell = memref.alloca() : memref<index>
  func.call @keep(%cell, %list, %turn) : (memref<index>, memref<2xmemref<index>>, index) -> ()
  %again = arith.cmpi eq, %turn, %c0 : index
  cf.cond_br %again, ^top(%c1 : index), ^done
^done:
  func.call @print_first(%list) : (memref<2xmemref<index>>) -> ()
  return
}

func.func private @keep(%cell: memref<index>, %list: memref<2xmemref<index>>, %turn: index) {
  memref.store %turn, %cell[] : memref<index>
  memref.store %cell, %list[%turn] : memref<2xmemref<index>>
  return
}

func.func private @print_first(%list: memref<2xmemref<index>>) {
  %cell = affine.load %list[0] : memref<2xmemref<index>>
  %value = memref.load %cell[] : memref<index>
  vector.print %value : index
  return
}

// Memory that a scope has given back is not used again, or the second buffer would be the first.
func.func @scoped() {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i8
  %nine = arith.constant 9 : i8
  affine.for %turn = 1 to 1000 {
    %size = affine.apply affine_map<(turn) -> (turn * 16)>(%turn)
    %after = memref.alloca_scope -> i8 {
      %first = memref.alloca() : memref<5000xi8>
      %second = memref.alloca(%size) : memref<?xi8>
      %view = memref.cast %first : memref<5000xi8> to memref<?xi8>
      func.call @fill(%view, %seven) : (memref<?xi8>, i8) -> ()
      func.call @fill(%second, %nine) : (memref<?xi8>, i8) -> ()
      %value = memref.load %first[%c0] : memref<5000xi8>
      memref.alloca_scope.return %value : i8
    }
    %is_intact = arith.cmpi eq, %after, %seven : i8
    cf.assert %is_intact, "the buffers overlap"
  }
  return
}

func.func private @fill(%m: memref<?xi8>, %value: i8) {
  linalg.fill ins(%value : i8) outs(%m : memref<?xi8>)
  call @through_device(%m) : (memref<?xi8>) -> ()
  return
}

// REQUIRES: reference-mlir
