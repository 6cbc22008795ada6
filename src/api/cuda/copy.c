/* When the host waits follows "API synchronization behavior" in NVIDIA's manual. In short: a copy
 * within the device does not wait, nor does an Async copy unless it writes pageable memory or goes
 * from host to host, and the pageable source of any copy may be reused as soon as the call returns.
 */
#include "api/cuda/copy.h"
#include "api/cuda/array.h"
#include "api/cuda/handles.h"
#include "api/cuda/registry.h"
#include "api/cuda/stream.h"
#include "runtime/observe.h"

/* Up to this much of a pageable source is set aside, so that the host need not wait. */
enum { MAX_STAGED_BYTES = 1 << 20 };

/* A copy as the runtime takes it. */
struct copy {
  struct ferry_copy row;
  struct ferry_box box;
  size_t size; /* of all rows */
  enum cuda_place to, from;
};

/* The driver is not asked about memory that the program says is the host's. */
static enum cuda_place place_of(const void *address, bool is_said_host) {
  struct ferry_allocation allocation;
  if (!(is_said_host ? ferry_memory_find : ferry_memory_identify)(address, &allocation))
    return CUDA_PAGEABLE;
  if (allocation.kind == FERRY_MEMORY_PINNED)
    return CUDA_PINNED;
  return allocation.kind == FERRY_MEMORY_MANAGED ? CUDA_MANAGED : CUDA_DEVICE;
}

enum cuda_place cuda_place_of(const void *address) { return place_of(address, false); }

cudaError_t cuda_check_on_device(const struct cuda_context *context, enum cuda_place place,
                                 const char *what) {
  /* The checker reports a bad copy itself, with more detail. */
  if (place != CUDA_PAGEABLE || ferry_device_shares_host_memory(context->device) ||
      context->info->caps & FERRY_CAP_CHECKED)
    return cudaSuccess;
  return cuda_fail(cudaErrorInvalidValue, "the %s is not device memory, or has been freed", what);
}

/* Pinned and managed memory can be either side of any kind of copy. */
static bool counts_as_device(enum cuda_place place, bool stated) {
  return place == CUDA_DEVICE || (place != CUDA_PAGEABLE && stated);
}

static void observe_kind(bool to_device, bool from_device, const struct copy *copy) {
  static const char *const names[2][2] = {{"host to host", "host to device"},
                                          {"device to host", "device to device"}};
  const char *stated = names[from_device][to_device];
  const char *actual =
      names[counts_as_device(copy->from, from_device)][counts_as_device(copy->to, to_device)];
  if (actual != stated && ferry_process_observer())
    ferry_process_observer()->wrong_direction(&copy->row, stated, actual);
}

/* The runtime knows where memory is, so `kind` only has to be possible. */
static cudaError_t check_kind(const struct cuda_context *context, enum cudaMemcpyKind kind,
                              const struct copy *copy) {
  if ((unsigned)kind > cudaMemcpyDefault)
    return cuda_fail(cudaErrorInvalidMemcpyDirection, "%d is not a kind of copy", (int)kind);
  bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (kind != cudaMemcpyDefault)
    observe_kind(to_device, from_device, copy);
  if (to_device)
    CUDA_TRY(cuda_check_on_device(context, copy->to, "destination"));
  if (from_device)
    CUDA_TRY(cuda_check_on_device(context, copy->from, "source"));
  return cudaSuccess;
}

