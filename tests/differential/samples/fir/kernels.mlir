module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @nothing() kernel {
      gpu.return
    }
  }
  func.func @register() {
    %handle = cuf.register_module @device -> !llvm.ptr
    cuf.register_kernel @device::@nothing(%handle : !llvm.ptr)
    return
  }
}
