# Programs from generate_maps.py print what their host builds print, and give the checker nothing.
# For a long run, set FIRST_SEED and PROGRAMS: each build then gets that many programs.
. "$(dirname "$0")/../lib.sh"
need python3

programs=${PROGRAMS:-20}
seed=${FIRST_SEED:-0}
builds=('sm_90 -O2' 'gfx90a -O0 -g')
[[ -z ${PROGRAMS:-} ]] ||
  builds+=('sm_90 -O2 -g' 'sm_90 -O0' 'sm_90 -O0 -g' 'gfx90a -O0' 'gfx90a -O2' 'gfx90a -O2 -g')

for build in "${builds[@]}"; do
  read -ra flags <<<"--offload-arch=$build"
  python3 "$here/generate_maps.py" "$seed" "$programs" >programs.cpp
  "$llvm/clang++" -w programs.cpp -o host
  ./host >expected
  ferry c++ -fopenmp -w "${flags[@]}" programs.cpp -o device
  FERRY_CHECK=1 ./device >actual || fail "programs from $seed on fail for $build"
  diff expected actual || fail "programs $seed to $((seed + programs - 1)) differ for $build"
  seed=$((seed + programs))
done
