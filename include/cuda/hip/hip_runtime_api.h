/* The HIP runtime API: the CUDA one under other names, and a few additions. */
#pragma once

#include "../cuda_runtime_api.h"

#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 2
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)

typedef cudaError_t hipError_t;
typedef cudaStream_t hipStream_t;
typedef cudaEvent_t hipEvent_t;
typedef cudaHostFn_t hipHostFn_t;
typedef cudaStreamCallback_t hipStreamCallback_t;
typedef cudaUUID_t hipUUID;
typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct cudaDeviceProp hipDeviceProp_t;
typedef struct cudaFuncAttributes hipFuncAttributes;
typedef struct cudaPointerAttributes hipPointerAttribute_t;
typedef struct cudaPitchedPtr hipPitchedPtr;
typedef struct cudaExtent hipExtent;
typedef struct cudaPos hipPos;
typedef struct cudaMemcpy3DParms hipMemcpy3DParms;
typedef enum cudaDeviceAttr hipDeviceAttribute_t;
typedef enum cudaMemcpyKind hipMemcpyKind;
typedef enum cudaMemoryType hipMemoryType;
typedef enum cudaMemoryAdvise hipMemoryAdvise;
typedef enum cudaLimit hipLimit_t;
typedef enum cudaFuncCache hipFuncCache_t;
typedef enum cudaFuncAttribute hipFuncAttribute;
typedef enum cudaSharedMemConfig hipSharedMemConfig;

#ifdef __cplusplus
#define __FERRY_ALIAS(Type, name, value) static const Type name = value;
#else
#define __FERRY_ALIAS(Type, name, value) enum { name = value };
#endif
#define __FERRY_ERROR(value, name, hip_name, text)                                                 \
  __FERRY_ALIAS(hipError_t, hip##hip_name, cuda##name)
#include "../ferry/errors.def"
#undef __FERRY_ERROR
#define __FERRY_ATTRIBUTE(value, name, hip_name, member)                                           \
  __FERRY_ALIAS(hipDeviceAttribute_t, hipDeviceAttribute##hip_name, cudaDevAttr##name)
#include "../ferry/attributes.def"
#undef __FERRY_ATTRIBUTE

#define hipErrorMemoryAllocation hipErrorOutOfMemory
#define hipErrorInitializationError hipErrorNotInitialized
#define hipErrorInvalidResourceHandle hipErrorInvalidHandle
#define hipDeviceAttributePciDomainID hipDeviceAttributePciDomainId
#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemoryTypeUnregistered cudaMemoryTypeUnregistered
#define hipMemoryTypeHost cudaMemoryTypeHost
#define hipMemoryTypeDevice cudaMemoryTypeDevice
#define hipMemoryTypeManaged cudaMemoryTypeManaged
#define hipMemAdviseSetReadMostly cudaMemAdviseSetReadMostly
#define hipMemAdviseUnsetReadMostly cudaMemAdviseUnsetReadMostly
#define hipMemAdviseSetPreferredLocation cudaMemAdviseSetPreferredLocation
#define hipMemAdviseUnsetPreferredLocation cudaMemAdviseUnsetPreferredLocation
#define hipMemAdviseSetAccessedBy cudaMemAdviseSetAccessedBy
#define hipMemAdviseUnsetAccessedBy cudaMemAdviseUnsetAccessedBy
#define hipComputeModeDefault cudaComputeModeDefault
#define hipComputeModeExclusive cudaComputeModeExclusive
#define hipComputeModeProhibited cudaComputeModeProhibited
#define hipComputeModeExclusiveProcess cudaComputeModeExclusiveProcess
#define hipLimitStackSize cudaLimitStackSize
#define hipLimitPrintfFifoSize cudaLimitPrintfFifoSize
#define hipLimitMallocHeapSize cudaLimitMallocHeapSize
#define hipFuncCachePreferNone cudaFuncCachePreferNone
#define hipFuncCachePreferShared cudaFuncCachePreferShared
#define hipFuncCachePreferL1 cudaFuncCachePreferL1
#define hipFuncCachePreferEqual cudaFuncCachePreferEqual
#define hipSharedMemBankSizeDefault cudaSharedMemBankSizeDefault
#define hipSharedMemBankSizeFourByte cudaSharedMemBankSizeFourByte
#define hipSharedMemBankSizeEightByte cudaSharedMemBankSizeEightByte
#define hipFuncAttributeMaxDynamicSharedMemorySize cudaFuncAttributeMaxDynamicSharedMemorySize
#define hipFuncAttributePreferredSharedMemoryCarveout cudaFuncAttributePreferredSharedMemoryCarveout

/* Programs redefine CUDA's macros as HIP's names, so these must not expand to them. */
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)
__FERRY_ALIAS(unsigned, hipStreamDefault, cudaStreamDefault)
__FERRY_ALIAS(unsigned, hipStreamNonBlocking, cudaStreamNonBlocking)
__FERRY_ALIAS(unsigned, hipEventDefault, cudaEventDefault)
__FERRY_ALIAS(unsigned, hipEventBlockingSync, cudaEventBlockingSync)
__FERRY_ALIAS(unsigned, hipEventDisableTiming, cudaEventDisableTiming)
__FERRY_ALIAS(unsigned, hipHostAllocDefault, cudaHostAllocDefault)
__FERRY_ALIAS(unsigned, hipHostAllocPortable, cudaHostAllocPortable)
__FERRY_ALIAS(unsigned, hipHostAllocMapped, cudaHostAllocMapped)
__FERRY_ALIAS(unsigned, hipHostAllocWriteCombined, cudaHostAllocWriteCombined)
__FERRY_ALIAS(unsigned, hipHostRegisterDefault, cudaHostRegisterDefault)
__FERRY_ALIAS(unsigned, hipHostRegisterPortable, cudaHostRegisterPortable)
__FERRY_ALIAS(unsigned, hipHostRegisterMapped, cudaHostRegisterMapped)
__FERRY_ALIAS(unsigned, hipMemAttachGlobal, cudaMemAttachGlobal)
__FERRY_ALIAS(unsigned, hipMemAttachHost, cudaMemAttachHost)
__FERRY_ALIAS(unsigned, hipMemAttachSingle, cudaMemAttachSingle)
__FERRY_ALIAS(unsigned, hipDeviceScheduleAuto, cudaDeviceScheduleAuto)
__FERRY_ALIAS(unsigned, hipDeviceScheduleSpin, cudaDeviceScheduleSpin)
__FERRY_ALIAS(unsigned, hipDeviceScheduleYield, cudaDeviceScheduleYield)
__FERRY_ALIAS(unsigned, hipDeviceScheduleBlockingSync, cudaDeviceScheduleBlockingSync)
__FERRY_ALIAS(unsigned, hipDeviceMapHost, cudaDeviceMapHost)
__FERRY_ALIAS(unsigned, hipOccupancyDefault, cudaOccupancyDefault)
__FERRY_ALIAS(int, hipCpuDeviceId, cudaCpuDeviceId)
__FERRY_ALIAS(int, hipInvalidDeviceId, cudaInvalidDeviceId)
#define make_hipPitchedPtr make_cudaPitchedPtr
#define make_hipExtent make_cudaExtent
#define make_hipPos make_cudaPos

/* Pinned memory is always coherent, so the flags that choose are 0. */
__FERRY_ALIAS(unsigned, hipHostMallocDefault, cudaHostAllocDefault)
__FERRY_ALIAS(unsigned, hipHostMallocPortable, cudaHostAllocPortable)
__FERRY_ALIAS(unsigned, hipHostMallocMapped, cudaHostAllocMapped)
__FERRY_ALIAS(unsigned, hipHostMallocWriteCombined, cudaHostAllocWriteCombined)
#define hipHostMallocCoherent 0
#define hipHostMallocNonCoherent 0
#define hipHostMallocNumaUser 0

#define HIP_SYMBOL(name) name

#include "../ferry/api/hip_names.h"

#define __FERRY_API(name) hip##name
#include "../ferry/api.inc"
#include "../ferry/left_out.inc"
#undef __FERRY_API

typedef cudaLibrary_t hipModule_t;
typedef cudaKernel_t hipFunction_t;
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

#ifdef __cplusplus
extern "C" {
#endif
hipError_t hipInit(unsigned flags);
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);
hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device);
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);
hipError_t hipModuleLoad(hipModule_t *module, const char *path);
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t module,
                              const char *name);
