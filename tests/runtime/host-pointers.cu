/* Kernels that are handed host memory. The argument chooses one, and the exit status is the error.
 */
#include <assert.h>
#include <string.h>

struct view {
  int counts[3];
  int *data;
};

static __global__ void plain(int *to) { to[threadIdx.x] = 1; }
static __global__ void in_struct(view to) { atomicAdd(to.data, to.counts[threadIdx.x % 3]); }
static __global__ void range(int *begin, int *end) {
  for (int *at = begin + threadIdx.x; at < end; at += blockDim.x)
    *at = 1;
}
template <class Body> static __global__ void each(Body body) { body(threadIdx.x); }

static __global__ void only_if(bool follow, int *to) {
  if (follow)
    *to = 1;
}
static __global__ void remember(void **to, int *pointer, bool follow, size_t number) {
  to[0] = pointer;
  to[1] = (void *)number;
  if (follow)
    *pointer = 1;
}
static __global__ void far_from(int *base, size_t index) { base[index] = 1; }
static __device__ int variable[32];
static __global__ void address_of_variable(void **to) { *to = variable; }

static int host[32];

static void right_programs() {
  void **managed;
  int *device, *registered = (int *)malloc(128);
  cudaMallocManaged(&managed, 2 * sizeof *managed);
  cudaMalloc(&device, 128);
  only_if<<<1, 32>>>(false, host);
  range<<<1, 32>>>(host, host);
  remember<<<1, 1>>>(managed, host, false, (size_t)host);
  assert(cudaDeviceSynchronize() == cudaSuccess && managed[0] == host && managed[1] == host);
  far_from<<<1, 1>>>(device - (1l << 30), 1l << 30);
  cudaHostRegister(registered, 128, 0);
  far_from<<<1, 1>>>(registered - 1, 1);
  address_of_variable<<<1, 1>>>(managed);
  assert(cudaDeviceSynchronize() == cudaSuccess);
  plain<<<1, 32>>>((int *)managed[0]);
  assert(cudaMemcpy(host, managed[0], sizeof host, cudaMemcpyDeviceToHost) == cudaSuccess);
  assert(host[31] == 1 && registered[0] == 1);
}

int main(int, char **argv) {
  auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
  static int *on_heap = (int *)malloc(128);
  int on_stack[32] = {}, *pointer = on_stack;
  if (is("plain"))
    plain<<<1, 32>>>(on_heap);
  if (is("range"))
    range<<<1, 32>>>(host, host + 32);
  if (is("struct"))
    in_struct<<<1, 32>>>(view{{1, 2, 3}, host});
  if (is("lambda"))
    each<<<1, 32>>>([=] __device__(int i) { pointer[i] = i; });
  if (is("right"))
    right_programs();
  if (is("touch")) {
    cudaMalloc(&pointer, 4);
    *(volatile int *)pointer = 1;
  }
  return cudaDeviceSynchronize() == cudaErrorIllegalAddress;
}
