module tallies
  type tally
    integer, allocatable :: counts(:)
  end type
  integer :: own = 0
  !$omp threadprivate(own)
  integer :: shared = 0
contains
  subroutine add_up(n, total)
    integer :: n, total, i, square
    total = 0
    !$omp parallel do private(square) reduction(+:total)
    do i = 1, n
      square = i * i
      total = total + square
    end do
  end subroutine

  subroutine count_once(n)
    integer :: n, i, total
    type(tally) :: each
    total = 0
    !$omp parallel do private(each) reduction(+:total)
    do i = 1, n
      each%counts = [i, 1]
      total = total + each%counts(2)
      !$omp critical (sharing)
      shared = shared + 1
      !$omp end critical (sharing)
    end do
    own = own + total
  end subroutine
end module

subroutine count_twice(n)
  use tallies
  integer :: n, i
  !$omp parallel do
  do i = 1, n
    !$omp critical (sharing)
    shared = shared + 2
    !$omp end critical (sharing)
  end do
  own = own + 1
end subroutine
