/* Texture and surface objects. Each is the address of a struct __ferry_image on the device, from
 * which the functions of ferry/textures.h learn how to read it. */
#include "api/cuda/array.h"
#include "api/cuda/copy.h"
#include "api/cuda/handles.h"
#include "api/cuda/properties.h"

#include <math.h>
#include <string.h>

struct object {
  struct cuda_context *context;
  void *address;
  bool is_surface;
  struct cudaResourceDesc resource;
  struct cudaTextureDesc sampling;
  struct cudaResourceViewDesc view;
};

/* What is on the device. The table is there only for sRGB. */
struct contents {
  struct __ferry_image image;
  float from_srgb[256];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ferry_table objects; /* by address */

static void add_level(struct __ferry_image *image, cudaArray_const_t array) {
  image->levels[image->level_count++] = (struct __ferry_image_level){
      .base = array->memory.ptr,
      .pitch = array->memory.pitch,
      .slice_pitch = array->memory.pitch * array->size[1],
      .size = {(int)array->size[0], (int)array->size[1], (int)array->size[2]}};
}

static cudaError_t add_memory(const struct cuda_context *context, struct __ferry_image *image,
                              void *base, size_t pitch, size_t width, size_t height) {
  CUDA_REQUIRE(base && (uintptr_t)base % CUDA_TEXTURE_ALIGNMENT == 0);
  CUDA_TRY(cuda_check_on_device(context, cuda_place_of(base), "texture's memory"));
  image->levels[image->level_count++] = (struct __ferry_image_level){
      .base = base, .pitch = pitch, .size = {(int)width, (int)height, 1}};
  return cudaSuccess;
}

static cudaError_t add_resource(const struct object *object, struct __ferry_image *image,
                                struct cuda_format *out_format) {
  const __typeof__(object->resource.res) *given = &object->resource.res;
  switch (object->resource.resType) {
  case cudaResourceTypeArray:
    CUDA_TRY(cuda_handle_check(given->array.array, CUDA_ARRAY));
    add_level(image, given->array.array);
    return cuda_format_read(&given->array.array->format, out_format);
  case cudaResourceTypeMipmappedArray:
    CUDA_TRY(cuda_handle_check(given->mipmap.mipmap, CUDA_MIPMAP));
    for (unsigned level = 0; level < given->mipmap.mipmap->level_count; level++)
      add_level(image, given->mipmap.mipmap->levels[level]);
    return cuda_format_read(&given->mipmap.mipmap->levels[0]->format, out_format);
  case cudaResourceTypeLinear: {
    CUDA_TRY(cuda_format_read(&given->linear.desc, out_format));
    size_t width = given->linear.sizeInBytes / (out_format->channels * out_format->channel_bytes);
    CUDA_REQUIRE(width && width <= CUDA_MAX_LINEAR_WIDTH);
    return add_memory(object->context, image, given->linear.devPtr, 0, width, 1);
  }
  case cudaResourceTypePitch2D: {
    CUDA_TRY(cuda_format_read(&given->pitch2D.desc, out_format));
    size_t width = given->pitch2D.width, height = given->pitch2D.height;
    size_t pitch = given->pitch2D.pitchInBytes;
    CUDA_REQUIRE(width && width <= CUDA_MAX_WIDTH && height && height <= CUDA_MAX_LINEAR_HEIGHT);
    CUDA_REQUIRE(pitch % CUDA_TEXTURE_PITCH_ALIGNMENT == 0 && pitch <= CUDA_MAX_LINEAR_PITCH);
    CUDA_REQUIRE(width * out_format->channels * out_format->channel_bytes <= pitch);
    return add_memory(object->context, image, given->pitch2D.devPtr, pitch, width, height);
  }
  }
  return cuda_fail(cudaErrorInvalidValue, "%d is no type of resource", object->resource.resType);
}

/* The formats come in threes, of 1, 2 and 4 channels. */
static cudaError_t view_format(enum cudaResourceViewFormat view, struct cuda_format *format) {
  static const struct cuda_format groups[] = {{.channel_bytes = 1},
                                              {.channel_bytes = 1, .is_signed = true},
                                              {.channel_bytes = 2},
                                              {.channel_bytes = 2, .is_signed = true},
                                              {.channel_bytes = 4},
                                              {.channel_bytes = 4, .is_signed = true},
                                              {.channel_bytes = 2, .is_float = true},
                                              {.channel_bytes = 4, .is_float = true}};
  if (view == cudaResViewFormatNone)
    return cudaSuccess;
  unsigned index = view - cudaResViewFormatUnsignedChar1;
  if (index / 3 >= FERRY_COUNT(groups))
    return cuda_unsupported("planar and compressed formats");
  struct cuda_format viewed = groups[index / 3];
  viewed.channels = 1u << index % 3;
  CUDA_REQUIRE(viewed.channels * viewed.channel_bytes == format->channels * format->channel_bytes);
  *format = viewed;
  return cudaSuccess;
}

static cudaError_t apply_view(const struct object *object, struct __ferry_image *image,
                              struct cuda_format *format) {
  const struct cudaResourceViewDesc *view = &object->view;
  CUDA_REQUIRE(object->resource.resType <= cudaResourceTypeMipmappedArray);
  CUDA_REQUIRE(view->firstMipmapLevel <= view->lastMipmapLevel &&
               view->lastMipmapLevel < (unsigned)image->level_count);
  image->level_count = (int)(view->lastMipmapLevel - view->firstMipmapLevel + 1);
  memmove(image->levels, image->levels + view->firstMipmapLevel,
          image->level_count * sizeof *image->levels);
  cudaArray_const_t array = object->resource.resType == cudaResourceTypeArray
                                ? object->resource.res.array.array
                                : object->resource.res.mipmap.mipmap->levels[0];
  if (array->flags & cudaArrayLayered) {
    size_t faces = array->flags & cudaArrayCubemap ? 6 : 1;
    CUDA_REQUIRE(view->firstLayer <= view->lastLayer && view->lastLayer < array->size[2] / faces);
    for (int i = 0; i < image->level_count; i++) {
      image->levels[i].base += view->firstLayer * faces * image->levels[i].slice_pitch;
      image->levels[i].size[2] = (int)((view->lastLayer - view->firstLayer + 1) * faces);
    }
  }
  return view_format(view->format, format);
}

static cudaError_t apply_sampling(const struct object *object, const struct cuda_format *format,
                                  struct __ferry_image *image) {
  const struct cudaTextureDesc *sampling = &object->sampling;
  CUDA_REQUIRE((unsigned)sampling->filterMode <= cudaFilterModeLinear &&
               (unsigned)sampling->mipmapFilterMode <= cudaFilterModeLinear &&
               (unsigned)sampling->readMode <= cudaReadModeNormalizedFloat);
  if (sampling->seamlessCubemap)
    return cuda_unsupported("filtering across the faces of a cube");
  if (sampling->maxAnisotropy > 1 && image->level_count > 1)
    return cuda_unsupported("anisotropic filtering");
  bool wants_fraction = sampling->readMode == cudaReadModeNormalizedFloat && !format->is_float;
  if (wants_fraction && format->channel_bytes == 4)
    return cuda_fail(cudaErrorInvalidNormSetting, "only integers of 8 and 16 bits are normalized");
  image->as_fraction = wants_fraction || format->is_fraction;
  bool gives_floats = image->as_fraction || format->is_float;
  /* Linear memory is read only by index. */
  image->linear = sampling->filterMode == cudaFilterModeLinear &&
                  object->resource.resType != cudaResourceTypeLinear;
  if (image->linear && !gives_floats)
    return cuda_fail(cudaErrorInvalidFilterSetting, "integers cannot be filtered");
  image->linear_levels = sampling->mipmapFilterMode == cudaFilterModeLinear && gives_floats;
  image->normalized =
      sampling->normalizedCoords || object->resource.resType == cudaResourceTypeMipmappedArray;
  for (int axis = 0; axis < 3; axis++) {
    enum cudaTextureAddressMode mode = sampling->addressMode[axis];
    CUDA_REQUIRE((unsigned)mode <= cudaAddressModeBorder);
    /* Wrapping and mirroring need normalized coordinates. */
    image->address_modes[axis] =
        image->normalized || mode == cudaAddressModeBorder ? mode : cudaAddressModeClamp;
  }
  for (unsigned channel = 0; channel < format->channels; channel++) {
    float colour = sampling->borderColor[channel];
    if (image->as_fraction)
      colour = fminf(fmaxf(colour, format->is_signed ? -1 : 0), 1);
    memcpy(&image->border[channel], &colour, sizeof colour);
  }
  image->level_bias = sampling->mipmapLevelBias;
  image->least_level = sampling->minMipmapLevelClamp;
  image->greatest_level = sampling->maxMipmapLevelClamp;
  return cudaSuccess;
}

/* The transfer function of IEC 61966-2-1. */
static void fill_srgb_table(float *table) {
  for (int byte = 0; byte < 256; byte++) {
    double value = byte / 255.0;
    table[byte] = (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
  }
}

static void destroy(void *argument) {
  struct object *object = argument;
  pthread_mutex_lock(&lock);
  ferry_table_remove(&objects, &object->address, sizeof object->address);
  pthread_mutex_unlock(&lock);
  ferry_status_free(ferry_memory_free(object->address, NULL));
  free(object);
}

static cudaError_t create(struct object described, bool has_view, unsigned long long *out_handle) {
  struct contents contents = {0};
  struct __ferry_image *image = &contents.image;
  struct cuda_format format;
  CUDA_TRY(cuda_context_current(&described.context));
  CUDA_TRY(add_resource(&described, image, &format));
  if (has_view)
    CUDA_TRY(apply_view(&described, image, &format));
  CUDA_TRY(apply_sampling(&described, &format, image));
  image->channels = format.channels;
  image->channel_bytes = format.channel_bytes;
  image->is_signed = format.is_signed;
  image->is_float = format.is_float;

  bool is_srgb = described.sampling.sRGB && image->as_fraction && format.channel_bytes == 1 &&
                 !format.is_signed;
  size_t size = is_srgb ? sizeof contents : sizeof *image;
  CUDA_TRY(cuda_error_of(ferry_memory_allocate(described.context->device, FERRY_MEMORY_DEVICE, size,
                                               NULL, &described.address)));
  if (is_srgb) {
    fill_srgb_table(contents.from_srgb);
    image->from_srgb = ((struct contents *)described.address)->from_srgb;
  }
  struct object *object = ferry_alloc(1, sizeof *object);
  *object = described;
  cudaError_t error = cuda_error_of(ferry_memory_copy(object->address, &contents, size, NULL));
  if (error) {
    destroy(object);
    return error;
  }
  pthread_mutex_lock(&lock);
  ferry_table_put(&objects, &object->address, sizeof object->address, object);
  pthread_mutex_unlock(&lock);
  cuda_context_own(object->context, object, destroy);
  *out_handle = (uintptr_t)object->address;
  return cudaSuccess;
}

static cudaError_t find(unsigned long long handle, bool is_surface, struct object **out_object) {
  void *address = (void *)handle;
  pthread_mutex_lock(&lock);
  *out_object = ferry_table_get(&objects, &address, sizeof address);
  pthread_mutex_unlock(&lock);
  if (*out_object && (*out_object)->is_surface == is_surface)
    return cudaSuccess;
  return cuda_fail(cudaErrorInvalidValue, "%#llx is not a %s object, or was destroyed", handle,
                   is_surface ? "surface" : "texture");
}

static cudaError_t destroy_handle(unsigned long long handle, bool is_surface) {
  if (!handle)
    return cudaSuccess;
  struct object *object;
  CUDA_TRY(find(handle, is_surface, &object));
  cuda_context_disown(object->context, object);
  /* Programs destroy an object just after the launch that uses it. */
  pthread_mutex_lock(&lock);
  ferry_table_remove(&objects, &object->address, sizeof object->address);
  pthread_mutex_unlock(&lock);
  return cuda_error_of(ferry_device_tidy(object->context->device, destroy, object));
}

CUDA_CALL(CreateTextureObject,
          (cudaTextureObject_t * out_texture, const struct cudaResourceDesc *resource,
           const struct cudaTextureDesc *sampling, const struct cudaResourceViewDesc *view),
          (out_texture, resource, sampling, view)) {
  CUDA_REQUIRE(out_texture && resource && sampling);
  struct object described = {.resource = *resource, .sampling = *sampling};
  if (view)
    described.view = *view;
  return create(described, view, out_texture);
}

CUDA_CALL(CreateSurfaceObject,
          (cudaSurfaceObject_t * out_surface, const struct cudaResourceDesc *resource),
          (out_surface, resource)) {
  CUDA_REQUIRE(out_surface && resource && resource->resType == cudaResourceTypeArray);
  return create((struct object){.is_surface = true, .resource = *resource}, false, out_surface);
}

CUDA_FORWARD(DestroyTextureObject, (cudaTextureObject_t texture), destroy_handle(texture, false))
CUDA_FORWARD(DestroySurfaceObject, (cudaSurfaceObject_t surface), destroy_handle(surface, true))

#define GETTER(name, type, member, is_surface)                                                     \
  CUDA_CALL(name, (struct type * out, unsigned long long handle), (out, handle)) {                 \
    CUDA_REQUIRE(out);                                                                             \
    struct object *object;                                                                         \
    CUDA_TRY(find(handle, is_surface, &object));                                                   \
    *out = object->member;                                                                         \
    return cudaSuccess;                                                                            \
  }
GETTER(GetTextureObjectResourceDesc, cudaResourceDesc, resource, false)
GETTER(GetTextureObjectTextureDesc, cudaTextureDesc, sampling, false)
GETTER(GetTextureObjectResourceViewDesc, cudaResourceViewDesc, view, false)
GETTER(GetSurfaceObjectResourceDesc, cudaResourceDesc, resource, true)

CUDA_CALL(DeviceGetTexture1DLinearMaxWidth,
          (size_t *out_width, const struct cudaChannelFormatDesc *format, int device),
          (out_width, format, device)) {
  CUDA_REQUIRE(out_width);
  CUDA_TRY(cuda_format_read(format, &(struct cuda_format){0}));
  *out_width = CUDA_MAX_LINEAR_WIDTH;
  return cuda_context_at(device, &(struct cuda_context *){0});
}