__FERRY_FOLLOW_DEFAULT_STREAM(hipModuleLaunchKernel)
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra);
hipError_t hipHostMalloc(void **address, size_t size, unsigned flags __FERRY_DEFAULT(0));
hipError_t hipHostFree(void *address);
__FERRY_FOLLOW_DEFAULT_STREAM(hipMemcpyWithStream)
hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, hipMemcpyKind kind,
                               hipStream_t stream);
#define __FERRY_SET_ELEMENTS(bits, Type)                                                           \
  __FERRY_FOLLOW_DEFAULT_STREAM(hipMemsetD##bits)                                                  \
  hipError_t hipMemsetD##bits(hipDeviceptr_t to, Type value, size_t count);                        \
  __FERRY_FOLLOW_DEFAULT_STREAM(hipMemsetD##bits##Async)                                           \
  hipError_t hipMemsetD##bits##Async(hipDeviceptr_t to, Type value, size_t count,                  \
                                     hipStream_t stream __FERRY_DEFAULT(0));
__FERRY_SET_ELEMENTS(8, unsigned char)
__FERRY_SET_ELEMENTS(16, unsigned short)
__FERRY_SET_ELEMENTS(32, int)
#ifdef __cplusplus
}
extern "C++" template <class T>
__FERRY_INLINE hipError_t hipHostMalloc(T **address, size_t size, unsigned flags = 0) {
  return hipHostMalloc((void **)address, size, flags);
}
#endif

#define __FERRY_DIRECTED_COPY(direction, kind)                                                     \
  static __FERRY_INLINE hipError_t hipMemcpy##direction(void *to, const void *from, size_t size) { \
    return hipMemcpy(to, from, size, kind);                                                        \
  }                                                                                                \
  static __FERRY_INLINE hipError_t hipMemcpy##direction##Async(void *to, const void *from,         \
                                                               size_t size, hipStream_t stream) {  \
    return hipMemcpyAsync(to, from, size, kind, stream);                                           \
  }
__FERRY_DIRECTED_COPY(HtoD, hipMemcpyHostToDevice)
__FERRY_DIRECTED_COPY(DtoH, hipMemcpyDeviceToHost)
__FERRY_DIRECTED_COPY(DtoD, hipMemcpyDeviceToDevice)
