! Sections with single subscripts and with gaps, which flang alone gets wrong.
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
  call gaps(a)
contains
  subroutine gaps(c)
    integer, allocatable :: c(:, :, :)
    real(8) :: fixed(4, 3, 2)
    integer, pointer :: p(:, :), q(:, :)
    integer :: expected(6, 0:4, 4), none
    allocate(p(3, 3))
    q => p
    c = 0
    fixed = 0
    p = 0
    none = 0
    !$omp target data map(to: c, fixed, p)
    !$omp target
    c = 1
    fixed = 1
    p = 1
    if (.not. associated(p, p) .or. associated(p, p(1:2, :))) stop 6
    !$omp end target
    !$omp target update from(c(2:3, 1:2, 2:4), fixed(2, :, :)) nowait
    !$omp target update from(c(:, 4, :), c(1:none, :, 1), p(3, 2:))
    !$omp taskwait
    !$omp end target data
    expected = 0
    expected(2:3, 1:2, 2:4) = 1
    expected(:, 4, :) = 1
    if (any(c /= expected)) stop 3
    if (any(fixed(2, :, :) /= 1) .or. sum(fixed) /= 6) stop 4
    if (any(q(3, 2:) /= 1) .or. sum(q) /= 2) stop 5
  end subroutine

  subroutine update(b, n, m, l)
    integer :: n, m, l
    integer, optional :: b(n, m, l)
    !$omp target data map(alloc: b)
    !$omp target
    b = 7
    !$omp end target
    !$omp target update from(b(:, 3, 4), b(5, 2, 3))
    !$omp end target data
  end subroutine
end program