/* `extent` is in bytes. The runtime checks that the box lies in its allocation. */
static cudaError_t locate_side(cudaArray_t array, struct cudaPitchedPtr memory,
                               struct cudaPos place, struct cudaExtent extent, void **out_start,
                               struct ferry_pitches *out_pitches) {
  if (array) {
    CUDA_REQUIRE(!memory.ptr && place.x <= array->size[0]);
    place.x *= array->element_bytes;
    CUDA_TRY(cuda_array_check_box(array, place, extent));
    memory = array->memory;
  }
  CUDA_REQUIRE(memory.ptr && (extent.depth == 1 || extent.height <= memory.ysize));
  if (extent.width > memory.pitch)
    return cuda_fail(cudaErrorInvalidPitchValue, "rows of %zu bytes exceed the pitch of %zu",
                     extent.width, memory.pitch);
  out_pitches->row = memory.pitch;
  CUDA_REQUIRE(!__builtin_mul_overflow(memory.ysize, memory.pitch, &out_pitches->slice));
  *out_start = (char *)memory.ptr + place.z * out_pitches->slice + place.y * memory.pitch + place.x;
  return cudaSuccess;
}

/* With an array on either side, the width counts its elements. */
static cudaError_t measure(const struct cudaMemcpy3DParms *given, struct cudaExtent *out_extent,
                           size_t *out_size) {
  size_t element_bytes = 0;
  const cudaArray_t arrays[] = {given->srcArray, given->dstArray};
  for (size_t i = 0; i < FERRY_COUNT(arrays); i++) {
    if (!arrays[i])
      continue;
    CUDA_TRY(cuda_handle_check(arrays[i], CUDA_ARRAY));
    CUDA_REQUIRE(!element_bytes || element_bytes == arrays[i]->element_bytes);
    element_bytes = arrays[i]->element_bytes;
  }
  *out_extent = given->extent;
  CUDA_REQUIRE(
      !__builtin_mul_overflow(given->extent.width, element_bytes ?: 1, &out_extent->width));
  CUDA_REQUIRE(!__builtin_mul_overflow(out_extent->width, out_extent->height, out_size) &&
               !__builtin_mul_overflow(*out_size, out_extent->depth, out_size));
  return cudaSuccess;
}

/* An empty copy gets no more than its size. */
static cudaError_t locate(const struct cuda_context *context, const struct cudaMemcpy3DParms *given,
                          const struct ferry_origin *origin, struct copy *out) {
  struct cudaExtent extent;
  *out = (struct copy){.row.origin = origin};
  CUDA_TRY(measure(given, &extent, &out->size));
  if (!out->size)
    return cudaSuccess;
  void *from;
  CUDA_TRY(locate_side(given->dstArray, given->dstPtr, given->dstPos, extent, &out->row.to,
                       &out->box.to));
  CUDA_TRY(
      locate_side(given->srcArray, given->srcPtr, given->srcPos, extent, &from, &out->box.from));
  out->row.from = from;
  out->row.size = extent.width;
  out->box.rows = extent.height;
  out->box.slices = extent.depth;
  out->to = place_of(out->row.to, given->kind == cudaMemcpyDeviceToHost);
  out->from = place_of(from, given->kind == cudaMemcpyHostToDevice);
  return check_kind(context, given->kind, out);
}

cudaError_t cuda_copy_run(const struct cuda_task *task, struct ferry_queue *queue) {
  struct copy copy;
  CUDA_TRY(locate(task->context, &task->params.memcpy.copyParams, &task->origin, &copy));
  return queue ? cuda_error_of(ferry_queue_copy_box(queue, &copy.row, &copy.box)) : cudaSuccess;
}

static ferry_status copy_staged(struct ferry_queue *queue, struct copy copy) {
  struct copy inward = copy;
  void *stage = ferry_alloc(copy.size, 1);
  copy.row.from = inward.row.to = stage;
  copy.box.from = inward.box.to =
      (struct ferry_pitches){copy.row.size, copy.row.size * copy.box.rows};
  ferry_status status = ferry_memory_copy_box(&inward.row, &inward.box);
  if (!status)
    status = ferry_queue_copy_box(queue, &copy.row, &copy.box);
  /* A small copy may be done already. A pending call would then hold up the stream's next one. */
  if (!ferry_queue_is_idle(queue))
    return ferry_status_first(status, ferry_queue_tidy(queue, free, stage));
  free(stage);
  return status;
}

