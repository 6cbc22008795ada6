#include "api/cuda/stream.h"
#include "api/cuda/handles.h"

#include <stdlib.h>

/* The caller holds the context's lock. */
static ferry_status create(struct cuda_context *context, unsigned flags, cudaStream_t *out_stream) {
  struct ferry_queue *queue;
  FERRY_TRY(ferry_queue_create(context->device, 0, &queue));
  cudaStream_t stream = ferry_alloc(1, sizeof *stream);
  *stream = (struct CUstream_st){.context = context, .queue = queue, .flags = flags};
  FERRY_PUSH(&context->streams, stream);
  cuda_handle_add(stream, CUDA_STREAM);
  *out_stream = stream;
  return NULL;
}

/* Takes a stream that has left its context's list. */
static ferry_status destroy(cudaStream_t stream) {
  cuda_handle_remove(stream);
  ferry_status status = ferry_queue_destroy(stream->queue);
  free(stream);
  return status;
}

/* Destroys the context's streams that `owner` uses as cudaStreamPerThread, or with null all. */
static void destroy_owned(struct cuda_context *context, const struct cuda_thread *owner) {
  FERRY_LIST(cudaStream_t) taken = {0};
  pthread_mutex_lock(&context->lock);
  for (size_t i = context->streams.count; i--;)
    if (!owner || context->streams.items[i]->owner == owner) {
      FERRY_PUSH(&taken, context->streams.items[i]);
      context->streams.items[i] = context->streams.items[--context->streams.count];
    }
  if (!owner)
    context->legacy = NULL;
  pthread_mutex_unlock(&context->lock);
  for (size_t i = 0; i < taken.count; i++)
    ferry_status_free(destroy(taken.items[i]));
  free(taken.items);
}

void cuda_streams_destroy_all(struct cuda_context *context) { destroy_owned(context, NULL); }

static pthread_key_t thread_exit_key;

static void destroy_threads_streams(void *owner) {
  struct cuda_context *context;
  int count;
  cuda_context_count(&count);
  for (int i = 0; i < count && !cuda_context_at(i, &context); i++)
    destroy_owned(context, owner);
}

static void create_thread_exit_key(void) {
  pthread_key_create(&thread_exit_key, destroy_threads_streams);
}

/* The caller holds the context's lock. */
static ferry_status find_threads_stream(struct cuda_context *context, cudaStream_t *out_stream) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  for (size_t i = 0; i < context->streams.count; i++)
    if ((*out_stream = context->streams.items[i])->owner == &cuda_thread)
      return NULL;
  FERRY_TRY(create(context, cudaStreamDefault, out_stream));
  (*out_stream)->owner = &cuda_thread;
  pthread_once(&once, create_thread_exit_key);
  pthread_setspecific(thread_exit_key, &cuda_thread);
  return NULL;
}

static bool is_special(cudaStream_t handle) {
  return !handle || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
}

