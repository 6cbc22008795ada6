/* Copies and sets. Each is a box of rows; a plain one has a single row.
 *
 * When the host waits follows "API synchronization behavior" in NVIDIA's manual. In short: a set
 * or a copy within the device does not wait, nor does an Async copy unless it writes pageable
 * memory or goes from host to host, and the pageable source of any copy may be reused as soon as
 * the call returns. */
#include "api/cuda/registry.h"
#include "api/cuda/stream.h"

#include <stdlib.h>
#include <string.h>

/* Up to this much of a pageable source is set aside, so that the host need not wait. */
enum { MAX_STAGED_BYTES = 1 << 20 };

struct side {
  char *base;
  size_t pitch, rows; /* rows: in a slice */
};

struct copy {
  struct side to, from;
  struct cudaExtent extent;
  enum cudaMemcpyKind kind;
};

enum place { PAGEABLE, PINNED, DEVICE, MANAGED };

static enum place place_of(const void *address) {
  struct ferry_allocation allocation;
  if (!ferry_memory_identify(address, &allocation))
    return PAGEABLE;
  if (allocation.kind == FERRY_MEMORY_PINNED)
    return PINNED;
  return allocation.kind == FERRY_MEMORY_MANAGED ? MANAGED : DEVICE;
}

static struct ferry_box box_of(struct side to, struct side from, struct cudaExtent extent) {
  return (struct ferry_box){.rows = extent.height,
                            .slices = extent.depth,
                            .to = {to.pitch, to.pitch * to.rows},
                            .from = {from.pitch, from.pitch * from.rows}};
}

static bool is_empty(struct cudaExtent extent) {
  return !extent.width || !extent.height || !extent.depth;
}

/* The runtime checks that the box lies in its allocation. */
static cudaError_t check_box(struct side side, struct cudaExtent extent) {
  CUDA_REQUIRE(side.base && (extent.depth == 1 || extent.height <= side.rows));
  if (extent.width > side.pitch)
    return cuda_fail(cudaErrorInvalidPitchValue, "rows of %zu bytes exceed the pitch of %zu",
                     extent.width, side.pitch);
  size_t slice;
  CUDA_REQUIRE(!__builtin_mul_overflow(side.rows, side.pitch, &slice));
  return cudaSuccess;
}

/* With no queue, the rows are copied at once. */
static ferry_status copy_rows(struct ferry_queue *queue, const struct copy *copy) {
  struct ferry_copy row = {.to = copy->to.base,
                           .from = copy->from.base,
                           .size = copy->extent.width,
                           .origin = &cuda_thread.origin};
  struct ferry_box box = box_of(copy->to, copy->from, copy->extent);
  return queue ? ferry_queue_copy_box(queue, &row, &box) : ferry_memory_copy_box(&row, &box);
}

static ferry_status copy_staged(struct ferry_queue *queue, struct copy copy, size_t size) {
  struct side stage = {ferry_alloc(size, 1), copy.extent.width, copy.extent.height};
  ferry_status status = copy_rows(NULL, &(struct copy){stage, copy.from, copy.extent, copy.kind});
  copy.from = stage;
  status = status ?: copy_rows(queue, &copy);
  ferry_status freeing = ferry_queue_tidy(queue, free, stage.base);
  if (freeing) {
    status = ferry_status_first(status, ferry_queue_finish(queue));
    free(stage.base);
  }
  return ferry_status_first(status, freeing);
}

/* The runtime knows where memory is, so `kind` only has to be possible. */
static cudaError_t check_kind(const struct cuda_context *context, enum cudaMemcpyKind kind,
                              enum place to, enum place from) {
  if ((unsigned)kind > cudaMemcpyDefault)
    return cuda_fail(cudaErrorInvalidMemcpyDirection, "%d is not a kind of copy", (int)kind);
  bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (((to_device && to == PAGEABLE) || (from_device && from == PAGEABLE)) &&
      !(context->info->caps & FERRY_CAP_HOST_MEMORY))
    return cuda_fail(cudaErrorInvalidValue, "the %s is not device memory, or has been freed",
                     to_device && to == PAGEABLE ? "destination" : "source");
  return cudaSuccess;
}

