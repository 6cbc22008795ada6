# An integer that is too large for real(2) becomes infinity. See fixes/half-conversions.sh.
. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

cat >main.f90 <<'END'
program overflows
  integer :: byte
  real :: wide
  byte = command_argument_count() + 3
  !$omp target map(from: wide)
  wide = real(real(ishft(iand(byte, 255), 20), 2), 4)
  !$omp end target
  if (wide <= huge(wide)) error stop
end
END
for arch in sm_90 gfx90a; do
  ferry fortran -fopenmp -O2 --offload-arch=$arch main.f90 -o main
  ./main
done
