. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

cat >sum.f90 <<'EOF'
module sums
contains
  subroutine add_up(total)
    integer :: total, i
    !$omp target teams distribute parallel do map(total)
    do i = 1, 100
      total = total + i
    end do
  end subroutine
end module
use sums
integer :: total = 0
call add_up(total)
end
EOF
ferry fortran -fopenmp -g -O1 --offload-arch=sm_90 sum.f90 -o sum
exits 66 ferry run --check ./sum
has err '#0 target region of sums::add_up at sum.f90:7'
has err "offset 0 of 'total'"
has err 'the main program at sum.f90:13'
