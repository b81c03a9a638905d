// PIPELINE: gpu.module(convert-gpu-to-nvvm),canonicalize
// PIPELINE: gpu.module(convert-gpu-to-rocdl),reconcile-unrealized-casts
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @clear(%buffer: memref<32xf32>) kernel {
      %i = gpu.thread_id x
      %zero = arith.constant 0.0 : f32
      gpu.barrier
      gpu.barrier
      memref.store %zero, %buffer[%i] : memref<32xf32>
      gpu.return
    }
  }
  func.func @launch(%buffer: memref<32xf32>) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@clear blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%buffer : memref<32xf32>)
    return
  }
}

// -----

func.func @on_nvidia(%x: f32, %v: vector<2xf32>) -> (i32, vector<2xf32>) {
  %lane = nvvm.read.ptx.sreg.laneid : i32
  %inverse = nvgpu.rcp %v {rounding = approx, ftz} : vector<2xf32>
  return %lane, %inverse : i32, vector<2xf32>
}
func.func @on_amd() -> i32 {
  amdgpu.lds_barrier
  amdgpu.lds_barrier
  %item = rocdl.workitem.id.x : i32
  return %item : i32
}
func.func @on_intel(%buffer: memref<8x16xf32>) -> i32 {
  %tile = xegpu.create_nd_tdesc %buffer : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  %lane = xevm.lane_id : i32
  return %lane : i32
}

// -----

func.func @on_x86(%v: vector<8xf32>, %buffer: memref<16x16xf32>, %i: index) -> vector<8xf32> {
  %zeros = amx.tile_zero : !amx.tile<16x16xf32>
  amx.tile_store %buffer[%i, %i], %zeros : memref<16x16xf32>, !amx.tile<16x16xf32>
  %root = x86vector.avx.rsqrt %v : vector<8xf32>
  return %root : vector<8xf32>
}
func.func @on_arm(%v: vector<8xi8>, %mask: vector<[4]xi1>) -> (vector<8xi16>, vector<[16]xi1>, vector<[4]x[4]xi32>) {
  %wide = arm_neon.intr.smull %v, %v : vector<8xi8> to vector<8xi16>
  %full = arm_sve.convert_to_svbool %mask : vector<[4]xi1>
  %zeros = arm_sme.zero : vector<[4]x[4]xi32>
  return %wide, %full, %zeros : vector<8xi16>, vector<[16]xi1>, vector<[4]x[4]xi32>
}

// -----

spirv.module @shader Logical GLSL450 {
  spirv.SpecConstant @width = 8 : i32
  spirv.GlobalVariable @cell : !spirv.ptr<i32, Private>
  spirv.func @get_width() -> i32 "None" {
    %width = spirv.mlir.referenceof @width : i32
    spirv.ReturnValue %width : i32
  }
  spirv.func @keep_width() "None" {
    %cell = spirv.mlir.addressof @cell : !spirv.ptr<i32, Private>
    %width = spirv.FunctionCall @get_width() : () -> i32
    spirv.Store "Private" %cell, %width : i32
    spirv.Return
  }
}
spirv.SpecConstant @height = 4 : i32
func.func @get_height() -> i32 {
  %height = spirv.mlir.referenceof @height : i32
  return %height : i32
}

// -----

wasmssa.import_global "base" from "host" as @base : i32
wasmssa.global @start i32 : {
  %base = wasmssa.global_get @base : i32
  wasmssa.return %base : i32
}
wasmssa.func @seven() -> i32 {
  %seven = wasmssa.const 7 : i32
  wasmssa.return %seven : i32
}
