! Each procedure has fir-to-llvm-ir add another kind of symbol.
function error(x)
  real :: x, error
  error = erf(x)
end function

function power(base, exponent)
  integer :: base, exponent, power
  power = base**exponent
end function

function allocates(n)
  integer :: n
  real(8) :: allocates
  real(8), allocatable :: a(:)
  allocate (a(n))
  a = acosh(dble(n))
  call use(a)
  allocates = a(1)
end function

function long_power(base, exponent)
  integer(8) :: base, exponent, long_power
  integer :: power
  long_power = base**exponent + power(2, 3)**int(exponent) + erfc(real(base))
end function
