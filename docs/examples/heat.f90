! Heat spreading through a plate whose left edge is kept hot.
module plate
  implicit none
contains
  subroutine start(t)
    real, intent(out) :: t(:, :)
    t = 0
    t(1, :) = 100
  end subroutine

  subroutine step(t, change)
    real, intent(inout) :: t(:, :)
    real, intent(out) :: change
    real :: next(size(t, 1) - 2, size(t, 2) - 2)
    integer :: n, m
    n = size(t, 1)
    m = size(t, 2)
    next = (t(1:n-2, 2:m-1) + t(3:n, 2:m-1) + t(2:n-1, 1:m-2) + t(2:n-1, 3:m)) / 4
    change = maxval(abs(next - t(2:n-1, 2:m-1)))
    t(2:n-1, 2:m-1) = next
  end subroutine

  real function mean(t)
    real, intent(in) :: t(:, :)
    mean = sum(t) / size(t)
  end function
end module

program heat
  use plate
  implicit none
  real :: t(64, 64), change
  integer :: steps
  call start(t)
  do steps = 1, 100000
    call step(t, change)
    if (change < 1e-3) exit
  end do
  print *, steps, mean(t)
end program
