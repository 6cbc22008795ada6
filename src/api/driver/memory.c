/* Allocations, and what a program may ask about an address. */
#include "api/driver/context.h"
#include "api/driver/device.h"
#include "api/driver/mappings.h"

static cudaError_t free_device(void *address) { return cudaFree(address); }
static cudaError_t free_host(void *address) { return cudaFreeHost(address); }
static cudaError_t unregister(void *address) { return cudaHostUnregister(address); }

/* Unlike the runtime API, this one refuses a size of 0. */
static cudaError_t allocate(CUdeviceptr *out_address, size_t size) {
  DRIVER_REQUIRE(size);
  DRIVER_TRY(cudaMalloc((void **)out_address, size));
  return driver_context_own(driver_pointer(*out_address), free_device);
}

static cudaError_t allocate_rows(CUdeviceptr *out_address, size_t *out_pitch, size_t width,
                                 size_t height, unsigned element_size) {
  DRIVER_REQUIRE(width && height && (element_size == 4 || element_size == 8 || element_size == 16));
  DRIVER_TRY(cudaMallocPitch((void **)out_address, out_pitch, width, height));
  return driver_context_own(driver_pointer(*out_address), free_device);
}

static cudaError_t allocate_managed(CUdeviceptr *out_address, size_t size, unsigned flags) {
  DRIVER_REQUIRE(size);
  DRIVER_TRY(cudaMallocManaged((void **)out_address, size, flags));
  return driver_context_own(driver_pointer(*out_address), free_device);
}

static cudaError_t allocate_host(void **out_address, size_t size, unsigned flags) {
  DRIVER_TRY(cudaHostAlloc(out_address, size, flags));
  return driver_context_own(*out_address, free_host);
}

static cudaError_t get_range(CUdeviceptr *out_base, size_t *out_size, CUdeviceptr address) {
  struct ferry_allocation allocation;
  if (!ferry_memory_find(driver_pointer(address), &allocation))
    return cudaErrorSymbolNotFound;
  if (out_base)
    *out_base = (uintptr_t)allocation.base;
  if (out_size)
    *out_size = allocation.size;
  return cudaSuccess;
}

/* What the attributes of an address are made from. All is zero for ordinary host memory. */
struct description {
  struct cudaPointerAttributes runtime;
  CUdeviceptr base;
  size_t size;
};

static cudaError_t describe(CUdeviceptr address, struct description *out) {
  *out = (struct description){0};
  if (get_range(&out->base, &out->size, address))
    return cudaSuccess;
  DRIVER_TRY(cudaPointerGetAttributes(&out->runtime, driver_pointer(address)));
  if (driver_is_mapped(address)) {
    out->runtime.type = cudaMemoryTypeDevice;
    out->runtime.hostPointer = NULL;
  }
  return cudaSuccess;
}

static cudaError_t write_attribute(void *out_value, CUpointer_attribute attribute,
                                   const struct description *memory) {
  enum cudaMemoryType type = memory->runtime.type;
  bool is_known = type != cudaMemoryTypeUnregistered;
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    return DRIVER_GIVE((CUcontext *)out_value,
                       is_known ? driver_context_on(memory->runtime.device) : NULL);
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return DRIVER_GIVE((unsigned *)out_value,
                       type == cudaMemoryTypeManaged ? CU_MEMORYTYPE_DEVICE : (unsigned)type);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return DRIVER_GIVE((void **)out_value, memory->runtime.devicePointer);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return DRIVER_GIVE((void **)out_value, memory->runtime.hostPointer);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    return DRIVER_GIVE((unsigned *)out_value, type == cudaMemoryTypeManaged);
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return DRIVER_GIVE((int *)out_value, is_known ? memory->runtime.device : CU_DEVICE_INVALID);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    return DRIVER_GIVE((CUdeviceptr *)out_value, memory->base);
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    return DRIVER_GIVE((size_t *)out_value, memory->size);
  case CU_POINTER_ATTRIBUTE_MAPPED:
    return DRIVER_GIVE((bool *)out_value, is_known);
  default:
    return cudaErrorNotSupported;
  }
}

