// Each block asserts that its tile exists, and transposes it as one vector. The tiles are in the
// second half of a host buffer, and only that half is registered. A launch of no blocks follows.

!half = memref<4x4x4xi32, strided<[16, 4, 1], offset: 64>>

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %buffer = memref.alloca() : memref<8x4x4xi32>
  %tiles = memref.subview %buffer[4, 0, 0] [4, 4, 4] [1, 1, 1] : memref<8x4x4xi32> to !half
  %steps = vector.step : vector<64xindex>
  %numbers = arith.index_cast %steps : vector<64xindex> to vector<64xi32>
  %before = vector.shape_cast %numbers : vector<64xi32> to vector<4x4x4xi32>
  vector.store %before, %tiles[%c0, %c0, %c0] : !half, vector<4x4x4xi32>
  %unranked = memref.cast %tiles : !half to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %exists = arith.cmpi ult, %bx, %c4 : index
    cf.assert %exists, "no such tile"
    %tile = vector.transfer_read %tiles[%bx, %c0, %c0], %zero : !half, vector<4x4xi32>
    %turned = vector.transpose %tile, [1, 0] : vector<4x4xi32> to vector<4x4xi32>
    vector.transfer_write %turned, %tiles[%bx, %c0, %c0] : vector<4x4xi32>, !half
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c0, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %zero, %tiles[%bx, %c1, %c1] : !half
    gpu.terminator
  }
  gpu.host_unregister %unranked : memref<*xi32>

  %expected = vector.transpose %before, [0, 2, 1] : vector<4x4x4xi32> to vector<4x4x4xi32>
  %actual = vector.load %tiles[%c0, %c0, %c0] : !half, vector<4x4x4xi32>
  %differs = arith.cmpi ne, %expected, %actual : vector<4x4x4xi32>
  %ones = arith.extui %differs : vector<4x4x4xi1> to vector<4x4x4xi32>
  %wrong = vector.multi_reduction <add>, %ones, %zero [0, 1, 2] : vector<4x4x4xi32> to i32
  vector.print %wrong : i32
  %three = arith.constant 3 : i32
  %is_right = arith.cmpi eq, %wrong, %zero : i32
  %status = arith.select %is_right, %zero, %three : i32
  return %status : i32
}
