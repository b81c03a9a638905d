// One thread fetches an 8x32 tile of a 64x128 tensor through a tensor map, and the block copies the
// tile out. It needs CUDA and sm_90 or later.

!tile = memref<8x32xi32, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = none, l2promo = none, oob = zero, interleave = none>
!barrier = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>

memref.global "private" @tile : !tile {alignment = 128}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0 : i32

  %tensor = memref.alloc() : memref<64x128xi32>
  scf.for %i = %c0 to %c64 step %c1 {
    scf.for %j = %c0 to %c128 step %c1 {
      %at = affine.apply affine_map<(i, j) -> (i * 128 + j)>(%i, %j)
      %x = arith.index_cast %at : index to i32
      memref.store %x, %tensor[%i, %j] : memref<64x128xi32>
    }
  }
  %source = gpu.alloc () : memref<64x128xi32>
  %copy = gpu.alloc () : memref<8x32xi32>
  gpu.memcpy %source, %tensor : memref<64x128xi32>, memref<64x128xi32>
  %unranked = memref.cast %source : memref<64x128xi32> to memref<*xi32>
  %map = nvgpu.tma.create.descriptor %unranked box[%c8, %c32] : memref<*xi32> -> !map

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c8, %sz = %c1) {
    %bytes = arith.constant 1024 : index
    %patience = arith.constant 10000000 : index
    %phase = arith.constant false
    %tile = memref.get_global @tile : !tile
    %barrier = nvgpu.mbarrier.create -> !barrier
    %thread = arith.addi %tx, %ty : index
    %is_first = arith.cmpi eq, %thread, %c0 : index
    scf.if %is_first {
      nvgpu.mbarrier.init %barrier[%c0], %c1 : !barrier
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
    }
    gpu.barrier
    scf.if %is_first {
      nvgpu.mbarrier.arrive.expect_tx %barrier[%c0], %bytes : !barrier
      // The column comes first.
      nvgpu.tma.async.load %map[%c64, %c8], %barrier[%c0] to %tile : !map, !barrier -> !tile
    }
    nvgpu.mbarrier.try_wait.parity %barrier[%c0], %phase, %patience : !barrier
    %x = memref.load %tile[%ty, %tx] : !tile
    memref.store %x, %copy[%ty, %tx] : memref<8x32xi32>
    gpu.terminator
  }

  %result = memref.alloca() : memref<8x32xi32>
  linalg.fill ins(%zero : i32) outs(%result : memref<8x32xi32>)
  gpu.memcpy %result, %copy : memref<8x32xi32>, memref<8x32xi32>
  gpu.dealloc %source : memref<64x128xi32>
  gpu.dealloc %copy : memref<8x32xi32>

  %expected = vector.load %tensor[%c8, %c64] : memref<64x128xi32>, vector<8x32xi32>
  %actual = vector.load %result[%c0, %c0] : memref<8x32xi32>, vector<8x32xi32>
  memref.dealloc %tensor : memref<64x128xi32>
  %differs = arith.cmpi ne, %expected, %actual : vector<8x32xi32>
  %ones = arith.extui %differs : vector<8x32xi1> to vector<8x32xi32>
  %wrong = vector.multi_reduction <add>, %ones, %zero [0, 1] : vector<8x32xi32> to i32
  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %is_right = arith.cmpi eq, %wrong, %zero : i32
  %status = arith.select %is_right, %zero, %three : i32
  return %status : i32
}
