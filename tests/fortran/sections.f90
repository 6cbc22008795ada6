! Sections with single subscripts, of arrays whose shapes are known only at run time.
program sections
  integer, allocatable :: a(:, :, :)
  integer :: j, k
  allocate(a(6, 0:4, 4))
  a = 0
  do k = 2, 3
    j = k - 1
    !$omp target map(from: a(2:4, j, k))
    a(2:4, j, k) = 10 * j + k
    !$omp end target
  end do
  if (any(a(2:4, 1, 2) /= 12) .or. any(a(2:4, 2, 3) /= 23) .or. count(a /= 0) /= 6) stop 1
  call update(a, 6, 5, 4)
  if (any(a(:, 2, 4) /= 7) .or. a(5, 1, 3) /= 7 .or. count(a == 7) /= 7) stop 2
contains
  subroutine update(b, n, m, l)
    integer :: n, m, l, b(n, m, l)
    !$omp target data map(alloc: b)
    !$omp target
    b = 7
    !$omp end target
    !$omp target update from(b(:, 3, 4), b(5, 2, 3))
    !$omp end target data
  end subroutine
end program
