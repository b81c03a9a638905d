! FLAGS:
! FLAGS: -frepack-arrays -mmlir --mlir-print-debuginfo
! PIPELINE: lower-hlfir-intrinsics,bufferize-hlfir,convert-hlfir-to-fir
! PIPELINE: lower-hlfir-intrinsics,bufferize-hlfir,convert-hlfir-to-fir,lower-repack-arrays,simplify-fir-operations,fir-assumed-rank-op,cg-rewrite
module grids
  real, pointer, contiguous :: cells(:, :)
  real, allocatable :: edge(:)
contains
  subroutine smooth(a, b)
    real :: a(:), b(:)
    a = (a + b) / 2
    edge = a
  end subroutine
  subroutine show(a)
    real :: a(:)
    call plain(a)
    call plain(cells(:, 1))
    print *, "cells", cells(1, 1) ** 2
  end subroutine
  subroutine greet(name, text)
    character(*) :: name
    character(:), allocatable :: text
    text = "hello " // name
  end subroutine
end module
