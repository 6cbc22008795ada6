/* A host function that calls CUDA gets an error, where it would wait for itself for ever. */
#include "expect.h"

#include <cuda_runtime_api.h>

static CUdeviceptr words;
static CUresult from_driver;
static cudaError_t from_runtime;

static void free_and_wait(void *stream) {
  from_driver = cuMemFree(words);
  from_runtime = cudaStreamSynchronize(stream);
}

int main(void) {
  CUstream stream;
  start_context();
  OK(cuMemAlloc(&words, 128));
  OK(cuStreamCreate(&stream, 0));
  OK(cuLaunchHostFunc(stream, free_and_wait, stream));
  OK(cuStreamSynchronize(stream));
  EQUAL(from_driver, CUDA_ERROR_NOT_PERMITTED);
  TRUE(from_runtime);
  OK(cuMemFree(words));
  return 0;
}
