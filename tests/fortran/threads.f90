! Barriers, reductions, locks, order and concurrent sections, which flang alone gets wrong on a GPU.
module threads
  implicit none
contains
  subroutine reverse(from, to)
    !$omp declare target
    integer :: from(300), to(300), i
    !$omp do
    do i = 1, 300
      to(i) = from(301 - i) + 1
    end do
  end

  subroutine barriers()
    integer :: a(300), b(300), rows(300, 3), i, team, round
    !$omp target
    !$omp parallel private(round)
    !$omp do
    do i = 1, 300
      a(i) = i
    end do
    do round = 1, 2
      call reverse(a, b)
      !$omp do simd
      do i = 1, 300
        a(i) = b(301 - i)
      end do
    end do
    !$omp end parallel
    !$omp end target
    print *, a(1), sum(a), sum(b)
    !$omp target teams distribute private(b)
    do team = 1, 3
      !$omp parallel
      !$omp do
      do i = 1, 300
        b(i) = i * team
      end do
      !$omp do
      do i = 1, 300
        rows(i, team) = b(301 - i)
      end do
      !$omp end do nowait
      !$omp end parallel
    end do
    print *, rows(1, :), sum(rows)
    !$omp target teams num_teams(4)
    !$omp distribute
    do i = 1, 300
      a(i) = a(i) + 1
    end do
    !$omp distribute parallel do
    do i = 1, 300
      b(i) = i
    end do
    !$omp end target teams
    print *, sum(a), sum(b)
  end

  subroutine reductions()
    integer :: counts(4), total, i
    real(8) :: highest(2, 0:2)
    counts = 1
    total = 0
    highest = 0
    !$omp target teams distribute parallel do reduction(+: counts, total) reduction(max: highest)
    do i = 1, 1000
      counts(mod(i, 4) + 1) = counts(mod(i, 4) + 1) + 1
      total = total + i
      highest(2, mod(i, 3)) = max(highest(2, mod(i, 3)), real(i, 8))
    end do
    print *, counts, total, nint(highest)
    !$omp target parallel do reduction(+: counts)
    do i = 1, 500
      counts(2) = counts(2) + i
    end do
    !$omp target teams distribute reduction(+: counts)
    do i = 1, 50
      counts(3) = counts(3) + i
    end do
    print *, counts
  end

  subroutine scalars()
    integer :: i, locked
    real(8) :: sum
    complex(8) :: point
    locked = 0
    sum = 0
    point = 0
    !$omp target teams distribute parallel do reduction(+: sum, point)
    do i = 1, 1001
      sum = sum + i
      point = point + cmplx(i, 1)
    end do
    !$omp target parallel do map(locked)
    do i = 1, 300
      !$omp critical
      locked = locked + i
      !$omp end critical
    end do
    print *, sum, point, locked
  end

  subroutine fewer_threads(wide)
    logical :: wide
    integer :: i, total, seen, order(100)
    total = 0
    seen = 0
    !$omp target teams distribute parallel do if(parallel: wide) reduction(+: total)
    do i = 1, 500
      total = total + i
    end do
    !$omp target teams distribute parallel do num_threads(37) reduction(+: total)
    do i = 1, 5000
      total = total + i
    end do
    !$omp target parallel do ordered map(seen)
    do i = 1, 100
      !$omp ordered
      seen = seen + 1
      order(seen) = i
      !$omp end ordered
    end do
    print *, total, order(7), order(100)
  end

  subroutine columns()
    integer, allocatable :: a(:, :)
    integer :: i
    allocate(a(10, 40), source=0)
    do i = 1, 40
      !$omp target nowait map(a(:, i))
      a(3, i) = i
      !$omp end target
    end do
    !$omp taskwait
    print *, sum(a)
  end
end

use threads
call barriers()
call reductions()
call scalars()
call fewer_threads(.false.)
call columns()
end
