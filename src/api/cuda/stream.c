#include "api/cuda/stream.h"
#include "api/cuda/capture.h"
#include "api/cuda/handles.h"

#include <stdlib.h>

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

/* The functions from here to `reap` are called with the context's lock held. */

static ferry_status create(struct cuda_context *context, unsigned flags, cudaStream_t *out_stream) {
  static _Atomic unsigned long long last_id;
  struct ferry_queue *queue;
  FERRY_TRY(ferry_queue_create(context->device, 0, &queue));
  cudaStream_t stream = ferry_alloc(1, sizeof *stream);
  *stream = (struct CUstream_st){.context = context,
                                 .is_legacy = out_stream == &context->legacy,
                                 .queue = queue,
                                 .flags = flags,
                                 .id = ++last_id,
                                 .index = context->streams.count};
  FERRY_PUSH(&context->streams, stream);
  cuda_handle_add(stream, CUDA_STREAM);
  *out_stream = stream;
  return NULL;
}

static ferry_status follow_blocking_streams(struct cuda_context *context) {
  while (context->ahead.count) {
    cudaStream_t other = context->ahead.items[--context->ahead.count];
    other->ahead = false;
    FERRY_TRY(ferry_queue_follow(context->legacy->queue, other->queue));
  }
  return NULL;
}

static ferry_status follow_legacy(cudaStream_t stream) {
  cudaStream_t legacy = stream->context->legacy;
  if (!legacy || stream->legacy_followed == legacy->added)
    return NULL;
  stream->legacy_followed = legacy->added;
  return ferry_queue_follow(stream->queue, legacy->queue);
}

/* The stream's work goes on, and the default stream still follows it. */
static void retire(cudaStream_t stream) {
  struct cuda_context *context = stream->context;
  cuda_handle_remove(stream);
  cudaStream_t last = context->streams.items[--context->streams.count];
  context->streams.items[stream->index] = last;
  last->index = stream->index;
  FERRY_PUSH(&context->retired, stream);
}

typedef FERRY_LIST(cudaStream_t) stream_list;

static void take_retired(struct cuda_context *context, bool also_busy, stream_list *out_taken) {
  for (size_t i = context->retired.count; i--;) {
    cudaStream_t stream = context->retired.items[i];
    if (!also_busy && !ferry_queue_is_idle(stream->queue))
      continue;
    context->retired.items[i] = context->retired.items[--context->retired.count];
    for (size_t at = context->ahead.count; stream->ahead && at--;)
      if (context->ahead.items[at] == stream) {
        context->ahead.items[at] = context->ahead.items[--context->ahead.count];
        stream->ahead = false;
      }
    FERRY_PUSH(out_taken, stream);
  }
}

/* Releases the lock, and destroys the retired streams that have finished, or waits for all. */
static ferry_status reap(struct cuda_context *context, bool also_busy) {
  stream_list taken = {0};
  take_retired(context, also_busy, &taken);
  pthread_mutex_unlock(&context->lock);
  ferry_status status = NULL;
  for (size_t i = 0; i < taken.count; i++) {
    cuda_capture_leave(taken.items[i]);
    status = ferry_status_first(status, ferry_queue_destroy(taken.items[i]->queue));
    free(taken.items[i]->attributes.items);
    free(taken.items[i]);
  }
  free(taken.items);
  return status;
}

void cuda_streams_destroy_all(struct cuda_context *context) {
  pthread_mutex_lock(&context->lock);
  while (context->streams.count)
    retire(context->streams.items[0]);
  context->legacy = context->for_graphs = NULL;
  ferry_table_free(&context->thread_streams);
  ferry_status_free(reap(context, true));
}

static pthread_key_t thread_exit_key;

static void destroy_threads_streams(void *thread) {
  if (!ferry_process_enter())
    return;
  struct cuda_context *context;
  int count;
  cuda_context_count(&count);
  for (int i = 0; i < count && !cuda_context_at(i, &context); i++) {
    pthread_mutex_lock(&context->lock);
    cudaStream_t stream = ferry_table_get(&context->thread_streams, &thread, sizeof thread);
    ferry_table_remove(&context->thread_streams, &thread, sizeof thread);
    if (stream)
      retire(stream);
    ferry_status_free(reap(context, false));
  }
  ferry_process_leave();
}

static void create_thread_exit_key(void) {
  pthread_key_create(&thread_exit_key, destroy_threads_streams);
}

