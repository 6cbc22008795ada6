/* Correct code that is easy to mistake for a bug. */
#include "corpus/buffer.h"

#include <assert.h>
#include <thread>

enum { BLOCKS = 6, THREADS = 96, ALL = BLOCKS * THREADS };
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

struct Padded {
  char tag;
  double value;
  short extra;
};
struct Flags {
  unsigned low : 3, middle : 9, high : 1;
  int wide : 11;
};

__device__ __noinline__ double value_of(Padded padded) { return padded.value; }

__global__ void copies_padding(Padded *items, Flags *flags, double *out) {
  __shared__ Padded staged[THREADS];
  Padded *own = &items[INDEX];
  own->tag = 0;
  own->value = INDEX;
  staged[threadIdx.x] = *own;
  __syncthreads();
  Padded other = staged[THREADS - 1 - threadIdx.x];
  items[ALL + INDEX] = other;
  flags[INDEX].middle = 5;
  flags[INDEX].high = 1;
  out[INDEX] = value_of(*own) + (other.tag ? other.extra : 0) + flags[INDEX].middle;
}

__global__ void reads_without_using(const float *half_set, float *out) {
  float next = half_set[threadIdx.x + 1];
  out[INDEX] = threadIdx.x + 1 < THREADS ? next + 1 : 0;
}

__global__ void returns_early(int *out, int count) {
  __shared__ int tile[THREADS];
  if (threadIdx.x >= count) {
    out[INDEX] = -1;
    return;
  }
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[INDEX] = tile[count - 1 - threadIdx.x];
}

__global__ void writes_one_value(int *found, char *bytes) {
  if (threadIdx.x % 7 == 0)
    *found = 1;
  bytes[INDEX] = threadIdx.x;
}

__global__ void swaps_in_a_loop(unsigned long long *total) {
  unsigned long long old = *total, assumed;
  do {
    assumed = old;
    old = atomicCAS(total, assumed, __double_as_longlong(__longlong_as_double(assumed) + 1));
  } while (old != assumed);
}

__device__ __noinline__ int sum_lanes(unsigned mask, int value) {
  for (int step = 8; step > 0; step /= 2)
    value += __shfl_down_sync(mask, value, step);
  return value;
}

/* The upper lanes of the half read absent ones, and nobody uses their sums. */
__global__ void sums_half_a_warp(int *out) {
  if (threadIdx.x >= 16)
    return;
  int sum = sum_lanes(0xffff, 1);
  if (threadIdx.x == 0)
    out[blockIdx.x] = sum;
}

__global__ void last_block_sums(int *parts, unsigned *tickets, int *total) {
  __shared__ bool is_last;
  parts[INDEX] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0)
    is_last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  __threadfence();
  for (int i = threadIdx.x; is_last && i < ALL; i += THREADS)
    atomicAdd(total, parts[i]);
}

/* Each block waits for the one after it, which has not started yet. */
__global__ void hands_down(volatile int *ready, int *sums) {
  if (threadIdx.x != 0)
    return;
  int sum = 1;
  if (blockIdx.x + 1 < gridDim.x) {
    while (!ready[blockIdx.x + 1])
      ;
    __threadfence();
    sum += sums[blockIdx.x + 1];
  }
  sums[blockIdx.x] = sum;
  __threadfence();
  ready[blockIdx.x] = 1;
}

__global__ void one_thread_owns_a_scalar(int *out, int rounds) {
  __shared__ int own;
  if (threadIdx.x == 0)
    own = rounds;
  int sum = 0;
  for (int i = 0; i < rounds; i++)
    sum += threadIdx.x == 0 ? own : i;
  out[INDEX] = sum;
}

__global__ void polls_for_a_while(volatile int *never) {
  for (int i = 0; i < 100000 && !*never; i++)
    ;
}

__global__ void waits_for_flag(volatile int *flag) {
  while (!*flag)
    ;
}

__global__ void sets_flag(volatile int *flag) { *flag = 1; }

/* Any thread may set a volatile flag, and any may look at it without waiting. */
__global__ void shares_a_flag(volatile int *found, int *out) {
  if (!*found && threadIdx.x % 7 == 0)
    *found = INDEX + 1;
  out[INDEX] = *found;
}

