// Several devices and threads, and a library that changes the current device behind the runtime.

// DEFINE: %{entry} =
// DEFINE: %{run} = %mock MOCK_DEVICES=3 braid-run %s --entry=%{entry} --shared-libs=%plugins/mock_driver.so
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefixes=%{entry},ALL
// DEFINE: %{all} = %{run} --target=cuda %{check} && %{run} --format=isa %{check} && %{run} --target=rocm %{check}

module attributes {gpu.container_module} {
gpu.module @kernels {
  gpu.func @nothing() kernel { gpu.return }
}

func.func private @launch() {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@nothing blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
  return
}

// The module is loaded once on each device that runs it.
// REDEFINE: %{entry} = switch
// RUN: %{all}
// switch: load module1
// switch-NEXT: launch module1.nothing
// switch-NEXT: use device 2
// switch-NEXT: load module2
// switch-NEXT: launch module2.nothing
// switch-NEXT: launch module2.nothing
// switch-NEXT: use device 0
// switch-NEXT: launch module1.nothing
// switch-NEXT: unload module1
// switch-NEXT: use device 2
// switch-NEXT: unload module2
// RUN: %status 1 %mock MOCK_DEVICES=2 braid-run %s --shared-libs=%plugins/mock_driver.so --entry=switch | grep 'error: there is no device 2; the CUDA driver finds 2'
func.func @switch() {
  %first = arith.constant 0 : i32
  %third = arith.constant 2 : i32
  call @launch() : () -> ()
  gpu.set_default_device %third
  call @launch() : () -> ()
  call @launch() : () -> ()
  gpu.set_default_device %first
  call @launch() : () -> ()
  return
}

// A stream stays with its device, and the other device's stream can wait for it.
// REDEFINE: %{entry} = streams
// RUN: %{all}
// streams: launch module1.nothing() on stream1
// streams: launch module2.nothing() on stream3
func.func @streams() {
  %c1 = arith.constant 1 : index
  %second = arith.constant 1 : i32
  %old0 = gpu.wait async
  gpu.set_default_device %second
  %old1 = gpu.launch_func async [%old0] @kernels::@nothing blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
  %new0 = gpu.wait async [%old1]
  %new1 = gpu.launch_func async [%new0] @kernels::@nothing blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
  gpu.wait [%new1]
  gpu.wait [%old1]
  return
}

// The mock's two vendors share one current device, so either's call disturbs both.
func.func private @hipSetDevice(i32) -> i32
func.func private @cuCtxSetCurrent(i64) -> i32

// REDEFINE: %{entry} = disturbed
// RUN: %{all}
// disturbed: use device 1
// disturbed-NEXT: use device 0
// disturbed-NEXT: launch module1.nothing
// disturbed-NEXT: use device 0
// disturbed-NEXT: launch module1.nothing
func.func @disturbed() {
  %second = arith.constant 1 : i32
  %none = arith.constant 0 : i64
  %0 = call @hipSetDevice(%second) : (i32) -> i32
  call @launch() : () -> ()
  %1 = call @cuCtxSetCurrent(%none) : (i64) -> i32
  call @launch() : () -> ()
  return
}

func.func private @pthread_create(index, i64, (i64) -> (), i64) -> i32
func.func private @pthread_join(i64, i64) -> i32

func.func private @work(%number: i64) {
  %device = arith.trunci %number : i64 to i32
  gpu.set_default_device %device
  affine.for %turn = 0 to 200 {
    func.call @launch() : () -> ()
  }
  return
}

// Six threads race to load the module on two more devices.
// REDEFINE: %{entry} = threads
// RUN: %{all}
// RUN: %{run} 2>&1 | grep -o 'launch module[0-9]*' | sort | uniq -c | grep -c ' 600 ' | grep -x 2
// threads: launch
func.func @threads() {
  %null = arith.constant 0 : i64
  %work = func.constant @work : (i64) -> ()
  %ids = memref.alloca() : memref<6xi64>
  %base = memref.extract_aligned_pointer_as_index %ids : memref<6xi64> -> index
  affine.for %i = 0 to 6 {
    %place = affine.apply affine_map<(i)[base] -> (base + i * 8)>(%i)[%base]
    %device = affine.apply affine_map<(i) -> (i mod 2 + 1)>(%i)
    %number = arith.index_cast %device : index to i64
    %status = func.call @pthread_create(%place, %null, %work, %number) : (index, i64, (i64) -> (), i64) -> i32
  }
  affine.for %i = 0 to 6 {
    %id = affine.load %ids[%i] : memref<6xi64>
    %status = func.call @pthread_join(%id, %null) : (i64, i64) -> i32
  }
  return
}

// A size of zero in any place launches nothing. A negative one is still an error.
// REDEFINE: %{entry} = empty
// RUN: %{all}
// empty-NOT: launch
// RUN: %status 1 %mock braid-run %s --shared-libs=%plugins/mock_driver.so --entry=negative | grep 'error: a launch cannot have a size of -1'
func.func private @launch_with(%n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @kernels::@nothing blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1)
  gpu.launch_func @kernels::@nothing blocks in (%c1, %n, %c1) threads in (%c1, %c1, %c1)
  gpu.launch_func @kernels::@nothing blocks in (%c1, %c1, %n) threads in (%c1, %c1, %c1)
  gpu.launch_func @kernels::@nothing blocks in (%c1, %c1, %c1) threads in (%c1, %n, %c1)
  gpu.launch_func @kernels::@nothing clusters in (%c1, %c1, %c1) blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1)
  return
}

func.func @empty() {
  %n = arith.constant 0 : index
  call @launch_with(%n) : (index) -> ()
  return
}

func.func @negative() {
  %n = arith.constant -1 : index
  call @launch_with(%n) : (index) -> ()
  return
}
}

// ALL: the calls were in order
