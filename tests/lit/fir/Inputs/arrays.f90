! Array expressions, intrinsics, characters, complex numbers, a common block and I/O.
subroutine blend(a, b, n)
  integer :: n
  real :: a(n, n), b(n, n)
  a = 0.5 * matmul(a, transpose(b)) + cshift(b, 1)
  where (a < 0) a = -a
end subroutine

complex function spiral(z, k)
  complex :: z
  integer :: k
  spiral = z**k / (z + 1) + exp(z)
end function

function greeting(name) result(text)
  character(*) :: name
  character(len(name) + 7) :: text
  text = 'hello, ' // adjustl(name)
  if (text > 'm') text(1:1) = achar(index(name, 'a'))
end function

program main
  common /totals/ total
  real :: a(4, 4), b(4, 4), total
  call random_number(a)
  b = 2
  call blend(a, b, 4)
  total = sum(a) + maxval(b, mask=b > 1) + dot_product(a(:, 1), b(1, :))
  print '(f8.3)', total
end program