/* A plain copy within devices follows, and is followed by, all work on each other device that it
 * touches ("Peer-to-Peer Memory Copy" in NVIDIA's guide). This waits for that work. */
static ferry_status finish_peers(const struct cuda_context *context, const struct copy *copy,
                                 bool *out_has_peer) {
  const void *sides[] = {copy->to.base, copy->from.base};
  struct ferry_allocation allocation;
  for (size_t i = 0; i < FERRY_COUNT(sides); i++)
    if (ferry_memory_find(sides[i], &allocation) && allocation.device != context->device) {
      *out_has_peer = true;
      FERRY_TRY(ferry_device_finish(allocation.device));
    }
  return NULL;
}

static cudaError_t copy_box(struct copy copy, cudaStream_t handle, bool async) {
  if (is_empty(copy.extent))
    return cudaSuccess;
  CUDA_TRY(check_box(copy.to, copy.extent));
  CUDA_TRY(check_box(copy.from, copy.extent));
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  enum place to = place_of(copy.to.base), from = place_of(copy.from.base);
  CUDA_TRY(check_kind(stream->context, copy.kind, to, from));
  size_t size;
  CUDA_REQUIRE(!__builtin_mul_overflow(copy.extent.width, copy.extent.height, &size) &&
               !__builtin_mul_overflow(size, copy.extent.depth, &size));
  bool host_only = to <= PINNED && from <= PINNED;
  if (async && !host_only && from == PAGEABLE && size <= MAX_STAGED_BYTES)
    return cuda_stream_end(stream, copy_staged(stream->queue, copy, size));
  bool on_devices = to == DEVICE && from == DEVICE, has_peer = false;
  if (on_devices && !async && !handle)
    CUDA_TRY(cuda_error_of(finish_peers(stream->context, &copy, &has_peer)));
  bool waits = !on_devices || has_peer;
  if (async)
    waits = host_only || to == PAGEABLE || from == PAGEABLE;
  if (!waits)
    return cuda_stream_end(stream, copy_rows(stream->queue, &copy));
  CUDA_TRY(cuda_stream_finish(handle));
  return cuda_error_of(copy_rows(NULL, &copy));
}

static cudaError_t copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, enum cudaMemcpyKind kind,
                           cudaStream_t stream, bool async) {
  struct copy copy = {
      {to, to_pitch, height}, {(char *)from, from_pitch, height}, {width, height, 1}, kind};
  return copy_box(copy, stream, async);
}

static cudaError_t copy_1d(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                           cudaStream_t stream, bool async) {
  return copy_2d(to, size, from, size, size, 1, kind, stream, async);
}

static struct side side_at(struct cudaPitchedPtr memory, struct cudaPos place) {
  struct side side = {memory.ptr, memory.pitch, memory.ysize};
  if (side.base)
    side.base += (place.z * side.rows + place.y) * side.pitch + place.x;
  return side;
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *copy, cudaStream_t stream, bool async) {
  CUDA_REQUIRE(copy && !copy->srcArray && !copy->dstArray);
  return copy_box((struct copy){side_at(copy->dstPtr, copy->dstPos),
                                side_at(copy->srcPtr, copy->srcPos), copy->extent, copy->kind},
                  stream, async);
}

/* Without a stream it follows, and is followed by, all work on both devices. */
static cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device,
                             size_t size, const cudaStream_t *stream) {
  struct cuda_context *target, *source;
  CUDA_TRY(cuda_context_at(to_device, &target));
  CUDA_TRY(cuda_context_at(from_device, &source));
  if (stream)
    return copy_1d(to, from, size, cudaMemcpyDeviceToDevice, *stream, true);
  CUDA_TRY(
      cuda_error_of(ferry_device_finish(target->device) ?: ferry_device_finish(source->device)));
  CUDA_TRY(copy_1d(to, from, size, cudaMemcpyDeviceToDevice, NULL, false));
  return cuda_stream_finish(NULL);
}

