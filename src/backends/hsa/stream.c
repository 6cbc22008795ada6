/* Every packet has the barrier bit, which orders it after the queue's earlier packets. A copy waits
 * for the signal of the stream's last operation, and a packet after a copy waits through a
 * barrier-AND packet. Work only ever waits for work submitted earlier, so streams that share a
 * queue cannot deadlock each other. An event is a barrier packet, which the queue timestamps. */
#include "backends/hsa/stream.h"

#include "backends/hsa/fault.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RING_PACKETS = 4096, MAX_PENDING = 1024, PACKET_BYTES = 64, FULL_RING_MICROSECONDS = 50 };

static ferry_status create_ring(struct ferry_hsa_gpu *gpu, hsa_queue_t **out_ring) {
  hsa_queue_t *ring;
  HSA_TRY(hsa_queue_create, gpu->agent, FERRY_MIN(gpu->max_queue_size, RING_PACKETS),
          HSA_QUEUE_TYPE_MULTI, ferry_hsa_on_queue_error, gpu, UINT32_MAX, UINT32_MAX, &ring);
  ferry_status status = HSA_CALL(hsa_amd_profiling_set_profiler_enabled, ring, 1);
  if (status)
    HSA_CLEAN_UP(hsa_queue_destroy, ring);
  else
    *out_ring = ring;
  return status;
}

/* A stream that only copies needs no queue, so it gets one with its first packet. */
static ferry_status join_queue(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream) {
  struct ferry_hsa_queue *queue = device->queues;
  for (size_t i = 1; i < FERRY_HSA_MAX_QUEUES; i++)
    if (device->queues[i].streams < queue->streams)
      queue = &device->queues[i];
  if (!queue->ring)
    FERRY_TRY(create_ring(device->gpu, &queue->ring));
  queue->streams++;
  stream->queue = queue;
  return NULL;
}

/* The packet processor owns a slot once its header is valid, so that is written last. */
static void write_packet(hsa_queue_t *ring, uint16_t type, const void *packet) {
  uint64_t index = ferry_hsa.hsa_queue_add_write_index_relaxed(ring, 1);
  char *slot = (char *)ring->base_address + index % ring->size * PACKET_BYTES;
  uint32_t head;
  memcpy(&head, packet, sizeof head);
  memcpy(slot + sizeof head, (const char *)packet + sizeof head, PACKET_BYTES - sizeof head);
  head |= type | 1 << HSA_PACKET_HEADER_BARRIER |
          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  __atomic_store_n((uint32_t *)slot, head, __ATOMIC_RELEASE);
  ferry_hsa.hsa_signal_store_screlease(ring->doorbell_signal, (hsa_signal_value_t)index);
}

static bool has_room(const hsa_queue_t *ring, unsigned packets) {
  uint64_t written = ferry_hsa.hsa_queue_add_write_index_relaxed(ring, 0);
  return written + packets - ferry_hsa.hsa_queue_load_read_index_scacquire(ring) <= ring->size;
}

static void hold(struct ferry_hsa_operation **slot, struct ferry_hsa_operation *operation) {
  *slot = operation;
  if (operation)
    operation->references++;
}

static void drop_dependences(struct ferry_hsa_device *device,
                             struct ferry_hsa_operation *operation) {
  for (size_t i = 0; i < FERRY_COUNT(operation->after); i++) {
    ferry_hsa_operation_drop(device, operation->after[i]);
    operation->after[i] = NULL;
  }
}

static void retire_finished(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream) {
  struct ferry_hsa_operation *operation;
  while ((operation = stream->oldest) &&
         (device->abandoned || ferry_hsa.hsa_signal_load_scacquire(operation->signal) == 0)) {
    stream->oldest = operation->next;
    stream->pending--;
    drop_dependences(device, operation);
    ferry_hsa_operation_drop(device, operation);
  }
  if (!stream->oldest)
    stream->newest = NULL;
}

/* Takes the device's lock, also when it fails, once the stream can accept an operation that needs
 * this many packets. */
static ferry_status begin(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream,
                          unsigned packets) {
  for (;;) {
    bool done;
    struct ferry_hsa_operation *oldest = stream->pending >= MAX_PENDING ? stream->oldest : NULL;
    ferry_status status = ferry_hsa_operation_wait(device, oldest, true, &done);
    pthread_mutex_lock(&device->lock);
    FERRY_TRY(status);
    retire_finished(device, stream);
    if (packets && !stream->queue && !device->abandoned)
      FERRY_TRY(join_queue(device, stream));
    if (!device->abandoned && (!packets || has_room(stream->queue->ring, packets)))
      return NULL;
    pthread_mutex_unlock(&device->lock);
    usleep(FULL_RING_MICROSECONDS);
  }
}

/* Appends the operation, or drops it if it could not be submitted, and releases the lock. */
static ferry_status end(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream,
                        struct ferry_hsa_operation *operation, ferry_status status) {
  if (status) {
    ferry_hsa.hsa_signal_store_screlease(operation->signal, 0);
    drop_dependences(device, operation);
    ferry_hsa_operation_drop(device, operation);
  } else {
    operation->next = NULL;
    *(stream->newest ? &stream->newest->next : &stream->oldest) = operation;
    stream->newest = operation;
    stream->pending++;
  }
  pthread_mutex_unlock(&device->lock);
  return status;
}

