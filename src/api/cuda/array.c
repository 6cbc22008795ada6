#include "api/cuda/array.h"
#include "api/cuda/capture.h"
#include "api/cuda/copy.h"
#include "api/cuda/handles.h"
#include "api/cuda/properties.h"

enum { CUBE_FACES = 6 };

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

struct cudaChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w,
                                                  enum cudaChannelFormatKind kind) {
  return cudaCreateChannelDesc(x, y, z, w, kind);
}

cudaError_t cuda_format_read(const struct cudaChannelFormatDesc *given,
                             struct cuda_format *out_format) {
  CUDA_REQUIRE(given);
  enum cudaChannelFormatKind kind = given->f;
  if (kind == cudaChannelFormatKindNV12 || kind > cudaChannelFormatKindSignedNormalized16X4)
    return cuda_unsupported("planar and compressed formats");
  int bits = given->x;
  *out_format =
      (struct cuda_format){.channels = 1 + !!given->y + !!given->z + !!given->w,
                           .channel_bytes = bits / 8,
                           .is_signed = kind == cudaChannelFormatKindSigned ||
                                        kind >= cudaChannelFormatKindSignedNormalized8X1,
                           .is_float = kind == cudaChannelFormatKindFloat,
                           .is_fraction = kind >= cudaChannelFormatKindUnsignedNormalized8X1};
  bool has_two = !given->z && !given->w && (!given->y || given->y == bits);
  bool has_four = given->y == bits && given->z == bits && given->w == bits;
  bool has_size = bits == 16 || (bits == 8 && !out_format->is_float) ||
                  (bits == 32 && !out_format->is_fraction);
  if (kind == cudaChannelFormatKindNone || !has_size || !(has_two || has_four))
    return cuda_fail(cudaErrorInvalidChannelDescriptor,
                     "a format has 1, 2 or 4 equal channels of 8, 16 or 32 bits");
  return cudaSuccess;
}

static cudaError_t check_extent(struct cudaExtent extent, unsigned flags) {
  CUDA_REQUIRE(extent.width && flags < 2 * cudaArrayTextureGather);
  bool layered = flags & cudaArrayLayered;
  if (flags & cudaArrayCubemap) {
    CUDA_REQUIRE(extent.width == extent.height && extent.depth % CUBE_FACES == 0);
    CUDA_REQUIRE(layered || extent.depth == CUBE_FACES);
  }
  if (flags & cudaArrayTextureGather)
    CUDA_REQUIRE(extent.height && !extent.depth);
  if (flags & (cudaArrayLayered | cudaArrayCubemap)) {
    CUDA_REQUIRE(extent.width <= CUDA_MAX_LAYER_SIDE && extent.height <= CUDA_MAX_LAYER_SIDE);
    CUDA_REQUIRE(extent.depth && extent.depth <= CUDA_MAX_LAYERS);
  } else if (extent.depth) {
    CUDA_REQUIRE(extent.height && extent.height <= CUDA_MAX_3D_SIDE);
    CUDA_REQUIRE(extent.width <= CUDA_MAX_3D_SIDE && extent.depth <= CUDA_MAX_3D_SIDE);
  } else {
    CUDA_REQUIRE(extent.width <= CUDA_MAX_WIDTH && extent.height <= CUDA_MAX_HEIGHT);
  }
  return cudaSuccess;
}

static cudaError_t create(const struct cudaChannelFormatDesc *given, struct cudaExtent extent,
                          unsigned flags, cudaArray_t *out_array) {
  struct cuda_format format;
  struct cudaArray array = {.extent = extent,
                            .flags = flags,
                            .size = {extent.width, extent.height ?: 1, extent.depth ?: 1}};
  CUDA_TRY(cuda_format_read(given, &format));
  CUDA_TRY(check_extent(extent, flags));
  CUDA_TRY(cuda_context_current(&array.context));
  CUDA_TRY(cuda_captures_forbid_unsafe());
  array.format = *given;
  array.element_bytes = format.channels * format.channel_bytes;
  size_t pitch = array.size[0] * array.element_bytes;
  array.memory = make_cudaPitchedPtr(NULL, pitch, pitch, array.size[1]);
  CUDA_TRY(cuda_error_of(ferry_memory_allocate(array.context->device, FERRY_MEMORY_DEVICE,
                                               pitch * array.size[1] * array.size[2],
                                               &cuda_thread.origin, &array.memory.ptr)));
  *out_array = ferry_alloc(1, sizeof array);
  **out_array = array;
  cuda_handle_add(*out_array, CUDA_ARRAY);
  return cudaSuccess;
}

