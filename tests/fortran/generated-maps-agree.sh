# Programs from generate.py print what their host builds print, and give the checker no error.
# For a long run, set FIRST_SEED and PROGRAMS: each build then gets that many programs.
. "$(dirname "$0")/../lib.sh"
need python3
need "$llvm/flang"

programs=${PROGRAMS:-6}
seed=${FIRST_SEED:-0}
builds=('sm_90 -O1 -g' 'gfx90a -O0')
[[ -z ${PROGRAMS:-} ]] ||
  builds+=('sm_90 -O2' 'sm_90 -O0' 'sm_90 -O0 -g' 'gfx90a -O0 -g' 'gfx90a -O2' 'gfx90a -O2 -g')

for build in "${builds[@]}"; do
  read -ra flags <<<"--offload-arch=$build"
  python3 "$here/generate.py" "$seed" "$programs" >programs.f90
  "$llvm/flang" -w programs.f90 -o host
  ./host >expected
  ferry fortran -fopenmp -fopenmp-version=52 -w "${flags[@]}" programs.f90 -o device
  FERRY_CHECK=1 ./device >actual || fail "programs from $seed on fail for $build"
  diff expected actual || fail "programs $seed to $((seed + programs - 1)) differ for $build"
  seed=$((seed + programs))
done
