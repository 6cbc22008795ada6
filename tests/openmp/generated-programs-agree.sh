# Programs from generate.py print what their host builds print. For a long run, set FIRST_SEED and
# PROGRAMS: each build then gets that many programs.
. "$(dirname "$0")/../lib.sh"
need python3

programs=${PROGRAMS:-20}
seed=${FIRST_SEED:-0}
builds=('sm_90 -O2' 'gfx90a -O0 -g')
[[ -z ${PROGRAMS:-} ]] ||
  builds+=('sm_90 -O2 -g' 'sm_90 -O0' 'sm_90 -O0 -g' 'gfx90a -O0' 'gfx90a -O2' 'gfx90a -O2 -g')

for build in "${builds[@]}"; do
  read -ra flags <<<"--offload-arch=$build"
  python3 "$here/generate.py" "$seed" "$programs" >programs.c
  "$llvm/clang" -w programs.c -o host
  ./host >expected
  ferry cc -fopenmp -fopenmp-version=60 -w "${flags[@]}" programs.c -o device
  ./device >actual || true
  diff expected actual || fail "programs $seed to $((seed + programs - 1)) differ for $build"
  seed=$((seed + programs))
done
