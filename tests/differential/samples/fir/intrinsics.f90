! FLAGS:
! PIPELINE: lower-hlfir-intrinsics,bufferize-hlfir,convert-hlfir-to-fir
real function total(a, b)
  real :: a(:, :), b(:, :)
  total = sum(matmul(a, b))
end function
subroutine squares(a, n)
  real :: a(n), t
  do concurrent (i = 1:n) local(t)
    t = a(i)
    a(i) = t * t
  end do
end subroutine
logical function is_packed(a)
  real :: a(..)
  is_packed = is_contiguous(a)
  call pass_on(rank(a))
end function
