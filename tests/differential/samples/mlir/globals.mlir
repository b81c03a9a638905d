// PIPELINE: canonicalize,cse
// PIPELINE: lower-affine,convert-scf-to-cf,finalize-memref-to-llvm
memref.global "private" constant @ones : memref<8xf32> = dense<1.0>
memref.global "private" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>
memref.global @total : memref<f32> = uninitialized
func.func @any_one(%i: index) -> f32 {
  %table = memref.get_global @ones : memref<8xf32>
  %one = affine.load %table[symbol(%i)] : memref<8xf32>
  return %one : f32
}
func.func @third_prime() -> i32 {
  %table = memref.get_global @primes : memref<4xi32>
  %prime = affine.load %table[2] : memref<4xi32>
  return %prime : i32
}
func.func @add_ones() {
  %table = memref.get_global @ones : memref<8xf32>
  %total = memref.get_global @total : memref<f32>
  affine.for %i = 0 to 8 {
    %one = affine.load %table[%i] : memref<8xf32>
    %old = affine.load %total[] : memref<f32>
    %new = arith.addf %old, %one : f32
    affine.store %new, %total[] : memref<f32>
  }
  return
}

// -----

ml_program.global private mutable @steps(dense<0> : tensor<i32>) : tensor<i32>
ml_program.global private @rate(dense<0.5> : tensor<f32>) : tensor<f32>
ml_program.func @step() -> tensor<f32> {
  %steps = ml_program.global_load @steps : tensor<i32>
  %more = arith.addi %steps, %steps : tensor<i32>
  ml_program.global_store @steps = %more : tensor<i32>
  %rate = ml_program.global_load_const @rate : tensor<f32>
  ml_program.return %rate : tensor<f32>
}
module @inner {
  func.func @outer_steps() -> tensor<i32> {
    %steps = ml_program.global_load @steps : tensor<i32>
    return %steps : tensor<i32>
  }
}

// -----

tosa.variable @state = dense<0.0> : tensor<4xf32>
func.func @accumulate(%x: tensor<4xf32>) {
  %old = tosa.variable_read @state : tensor<4xf32>
  %new = tosa.add %old, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  tosa.variable_write @state, %new : tensor<4xf32>
  return
}
func.func @magnitude() -> tensor<4xf32> {
  %state = tosa.variable_read @state : tensor<4xf32>
  %once = tosa.abs %state : (tensor<4xf32>) -> tensor<4xf32>
  %twice = tosa.abs %once : (tensor<4xf32>) -> tensor<4xf32>
  return %twice : tensor<4xf32>
}

// -----

emitc.global static @counts : !emitc.array<2xi32> = dense<0>
emitc.declare_func @twice
emitc.func @twice(%x: i32) -> i32 {
  %sum = emitc.add %x, %x : (i32, i32) -> i32
  emitc.return %sum : i32
}
emitc.func @count(%x: i32) -> i32 {
  %counts = emitc.get_global @counts : !emitc.array<2xi32>
  %y = emitc.call @twice(%x) : (i32) -> i32
  emitc.return %y : i32
}

// -----

func.func @weights() -> tensor<2xi32> {
  %weights = arith.constant dense_resource<pair> : tensor<2xi32>
  return %weights : tensor<2xi32>
}
memref.global "private" constant @stored_weights : memref<2xi32> = dense_resource<pair>
{-#
  dialect_resources: {
    builtin: {
      pair: "0x040000000500000006000000"
    }
  }
#-}
