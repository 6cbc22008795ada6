/* Copies and fills. Every address says by itself where it is. */
#include "api/driver/copy.h"

#include "api/driver/context.h"

/* One end of a copy of rows. The runtime counts x in elements in an array, and else in bytes. */
struct end {
  cudaArray_t array;
  struct cudaPos place;
  struct cudaPitchedPtr memory;
};

static cudaError_t convert_end(CUmemorytype type, const void *host, CUdeviceptr device,
                               CUarray array, struct end *end, size_t *element_size) {
  DRIVER_REQUIRE(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
  if (type != CU_MEMORYTYPE_ARRAY) {
    end->memory.ptr = type == CU_MEMORYTYPE_HOST ? (void *)host : driver_pointer(device);
    return cudaSuccess;
  }
  struct cudaChannelFormatDesc format;
  end->array = (cudaArray_t)array;
  end->memory = (struct cudaPitchedPtr){0};
  DRIVER_TRY(cudaGetChannelDesc(&format, end->array));
  *element_size = (format.x + format.y + format.z + format.w) / 8;
  DRIVER_REQUIRE(end->place.x % *element_size == 0);
  end->place.x /= *element_size;
  return cudaSuccess;
}

/* A pitch or a height of 0 means that of the copy. */
static struct end end_at(const CUDA_MEMCPY3D *copy, struct cudaPos place, size_t pitch,
                         size_t height) {
  pitch = pitch ?: place.x + copy->WidthInBytes;
  return (struct end){
      .place = place,
      .memory = {.pitch = pitch, .xsize = pitch, .ysize = height ?: place.y + copy->Height}};
}

cudaError_t driver_convert_copy(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *out_copy) {
  DRIVER_REQUIRE(copy);
  struct end from = end_at(copy, (struct cudaPos){copy->srcXInBytes, copy->srcY, copy->srcZ},
                           copy->srcPitch, copy->srcHeight);
  struct end to = end_at(copy, (struct cudaPos){copy->dstXInBytes, copy->dstY, copy->dstZ},
                         copy->dstPitch, copy->dstHeight);
  size_t unit = 1;
  DRIVER_TRY(convert_end(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcArray, &from,
                         &unit));
  DRIVER_TRY(
      convert_end(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstArray, &to, &unit));
  DRIVER_REQUIRE(copy->WidthInBytes % unit == 0);
  *out_copy = (struct cudaMemcpy3DParms){from.array,
                                         from.place,
                                         from.memory,
                                         to.array,
                                         to.place,
                                         to.memory,
                                         {copy->WidthInBytes / unit, copy->Height, copy->Depth},
                                         cudaMemcpyDefault};
  return cudaSuccess;
}

/* Without a stream, the call is the one that waits. */
static cudaError_t copy_3d(const CUDA_MEMCPY3D *copy, const CUstream *stream) {
  struct cudaMemcpy3DParms converted;
  DRIVER_TRY(driver_convert_copy(copy, &converted));
  return stream ? cudaMemcpy3DAsync(&converted, *stream) : cudaMemcpy3D(&converted);
}

static cudaError_t copy_2d(const CUDA_MEMCPY2D *copy, const CUstream *stream) {
  DRIVER_REQUIRE(copy);
#define SAME(member) .member = copy->member
  CUDA_MEMCPY3D deep = {
      SAME(srcXInBytes), SAME(srcY),      SAME(srcMemoryType), SAME(srcHost),  SAME(srcDevice),
      SAME(srcArray),    SAME(srcPitch),  SAME(dstXInBytes),   SAME(dstY),     SAME(dstMemoryType),
      SAME(dstHost),     SAME(dstDevice), SAME(dstArray),      SAME(dstPitch), SAME(WidthInBytes),
      SAME(Height),      .Depth = 1};
#undef SAME
  return copy_3d(&deep, stream);
}

static cudaError_t check_contexts(CUcontext first, CUcontext second) {
  return driver_context_device(first, &(CUdevice){0})
             ?: driver_context_device(second, &(CUdevice){0});
}

static cudaError_t fill(CUdeviceptr to, size_t pitch, unsigned value, unsigned size, size_t width,
                        size_t height, const CUstream *stream) {
  DRIVER_REQUIRE(to % size == 0 && pitch % size == 0);
  struct cudaMemsetParamsV2 set = {driver_pointer(to), pitch, value, size, width, height};
  return __ferry_cuda_set(&set, stream ? *stream : NULL, stream);
}

/* A copy that waits, and its twin that takes a stream. */
#define COPIES(name, version, To, From)                                                            \
  DRIVER_STREAM_CALL(name, version##_ptds, (To to, From from, size_t size),                        \
                     cudaMemcpy((void *)to, (const void *)from, size, cudaMemcpyDefault))          \
  DRIVER_CALL_ON_STREAM(                                                                           \
      name##Async, version##_ptsz, (To to, From from, size_t size, CUstream stream),               \
      cudaMemcpyAsync((void *)to, (const void *)from, size, cudaMemcpyDefault, stream))

COPIES(cuMemcpy, , CUdeviceptr, CUdeviceptr)
COPIES(cuMemcpyHtoD, _v2, CUdeviceptr, const void *)
COPIES(cuMemcpyDtoH, _v2, void *, CUdeviceptr)
COPIES(cuMemcpyDtoD, _v2, CUdeviceptr, CUdeviceptr)

#define PEERS                                                                                      \
  CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size
DRIVER_STREAM_CALL(cuMemcpyPeer, _ptds, (PEERS),
                   check_contexts(to_context, from_context)
                       ?: cudaMemcpy(driver_pointer(to), driver_pointer(from), size,
                                     cudaMemcpyDefault))
DRIVER_CALL_ON_STREAM(cuMemcpyPeerAsync, _ptsz, (PEERS, CUstream stream),
                      check_contexts(to_context, from_context)
                          ?: cudaMemcpyAsync(driver_pointer(to), driver_pointer(from), size,
                                             cudaMemcpyDefault, stream))
DRIVER_STREAM_CALL(cuMemcpy2D, _v2_ptds, (const CUDA_MEMCPY2D *copy), copy_2d(copy, NULL))
DRIVER_STREAM_CALL(cuMemcpy2DUnaligned, _v2_ptds, (const CUDA_MEMCPY2D *copy), copy_2d(copy, NULL))
DRIVER_STREAM_CALL(cuMemcpy3D, _v2_ptds, (const CUDA_MEMCPY3D *copy), copy_3d(copy, NULL))
DRIVER_CALL_ON_STREAM(cuMemcpy2DAsync, _v2_ptsz, (const CUDA_MEMCPY2D *copy, CUstream stream),
                      copy_2d(copy, &stream))
DRIVER_CALL_ON_STREAM(cuMemcpy3DAsync, _v2_ptsz, (const CUDA_MEMCPY3D *copy, CUstream stream),
                      copy_3d(copy, &stream))

/* The four fills with elements of one type. */
#define FILLS(bits, Type)                                                                          \
  DRIVER_STREAM_CALL(cuMemsetD##bits, _v2_ptds, (CUdeviceptr to, Type value, size_t count),        \
                     fill(to, count * sizeof value, value, sizeof value, count, 1, NULL))          \
  DRIVER_CALL_ON_STREAM(cuMemsetD##bits##Async, _ptsz,                                             \
                        (CUdeviceptr to, Type value, size_t count, CUstream stream),               \
                        fill(to, count * sizeof value, value, sizeof value, count, 1, &stream))    \
  DRIVER_STREAM_CALL(cuMemsetD2D##bits, _v2_ptds,                                                  \
                     (CUdeviceptr to, size_t pitch, Type value, size_t width, size_t height),      \
                     fill(to, pitch, value, sizeof value, width, height, NULL))                    \
  DRIVER_CALL_ON_STREAM(                                                                           \
      cuMemsetD2D##bits##Async, _ptsz,                                                             \
      (CUdeviceptr to, size_t pitch, Type value, size_t width, size_t height, CUstream stream),    \
      fill(to, pitch, value, sizeof value, width, height, &stream))

FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned)
