/* Arrays, textures and surfaces. */
#include "api/driver/context.h"

#include <string.h>

static cudaError_t convert_format(CUarray_format format, unsigned channels,
                                  struct cudaChannelFormatDesc *out_format) {
  static const struct {
    CUarray_format format;
    int bits;
    enum cudaChannelFormatKind kind;
  } formats[] = {{CU_AD_FORMAT_UNSIGNED_INT8, 8, cudaChannelFormatKindUnsigned},
                 {CU_AD_FORMAT_UNSIGNED_INT16, 16, cudaChannelFormatKindUnsigned},
                 {CU_AD_FORMAT_UNSIGNED_INT32, 32, cudaChannelFormatKindUnsigned},
                 {CU_AD_FORMAT_SIGNED_INT8, 8, cudaChannelFormatKindSigned},
                 {CU_AD_FORMAT_SIGNED_INT16, 16, cudaChannelFormatKindSigned},
                 {CU_AD_FORMAT_SIGNED_INT32, 32, cudaChannelFormatKindSigned},
                 {CU_AD_FORMAT_HALF, 16, cudaChannelFormatKindFloat},
                 {CU_AD_FORMAT_FLOAT, 32, cudaChannelFormatKindFloat}};
  DRIVER_REQUIRE(channels == 1 || channels == 2 || channels == 4);
  for (size_t i = 0; i < FERRY_COUNT(formats); i++) {
    if (formats[i].format != format)
      continue;
    int first = formats[i].bits, second = channels > 1 ? first : 0, rest = channels > 2 ? first : 0;
    *out_format = (struct cudaChannelFormatDesc){first, second, rest, rest, formats[i].kind};
    return cudaSuccess;
  }
  return cudaErrorInvalidValue;
}

static cudaError_t free_array(void *array) { return cudaFreeArray(array); }

static cudaError_t create_array(CUarray *out_array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  struct cudaChannelFormatDesc format;
  DRIVER_REQUIRE(shape);
  DRIVER_TRY(convert_format(shape->Format, shape->NumChannels, &format));
  DRIVER_TRY(cudaMalloc3DArray((cudaArray_t *)out_array, &format,
                               (struct cudaExtent){shape->Width, shape->Height, shape->Depth},
                               shape->Flags));
  return driver_context_own(*out_array, free_array);
}

static cudaError_t create_flat_array(CUarray *out_array, const CUDA_ARRAY_DESCRIPTOR *shape) {
  DRIVER_REQUIRE(shape);
  return create_array(out_array, &(CUDA_ARRAY3D_DESCRIPTOR){.Width = shape->Width,
                                                            .Height = shape->Height,
                                                            .Format = shape->Format,
                                                            .NumChannels = shape->NumChannels});
}

/* Also gives the format of its elements. */
static cudaError_t convert_resource(const CUDA_RESOURCE_DESC *from, struct cudaResourceDesc *to,
                                    struct cudaChannelFormatDesc *out_format) {
  DRIVER_REQUIRE(from);
  *to = (struct cudaResourceDesc){.resType = (enum cudaResourceType)from->resType};
  if (from->resType == CU_RESOURCE_TYPE_ARRAY) {
    to->res.array.array = (cudaArray_t)from->res.array.hArray;
    return cudaGetChannelDesc(out_format, to->res.array.array);
  }
  if (from->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
    return cudaErrorNotSupported;
  /* Both other kinds start with an address and a format. */
  DRIVER_TRY(convert_format(from->res.linear.format, from->res.linear.numChannels, out_format));
  to->res.linear.devPtr = driver_pointer(from->res.linear.devPtr);
  to->res.linear.desc = *out_format;
  if (from->resType == CU_RESOURCE_TYPE_LINEAR) {
    to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
  } else {
    to->res.pitch2D.width = from->res.pitch2D.width;
    to->res.pitch2D.height = from->res.pitch2D.height;
    to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
  }
  return cudaSuccess;
}

static cudaError_t create_texture(CUtexObject *out_texture, const CUDA_RESOURCE_DESC *resource,
                                  const CUDA_TEXTURE_DESC *sampling,
                                  const CUDA_RESOURCE_VIEW_DESC *view) {
  struct cudaResourceDesc memory;
  struct cudaChannelFormatDesc format;
  DRIVER_REQUIRE(sampling);
  DRIVER_TRY(convert_resource(resource, &memory, &format));
  /* Narrow integers are read as fractions, unless the flag says otherwise. */
  bool as_fractions = format.f != cudaChannelFormatKindFloat && format.x < 32 &&
                      !(sampling->flags & CU_TRSF_READ_AS_INTEGER);
  struct cudaTextureDesc reading = {
      .filterMode = (enum cudaTextureFilterMode)sampling->filterMode,
      .readMode = as_fractions ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
      .sRGB = sampling->flags & CU_TRSF_SRGB ? 1 : 0,
      .normalizedCoords = sampling->flags & CU_TRSF_NORMALIZED_COORDINATES ? 1 : 0};
  memcpy(reading.addressMode, sampling->addressMode, sizeof reading.addressMode);
  memcpy(reading.borderColor, sampling->borderColor, sizeof reading.borderColor);
  /* A view starts with the runtime's members. */
  return cudaCreateTextureObject(out_texture, &memory, &reading,
                                 (const struct cudaResourceViewDesc *)view);
}

static cudaError_t create_surface(CUsurfObject *out_surface, const CUDA_RESOURCE_DESC *resource) {
  struct cudaResourceDesc memory;
  DRIVER_TRY(convert_resource(resource, &memory, &(struct cudaChannelFormatDesc){0}));
  return cudaCreateSurfaceObject(out_surface, &memory);
}

DRIVER_CALL(cuArrayCreate, NEEDS_CONTEXT, (CUarray * out_array, const CUDA_ARRAY_DESCRIPTOR *shape),
            create_flat_array(out_array, shape))
DRIVER_CALL(cuArray3DCreate, NEEDS_CONTEXT,
            (CUarray * out_array, const CUDA_ARRAY3D_DESCRIPTOR *shape),
            create_array(out_array, shape))
DRIVER_CALL(cuArrayDestroy, NEEDS_INIT, (CUarray array), driver_context_release(array, free_array))
DRIVER_CALL(cuTexObjectCreate, NEEDS_CONTEXT,
            (CUtexObject * out_texture, const CUDA_RESOURCE_DESC *resource,
             const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view),
            create_texture(out_texture, resource, sampling, view))
DRIVER_CALL(cuTexObjectDestroy, NEEDS_CONTEXT, (CUtexObject texture),
            cudaDestroyTextureObject(texture))
DRIVER_CALL(cuSurfObjectCreate, NEEDS_CONTEXT,
            (CUsurfObject * out_surface, const CUDA_RESOURCE_DESC *resource),
            create_surface(out_surface, resource))
DRIVER_CALL(cuSurfObjectDestroy, NEEDS_CONTEXT, (CUsurfObject surface),
            cudaDestroySurfaceObject(surface))
