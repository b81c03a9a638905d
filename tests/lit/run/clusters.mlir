// RUN: %mock braid-run %s --target=cuda 2>&1 | grep ', 4x6x1 of 32x1x1, in clusters of 2x3x1'
// RUN: %status 1 %mock braid-run %s --target=rocm | grep 'error: HIP cannot launch clusters'

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c32 = arith.constant 32 : index
  gpu.launch clusters(%cx, %cy, %cz) in (%kx = %c2, %ky = %c3, %kz = %c1)
             blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c6, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
