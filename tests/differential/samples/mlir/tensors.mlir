// PIPELINE: convert-elementwise-to-linalg,linalg-generalize-named-ops,linalg-fuse-elementwise-ops
// PIPELINE: convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-affine-loops
// PIPELINE: convert-elementwise-to-linalg,one-shot-bufferize,convert-linalg-to-parallel-loops,convert-scf-to-cf
func.func @layer(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %weights = arith.constant dense<0.25> : tensor<4x4xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<4x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  %sum = arith.addf %product, %weights : tensor<4x4xf32>
  %result = math.tanh %sum : tensor<4x4xf32>
  return %result : tensor<4x4xf32>
}
func.func @two_layers(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %bias = arith.constant dense<0.25> : tensor<4x4xf32>
  %y = func.call @layer(%x) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %z = arith.mulf %y, %bias : tensor<4x4xf32>
  return %z : tensor<4x4xf32>
}

// -----

// PIPELINE: convert-vector-to-scf,lower-affine,convert-scf-to-cf
func.func @tile(%from: memref<?x?xf32>, %to: memref<?x?xf32>, %i: index) {
  %zero = arith.constant 0.0 : f32
  %tile = vector.transfer_read %from[%i, %i], %zero : memref<?x?xf32>, vector<2x4xf32>
  vector.transfer_write %tile, %to[%i, %i] : vector<2x4xf32>, memref<?x?xf32>
  vector.print %tile : vector<2x4xf32>
  return
}
func.func @own_copy(%buffer: memref<4xf32>) -> memref<4xf32> {
  %copy = bufferization.clone %buffer : memref<4xf32> to memref<4xf32>
  memref.dealloc %buffer : memref<4xf32>
  return %copy : memref<4xf32>
}

// -----

#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @compress(%x: tensor<8x8xf64>) -> index {
  %sparse = sparse_tensor.convert %x : tensor<8x8xf64> to tensor<8x8xf64, #rows>
  %count = sparse_tensor.number_of_entries %sparse : tensor<8x8xf64, #rows>
  return %count : index
}
!byte = !quant.uniform<i8:f32, 0.125>
func.func @round_trip(%x: tensor<4xf32>) -> tensor<4xf32> {
  %small = quant.qcast %x : tensor<4xf32> to tensor<4x!byte>
  %large = quant.dcast %small : tensor<4x!byte> to tensor<4xf32>
  return %large : tensor<4xf32>
}

// -----

module attributes {shape.lib = @shapes} {
  shape.function_library @shapes {
    func @same(%x: !shape.value_shape) -> !shape.shape {
      %shape = shape.shape_of %x : !shape.value_shape -> !shape.shape
      return %shape : !shape.shape
    }
  } mapping {
    math.tanh = @same
  }
  func.func @rank_of(%x: tensor<2x3xf32>) -> index {
    %shape = shape.shape_of %x : tensor<2x3xf32> -> tensor<2xindex>
    %rank = shape.rank %shape : tensor<2xindex> -> index
    return %rank : index
  }
}

// -----

shard.grid @ring(shape = 4)
func.func @ring_size() -> index {
  %size = shard.grid_shape @ring axes = [0] : index
  return %size : index
}
func.func @ring_sum(%x: tensor<2xf32>) -> tensor<2xf32> {
  %sum = shard.all_reduce %x on @ring grid_axes = [] : tensor<2xf32> -> tensor<2xf32>
  return %sum : tensor<2xf32>
}

// -----

func.func @my_rank() -> i32 {
  %world = mpi.comm_world : !mpi.comm
  %rank = mpi.comm_rank(%world) : i32
  return %rank : i32
}