/* Asked for one attribute, ordinary host memory is an error. Asked for a list, it gives zeros. */
static cudaError_t get_attribute(void *out_value, CUpointer_attribute attribute,
                                 CUdeviceptr address) {
  struct description memory;
  DRIVER_TRY(describe(address, &memory));
  DRIVER_REQUIRE(memory.size);
  DRIVER_REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || memory.runtime.hostPointer);
  return write_attribute(out_value, attribute, &memory);
}

static cudaError_t get_attributes(unsigned count, const CUpointer_attribute *attributes,
                                  void **out_values, CUdeviceptr address) {
  struct description memory;
  DRIVER_REQUIRE(attributes && out_values);
  DRIVER_TRY(describe(address, &memory));
  for (unsigned i = 0; i < count; i++)
    DRIVER_TRY(write_attribute(out_values[i], attributes[i], &memory));
  return cudaSuccess;
}

static cudaError_t free_later(CUdeviceptr address, CUstream stream) {
  DRIVER_TRY(cudaFreeAsync(driver_pointer(address), stream));
  driver_context_disown(driver_pointer(address), free_device);
  return cudaSuccess;
}

DRIVER_CALL(cuMemGetInfo, NEEDS_CONTEXT, (size_t *out_free, size_t *out_total),
            cudaMemGetInfo(out_free, out_total))
DRIVER_CALL(cuMemAlloc, NEEDS_CONTEXT, (CUdeviceptr * out_address, size_t size),
            allocate(out_address, size))
DRIVER_CALL(cuMemAllocPitch, NEEDS_CONTEXT,
            (CUdeviceptr * out_address, size_t *out_pitch, size_t width, size_t height,
             unsigned element_size),
            allocate_rows(out_address, out_pitch, width, height, element_size))
DRIVER_CALL(cuMemAllocManaged, NEEDS_CONTEXT,
            (CUdeviceptr * out_address, size_t size, unsigned flags),
            allocate_managed(out_address, size, flags))
DRIVER_CALL(cuMemFree, NEEDS_INIT, (CUdeviceptr address),
            driver_context_release(driver_pointer(address), free_device))
DRIVER_CALL(cuMemAllocHost, NEEDS_CONTEXT, (void **out_address, size_t size),
            allocate_host(out_address, size, 0))
DRIVER_CALL(cuMemHostAlloc, NEEDS_CONTEXT, (void **out_address, size_t size, unsigned flags),
            allocate_host(out_address, size, flags))
DRIVER_CALL(cuMemFreeHost, NEEDS_INIT, (void *address), driver_context_release(address, free_host))
DRIVER_CALL(cuMemHostRegister, NEEDS_CONTEXT, (void *address, size_t size, unsigned flags),
            cudaHostRegister(address, size, flags) ?: driver_context_own(address, unregister))
DRIVER_ALIAS(cuMemHostRegister, cuMemHostRegister_v2);
DRIVER_CALL(cuMemHostUnregister, NEEDS_INIT, (void *address),
            driver_context_release(address, unregister))
DRIVER_CALL(cuMemHostGetDevicePointer, NEEDS_CONTEXT,
            (CUdeviceptr * out_address, void *address, unsigned flags),
            cudaHostGetDevicePointer((void **)out_address, address, flags))
DRIVER_CALL(cuMemHostGetFlags, NEEDS_CONTEXT, (unsigned *out_flags, void *address),
            cudaHostGetFlags(out_flags, address))
DRIVER_CALL(cuMemGetAddressRange, NEEDS_CONTEXT,
            (CUdeviceptr * out_base, size_t *out_size, CUdeviceptr address),
            get_range(out_base, out_size, address))
