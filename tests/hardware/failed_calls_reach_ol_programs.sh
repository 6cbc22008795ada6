. "$(dirname "$0")/faults.bash"

ferry cc --gpu=sm_90,gfx90a --image -O1 "$here/doors/kernel.c" -o kernel.image
door=("$FERRY_BUILD/tests/bin/offload-door" kernel.image)
export STANDIN_EXPECT_CLEAN=1 ASAN_OPTIONS=exitcode=98 UBSAN_OPTIONS=exitcode=98

for backend in "${backends[@]}"; do
  use_standin "$backend"
  sweep "${door[@]}"
done

if [[ ${backends[0]} == cuda ]]; then
  use_standin cuda
  export STAGED_COPY=1
  STANDIN_CALLS=all-calls exits 0 "${door[@]}"
  for fault in memory:cuMemHostAlloc:3 error:cuStreamCreate:5 \
    error:cuMemcpyAsync:4 lost:cuMemcpyAsync:6; do
    survives $fault "${door[@]}"
    has err injected
  done
fi

# No function that can fail was left out. Those named here have no failure to report, are called only
# after a fault, or are reached only through the CUDA API, whose test sweeps them.
others='cuGetError|hsa_status_string|cuPointerGetAttributes|hsa_amd_pointer_info|hsa_queue_inactivate'
others+='|cuMemcpy3DAsync|cuMemsetD2D8Async|cuLaunchKernelEx'
for backend in "${backends[@]}"; do
  grep -oE 'X\((CUresult|hsa_status_t), \w+' "$source_dir/src/backends/$backend/functions.h"
done | cut -d' ' -f2 | grep -vE "$others" | sort >wanted
same "$(sort -u all-calls | comm -13 - wanted)" ""
