/* The driver's functions that ferry calls, as X(result, symbol, parameters). All are in every
 * driver since CUDA 11.8. This file includes no types, so that a test can read it with those of
 * cuda.h. */
#pragma once

/* clang-format off */
#define FERRY_CUDA_FUNCTIONS(X) \
  X(CUresult, cuGetErrorName, (CUresult, const char **)) \
  X(CUresult, cuGetErrorString, (CUresult, const char **)) \
  X(CUresult, cuInit, (unsigned)) \
  X(CUresult, cuDriverGetVersion, (int *)) \
  X(CUresult, cuDeviceGetCount, (int *)) \
  X(CUresult, cuDeviceGet, (CUdevice *, int)) \
  X(CUresult, cuDeviceGetName, (char *, int, CUdevice)) \
  X(CUresult, cuDeviceGetUuid_v2, (CUuuid *, CUdevice)) \
  X(CUresult, cuDeviceTotalMem_v2, (size_t *, CUdevice)) \
  X(CUresult, cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice)) \
  X(CUresult, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice)) \
  X(CUresult, cuDevicePrimaryCtxRelease_v2, (CUdevice)) \
  X(CUresult, cuCtxSetCurrent, (CUcontext)) \
  X(CUresult, cuCtxGetLimit, (size_t *, CUlimit)) \
  X(CUresult, cuCtxSetLimit, (CUlimit, size_t)) \
  X(CUresult, cuMemGetInfo_v2, (size_t *, size_t *)) \
  X(CUresult, cuMemAlloc_v2, (CUdeviceptr *, size_t)) \
  X(CUresult, cuMemAllocManaged, (CUdeviceptr *, size_t, unsigned)) \
  X(CUresult, cuMemFree_v2, (CUdeviceptr)) \
  X(CUresult, cuMemHostAlloc, (void **, size_t, unsigned)) \
  X(CUresult, cuMemFreeHost, (void *)) \
  X(CUresult, cuMemHostRegister_v2, (void *, size_t, unsigned)) \
  X(CUresult, cuMemHostUnregister, (void *)) \
  X(CUresult, cuMemHostGetDevicePointer_v2, (CUdeviceptr *, void *, unsigned)) \
  X(CUresult, cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr)) \
  X(CUresult, cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *, CUstream)) \
  X(CUresult, cuMemsetD2D8Async, (CUdeviceptr, size_t, unsigned char, size_t, size_t, CUstream)) \
  X(CUresult, cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
  X(CUresult, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream)) \
  X(CUresult, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream)) \
  X(CUresult, cuModuleLoadDataEx, (CUmodule *, const void *, unsigned, CUjit_option *, void **)) \
  X(CUresult, cuModuleUnload, (CUmodule)) \
  X(CUresult, cuModuleGetFunction, (CUfunction *, CUmodule, const char *)) \
  X(CUresult, cuModuleGetGlobal_v2, (CUdeviceptr *, size_t *, CUmodule, const char *)) \
  X(CUresult, cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction)) \
  X(CUresult, cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int)) \
  X(CUresult, cuLaunchKernel, \
    (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
     void **, void **)) \
  X(CUresult, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **)) \
  X(CUresult, cuStreamCreate, (CUstream *, unsigned)) \
  X(CUresult, cuStreamDestroy_v2, (CUstream)) \
  X(CUresult, cuStreamQuery, (CUstream)) \
  X(CUresult, cuStreamSynchronize, (CUstream)) \
  X(CUresult, cuStreamWaitEvent, (CUstream, CUevent, unsigned)) \
  X(CUresult, cuEventCreate, (CUevent *, unsigned)) \
  X(CUresult, cuEventDestroy_v2, (CUevent)) \
  X(CUresult, cuEventRecord, (CUevent, CUstream)) \
  X(CUresult, cuEventQuery, (CUevent)) \
  X(CUresult, cuEventSynchronize, (CUevent)) \
  X(CUresult, cuEventElapsedTime, (float *, CUevent, CUevent))
/* clang-format on */