static void destroy(void *object) {
  cudaArray_t array = object;
  cuda_handle_remove(array);
  ferry_status_free(ferry_memory_free(array->memory.ptr, &cuda_thread.origin));
  free(array);
}

static void destroy_mipmap(void *object) {
  cudaMipmappedArray_t mipmap = object;
  cuda_handle_remove(mipmap);
  for (unsigned level = 0; level < mipmap->level_count; level++)
    destroy(mipmap->levels[level]);
  free(mipmap);
}

static cudaError_t wait_and_destroy(struct cuda_context *context, void *object,
                                    void (*destroy_it)(void *)) {
  CUDA_TRY(cuda_captures_forbid_unsafe());
  cudaError_t error = cuda_error_of(ferry_device_finish(context->device));
  cuda_context_disown(context, object);
  destroy_it(object);
  return error;
}

CUDA_CALL(Malloc3DArray,
          (cudaArray_t * out_array, const struct cudaChannelFormatDesc *format,
           struct cudaExtent extent, unsigned flags),
          (out_array, format, extent, flags)) {
  CUDA_REQUIRE(out_array);
  CUDA_TRY(create(format, extent, flags, out_array));
  cuda_context_own((*out_array)->context, *out_array, destroy);
  return cudaSuccess;
}

CUDA_FORWARD(MallocArray,
             (cudaArray_t * out_array, const struct cudaChannelFormatDesc *format, size_t width,
              size_t height, unsigned flags),
             do_Malloc3DArray(out_array, format, make_cudaExtent(width, height, 0), flags))

CUDA_CALL(FreeArray, (cudaArray_t array), (array)) {
  if (!array)
    return cudaSuccess;
  CUDA_TRY(cuda_handle_check(array, CUDA_ARRAY));
  CUDA_REQUIRE(!array->is_level);
  return wait_and_destroy(array->context, array, destroy);
}

static size_t halve(size_t size) { return size > 1 ? size / 2 : size; }

/* CUDA clamps the count to the levels that the size allows. */
CUDA_CALL(MallocMipmappedArray,
          (cudaMipmappedArray_t * out_mipmap, const struct cudaChannelFormatDesc *format,
           struct cudaExtent extent, unsigned levels, unsigned flags),
          (out_mipmap, format, extent, levels, flags)) {
  CUDA_REQUIRE(out_mipmap);
  bool has_layers = flags & (cudaArrayLayered | cudaArrayCubemap);
  cudaMipmappedArray_t mipmap = ferry_alloc(1, sizeof *mipmap);
  for (bool more = true; more;) {
    cudaArray_t level;
    cudaError_t error = create(format, extent, flags, &level);
    if (error) {
      destroy_mipmap(mipmap);
      return error;
    }
    level->is_level = true;
    mipmap->levels[mipmap->level_count++] = level;
    bool can_shrink = extent.width > 1 || extent.height > 1 || (extent.depth > 1 && !has_layers);
    more = can_shrink && mipmap->level_count < levels;
    extent = make_cudaExtent(halve(extent.width), halve(extent.height),
                             has_layers ? extent.depth : halve(extent.depth));
  }
  cuda_handle_add(mipmap, CUDA_MIPMAP);
  cuda_context_own(mipmap->levels[0]->context, mipmap, destroy_mipmap);
  *out_mipmap = mipmap;
  return cudaSuccess;
}

CUDA_CALL(GetMipmappedArrayLevel,
          (cudaArray_t * out_array, cudaMipmappedArray_const_t mipmap, unsigned level),
          (out_array, mipmap, level)) {
  CUDA_TRY(cuda_handle_check(mipmap, CUDA_MIPMAP));
  CUDA_REQUIRE(out_array && level < mipmap->level_count);
  *out_array = mipmap->levels[level];
  return cudaSuccess;
}

CUDA_CALL(FreeMipmappedArray, (cudaMipmappedArray_t mipmap), (mipmap)) {
  if (!mipmap)
    return cudaSuccess;
  CUDA_TRY(cuda_handle_check(mipmap, CUDA_MIPMAP));
  return wait_and_destroy(mipmap->levels[0]->context, mipmap, destroy_mipmap);
}

CUDA_CALL(ArrayGetInfo,
          (struct cudaChannelFormatDesc * out_format, struct cudaExtent *out_extent,
           unsigned *out_flags, cudaArray_t array),
          (out_format, out_extent, out_flags, array)) {
  CUDA_TRY(cuda_handle_check(array, CUDA_ARRAY));
  if (out_format)
    *out_format = array->format;
  if (out_extent)
    *out_extent = array->extent;
  if (out_flags)
    *out_flags = array->flags;
  return cudaSuccess;
}

