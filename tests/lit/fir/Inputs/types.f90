! Modules, and derived types that are polymorphic, recursive and mutually recursive.
module shapes
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import :: shape
      class(shape), intent(in) :: self
    end function
  end interface
  type, extends(shape) :: square
    real :: side = 1
    integer, allocatable :: tags(:)
  contains
    procedure :: area
  end type
contains
  real function area(self)
    class(square), intent(in) :: self
    area = self%side**2
  end function

  subroutine reverse(all)
    type(square) :: all(:)
    all = all(size(all):1:-1)
  end subroutine
end module

module trees
  use shapes
  type :: edge
    type(node), pointer :: to => null()
    type(edge), pointer :: next => null()
  end type
  type :: node
    class(shape), allocatable :: load
    type(edge), pointer :: edges => null()
  end type
contains
  recursive real function weight(root) result(total)
    type(node), intent(in) :: root
    type(edge), pointer :: each
    total = root%load%area()
    each => root%edges
    do while (associated(each))
      total = total + weight(each%to)
      each => each%next
    end do
  end function

  subroutine link(parent, child)
    type(node), target :: parent, child
    type(edge), pointer :: fresh
    allocate (fresh)
    fresh = edge(child, parent%edges)
    parent%edges => fresh
  end subroutine

  subroutine grow(leaf)
    type(node) :: leaf
    select type (load => leaf%load)
    type is (square)
      load%side = 2 * load%side
    end select
  end subroutine
end module
