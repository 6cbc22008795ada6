. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

ferry fortran -fopenmp -fopenmp-version=52 -O2 -g --offload-arch=sm_90 "$here/sections.f90" -o mended
./mended
ferry run --check ./mended
"$llvm/llvm-dwarfdump" mended >debug
has debug 'DW_AT_name.*sections.f90'

cat >stride.f90 <<'EOF'
subroutine send(a)
  integer :: a(8)
  !$omp target update to(a(1:8:2))
end
EOF
exits 1 ferry fortran -fopenmp -fopenmp-version=52 --offload-arch=sm_90 -c stride.f90
has err 'stride cannot be specified'
[[ ! -e stride.o ]]

# If flang alone gets them right, it has changed, and src/driver/flang/sections.c may shrink.
"$llvm/flang" -fopenmp -fopenmp-version=52 --offload-arch=gfx90a -nogpulib -c "$here/sections.f90"
ferry fortran -fopenmp sections.o -o stock
if ./stock; then fail "flang alone gets the sections right"; fi
