/* After a failure it still resets the device, so that whatever is left has leaked. */
#include <cstdio>

#define TRY(call)                                                                                  \
  do {                                                                                             \
    if (cudaError_t error = (call))                                                                \
      return error;                                                                                \
  } while (0)

__global__ void add(int *value) { *value += 1; }

static cudaError_t run(int *value) {
  int *memory, cooperative, column[2];
  cudaStream_t stream;
  cudaEvent_t event;
  TRY(cudaMalloc(&memory, 4 * sizeof *value));
  TRY(cudaMemset2D(memory, 8, 0, 4, 2));
  TRY(cudaMemcpy2D(column, 4, memory, 8, 4, 2, cudaMemcpyDeviceToHost));
  *value += column[1];
  TRY(cudaStreamCreate(&stream));
  TRY(cudaEventCreate(&event));
  TRY(cudaMemcpy(memory, value, sizeof *value, cudaMemcpyHostToDevice));
  add<<<1, 1, 0, stream>>>(memory);
  TRY(cudaGetLastError());
  TRY(cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, 0));
  void *arguments[] = {&memory};
  if (cooperative)
    TRY(cudaLaunchCooperativeKernel((void *)add, 1, 1, arguments, 0, stream));
  else
    TRY(cudaLaunchKernel((void *)add, 1, 1, arguments, 0, stream));
  TRY(cudaEventRecord(event, stream));
  TRY(cudaEventSynchronize(event));
  TRY(cudaMemcpy(value, memory, sizeof *value, cudaMemcpyDeviceToHost));
  TRY(cudaEventDestroy(event));
  TRY(cudaStreamDestroy(stream));
  return cudaFree(memory);
}

int main() {
  int value = 40;
  cudaError_t error = run(&value), closing = cudaDeviceReset();
  if (error || closing) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error ? error : closing));
    return 1;
  }
  printf("%d\n", value);
}
