! Privatizers and reductions are ops at the top of the module, beside the functions.
real function norm(x, n)
  integer :: n, i
  real :: x(n), term
  norm = 0
  !$omp parallel do private(term) reduction(+:norm)
  do i = 1, n
    term = x(i)**2
    norm = norm + term
  end do
end function

subroutine tally(counts, work)
  integer :: counts(8), calls
  real, allocatable :: work(:)
  !$omp parallel firstprivate(work) reduction(max:counts)
  work = work + 1
  counts = int(work(1:8))
  !$omp atomic
  calls = calls + 1
  !$omp end parallel
  !$omp parallel workshare
  counts = counts * 2
  !$omp end parallel workshare
end subroutine
