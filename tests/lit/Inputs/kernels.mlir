module attributes {gpu.container_module} {
  gpu.module @small {
    gpu.func @fill(%out: memref<64xi32>) kernel {
      %i = gpu.thread_id x
      %seven = arith.constant 7 : i32
      memref.store %seven, %out[%i] : memref<64xi32>
      gpu.return
    }
  }
  gpu.module @branchy <#gpu.select_object<0>> {
    gpu.func @sum(%in: memref<64xi32>, %n: index) kernel {
      %i = gpu.thread_id x
      %zero = arith.constant 0 : i32
      %total = scf.for %j = %i to %n step %n iter_args(%so_far = %zero) -> i32 {
        %x = memref.load %in[%j] : memref<64xi32>
        %positive = arith.cmpi sgt, %x, %zero : i32
        %next = scf.if %positive -> i32 {
          memref.store %zero, %in[%j] : memref<64xi32>
          %more = arith.addi %so_far, %x : i32
          scf.yield %more : i32
        } else {
          scf.yield %so_far : i32
        }
        scf.yield %next : i32
      }
      memref.store %total, %in[%i] : memref<64xi32>
      gpu.return
    }
  }
}
