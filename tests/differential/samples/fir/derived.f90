! FLAGS: -fopenmp
! PIPELINE: canonicalize,cse
! PIPELINE: lower-hlfir-ordered-assignments,lower-hlfir-intrinsics,bufferize-hlfir,convert-hlfir-to-fir
module particles
  type point
    real :: x, y
  end type
  type particle
    type(point) :: at
    real, allocatable :: history(:)
    type(particle), pointer :: next => null()
  end type
  real, pointer, contiguous :: masses(:)
contains
  subroutine move(all, n)
    type(particle) :: all(:), scratch
    !$omp parallel do private(scratch)
    do i = 1, n
      scratch = all(i)
      all(i)%at%x = scratch%at%y
    end do
  end subroutine
  real function weigh(n)
    type(point) :: centre
    weigh = 0
    !$omp parallel firstprivate(centre) reduction(+:weigh)
    weigh = weigh + masses(n) * centre%x
    !$omp single
    centre%y = 1
    !$omp end single copyprivate(centre)
    !$omp end parallel
  end function
end module