#define COPY_1D void *to, const void *from, size_t size, enum cudaMemcpyKind kind
#define COPY_2D                                                                                    \
  void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,     \
      enum cudaMemcpyKind kind
#define COPY_PEER void *to, int to_device, const void *from, int from_device, size_t size

CUDA_STREAM_FORWARD(Memcpy, (COPY_1D), copy_1d(to, from, size, kind, NULL, false))
CUDA_STREAM_FORWARD(MemcpyAsync, (COPY_1D, cudaStream_t stream),
                    copy_1d(to, from, size, kind, stream, true))
CUDA_STREAM_ENTRY(hipMemcpyWithStream, (COPY_1D, cudaStream_t stream),
                  copy_1d(to, from, size, kind, stream, false) ?: cuda_stream_finish(stream))
CUDA_STREAM_FORWARD(Memcpy2D, (COPY_2D),
                    copy_2d(to, to_pitch, from, from_pitch, width, height, kind, NULL, false))
CUDA_STREAM_FORWARD(Memcpy2DAsync, (COPY_2D, cudaStream_t stream),
                    copy_2d(to, to_pitch, from, from_pitch, width, height, kind, stream, true))
CUDA_STREAM_FORWARD(Memcpy3D, (const struct cudaMemcpy3DParms *copy), copy_3d(copy, NULL, false))
CUDA_STREAM_FORWARD(Memcpy3DAsync, (const struct cudaMemcpy3DParms *copy, cudaStream_t stream),
                    copy_3d(copy, stream, true))
CUDA_STREAM_FORWARD(MemcpyPeer, (COPY_PEER),
                    copy_peer(to, to_device, from, from_device, size, NULL))
CUDA_STREAM_FORWARD(MemcpyPeerAsync, (COPY_PEER, cudaStream_t stream),
                    copy_peer(to, to_device, from, from_device, size, &stream))

/* --- Symbols. */

static cudaError_t find_variable(const void *symbol, struct cuda_instance *out_variable) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  return cuda_variable_find(context, symbol, out_variable);
}

CUDA_CALL(GetSymbolAddress, (void **out_address, const void *symbol), (out_address, symbol)) {
  struct cuda_instance variable;
  CUDA_REQUIRE(out_address);
  CUDA_TRY(find_variable(symbol, &variable));
  *out_address = variable.address;
  return cudaSuccess;
}

CUDA_CALL(GetSymbolSize, (size_t *out_size, const void *symbol), (out_size, symbol)) {
  struct cuda_instance variable;
  CUDA_REQUIRE(out_size);
  CUDA_TRY(find_variable(symbol, &variable));
  *out_size = variable.size;
  return cudaSuccess;
}

/* `usual` is cudaMemcpyHostToDevice for a copy to the symbol, and the reverse for one from it. */
static cudaError_t copy_symbol(const void *symbol, const void *other, size_t size, size_t offset,
                               enum cudaMemcpyKind kind, enum cudaMemcpyKind usual,
                               cudaStream_t stream, bool async) {
  struct cuda_instance variable;
  CUDA_TRY(find_variable(symbol, &variable));
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return cuda_fail(cudaErrorInvalidMemcpyDirection, "a symbol is on the device");
  CUDA_REQUIRE(offset <= variable.size && size <= variable.size - offset);
  char *part = (char *)variable.address + offset;
  return usual == cudaMemcpyHostToDevice ? copy_1d(part, other, size, kind, stream, async)
                                         : copy_1d((void *)other, part, size, kind, stream, async);
}

