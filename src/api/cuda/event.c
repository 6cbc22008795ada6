#include "api/cuda/event.h"
#include "api/cuda/capture.h"
#include "api/cuda/handles.h"

static void destroy(void *object) {
  cudaEvent_t event = object;
  cuda_handle_remove(event);
  if (event->point)
    ferry_event_release(event->point);
  free(event->capture_ends.items);
  free(event);
}

CUDA_CALL(EventCreateWithFlags, (cudaEvent_t * out_event, unsigned flags), (out_event, flags)) {
  if (flags & cudaEventInterprocess)
    return cuda_unsupported("sharing between processes");
  CUDA_REQUIRE(out_event && flags <= (cudaEventBlockingSync | cudaEventDisableTiming));
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  cudaEvent_t event = ferry_alloc(1, sizeof *event);
  *event = (struct CUevent_st){.context = context, .flags = flags};
  cuda_handle_add(event, CUDA_EVENT);
  cuda_context_own(context, event, destroy);
  *out_event = event;
  return cudaSuccess;
}

CUDA_FORWARD(EventCreate, (cudaEvent_t * out_event), do_EventCreateWithFlags(out_event, 0))

CUDA_CALL(EventDestroy, (cudaEvent_t event), (event)) {
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  cuda_context_disown(event->context, event);
  destroy(event);
  return cudaSuccess;
}

cudaError_t cuda_event_context(cudaEvent_t event, struct cuda_context **out_context) {
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  *out_context = event->context;
  return cudaSuccess;
}

cudaError_t cuda_event_record(cudaEvent_t event, struct ferry_queue *queue) {
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  struct ferry_event *point;
  CUDA_TRY(cuda_error_of(ferry_queue_record(queue, &point)));
  pthread_mutex_lock(&event->context->lock);
  struct ferry_event *old = event->point;
  event->point = point;
  event->capture_id = 0;
  pthread_mutex_unlock(&event->context->lock);
  if (old)
    ferry_event_release(old);
  return cudaSuccess;
}

cudaError_t cuda_event_record_in_stream(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  CUDA_REQUIRE(flags <= cudaEventRecordExternal);
  struct cuda_task task = {
      .params = {.type = cudaGraphNodeTypeEventRecord, .eventRecord = {event}}};
  cudaStream_t stream;
  CUDA_TRY(cuda_event_context(event, &task.context));
  CUDA_TRY(cuda_stream_find(handle, &stream));
  if (stream->capture && flags != cudaEventRecordExternal)
    return cuda_capture_record(stream, event);
  return cuda_stream_submit(handle, &task);
}

CUDA_STREAM_FORWARD(EventRecord, (cudaEvent_t event, cudaStream_t handle),
                    cuda_event_record_in_stream(event, handle, 0))
CUDA_STREAM_FORWARD(EventRecordWithFlags, (cudaEvent_t event, cudaStream_t handle, unsigned flags),
                    cuda_event_record_in_stream(event, handle, flags))

/* Gives a reference to the event's point, or null. */
static struct ferry_event *retain_point(cudaEvent_t event) {
  pthread_mutex_lock(&event->context->lock);
  struct ferry_event *point = event->point;
  if (point)
    ferry_event_retain(point);
  pthread_mutex_unlock(&event->context->lock);
  return point;
}

/* The time is 0 for an event that was never recorded. */
static cudaError_t poll(cudaEvent_t event, bool wait, uint64_t *out_time_ns) {
  *out_time_ns = 0;
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  CUDA_TRY(cuda_capture_forbid_event(event));
  struct ferry_event *point = retain_point(event);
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

cudaError_t cuda_event_await(cudaEvent_t event, struct ferry_queue *queue) {
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  struct ferry_event *point = retain_point(event);
  if (!point)
    return cudaSuccess;
  ferry_status status = ferry_queue_await(queue, point);
  ferry_event_release(point);
  return cuda_error_of(status);
}

CUDA_STREAM_CALL(StreamWaitEvent, (cudaStream_t handle, cudaEvent_t event, unsigned flags),
                 (handle, event, flags)) {
  CUDA_REQUIRE(flags <= cudaEventWaitExternal);
  cudaStream_t stream;
  CUDA_TRY(cuda_handle_check(event, CUDA_EVENT));
  CUDA_TRY(cuda_stream_find(handle, &stream));
  if ((stream->capture || event->capture_id) && flags != cudaEventWaitExternal)
    return cuda_capture_await(stream, event);
  struct cuda_task task = {.params = {.type = cudaGraphNodeTypeWaitEvent, .eventWait = {event}}};
  return cuda_stream_submit(handle, &task);
}
