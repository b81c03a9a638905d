! Each of these needs the runtime once it is lowered, and not all need the same part of it.
subroutine grow(a, b)
  real, allocatable :: a(:)
  real :: b(:)
  a = b
end subroutine

subroutine pass_on(x)
  real :: x(:)
  call legacy(x)
end subroutine

subroutine name(words, word)
  character(5), allocatable :: words(:)
  character(*) :: word(:)
  words = word
  call legacy_text(word)
end subroutine

subroutine shift(a, n)
  real :: a(:, :)
  a(2:n, :) = a(1:n - 1, :) * 2
  call legacy_matrix(a + 1)
end subroutine
