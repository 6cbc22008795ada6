! Prints the same with and without -fopenmp.
module physics
  implicit none
  real(8) :: gravity = 2
  !$omp declare target(gravity)
contains
  pure real(8) function fall(time)
    !$omp declare target
    real(8), intent(in) :: time
    fall = gravity * time**2 / 2
  end function
end module

program constructs
  use physics
  implicit none
  integer, parameter :: n = 300
  real(8), allocatable :: a(:), grid(:, :)
  real(8) :: total, most
  integer :: i, j, counts(7), last
  allocate(a(n), grid(40, 7))

  !$omp target teams distribute parallel do map(from: a)
  do i = 1, n
    a(i) = fall(real(i, 8))
  end do
  total = 0
  most = 0
  !$omp target teams distribute parallel do reduction(+: total) reduction(max: most)
  do i = n, 1, -3
    total = total + a(i)
    most = max(most, a(i))
  end do
  print *, total, most

  !$omp target teams distribute parallel do collapse(2) num_teams(3) thread_limit(20)
  do j = 1, 7
    do i = 1, 40
      grid(i, j) = i + 100 * j
    end do
  end do
  counts = 0
  !$omp target teams distribute
  do j = 1, 7
    counts(j) = counts(j) + 1
    !$omp parallel do
    do i = 1, 40
      grid(i, j) = grid(i, j) + j
    end do
  end do
  print *, sum(grid), counts

  !$omp target map(total)
  total = total + 1
  !$omp parallel do reduction(+: total)
  do i = 1, n
    total = total + i
  end do
  !$omp end target
  !$omp target parallel do lastprivate(last) map(last) num_threads(5)
  do i = 1, n
    last = 2 * i
    !$omp atomic
    counts(1) = counts(1) + 1
  end do
  print *, total, last, counts(1)

  !$omp target data map(to: a)
  !$omp target teams distribute
  do i = 1, n
    a(i) = -i
  end do
  !$omp target update from(a)
  !$omp end target data
  do concurrent(i=1:n)
    a(i) = a(i) * 2
  end do
  print *, sum(a)
end program
