# shellcheck shell=bash
# Sourced after lib.sh by the tests that compare generated OpenMP programs with their host builds.
# For a long run, set FIRST_SEED and PROGRAMS: each of eight builds then gets that many programs.

# compare_generated GENERATOR FILE COUNT HOST_COMPILER FERRY_ARGUMENT...
# COUNT is the number of programs for each of the two builds of a short run.
compare_generated() {
  local generator=$1 file=$2 programs=${PROGRAMS:-$3} compiler=$4 seed=${FIRST_SEED:-0}
  local builds=('sm_90 -O2' 'gfx90a -O0 -g') build flags
  shift 4
  need python3 "$compiler"
  [[ -z ${PROGRAMS:-} ]] ||
    builds+=('sm_90 -O2 -g' 'sm_90 -O0' 'sm_90 -O0 -g' 'gfx90a -O0' 'gfx90a -O2' 'gfx90a -O2 -g')
  for build in "${builds[@]}"; do
    read -ra flags <<<"--offload-arch=$build"
    python3 "$generator" "$seed" "$programs" >"$file"
    "$compiler" -w "$file" -o host
    ./host >expected
    ferry "$@" -fopenmp -w "${flags[@]}" "$file" -o device
    ./device >actual || fail "programs from $seed on fail for $build, after '$(tail -n 1 actual)'"
    diff expected actual || fail "programs $seed to $((seed + programs - 1)) differ for $build"
    seed=$((seed + programs))
  done
}