CUDA_FORWARD(GetChannelDesc, (struct cudaChannelFormatDesc * out_format, cudaArray_const_t array),
             do_ArrayGetInfo(out_format, NULL, NULL, (cudaArray_t)array))

/* --- The copies that count in bytes. */

static bool is_within(size_t start, size_t count, size_t limit) {
  return start <= limit && count <= limit - start;
}

cudaError_t cuda_array_check_box(cudaArray_const_t array, struct cudaPos place,
                                 struct cudaExtent extent) {
  if (is_within(place.x, extent.width, array->memory.pitch) &&
      is_within(place.y, extent.height, array->size[1]) &&
      is_within(place.z, extent.depth, array->size[2]))
    return cudaSuccess;
  return cuda_fail(cudaErrorInvalidValue, "the copy runs past the edge of the array");
}

/* One side of a copy: an array if `is_array`, or else memory. */
struct side {
  bool is_array;
  const void *start;
  size_t pitch, x, y;
};

#define ARRAY(array, x, y) ((struct side){true, array, 0, x, y})
#define MEMORY(address, pitch) ((struct side){false, address, pitch, 0, 0})

/* Makes the side one of memory. A run goes on from the end of one row to the start of the next. */
static cudaError_t flatten(struct side *side, size_t width, size_t height, bool is_run) {
  if (!side->is_array)
    return cudaSuccess;
  cudaArray_const_t array = side->start;
  CUDA_TRY(cuda_handle_check(array, CUDA_ARRAY));
  size_t pitch = array->memory.pitch, offset = side->y * pitch + side->x;
  struct cudaExtent extent = is_run ? make_cudaExtent(0, 1, 1) : make_cudaExtent(width, height, 1);
  CUDA_TRY(cuda_array_check_box(array, make_cudaPos(side->x, side->y, 0), extent));
  CUDA_REQUIRE(!is_run || is_within(offset, width, pitch * array->size[1]));
  *side = MEMORY((char *)array->memory.ptr + offset, is_run ? width : pitch);
  return cudaSuccess;
}

static cudaError_t copy(struct side to, struct side from, size_t width, size_t height, bool is_run,
                        enum cudaMemcpyKind kind, const cudaStream_t *stream) {
  CUDA_TRY(flatten(&to, width, height, is_run));
  CUDA_TRY(flatten(&from, width, height, is_run));
  return cuda_copy(
      cuda_copy_2d((void *)to.start, to.pitch, from.start, from.pitch, width, height, kind),
      stream ? *stream : NULL, stream);
}

#define TO_ARRAY cudaArray_t to, size_t to_x, size_t to_y
#define FROM_ARRAY cudaArray_const_t from, size_t from_x, size_t from_y
#define RECTANGLE size_t width, size_t height, enum cudaMemcpyKind kind
#define RUN size_t size, enum cudaMemcpyKind kind
#define TO ARRAY(to, to_x, to_y)
#define FROM ARRAY(from, from_x, from_y)
#define LIST(...) __VA_ARGS__
#define COPIES(name, parameters, ...)                                                              \
  CUDA_STREAM_FORWARD(name, parameters, copy(__VA_ARGS__, kind, NULL))                             \
  CUDA_STREAM_FORWARD(name##Async, (LIST parameters, cudaStream_t stream),                         \
                      copy(__VA_ARGS__, kind, &stream))

COPIES(Memcpy2DToArray, (TO_ARRAY, const void *from, size_t pitch, RECTANGLE), TO,
       MEMORY(from, pitch), width, height, false)
COPIES(Memcpy2DFromArray, (void *to, size_t pitch, FROM_ARRAY, RECTANGLE), MEMORY(to, pitch), FROM,
       width, height, false)
COPIES(MemcpyToArray, (TO_ARRAY, const void *from, RUN), TO, MEMORY(from, size), size, 1, true)
COPIES(MemcpyFromArray, (void *to, FROM_ARRAY, RUN), MEMORY(to, size), FROM, size, 1, true)
CUDA_STREAM_FORWARD(Memcpy2DArrayToArray, (TO_ARRAY, FROM_ARRAY, RECTANGLE),
                    copy(TO, FROM, width, height, false, kind, NULL))
CUDA_STREAM_FORWARD(MemcpyArrayToArray, (TO_ARRAY, FROM_ARRAY, RUN),
                    copy(TO, FROM, size, 1, true, kind, NULL))
