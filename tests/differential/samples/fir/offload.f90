! FLAGS: -fopenacc
! PIPELINE: bufferize-hlfir,convert-hlfir-to-fir
subroutine norm(a, n, total)
  real :: a(n), total, t
  !$acc parallel loop private(t) firstprivate(n) reduction(+:total) copyin(a)
  do i = 1, n
    t = a(i)
    total = total + t * t
  end do
end subroutine