/* A plain copy within devices follows, and is followed by, all work on each other device that it
 * touches ("Peer-to-Peer Memory Copy" in NVIDIA's guide). This waits for that work. */
static ferry_status finish_peers(const struct cuda_context *context, const struct copy *copy,
                                 bool *out_has_peer) {
  const void *sides[] = {copy->row.to, copy->row.from};
  struct ferry_allocation allocation;
  for (size_t i = 0; i < FERRY_COUNT(sides); i++)
    if (ferry_memory_find(sides[i], &allocation) && allocation.device != context->device) {
      *out_has_peer = true;
      FERRY_TRY(ferry_device_finish(allocation.device));
    }
  return NULL;
}

cudaError_t cuda_copy(struct cudaMemcpy3DParms given, cudaStream_t handle, bool async) {
  cudaStream_t stream;
  struct copy copy;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  CUDA_TRY(locate(stream->context, &given, &cuda_thread.origin, &copy));
  if (!copy.size)
    return cudaSuccess;
  if (async && stream->capture) {
    struct cuda_task task = {
        .params = {.type = cudaGraphNodeTypeMemcpy, .memcpy.copyParams = given}};
    return cuda_stream_submit(handle, &task);
  }
  CUDA_TRY(cuda_stream_order(stream));
  bool host_only = copy.to <= CUDA_PINNED && copy.from <= CUDA_PINNED;
  if (async && !host_only && copy.from == CUDA_PAGEABLE && copy.size <= MAX_STAGED_BYTES)
    return cuda_stream_end(stream, copy_staged(stream->queue, copy));
  bool on_devices = copy.to == CUDA_DEVICE && copy.from == CUDA_DEVICE, has_peer = false;
  if (on_devices && !async && !handle)
    CUDA_TRY(cuda_error_of(finish_peers(stream->context, &copy, &has_peer)));
  bool waits = !on_devices || has_peer;
  if (async)
    waits = host_only || copy.to == CUDA_PAGEABLE || copy.from == CUDA_PAGEABLE;
  if (!waits)
    return cuda_stream_end(stream, ferry_queue_copy_box(stream->queue, &copy.row, &copy.box));
  CUDA_TRY(cuda_error_of(ferry_queue_finish(stream->queue)));
  return cuda_error_of(ferry_memory_copy_box(&copy.row, &copy.box));
}

struct cudaMemcpy3DParms cuda_copy_2d(void *to, size_t to_pitch, const void *from,
                                      size_t from_pitch, size_t width, size_t height,
                                      enum cudaMemcpyKind kind) {
  return (struct cudaMemcpy3DParms){.dstPtr = {to, to_pitch, width, height},
                                    .srcPtr = {(void *)from, from_pitch, width, height},
                                    .extent = {width, height, 1},
                                    .kind = kind};
}

static cudaError_t copy_1d(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                           cudaStream_t stream, bool async) {
  return cuda_copy(cuda_copy_2d(to, size, from, size, size, 1, kind), stream, async);
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *copy, cudaStream_t stream, bool async) {
  CUDA_REQUIRE(copy);
  return cuda_copy(*copy, stream, async);
}

/* Without a stream it follows, and is followed by, all work on both devices. */
static cudaError_t copy_peer_3d(const struct cudaMemcpy3DPeerParms *given,
                                const cudaStream_t *stream) {
  CUDA_REQUIRE(given);
  struct cuda_context *target, *source;
  CUDA_TRY(cuda_context_at(given->dstDevice, &target));
  CUDA_TRY(cuda_context_at(given->srcDevice, &source));
  struct cudaMemcpy3DParms copy = {given->srcArray, given->srcPos,           given->srcPtr,
                                   given->dstArray, given->dstPos,           given->dstPtr,
                                   given->extent,   cudaMemcpyDeviceToDevice};
  if (stream)
    return cuda_copy(copy, *stream, true);
  CUDA_TRY(
      cuda_error_of(ferry_device_finish(target->device) ?: ferry_device_finish(source->device)));
  CUDA_TRY(cuda_copy(copy, NULL, false));
  return cuda_stream_finish(NULL);
}

static cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device,
                             size_t size, const cudaStream_t *stream) {
  struct cudaMemcpy3DPeerParms copy = {.dstPtr = {to, size, size, 1},
                                       .dstDevice = to_device,
                                       .srcPtr = {(void *)from, size, size, 1},
                                       .srcDevice = from_device,
                                       .extent = {size, 1, 1}};
  return copy_peer_3d(&copy, stream);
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
                    cuda_copy(cuda_copy_2d(to, to_pitch, from, from_pitch, width, height, kind),
                              NULL, false))
CUDA_STREAM_FORWARD(Memcpy2DAsync, (COPY_2D, cudaStream_t stream),
                    cuda_copy(cuda_copy_2d(to, to_pitch, from, from_pitch, width, height, kind),
                              stream, true))
CUDA_STREAM_FORWARD(Memcpy3D, (const struct cudaMemcpy3DParms *copy), copy_3d(copy, NULL, false))
CUDA_STREAM_FORWARD(Memcpy3DAsync, (const struct cudaMemcpy3DParms *copy, cudaStream_t stream),
                    copy_3d(copy, stream, true))
CUDA_STREAM_FORWARD(MemcpyPeer, (COPY_PEER),
                    copy_peer(to, to_device, from, from_device, size, NULL))
CUDA_STREAM_FORWARD(MemcpyPeerAsync, (COPY_PEER, cudaStream_t stream),
                    copy_peer(to, to_device, from, from_device, size, &stream))
CUDA_STREAM_FORWARD(Memcpy3DPeer, (const struct cudaMemcpy3DPeerParms *copy),
                    copy_peer_3d(copy, NULL))
CUDA_STREAM_FORWARD(Memcpy3DPeerAsync,
                    (const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream),
                    copy_peer_3d(copy, &stream))

