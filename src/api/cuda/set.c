/* Setting memory to a value. The host waits only for a set of its own memory that is not Async. */
#include "api/cuda/copy.h"
#include "api/cuda/internal.h"
#include "api/cuda/stream.h"

/* Slices are `slice_rows` rows apart. With a null queue it only checks. */
static cudaError_t fill(const struct cuda_task *task, size_t slices, size_t slice_rows,
                        struct ferry_queue *queue) {
  const struct cudaMemsetParamsV2 *set = &task->params.memset;
  CUDA_REQUIRE(set->elementSize == 1 || set->elementSize == 2 || set->elementSize == 4);
  CUDA_REQUIRE(set->dst && (uintptr_t)set->dst % set->elementSize == 0 && set->height);
  struct ferry_fill row = {.to = set->dst,
                           .pattern = &set->value,
                           .pattern_size = set->elementSize,
                           .origin = &task->origin};
  struct ferry_box box = {.rows = set->height, .slices = slices, .to.row = set->pitch};
  CUDA_REQUIRE(!__builtin_mul_overflow(set->width, set->elementSize, &row.size));
  CUDA_REQUIRE(!__builtin_mul_overflow(set->pitch, slice_rows, &box.to.slice));
  CUDA_REQUIRE((set->height == 1 && slices == 1) || row.size <= set->pitch);
  CUDA_REQUIRE(slices == 1 || set->height <= slice_rows);
  CUDA_TRY(cuda_check_on_device(task->context, cuda_place_of(set->dst), "destination"));
  return queue ? cuda_error_of(ferry_queue_fill_box(queue, &row, &box)) : cudaSuccess;
}

cudaError_t cuda_set_run(const struct cuda_task *task, struct ferry_queue *queue) {
  return fill(task, 1, 1, queue);
}

static cudaError_t set_box(struct cudaMemsetParamsV2 set, size_t slices, size_t slice_rows,
                           cudaStream_t handle, bool async) {
  if (!set.width || !set.height || !slices)
    return cudaSuccess;
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  struct cuda_task task = {.params = {.type = cudaGraphNodeTypeMemset, .memset = set},
                           .context = stream->context,
                           .origin = cuda_thread.origin};
  if (async && stream->capture) {
    /* A node sets one slice. */
    CUDA_TRY(fill(&task, slices, slice_rows, NULL));
    for (size_t slice = 0; slice < slices; slice++) {
      task.params.memset.dst = (char *)set.dst + slice * slice_rows * set.pitch;
      CUDA_TRY(cuda_stream_submit(handle, &task));
    }
    return cudaSuccess;
  }
  CUDA_TRY(cuda_stream_order(stream));
  CUDA_TRY(fill(&task, slices, slice_rows, stream->queue));
  cuda_stream_end(stream, NULL);
  return async || cuda_place_of(set.dst) == CUDA_DEVICE ? cudaSuccess : cuda_stream_finish(handle);
}

cudaError_t __ferry_cuda_set(const struct cudaMemsetParamsV2 *set, cudaStream_t stream,
                             bool async) {
  CUDA_INTERNAL("setting memory", NULL, set_box(*set, 1, 1, stream, async));
}

static cudaError_t set_3d(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                          cudaStream_t stream, bool async) {
  CUDA_REQUIRE(extent.width <= to.pitch);
  struct cudaMemsetParamsV2 set = {to.ptr, to.pitch,     (unsigned char)byte,
                                   1,      extent.width, extent.height};
  return set_box(set, extent.depth, to.ysize, stream, async);
}

static cudaError_t set_2d(void *to, size_t pitch, int byte, size_t width, size_t height,
                          cudaStream_t stream, bool async) {
  return set_3d(make_cudaPitchedPtr(to, pitch, width, height), byte,
                make_cudaExtent(width, height, 1), stream, async);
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

#define SET_ELEMENTS(bits, type)                                                                   \
  CUDA_STREAM_ENTRY(hipMemsetD##bits, (void *to, type value, size_t count),                        \
                    set_box((struct cudaMemsetParamsV2){to, 0, value, sizeof value, count, 1}, 1,  \
                            1, NULL, false))                                                       \
  CUDA_STREAM_ENTRY(hipMemsetD##bits##Async,                                                       \
                    (void *to, type value, size_t count, cudaStream_t stream),                     \
                    set_box((struct cudaMemsetParamsV2){to, 0, value, sizeof value, count, 1}, 1,  \
                            1, stream, true))
SET_ELEMENTS(8, unsigned char)
SET_ELEMENTS(16, unsigned short)
SET_ELEMENTS(32, int)