cudaError_t cuda_stream_find(cudaStream_t handle, cudaStream_t *out_stream) {
  if (!is_special(handle))
    return cuda_handle_check(*out_stream = handle, CUDA_STREAM);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  ferry_status status = NULL;
  pthread_mutex_lock(&context->lock);
  if (handle == cudaStreamPerThread)
    status = find_threads_stream(context, out_stream);
  else if (context->legacy || !(status = create(context, cudaStreamDefault, &context->legacy)))
    *out_stream = context->legacy;
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

/* Makes `stream` wait for the work of `other` beyond the first `*awaited` pieces. */
static ferry_status follow(cudaStream_t stream, cudaStream_t other, uint64_t *awaited) {
  uint64_t added = other->added;
  if (added == *awaited)
    return NULL;
  struct ferry_event *event;
  FERRY_TRY(ferry_queue_record(other->queue, &event));
  ferry_status status = ferry_queue_await(stream->queue, event);
  ferry_event_release(event);
  *awaited = added;
  return status;
}

cudaError_t cuda_stream_begin(cudaStream_t handle, cudaStream_t *out_stream) {
  CUDA_TRY(cuda_stream_find(handle, out_stream));
  cudaStream_t stream = *out_stream;
  if (stream->flags & cudaStreamNonBlocking)
    return cudaSuccess;
  struct cuda_context *context = stream->context;
  ferry_status status = NULL;
  pthread_mutex_lock(&context->lock);
  if (stream == context->legacy) {
    for (size_t i = 0; i < context->streams.count && !status; i++) {
      cudaStream_t other = context->streams.items[i];
      if (other != stream && !(other->flags & cudaStreamNonBlocking))
        status = follow(stream, other, &other->awaited_by_legacy);
    }
  } else if (context->legacy) {
    status = follow(stream, context->legacy, &stream->legacy_awaited);
  }
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

cudaError_t cuda_stream_end(cudaStream_t stream, ferry_status status) {
  stream->added++;
  return cuda_error_of(status);
}

static cudaError_t finish(cudaStream_t stream) {
  return cuda_error_of(ferry_queue_finish(stream->queue)
                           ?: ferry_device_fault(stream->context->device));
}

cudaError_t cuda_stream_finish(cudaStream_t handle) {
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  return finish(stream);
}

/* Only the default stream's state includes that of others. */
static cudaError_t find_for_wait(cudaStream_t handle, cudaStream_t *out_stream) {
  return !handle || handle == cudaStreamLegacy ? cuda_stream_begin(handle, out_stream)
                                               : cuda_stream_find(handle, out_stream);
}

CUDA_CALL(StreamSynchronize, (cudaStream_t handle), (handle)) {
  cudaStream_t stream;
  CUDA_TRY(find_for_wait(handle, &stream));
  return finish(stream);
}

CUDA_CALL(StreamQuery, (cudaStream_t handle), (handle)) {
  cudaStream_t stream;
  bool done;
  CUDA_TRY(find_for_wait(handle, &stream));
  CUDA_TRY(cuda_error_of(ferry_queue_poll(stream->queue, &done)
                             ?: ferry_device_fault(stream->context->device)));
  return done ? cudaSuccess : cudaErrorNotReady;
}

CUDA_CALL(StreamCreateWithFlags, (cudaStream_t * out_stream, unsigned flags), (out_stream, flags)) {
  CUDA_REQUIRE(out_stream && flags <= cudaStreamNonBlocking);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  pthread_mutex_lock(&context->lock);
  ferry_status status = create(context, flags, out_stream);
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(status);
}

CUDA_FORWARD(StreamCreate, (cudaStream_t * out_stream), do_StreamCreateWithFlags(out_stream, 0))

/* There is one priority, and CUDA clamps any other to the range. */
CUDA_FORWARD(StreamCreateWithPriority, (cudaStream_t * out_stream, unsigned flags, int priority),
             ((void)priority, do_StreamCreateWithFlags(out_stream, flags)))

CUDA_CALL(DeviceGetStreamPriorityRange, (int *out_least, int *out_greatest),
          (out_least, out_greatest)) {
  if (out_least)
    *out_least = 0;
  if (out_greatest)
    *out_greatest = 0;
  return cudaSuccess;
}

#define STREAM_GETTER(name, type, value)                                                           \
  CUDA_CALL(name, (cudaStream_t handle, type * out_value), (handle, out_value)) {                  \
    cudaStream_t stream;                                                                           \
    CUDA_REQUIRE(out_value);                                                                       \
    CUDA_TRY(cuda_stream_find(handle, &stream));                                                   \
    *out_value = value;                                                                            \
    return cudaSuccess;                                                                            \
  }
STREAM_GETTER(StreamGetFlags, unsigned, stream->flags)
STREAM_GETTER(StreamGetPriority, int, 0)
STREAM_GETTER(StreamGetDevice, int, stream->context->ordinal)

CUDA_CALL(StreamDestroy, (cudaStream_t stream), (stream)) {
  CUDA_TRY(cuda_handle_check(stream, CUDA_STREAM));
  struct cuda_context *context = stream->context;
  pthread_mutex_lock(&context->lock);
  for (size_t i = 0; i < context->streams.count; i++)
    if (context->streams.items[i] == stream)
      context->streams.items[i] = context->streams.items[--context->streams.count];
  pthread_mutex_unlock(&context->lock);
  return cuda_error_of(destroy(stream));
}

struct callback {
  struct ferry_device *device;
  cudaStream_t handle;
  cudaStreamCallback_t with_status; /* or else */
  cudaHostFn_t unless_stopped;
  void *data;
};

static void run_callback(void *argument) {
  struct callback callback = *(struct callback *)argument;
  free(argument);
  /* This thread may be inside a call that waits for the stream. */
  struct cuda_thread waiting = cuda_thread;
  cuda_thread.on_behalf = false;
  cuda_enter("a stream's callback", NULL);
  cudaError_t fault = cuda_error_of(ferry_device_fault(callback.device));
  if (callback.with_status)
    callback.with_status(callback.handle, fault, callback.data);
  else if (!fault)
    callback.unless_stopped(callback.data);
  cuda_thread = waiting;
}

static cudaError_t add_callback(struct callback callback, unsigned flags) {
  CUDA_REQUIRE((callback.with_status || callback.unless_stopped) && flags == 0);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(callback.handle, &stream));
  callback.device = stream->context->device;
  struct callback *copy = ferry_alloc(1, sizeof *copy);
  *copy = callback;
  ferry_status status = ferry_queue_call(stream->queue, run_callback, copy);
  if (status)
    free(copy);
  return cuda_stream_end(stream, status);
}

CUDA_FORWARD(StreamAddCallback,
             (cudaStream_t handle, cudaStreamCallback_t function, void *data, unsigned flags),
             add_callback((struct callback){NULL, handle, function, NULL, data}, flags))
CUDA_FORWARD(LaunchHostFunc, (cudaStream_t handle, cudaHostFn_t function, void *data),
             add_callback((struct callback){NULL, handle, NULL, function, data}, 0))
