/* streams MODE: "wait" has kernels wait for the host and for each other; "fault" counts the writes
 * of a block that then faults. */
#include <cstdio>
#include <cstring>

enum { FROM_HOST, FROM_SECOND, TO_HOST, WORDS };

__device__ __noinline__ void await(int *word) {
  while (atomicAdd_system(word, 0) == 0) {
  }
}

__global__ void first(int *words) {
  await(&words[FROM_SECOND]);
  atomicAdd_system(&words[TO_HOST], 1);
}

__global__ void second(int *words) {
  if (threadIdx.x == 33) {
    await(&words[FROM_HOST]);
    atomicExch_system(&words[FROM_SECOND], 1);
  }
}

__global__ void count_and_fault(int *words, int *nowhere) {
  atomicAdd(&words[TO_HOST], 1);
  __syncthreads();
  if (threadIdx.x == 37)
    *nowhere = 1;
}

int main(int, char **argv) {
  int *words;
  cudaHostAlloc(&words, WORDS * sizeof *words, cudaHostAllocMapped);
  memset(words, 0, WORDS * sizeof *words);
  if (strcmp(argv[1], "fault") == 0) {
    count_and_fault<<<1, 64>>>(words, nullptr);
  } else {
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
      cudaStreamCreate(&stream);
    first<<<2, 64, 0, streams[0]>>>(words);
    second<<<1, 64, 0, streams[1]>>>(words);
    __atomic_store_n(&words[FROM_HOST], 1, __ATOMIC_RELEASE);
    while (__atomic_load_n(&words[TO_HOST], __ATOMIC_ACQUIRE) < 128) {
    }
  }
  const char *error = cudaGetErrorName(cudaDeviceSynchronize());
  printf("%s %d\n", error, words[TO_HOST]);
}
