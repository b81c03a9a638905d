// A kernel's limit on dynamic shared memory is raised on each device apart. The mock refuses to lower it.
// RUN: %mock MOCK_DEVICES=2 braid-run %s --target=cuda 2>&1 | FileCheck %s

module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @k() kernel { gpu.return }
}

func.func private @launch(%bytes: i32) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %bytes
  return
}

func.func @main() {
  %second = arith.constant 1 : i32
  %little = arith.constant 100 : i32
  %much = arith.constant 60000 : i32
  %most = arith.constant 90000 : i32
  // CHECK: sharing 100 bytes
  call @launch(%little) : (i32) -> ()
  // CHECK: sharing 90000 bytes
  call @launch(%most) : (i32) -> ()
  // CHECK: sharing 60000 bytes
  call @launch(%much) : (i32) -> ()
  // CHECK: sharing 90000 bytes
  call @launch(%most) : (i32) -> ()
  // CHECK: sharing 60000 bytes
  gpu.set_default_device %second
  call @launch(%much) : (i32) -> ()
  return
}
}
