. "$(dirname "$0")/../lib.sh"
need "$llvm/flang"

for program in constructs intrinsics; do
  "$llvm/flang" "$here/$program.f90" -o host
  ./host >expected
  for build in 'sm_90 -O2' 'gfx90a -O0'; do
    read -ra flags <<<"--offload-arch=$build"
    ferry fortran -fopenmp "${flags[@]}" "$here/$program.f90" -o device
    ./device >actual
    diff expected actual || fail "$program differs for $build"
  done
done