/* The caller holds the context's lock. */
static ferry_status find_threads_stream(struct cuda_context *context, cudaStream_t *out_stream) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  void *thread = &cuda_thread;
  *out_stream = ferry_table_get(&context->thread_streams, &thread, sizeof thread);
  if (*out_stream)
    return NULL;
  FERRY_TRY(create(context, cudaStreamDefault, out_stream));
  ferry_table_put(&context->thread_streams, &thread, sizeof thread, *out_stream);
  pthread_once(&once, create_thread_exit_key);
  pthread_setspecific(thread_exit_key, thread);
  return NULL;
}

bool cuda_stream_is_legacy(cudaStream_t handle) {
  return handle ? handle == cudaStreamLegacy : !cuda_thread.per_thread;
}

cudaError_t cuda_stream_find(cudaStream_t handle, cudaStream_t *out_stream) {
  *out_stream = handle;
  if (handle && handle != cudaStreamLegacy && handle != cudaStreamPerThread)
    return cuda_handle_check(handle, CUDA_STREAM);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  ferry_status status = NULL;
  pthread_mutex_lock(&context->lock);
  if (cuda_stream_is_legacy(handle)) {
    if (!context->legacy)
      status = create(context, cudaStreamDefault, &context->legacy);
    *out_stream = context->legacy;
  } else {
    status = find_threads_stream(context, out_stream);
  }
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

cudaError_t cuda_stream_for_graphs(struct cuda_context *context, cudaStream_t *out_stream) {
  ferry_status status = NULL;
  pthread_mutex_lock(&context->lock);
  if (!context->for_graphs)
    status = create(context, cudaStreamNonBlocking, &context->for_graphs);
  *out_stream = context->for_graphs;
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

cudaError_t cuda_stream_order(cudaStream_t stream) {
  CUDA_TRY(cuda_capture_forbid_in(stream));
  if (stream->flags & cudaStreamNonBlocking)
    return cudaSuccess;
  struct cuda_context *context = stream->context;
  pthread_mutex_lock(&context->lock);
  ferry_status status =
      stream->is_legacy ? follow_blocking_streams(context) : follow_legacy(stream);
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

cudaError_t cuda_stream_begin(cudaStream_t handle, cudaStream_t *out_stream) {
  CUDA_TRY(cuda_stream_find(handle, out_stream));
  return cuda_stream_order(*out_stream);
}

cudaError_t cuda_stream_end(cudaStream_t stream, ferry_status status) {
  struct cuda_context *context = stream->context;
  stream->added++;
  if (stream->flags & cudaStreamNonBlocking || stream->is_legacy || stream->ahead)
    return cuda_error_of(status);
  pthread_mutex_lock(&context->lock);
  if (!stream->ahead) {
    FERRY_PUSH(&context->ahead, stream);
    stream->ahead = true;
  }
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

cudaError_t cuda_stream_submit(cudaStream_t handle, struct cuda_task *task) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  if (task->context && task->context != stream->context)
    return cuda_fail(cudaErrorInvalidResourceHandle, "the stream is of device %d, not of %d",
                     stream->context->ordinal, task->context->ordinal);
  task->context = stream->context;
  task->origin = cuda_thread.origin;
  if (stream->capture)
    return cuda_capture_add(stream, task);
  CUDA_TRY(cuda_stream_order(stream));
  cudaError_t error = cuda_task_run(task, stream->queue);
  cuda_stream_end(stream, NULL);
  return error;
}

static cudaError_t finish(cudaStream_t stream) {
  return cuda_error_of(ferry_queue_finish(stream->queue));
}

cudaError_t cuda_stream_finish(cudaStream_t handle) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  return finish(stream);
}

/* Only the default stream's state includes that of others. */
static cudaError_t find_for_wait(cudaStream_t handle, cudaStream_t *out_stream) {
  if (cuda_stream_is_legacy(handle))
    return cuda_stream_begin(handle, out_stream);
  CUDA_TRY(cuda_stream_find(handle, out_stream));
  return cuda_capture_forbid_in(*out_stream);
}

CUDA_STREAM_CALL(StreamSynchronize, (cudaStream_t handle), (handle)) {
  cudaStream_t stream;
  CUDA_TRY(find_for_wait(handle, &stream));
  return finish(stream);
}

CUDA_STREAM_CALL(StreamQuery, (cudaStream_t handle), (handle)) {
  cudaStream_t stream;
  bool done;
  CUDA_TRY(find_for_wait(handle, &stream));
  CUDA_TRY(cuda_error_of(ferry_queue_poll(stream->queue, &done)
                             ?: ferry_device_fault(stream->context->device)));
  return done ? cudaSuccess : cudaErrorNotReady;
}

static int clamp_priority(int priority) {
  return FERRY_MIN(FERRY_MAX(priority, GREATEST_PRIORITY), LEAST_PRIORITY);
}

/* A priority is a hint, which is kept for the program to read back. */
CUDA_CALL(StreamCreateWithPriority, (cudaStream_t * out_stream, unsigned flags, int priority),
          (out_stream, flags, priority)) {
  CUDA_REQUIRE(out_stream && flags <= cudaStreamNonBlocking);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  pthread_mutex_lock(&context->lock);
  ferry_status status = create(context, flags, out_stream);
  if (!status)
    (*out_stream)->priority = clamp_priority(priority);
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

CUDA_FORWARD(StreamCreate, (cudaStream_t * out_stream),
             do_StreamCreateWithPriority(out_stream, 0, 0))
CUDA_FORWARD(StreamCreateWithFlags, (cudaStream_t * out_stream, unsigned flags),
             do_StreamCreateWithPriority(out_stream, flags, 0))

CUDA_CALL(DeviceGetStreamPriorityRange, (int *out_least, int *out_greatest),
          (out_least, out_greatest)) {
  if (out_least)
    *out_least = LEAST_PRIORITY;
  if (out_greatest)
    *out_greatest = GREATEST_PRIORITY;
  return cudaSuccess;
}

#define STREAM_GETTER(name, type, value)                                                           \
  CUDA_STREAM_CALL(name, (cudaStream_t handle, type * out_value), (handle, out_value)) {           \
    cudaStream_t stream;                                                                           \
    CUDA_REQUIRE(out_value);                                                                       \
    CUDA_TRY(cuda_stream_find(handle, &stream));                                                   \
    *out_value = value;                                                                            \
    return cudaSuccess;                                                                            \
  }
STREAM_GETTER(StreamGetFlags, unsigned, stream->flags)
STREAM_GETTER(StreamGetPriority, int, stream->priority)
STREAM_GETTER(StreamGetId, unsigned long long, stream->id)
STREAM_GETTER(StreamGetDevice, int, stream->context->ordinal)

CUDA_CALL(StreamDestroy, (cudaStream_t stream), (stream)) {
  CUDA_TRY(cuda_handle_check(stream, CUDA_STREAM));
  struct cuda_context *context = stream->context;
  pthread_mutex_lock(&context->lock);
  retire(stream);
  return cuda_error_of(reap(context, false));
}

static bool is_stream_attribute(cudaStreamAttrID id) {
  return id == cudaStreamAttributeAccessPolicyWindow ||
         id == cudaStreamAttributeSynchronizationPolicy || id == cudaStreamAttributePriority ||
         id == cudaStreamAttributeMemSyncDomain || id == cudaStreamAttributeMemSyncDomainMap;
}

/* A stream's attributes are all hints, which are kept for the program to read back. */
CUDA_STREAM_CALL(StreamSetAttribute,
                 (cudaStream_t handle, cudaStreamAttrID id, const cudaStreamAttrValue *value),
                 (handle, id, value)) {
  CUDA_REQUIRE(value && is_stream_attribute(id));
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  pthread_mutex_lock(&stream->context->lock);
  if (id == cudaStreamAttributePriority)
    stream->priority = clamp_priority(value->priority);
  else
    cuda_attributes_set(&stream->attributes, id, value);
  pthread_mutex_unlock(&stream->context->lock);
  return cudaSuccess;
}

CUDA_STREAM_CALL(StreamGetAttribute,
                 (cudaStream_t handle, cudaStreamAttrID id, cudaStreamAttrValue *out_value),
                 (handle, id, out_value)) {
  CUDA_REQUIRE(out_value && is_stream_attribute(id));
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_find(handle, &stream));
  pthread_mutex_lock(&stream->context->lock);
  *out_value = cuda_attributes_get(&stream->attributes, id);
  if (id == cudaStreamAttributePriority)
    out_value->priority = stream->priority;
  pthread_mutex_unlock(&stream->context->lock);
  return cudaSuccess;
}

CUDA_STREAM_CALL(StreamCopyAttributes, (cudaStream_t to, cudaStream_t from), (to, from)) {
  for (cudaStreamAttrID id = 0; id <= cudaStreamAttributeMemSyncDomain; id++) {
    cudaStreamAttrValue value;
    if (!is_stream_attribute(id))
      continue;
    CUDA_TRY(do_StreamGetAttribute(from, id, &value));
    CUDA_TRY(do_StreamSetAttribute(to, id, &value));
  }
  return cudaSuccess;
}
