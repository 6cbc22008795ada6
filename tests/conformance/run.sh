#!/usr/bin/env bash
# run.sh FOLDER [TARGET...]: runs the programs that build.sh made, with the ferry on the PATH.
#
# A target is a device such as cuda:0; an architecture for the virtual GPU to model; check:ARCH,
# the same under the checker; or cuda-standin or hsa-standin, that back end on its stand-in driver
# from the build tree $FERRY_BUILD. The default is every real GPU.
set -uo pipefail

folder=$(cd "$1" && pwd)
shift
targets=("$@")
((${#targets[@]})) || mapfile -t targets < <(ferry devices | grep -oE '^. (cuda|hsa):[0-9]+' | cut -c3-)

# Sets the target's environment, and the names by which a program may skip it.
describe() {
  names="$1|${1%%:*}"
  case $1 in
  cuda-standin)
    environment=(FERRY_DEVICE=cuda "FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/lib$1.so")
    names+='|cuda|sm_90'
    ;;
  hsa-standin)
    environment=(FERRY_DEVICE=hsa "FERRY_HSA_RUNTIME=$FERRY_BUILD/tests/lib/lib$1.so")
    names+='|hsa|gfx90a'
    ;;
  sm_* | gfx*) environment=(FERRY_DEVICE=virtual "FERRY_VIRTUAL_ARCH=$1") ;;
  check:*)
    environment=(FERRY_DEVICE=virtual FERRY_CHECK=1 "FERRY_VIRTUAL_ARCH=${1#*:}")
    names+="|${1#*:}"
    ;;
  *) environment=("FERRY_DEVICE=$1") ;;
  esac
}

# skip TEXT: shows and counts a run that did not happen, as tests/lib.sh does.
skip() {
  echo "skipped: $1"
  echo "conformance: $1" >>"${FERRY_SKIP_LOG:-/dev/null}"
  skipped=$((skipped + 1))
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
passed=0 failed=0 skipped=0
for settings in "$folder"/*.run; do
  program=${settings%.run}
  read -ra options <"$settings"
  for target in "${targets[@]}"; do
    describe "$target"
    if reason=$(grep -E "^($names) " "$program.skip"); then
      echo "${program##*/} does not apply to $reason"
      continue
    fi
    env "${environment[@]}" OMP_TARGET_OFFLOAD=mandatory timeout "${CONFORMANCE_TIMEOUT:-300}" \
      ferry run "${options[@]}" "$program" </dev/null >out 2>err
    status=$?
    if ((status == 77)); then
      skip "${program##*/} on $target: $(cat out err | tail -n 1)"
    elif ((status == 0)) && { [[ ! -f $program.out ]] || diff "$program.out" out >>err; }; then
      passed=$((passed + 1))
    else
      echo "FAILED ${program##*/} on $target, with status $status"
      tail -n 40 out err
      failed=$((failed + 1))
    fi
  done
done
echo "conformance: $passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