/* The turn is a flag, although each thread works it out from what it has read. */
__global__ void takes_turns(volatile int *turn) {
  while (*turn != blockIdx.x)
    ;
  *turn = *turn + 1;
}

/* A volatile read finds no stale value in a cache, so it needs no acquire. */
__global__ void reads_volatile_data(volatile int *words) {
  if (blockIdx.x == 0) {
    words[1] = 7;
    __threadfence();
    words[0] = 1;
  } else {
    while (!words[0])
      ;
    words[1 + blockIdx.x] = words[1];
  }
}

__global__ void sums_in_lock_step(int *out) {
  __shared__ volatile int sums[64];
  int t = threadIdx.x;
  sums[t] = sums[t + 32] = 1;
  for (int step = 32; step > 0; step /= 2)
    sums[t] += sums[t + step];
  out[INDEX] = sums[t];
}

__device__ __noinline__ void set_if(int *value, bool wanted) {
  if (wanted)
    *value = 1;
}

__global__ void sets_locals_late(int *out, int count) {
  int by_callee, on_one_lane, some[8];
  Padded copied;
  set_if(&by_callee, count > 0);
  if (threadIdx.x % 32 == 0)
    on_one_lane = count;
  for (int i = 0; i < count; i++)
    some[i] = i;
  copied.value = 1;
  float sine, cosine;
  sincosf(count, &sine, &cosine);
  assert(sine < 1 && cosine < 1);
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): only the lane that set it is read
  out[INDEX] = by_callee + __shfl_sync(~0u, on_one_lane, 0, 32) + some[threadIdx.x % count] +
               value_of(copied);
}

/* Kernels of two host threads run at once. */
static void runs_beside(void (*kernel)(volatile int *), int *flag) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  kernel<<<1, 1, 0, stream>>>(flag);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

template <typename T> static T first_of(const Buffer<T> &buffer) {
  T value;
  cudaMemcpy(&value, buffer.data, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main() {
  Buffer<double> values(ALL, false);
  copies_padding<<<BLOCKS, THREADS>>>(Buffer<Padded>(2 * ALL, false), Buffer<Flags>(ALL, false),
                                      values);
  assert(first_of(values) == 5);

  Buffer<float> half_set(THREADS + 1, false);
  cudaMemset(half_set, 0, THREADS * sizeof(float));
  reads_without_using<<<BLOCKS, THREADS>>>(half_set, Buffer<float>(ALL, false));

  Buffer<int> out(ALL, false), total(1);
  returns_early<<<BLOCKS, THREADS>>>(out, 50);
  assert(first_of(out) == 49);
  writes_one_value<<<BLOCKS, THREADS>>>(out, Buffer<char>(ALL));
  swaps_in_a_loop<<<BLOCKS, THREADS>>>(Buffer<unsigned long long>(1));
  sums_half_a_warp<<<BLOCKS, THREADS>>>(out);
  assert(first_of(out) == 16);
  last_block_sums<<<BLOCKS, THREADS>>>(out, Buffer<unsigned>(1), total);
  assert(first_of(total) == ALL);
  hands_down<<<BLOCKS, THREADS>>>(Buffer<int>(BLOCKS), out);
  assert(first_of(out) == BLOCKS);
  one_thread_owns_a_scalar<<<BLOCKS, THREADS>>>(out, 3);
  polls_for_a_while<<<1, 2>>>(Buffer<int>(1));
  shares_a_flag<<<BLOCKS, THREADS>>>(Buffer<int>(1), out);
  takes_turns<<<BLOCKS, 1>>>(Buffer<int>(1));
  reads_volatile_data<<<BLOCKS, 1>>>(Buffer<int>(1 + BLOCKS));
  sums_in_lock_step<<<BLOCKS, 32>>>(out);
  assert(first_of(out) == 64);
  sets_locals_late<<<BLOCKS, 64>>>(out, 3);
  Buffer<int> flag(1);
  cudaDeviceSynchronize();
  std::thread waiter(runs_beside, waits_for_flag, flag.data);
  runs_beside(sets_flag, flag);
  waiter.join();
  return cudaDeviceSynchronize();
}
