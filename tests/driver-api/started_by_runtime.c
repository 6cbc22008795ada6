/* Any call of the runtime API does what cuInit does, even one that makes no context. */
#include "expect.h"

#include <cuda_runtime_api.h>

int main(void) {
  CUdevice device;
  CUcontext context;
  EQUAL(cuDeviceGet(&device, 0), CUDA_ERROR_NOT_INITIALIZED);
  EQUAL(cudaGetDeviceCount(&(int){0}), cudaSuccess);
  OK(cuDeviceGet(&device, 0));
  OK(cuCtxGetCurrent(&context));
  EQUAL(context, NULL);
  return 0;
}
