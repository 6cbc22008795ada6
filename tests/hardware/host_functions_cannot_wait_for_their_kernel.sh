# A function that a kernel calls gets an error if it waits for that kernel, on whichever thread it runs.
. "$(dirname "$0")/lib.sh"

cat >main.cu <<'END'
#include <ferry/rpc.h>
#include <atomic>
static cudaEvent_t after;
static std::atomic<bool> is_recorded;
static int64_t wait(void *, const void *, size_t, void *, size_t) {
  while (!is_recorded) {
  }
  return cudaDeviceSynchronize() && cudaStreamSynchronize(0) && cudaEventSynchronize(after);
}
__managed__ int refusals;
__global__ void call() { atomicAdd(&refusals, ferry_host_call("wait", 0, 0, 0, 0)); }
int main() {
  ferry_host_register("wait", wait, nullptr);
  cudaEventCreate(&after);
  call<<<64, 1>>>();
  cudaEventRecord(after);
  is_recorded = true;
  return cudaDeviceSynchronize() || refusals != 64;
}
END
ferry c++ --offload-arch=sm_90,gfx90a main.cu -o main
FERRY_CUDA_LOG=1 exits 0 timeout 60 ./main
has err 'would wait for the stream that is calling it'
for backend in cuda hsa; do
  use_standin $backend
  exits 0 timeout 60 ./main
done
