/* Events. One stands for the point at which it was last recorded. */
#include "api/cuda/handles.h"
#include "api/cuda/stream.h"

#include <stdlib.h>

struct CUevent_st {
  struct cuda_context *context;
  unsigned flags;
  struct ferry_event *point; /* null until recorded; under the context's lock */
};

CUDA_CALL(EventCreateWithFlags, (cudaEvent_t * out_event, unsigned flags), (out_event, flags)) {
  CUDA_REQUIRE(out_event && flags <= (cudaEventBlockingSync | cudaEventDisableTiming));
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  cudaEvent_t event = ferry_alloc(1, sizeof *event);
  *event = (struct CUevent_st){.context = context, .flags = flags};
  cuda_handle_add(event, CUDA_EVENT);
  pthread_mutex_lock(&context->lock);
  ferry_table_put(&context->events, &event, sizeof event, event);
  pthread_mutex_unlock(&context->lock);
  *out_event = event;
  return cudaSuccess;
}

CUDA_FORWARD(EventCreate, (cudaEvent_t * out_event), do_EventCreateWithFlags(out_event, 0))

static void destroy(cudaEvent_t event) {
  cuda_handle_remove(event);
  if (event->point)
    ferry_event_release(event->point);
  free(event);
}

CUDA_CALL(EventDestroy, (cudaEvent_t event), (event)) {
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  pthread_mutex_lock(&event->context->lock);
  ferry_table_remove(&event->context->events, &event, sizeof event);
  pthread_mutex_unlock(&event->context->lock);
  destroy(event);
  return cudaSuccess;
}

void cuda_events_destroy_all(struct cuda_context *context) {
  struct ferry_table events = cuda_context_take(context, &context->events);
  for (size_t i = 0; i < events.capacity; i++)
    if (events.slots[i].key)
      destroy(events.slots[i].value);
  ferry_table_free(&events);
}

CUDA_STREAM_CALL(EventRecord, (cudaEvent_t event, cudaStream_t handle), (event, handle)) {
  cudaStream_t stream;
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  if (stream->context != event->context)
    return cuda_fail(cudaErrorInvalidResourceHandle, "the event is of device %d, the stream of %d",
                     event->context->ordinal, stream->context->ordinal);
  struct ferry_event *point;
  CUDA_TRY(cuda_stream_end(stream, ferry_queue_record(stream->queue, &point)));
  pthread_mutex_lock(&event->context->lock);
  struct ferry_event *old = event->point;
  event->point = point;
  pthread_mutex_unlock(&event->context->lock);
  if (old)
    ferry_event_release(old);
  return cudaSuccess;
}

/* Gives a reference to the event's point, or null. */
static cudaError_t retain_point(cudaEvent_t event, struct ferry_event **out_point) {
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  pthread_mutex_lock(&event->context->lock);
  if ((*out_point = event->point))
    ferry_event_retain(*out_point);
  pthread_mutex_unlock(&event->context->lock);
  return cudaSuccess;
}

/* The time is 0 for an event that was never recorded. */
static cudaError_t poll(cudaEvent_t event, bool wait, uint64_t *out_time_ns) {
  struct ferry_event *point;
  *out_time_ns = 0;
  CUDA_TRY(retain_point(event, &point));
  bool done = true;
  ferry_status status = NULL;
  if (point) {
    status = wait ? ferry_event_wait(point) : ferry_event_poll(point, &done, out_time_ns);
    ferry_event_release(point);
  }
  CUDA_TRY(cuda_error_of(status ?: ferry_device_fault(event->context->device)));
  return done ? cudaSuccess : cudaErrorNotReady;
}

CUDA_FORWARD(EventQuery, (cudaEvent_t event), poll(event, false, &(uint64_t){0}))
CUDA_FORWARD(EventSynchronize, (cudaEvent_t event), poll(event, true, &(uint64_t){0}))

CUDA_CALL(EventElapsedTime, (float *out_milliseconds, cudaEvent_t start, cudaEvent_t end),
          (out_milliseconds, start, end)) {
  CUDA_REQUIRE(out_milliseconds);
  uint64_t from, to;
  CUDA_TRY(poll(start, false, &from));
  CUDA_TRY(poll(end, false, &to));
  if (!from || !to || (start->flags | end->flags) & cudaEventDisableTiming)
    return cuda_fail(cudaErrorInvalidResourceHandle, "an event is not recorded, or has no timing");
  *out_milliseconds = (float)((double)(int64_t)(to - from) / 1e6);
  return cudaSuccess;
}

CUDA_STREAM_CALL(StreamWaitEvent, (cudaStream_t handle, cudaEvent_t event, unsigned flags),
                 (handle, event, flags)) {
  CUDA_REQUIRE(flags == 0);
  cudaStream_t stream;
  struct ferry_event *point;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  CUDA_TRY(retain_point(event, &point));
  if (!point)
    return cudaSuccess;
  ferry_status status = ferry_queue_await(stream->queue, point);
  ferry_event_release(point);
  return cuda_stream_end(stream, status);
}