#define TO_SYMBOL const void *symbol, const void *other, size_t size, size_t offset
#define FROM_SYMBOL void *other, const void *symbol, size_t size, size_t offset
#define SYMBOL_COPIES(name, parameters, usual)                                                     \
  CUDA_STREAM_FORWARD(name, (parameters, enum cudaMemcpyKind kind),                                \
                      copy_symbol(symbol, other, size, offset, kind, usual, NULL, false))          \
  CUDA_STREAM_FORWARD(name##Async, (parameters, enum cudaMemcpyKind kind, cudaStream_t stream),    \
                      copy_symbol(symbol, other, size, offset, kind, usual, stream, true))
SYMBOL_COPIES(MemcpyToSymbol, TO_SYMBOL, cudaMemcpyHostToDevice)
SYMBOL_COPIES(MemcpyFromSymbol, FROM_SYMBOL, cudaMemcpyDeviceToHost)

/* --- Sets. */

static cudaError_t fill_box(struct side side, struct cudaExtent box, const void *pattern,
                            size_t pattern_size, cudaStream_t handle, bool async) {
  if (is_empty(box))
    return cudaSuccess;
  CUDA_REQUIRE(box.width <= side.pitch);
  CUDA_TRY(check_box(side, box));
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  enum place place = place_of(side.base);
  CUDA_TRY(check_kind(stream->context, cudaMemcpyHostToDevice, place, PAGEABLE));
  struct ferry_fill row = {.to = side.base,
                           .size = box.width,
                           .pattern = pattern,
                           .pattern_size = pattern_size,
                           .origin = &cuda_thread.origin};
  struct ferry_box rows = box_of(side, side, box);
  CUDA_TRY(cuda_stream_end(stream, ferry_queue_fill_box(stream->queue, &row, &rows)));
  return async || place == DEVICE ? cudaSuccess : cuda_stream_finish(handle);
}

static cudaError_t set_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                          cudaStream_t stream, bool async) {
  unsigned char byte = value;
  return fill_box(side_at(to, (struct cudaPos){0}), extent, &byte, 1, stream, async);
}

static cudaError_t set_2d(void *to, size_t pitch, int byte, size_t width, size_t height,
                          cudaStream_t stream, bool async) {
  return set_3d(make_cudaPitchedPtr(to, pitch, width, height), byte,
                make_cudaExtent(width, height, 1), stream, async);
}

static cudaError_t set_words(void *to, int value, size_t count) {
  CUDA_REQUIRE(count <= SIZE_MAX / sizeof value);
  size_t size = count * sizeof value;
  return fill_box((struct side){to, size, 1}, make_cudaExtent(size, 1, 1), &value, sizeof value,
                  NULL, false);
}

#define SET_2D void *to, size_t pitch, int byte, size_t width, size_t height
#define SET_3D struct cudaPitchedPtr to, int byte, struct cudaExtent extent

CUDA_STREAM_FORWARD(Memset, (void *to, int byte, size_t size),
                    set_2d(to, size, byte, size, 1, NULL, false))
CUDA_STREAM_FORWARD(MemsetAsync, (void *to, int byte, size_t size, cudaStream_t stream),
                    set_2d(to, size, byte, size, 1, stream, true))
CUDA_STREAM_FORWARD(Memset2D, (SET_2D), set_2d(to, pitch, byte, width, height, NULL, false))
CUDA_STREAM_FORWARD(Memset2DAsync, (SET_2D, cudaStream_t stream),
                    set_2d(to, pitch, byte, width, height, stream, true))
CUDA_STREAM_FORWARD(Memset3D, (SET_3D), set_3d(to, byte, extent, NULL, false))
CUDA_STREAM_FORWARD(Memset3DAsync, (SET_3D, cudaStream_t stream),
                    set_3d(to, byte, extent, stream, true))
CUDA_STREAM_ENTRY(hipMemsetD32, (void *to, int value, size_t count), set_words(to, value, count))