/* Readies an operation to run in the queue. Returns a barrier for what the queue does not order. */
static hsa_barrier_and_packet_t arm_packet(struct ferry_hsa_stream *stream,
                                           struct ferry_hsa_operation *operation,
                                           struct ferry_hsa_operation *event) {
  operation->is_copy = false;
  ferry_hsa.hsa_signal_store_screlease(operation->signal, 1);
  hold(&operation->after[0], stream->newest && stream->newest->is_copy ? stream->newest : NULL);
  hold(&operation->after[1], event);
  hsa_barrier_and_packet_t barrier = {0};
  for (size_t i = 0; i < FERRY_COUNT(operation->after); i++)
    if (operation->after[i])
      barrier.dep_signal[i] = operation->after[i]->signal;
  return barrier;
}

ferry_status ferry_hsa_stream_dispatch(struct ferry_hsa_device *device,
                                       struct ferry_hsa_stream *stream,
                                       struct ferry_hsa_operation *operation,
                                       hsa_kernel_dispatch_packet_t *packet) {
  ferry_status status = begin(device, stream, 2);
  if (!status) {
    hsa_barrier_and_packet_t barrier = arm_packet(stream, operation, NULL);
    if (barrier.dep_signal[0].handle)
      write_packet(stream->queue->ring, HSA_PACKET_TYPE_BARRIER_AND, &barrier);
    packet->completion_signal = operation->signal;
    write_packet(stream->queue->ring, HSA_PACKET_TYPE_KERNEL_DISPATCH, packet);
  }
  return end(device, stream, operation, status);
}

ferry_status ferry_hsa_stream_copy(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream,
                                   struct ferry_hsa_operation *operation,
                                   const struct ferry_copy *copy) {
  ferry_status status = begin(device, stream, 0);
  if (!status) {
    struct ferry_hsa_operation *last = stream->newest;
    operation->is_copy = true;
    ferry_hsa.hsa_signal_store_screlease(operation->signal, 1);
    hold(&operation->after[0], last);
    /* ROCm picks the engine by the agents. If both are the GPU, it runs a large copy as a kernel,
     * which is slow across the bus. */
    bool crosses = copy->to_device != copy->from_device;
    hsa_agent_t gpu = device->gpu->agent, host = ferry_hsa_machine.host;
    hsa_agent_t to_agent = crosses && copy->from_device ? host : gpu;
    hsa_agent_t from_agent = crosses && copy->to_device ? host : gpu;
    status = HSA_CALL(hsa_amd_memory_async_copy, copy->to, to_agent, copy->from, from_agent,
                      copy->size, last ? 1 : 0, last ? &last->signal : NULL, operation->signal);
  }
  return end(device, stream, operation, status);
}

/* Adds a barrier that also waits for `event`, if any, and gives a reference to it, if wanted. */
static ferry_status add_barrier(struct ferry_hsa_device *device, struct ferry_hsa_stream *stream,
                                struct ferry_hsa_operation *event, void **out_operation) {
  struct ferry_hsa_operation *operation;
  FERRY_TRY(ferry_hsa_operation_take(device, 0, &operation));
  ferry_status status = begin(device, stream, 1);
  if (!status) {
    hsa_barrier_and_packet_t barrier = arm_packet(stream, operation, event);
    barrier.completion_signal = operation->signal;
    write_packet(stream->queue->ring, HSA_PACKET_TYPE_BARRIER_AND, &barrier);
    if (out_operation) {
      operation->references++;
      *out_operation = operation;
    }
  }
  return end(device, stream, operation, status);
}

ferry_status ferry_hsa_stream_create(void *device, void **out_stream) {
  (void)device;
  *out_stream = ferry_alloc(1, sizeof(struct ferry_hsa_stream));
  return NULL;
}

ferry_status ferry_hsa_stream_finish(void *opaque, void *opaque_stream, bool block,
                                     bool *out_done) {
  struct ferry_hsa_device *device = opaque;
  struct ferry_hsa_stream *stream = opaque_stream;
  ferry_status status = ferry_hsa_operation_wait(device, stream->newest, block, out_done);
  pthread_mutex_lock(&device->lock);
  retire_finished(device, stream);
  pthread_mutex_unlock(&device->lock);
  return status;
}

void ferry_hsa_stream_destroy(void *opaque, void *opaque_stream) {
  struct ferry_hsa_device *device = opaque;
  struct ferry_hsa_stream *stream = opaque_stream;
  bool done;
  ferry_library_warn(ferry_hsa_stream_finish(device, stream, true, &done));
  pthread_mutex_lock(&device->lock);
  if (stream->queue)
    stream->queue->streams--;
  pthread_mutex_unlock(&device->lock);
  free(stream);
}

ferry_status ferry_hsa_event_record(void *device, void *stream, void **out_event) {
  return add_barrier(device, stream, NULL, out_event);
}

ferry_status ferry_hsa_event_await(void *device, void *stream, void *event) {
  return add_barrier(device, stream, event, NULL);
}

ferry_status ferry_hsa_event_wait(void *opaque, void *opaque_event, bool block, bool *out_done,
                                  uint64_t *out_time_ns) {
  struct ferry_hsa_device *device = opaque;
  struct ferry_hsa_operation *event = opaque_event;
  FERRY_TRY(ferry_hsa_operation_wait(device, event, block, out_done));
  if (!*out_done)
    return NULL;
  hsa_amd_profiling_dispatch_time_t time;
  HSA_TRY(hsa_amd_profiling_get_dispatch_time, device->gpu->agent, event->signal, &time);
  double ticks = (double)(int64_t)(time.end - device->epoch_ticks);
  *out_time_ns = device->epoch_ns + (int64_t)(ticks * 1e9 / ferry_hsa_machine.ticks_per_second);
  return NULL;
}

void ferry_hsa_event_destroy(void *opaque, void *event) {
  struct ferry_hsa_device *device = opaque;
  pthread_mutex_lock(&device->lock);
  ferry_hsa_operation_drop(device, event);
  pthread_mutex_unlock(&device->lock);
}
