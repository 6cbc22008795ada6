# shellcheck shell=bash
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# use_standin BACKEND: later commands run on that back end, through its stand-in driver.
use_standin() {
  unset FERRY_CUDA_DRIVER FERRY_HSA_RUNTIME
  export FERRY_DEVICE=$1
  case $1 in
  cuda) export FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so ;;
  hsa) export FERRY_HSA_RUNTIME=$FERRY_BUILD/tests/lib/libhsa-standin.so ;;
  esac
}

# The back ends for real GPUs that this build has.
backends=()
for backend in cuda hsa; do
  if has_backend $backend; then backends+=("$backend"); fi
done
((${#backends[@]})) || skip "no GPU: no back end for real GPUs is built"
