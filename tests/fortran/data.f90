! Device addresses, optional arguments and `declare target` arrays, which flang alone gets wrong.
module data
  use iso_c_binding
  use omp_lib
  implicit none
  integer, allocatable :: table(:)
  !$omp declare target(table)
  type state
    integer :: count = 0
    integer, allocatable :: values(:)
    integer, pointer :: next(:) => null()
  end type
contains
  integer function look_up(i)
    !$omp declare target
    integer, intent(in) :: i
    look_up = table(i)
  end

  subroutine declared()
    integer :: found
    table = [1, 2, 3]
    !$omp target data map(to: table)
    !$omp target map(from: found)
    found = look_up(2)
    !$omp end target
    !$omp end target data
    if (found /= 2) stop 1
    !$omp target
    table(3) = table(1) + 10
    !$omp end target
    if (table(3) /= 11) stop 2
  end

  subroutine expect_mapped(address, host)
    type(c_ptr), value :: address, host
    if (.not. c_associated(address, omp_get_mapped_ptr(host, 0))) stop 3
    if (c_associated(address, host)) stop 4
  end

  subroutine shaped(given, missing, host)
    real, target :: given(:)
    real, optional :: missing(:)
    type(c_ptr) :: host
    !$omp target data use_device_addr(given, missing)
    call expect_mapped(c_loc(given), host)
    if (present(missing)) stop 5
    !$omp target has_device_addr(given, missing)
    if (.not. present(missing)) given(2) = 7
    !$omp end target
    !$omp end target data
  end

  subroutine addresses()
    real, allocatable, target :: heap(:)
    type(c_ptr) :: host, pointer
    allocate(heap(4), source=0.0)
    host = c_loc(heap)
    pointer = host
    !$omp target data map(heap) use_device_addr(heap)
    call expect_mapped(c_loc(heap), host)
    if (size(heap) /= 4) stop 6
    !$omp end target data
    !$omp target data map(heap)
    call shaped(heap, host=host)
    !$omp target data use_device_ptr(pointer)
    call expect_mapped(pointer, host)
    !$omp end target data
    !$omp target data use_device_ptr(pointer) use_device_addr(heap) if(heap(1) > 0)
    if (.not. c_associated(pointer, host) .or. .not. c_associated(c_loc(heap), host)) stop 7
    !$omp end target data
    !$omp end target data
    if (heap(2) /= 7 .or. .not. c_associated(pointer, host)) stop 8
  end

  integer function sum_of_present(n, scalar, named, fixed, assumed) result(total)
    integer :: n
    integer, optional :: scalar, named, fixed(n), assumed(:)
    total = 0
    !$omp target map(total) map(to: named)
    if (present(scalar)) then
      total = total + scalar
      scalar = 0
    end if
    if (present(named)) total = total + named
    if (present(fixed)) total = total + fixed(2)
    if (present(assumed)) total = total + assumed(2)
    !$omp end target
  end

  subroutine optionals()
    integer :: one
    one = 1
    if (sum_of_present(2) /= 0) stop 9
    if (sum_of_present(2, one, 2, [0, 4], [0, 8]) /= 15 .or. one /= 1) stop 10
    if (sum_of_present(2, assumed=[0, 8]) /= 8) stop 11
  end

  ! Naming a component must leave the others alone.
  subroutine components()
    type(state), allocatable :: s
    integer, target :: more(2)
    logical :: has_next
    allocate(s)
    s%values = [1, 2]
    s%next => more
    !$omp target enter data map(to: s)
    !$omp target enter data map(to: s%next)
    !$omp target
    s%values(1) = 5
    !$omp end target
    s%count = 9
    !$omp target update from(s%values)
    if (s%count /= 9 .or. s%values(1) /= 5) stop 12
    !$omp target exit data map(release: s%next)
    nullify(s%next)
    !$omp target map(s%next) map(from: has_next)
    has_next = associated(s%next)
    !$omp end target
    if (has_next) stop 13
    !$omp target exit data map(delete: s, more)
  end

  subroutine whole()
    type(state) :: s
    s = state(2, [5, 6])
    !$omp target
    s%count = s%values(s%count)
    !$omp end target
    if (s%count /= 6) stop 15
    !$omp target enter data map(to: s%values)
    !$omp target
    s%values(1) = 7
    !$omp end target
    !$omp target exit data map(from: s%values)
    if (s%values(1) /= 7) stop 16
  end

  ! For the length, flang maps the first string too, which lies before the part that is there.
  subroutine part_of(words)
    character(*) :: words(4)
    !$omp target enter data map(to: words(2:3))
    !$omp target
    words(3)(1:1) = 'x'
    !$omp end target
    !$omp target exit data map(from: words(2:3))
    if (words(3) /= 'xf') stop 17
  end

  subroutine swap(left, right)
    integer :: left(:), right(:), i, kept
    !$omp target teams distribute parallel do private(kept)
    do i = 1, size(left)
      kept = left(i)
      left(i) = right(i)
      right(i) = kept
    end do
  end

  subroutine rows()
    integer :: grid(3, 2)
    grid = reshape([1, 2, 3, 4, 5, 6], [3, 2])
    call swap(grid(1, :), grid(3, :))
    if (any([grid] /= [3, 2, 1, 6, 5, 4])) stop 14
  end
end

use data
character(2) :: words(4) = ['ab', 'cd', 'ef', 'gh']
call part_of(words)
call declared()
call addresses()
call optionals()
call components()
call whole()
call rows()
end