DRIVER_CALL(cuPointerGetAttribute, NEEDS_INIT,
            (void *out_value, CUpointer_attribute attribute, CUdeviceptr address),
            get_attribute(out_value, attribute, address))
DRIVER_CALL(cuPointerGetAttributes, NEEDS_INIT,
            (unsigned count, CUpointer_attribute *attributes, void **out_values,
             CUdeviceptr address),
            get_attributes(count, attributes, out_values, address))
DRIVER_CALL(cuMemAdvise, NEEDS_CONTEXT,
            (CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device),
            cudaMemAdvise(driver_pointer(address), size, (enum cudaMemoryAdvise)advice, device))
DRIVER_STREAM_CALL(cuMemPrefetchAsync, _ptsz,
                   (CUdeviceptr address, size_t size, CUdevice device, CUstream stream),
                   cudaMemPrefetchAsync(driver_pointer(address), size, device, stream))
DRIVER_STREAM_CALL(cuStreamAttachMemAsync, _ptsz,
                   (CUstream stream, CUdeviceptr address, size_t size, unsigned flags),
                   cudaStreamAttachMemAsync(stream, driver_pointer(address), size, flags))

/* Pools, whose memory belongs to no context. */
_Static_assert(sizeof(CUmemPoolProps) == sizeof(struct cudaMemPoolProps),
               "one is cast to the other");
DRIVER_STREAM_CALL(cuMemAllocAsync, _ptsz,
                   (CUdeviceptr * out_address, size_t size, CUstream stream),
                   cudaMallocAsync((void **)out_address, size, stream))
DRIVER_STREAM_CALL(cuMemAllocFromPoolAsync, _ptsz,
                   (CUdeviceptr * out_address, size_t size, CUmemoryPool pool, CUstream stream),
                   cudaMallocFromPoolAsync((void **)out_address, size, pool, stream))
DRIVER_STREAM_CALL(cuMemFreeAsync, _ptsz, (CUdeviceptr address, CUstream stream),
                   free_later(address, stream))
DRIVER_CALL(cuMemPoolCreate, NEEDS_INIT,
            (CUmemoryPool * out_pool, const CUmemPoolProps *properties),
            cudaMemPoolCreate(out_pool, (const struct cudaMemPoolProps *)properties))
DRIVER_CALL(cuMemPoolDestroy, NEEDS_INIT, (CUmemoryPool pool), cudaMemPoolDestroy(pool))
DRIVER_CALL(cuMemPoolTrimTo, NEEDS_INIT, (CUmemoryPool pool, size_t bytes),
            cudaMemPoolTrimTo(pool, bytes))
DRIVER_CALL(cuMemPoolSetAttribute, NEEDS_INIT,
            (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
            cudaMemPoolSetAttribute(pool, (enum cudaMemPoolAttr)attribute, value))
DRIVER_CALL(cuMemPoolGetAttribute, NEEDS_INIT,
            (CUmemoryPool pool, CUmemPool_attribute attribute, void *out_value),
            cudaMemPoolGetAttribute(pool, (enum cudaMemPoolAttr)attribute, out_value))
DRIVER_CALL(cuMemPoolSetAccess, NEEDS_INIT,
            (CUmemoryPool pool, const CUmemAccessDesc *accesses, size_t count),
            cudaMemPoolSetAccess(pool, (const struct cudaMemAccessDesc *)accesses, count))
DRIVER_CALL(cuDeviceGetDefaultMemPool, NEEDS_INIT, (CUmemoryPool * out_pool, CUdevice device),
            cudaDeviceGetDefaultMemPool(out_pool, device))
DRIVER_CALL(cuDeviceGetMemPool, NEEDS_INIT, (CUmemoryPool * out_pool, CUdevice device),
            cudaDeviceGetMemPool(out_pool, device))
DRIVER_CALL(cuDeviceSetMemPool, NEEDS_INIT, (CUdevice device, CUmemoryPool pool),
            cudaDeviceSetMemPool(device, pool))
