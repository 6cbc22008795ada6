/* Events: a place in a queue, and once the queue gets there, a back end's event or a time. */
#include "runtime/queue.h"
#include "runtime/rpc/server.h"
#include "support/clock.h"

void ferry_event_retain(struct ferry_event *event) { event->references++; }

void ferry_event_release(struct ferry_event *event) {
  if (--event->references || rt_abandoned())
    return;
  struct ferry_device *device = event->queue->device;
  if (event->native) {
    device->backend->event_destroy(device->handle, event->native);
    rt_device_release(device);
  }
  ferry_status_free(event->failure);
  free(event->order);
  rt_queue_release(event->queue);
  free(event);
}

static ferry_status record_native(struct ferry_queue *queue, struct ferry_event *event) {
  struct ferry_device *device = queue->device;
  FERRY_TRY(rt_device_acquire(device));
  ferry_status status =
      device->backend->event_record(device->handle, queue->stream, &event->native);
  if (status) {
    event->native = NULL;
    rt_device_release(device);
  }
  return rt_device_observe(device, status);
}

ferry_status rt_event_run_record(struct ferry_queue *queue, struct ferry_event *event) {
  ferry_status status = rt_has(queue->device, FERRY_CAP_ASYNC) ? record_native(queue, event) : NULL;
  event->time_ns = ferry_clock_ns();
  event->failure = rt_queue_failure(queue) ?: ferry_status_copy(status);
  ferry_event_release(event);
  return status;
}

ferry_status ferry_queue_record(struct ferry_queue *queue, struct ferry_event **out_event) {
  struct ferry_event *event = ferry_alloc(1, sizeof *event);
  event->references = 2;
  event->queue = rt_queue_retain(queue);
  ferry_status status = rt_queue_submit(
      queue, &(struct rt_command){.kind = RT_RECORD, .event = event}, &event->position);
  if (status)
    ferry_event_release(event);
  else
    *out_event = event;
  return status;
}

static ferry_status wait(struct ferry_event *event, bool block, bool *out_done,
                         uint64_t *out_time_ns) {
  struct ferry_device *device = event->queue->device;
  *out_done = false;
  FERRY_TRY(ferry_process_abandoned());
  *out_done = rt_queue_reach(event->queue, event->position, block);
  if (!*out_done)
    return ferry_device_fault(device);
  *out_time_ns = event->time_ns;
  if (event->native) {
    ferry_status status =
        device->backend->event_wait(device->handle, event->native, block, out_done, out_time_ns);
    if (status || *out_done)
      rt_queue_settle(event->queue);
    FERRY_TRY(rt_device_observe(device, status));
  }
  return ferry_status_copy(event->failure) ?: ferry_device_fault(device);
}

ferry_status ferry_event_wait(struct ferry_event *event) {
  bool done;
  ferry_status status = wait(event, !ferry_rpc_in_host_function(), &done, &(uint64_t){0});
  if (!status && !done)
    status = rt_queue_check_wait(event->queue) ?: wait(event, true, &done, &(uint64_t){0});
  if (done)
    rt_order_waited(event->order);
  return status;
}

ferry_status ferry_event_poll(struct ferry_event *event, bool *out_done, uint64_t *out_time_ns) {
  ferry_status status = wait(event, false, out_done, out_time_ns ?: &(uint64_t){0});
  if (*out_done)
    rt_order_waited(event->order);
  return status;
}

ferry_status rt_event_run_await(struct ferry_queue *queue, struct ferry_event *event) {
  struct ferry_device *device = queue->device;
  rt_queue_reach(event->queue, event->position, true);
  ferry_status status;
  if (event->native && event->queue->device == device) {
    queue->stream_busy = true;
    status = rt_device_observe(
        device, device->backend->event_await(device->handle, queue->stream, event->native));
  } else {
    status = wait(event, true, &(bool){false}, &(uint64_t){0});
  }
  ferry_event_release(event);
  return status;
}

ferry_status ferry_queue_await(struct ferry_queue *queue, struct ferry_event *event) {
  if (event->queue == queue)
    return NULL;
  bool reached = rt_queue_reach(event->queue, event->position, false);
  ferry_event_retain(event);
  struct rt_command command = {.kind = RT_AWAIT,
                               .native = reached &&
                                         (!event->native || event->queue->device == queue->device),
                               .event = event};
  return rt_queue_submit(queue, &command, NULL);
}

ferry_status ferry_queue_follow(struct ferry_queue *queue, struct ferry_queue *other) {
  struct ferry_event *event;
  FERRY_TRY(ferry_queue_record(other, &event));
  ferry_status status = ferry_queue_await(queue, event);
  ferry_event_release(event);
  return status;
}
