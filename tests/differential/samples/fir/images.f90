! FLAGS: -fcoarray
subroutine meet(total)
  integer :: total
  total = this_image() + num_images()
  sync all
  call co_sum(total)
end subroutine
