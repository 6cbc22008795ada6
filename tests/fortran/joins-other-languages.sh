# One CMake project with Fortran and C, whose target regions share a mapping.
. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

cat >'main, mixed.F90' <<'EOF'
program main
  interface
    subroutine twice(values) bind(c)
      integer :: values(4)
    end subroutine
  end interface
  integer :: values(4) = 3, i
  !$omp target data map(values)
  call twice(values)
  !$omp target teams distribute parallel do
  do i = 1, LENGTH
    values(i) = values(i) + i
  end do
  !$omp end target data
  !$omp target map(values)
  if (sum(values) == 34) stop 7
  !$omp end target
end program
EOF
cat >twice.c <<'EOF'
void twice(int *values) {
#pragma omp target
  for (int i = 0; i < 4; i++)
    values[i] *= 2;
}
EOF
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.24)
project(mixed C Fortran)
add_compile_options(-fopenmp)
add_link_options(-fopenmp)
add_compile_definitions(LENGTH=4)
add_executable(mixed "main, mixed.F90" twice.c)
EOF
CC=ferry-cc FC=ferry-fortran exits 0 cmake -B build
exits 0 cmake --build build
exits 7 build/mixed
has err 'Fortran STOP: code 7'

ferry fortran -fopenmp -g -DLENGTH=5 -fno-automatic 'main, mixed.F90' twice.c -o overrun
exits 66 ferry run --check ./overrun
has err 'mixed.F90:12'
has err "'values"

refuses 'cannot run on a GPU' ferry fortran --gpu 'main, mixed.F90'
echo 'end program wrong' >wrong.f90
refuses 'wrong.f90:1' ferry fortran -fopenmp -c wrong.f90
[[ ! -e wrong.o ]] || fail "a failed compile left an object"
