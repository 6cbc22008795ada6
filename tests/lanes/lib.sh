# shellcheck shell=bash
. "$(dirname "$0")/../lib.sh"

# run_kernels IMAGE [BLOCKS]: see run_kernels.c.
run_kernels() {
  timeout 300 "$FERRY_BUILD/tests/bin/run-kernels" "$@"
}

# agree IMAGE LAUNCHES WIDTH...: at each vector width, every launch runs on lanes, and writes what it
# writes on fibers. Vectors of 16 take the path for CPUs with mask registers, on any CPU.
agree() {
  local width
  FERRY_VIRTUAL_TIER=fibers run_kernels "$1" <"$2" >fibers
  same "$(wc -l <fibers)" "$(wc -l <"$2")"
  for width in "${@:3}"; do
    FERRY_LANES_WIDTH=$width FERRY_VIRTUAL_TIER=lanes run_kernels "$1" <"$2" >lanes
    diff fibers lanes || fail "the tiers disagree at width $width"
  done
}
