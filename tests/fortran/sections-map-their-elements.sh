. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

ferry fortran -fopenmp -O2 -g --offload-arch=sm_90 "$here/sections.f90" -o mended
./mended
"$llvm/llvm-dwarfdump" mended >debug
has debug 'DW_AT_name.*sections.f90'

# If flang alone gets them right, it has changed, and src/driver/flang_sections.c may be deleted.
"$llvm/flang" -fopenmp --offload-arch=gfx90a -nogpulib -c "$here/sections.f90"
ferry fortran -fopenmp sections.o -o stock
if ./stock; then fail "flang alone gets the sections right"; fi