static cudaError_t copy_in_order(void *to, const void *from, size_t size,
                                 enum cudaMemcpySrcAccessOrder order, cudaStream_t handle) {
  CUDA_REQUIRE(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  CUDA_TRY(cuda_stream_end(stream,
                           ferry_queue_copy(stream->queue, to, from, size, &cuda_thread.origin)));
  return order == cudaMemcpySrcAccessOrderDuringApiCall ? cuda_stream_finish(handle) : cudaSuccess;
}

/* Each set of attributes holds from its start up to that of the next. */
CUDA_STREAM_CALL(MemcpyBatchAsync,
                 (void **to, void **from, size_t *sizes, size_t count,
                  struct cudaMemcpyAttributes *attributes, size_t *starts, size_t attribute_count,
                  size_t *out_failed, cudaStream_t stream),
                 (to, from, sizes, count, attributes, starts, attribute_count, out_failed,
                  stream)) {
  if (out_failed)
    *out_failed = SIZE_MAX;
  CUDA_REQUIRE(to && from && sizes && attributes && starts && attribute_count && starts[0] == 0);
  for (size_t i = 0, set = 0; i < count; i++) {
    while (set + 1 < attribute_count && starts[set + 1] <= i)
      set++;
    cudaError_t error =
        copy_in_order(to[i], from[i], sizes[i], attributes[set].srcAccessOrder, stream);
    if (error && out_failed)
      *out_failed = i;
    CUDA_TRY(error);
  }
  return cudaSuccess;
}

/* One side of a copy in a batch, as cudaMemcpy3D takes it. `element` is in bytes. */
static cudaError_t read_operand(const struct cudaMemcpy3DOperand *operand, struct cudaExtent extent,
                                size_t element, cudaArray_t *out_array, struct cudaPos *out_place,
                                struct cudaPitchedPtr *out_memory) {
  if (operand->type == cudaMemcpyOperandTypeArray) {
    struct cudaOffset3D offset = operand->op.array.offset;
    *out_array = operand->op.array.array;
    *out_place = (struct cudaPos){offset.x, offset.y, offset.z};
    return cudaSuccess;
  }
  CUDA_REQUIRE(operand->type == cudaMemcpyOperandTypePointer);
  size_t row = operand->op.ptr.rowLength ?: extent.width;
  size_t height = operand->op.ptr.layerHeight ?: extent.height;
  CUDA_REQUIRE(row >= extent.width && height >= extent.height);
  *out_memory = (struct cudaPitchedPtr){operand->op.ptr.ptr, row * element, row, height};
  return cudaSuccess;
}

static cudaError_t copy_box_in_order(const struct cudaMemcpy3DBatchOp *given, cudaStream_t stream) {
  enum cudaMemcpySrcAccessOrder order = given->srcAccessOrder;
  struct cudaExtent extent = given->extent;
  CUDA_REQUIRE(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny);
  CUDA_REQUIRE(extent.width && extent.height && extent.depth);
  const struct cudaMemcpy3DOperand *side =
      given->src.type == cudaMemcpyOperandTypeArray ? &given->src : &given->dst;
  size_t element = 1;
  if (side->type == cudaMemcpyOperandTypeArray) {
    CUDA_TRY(cuda_handle_check(side->op.array.array, CUDA_ARRAY));
    element = side->op.array.array->element_bytes;
  }
  struct cudaMemcpy3DParms copy = {.extent = extent, .kind = cudaMemcpyDefault};
  CUDA_TRY(read_operand(&given->src, extent, element, &copy.srcArray, &copy.srcPos, &copy.srcPtr));
  CUDA_TRY(read_operand(&given->dst, extent, element, &copy.dstArray, &copy.dstPos, &copy.dstPtr));
  /* An ordinary copy may read pageable memory at once, before the stream has got that far. */
  if (order == cudaMemcpySrcAccessOrderStream && !copy.srcArray &&
      cuda_place_of(copy.srcPtr.ptr) == CUDA_PAGEABLE)
    CUDA_TRY(cuda_stream_finish(stream));
  CUDA_TRY(cuda_copy(copy, stream, true));
  return order == cudaMemcpySrcAccessOrderDuringApiCall ? cuda_stream_finish(stream) : cudaSuccess;
}

CUDA_STREAM_CALL(Memcpy3DBatchAsync,
                 (size_t count, struct cudaMemcpy3DBatchOp *copies, size_t *out_failed,
                  unsigned long long flags, cudaStream_t stream),
                 (count, copies, out_failed, flags, stream)) {
  if (out_failed)
    *out_failed = SIZE_MAX;
  CUDA_REQUIRE(count && copies && !flags);
  for (size_t i = 0; i < count; i++) {
    cudaError_t error = copy_box_in_order(&copies[i], stream);
    if (error && out_failed)
      *out_failed = i;
    CUDA_TRY(error);
  }
  return cudaSuccess;
}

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

cudaError_t cuda_symbol_part(const void *symbol, size_t offset, size_t size,
                             enum cudaMemcpyKind kind, enum cudaMemcpyKind usual,
                             void **out_address) {
  struct cuda_instance variable;
  CUDA_TRY(find_variable(symbol, &variable));
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return cuda_fail(cudaErrorInvalidMemcpyDirection, "a symbol is on the device");
  CUDA_REQUIRE(offset <= variable.size && size <= variable.size - offset);
  *out_address = (char *)variable.address + offset;
  return cudaSuccess;
}

static cudaError_t copy_symbol(const void *symbol, const void *other, size_t size, size_t offset,
                               enum cudaMemcpyKind kind, enum cudaMemcpyKind usual,
                               cudaStream_t stream, bool async) {
  void *part;
  CUDA_TRY(cuda_symbol_part(symbol, offset, size, kind, usual, &part));
  if (usual == cudaMemcpyHostToDevice)
    return copy_1d(part, other, size, kind, stream, async);
  return copy_1d((void *)other, part, size, kind, stream, async);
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
