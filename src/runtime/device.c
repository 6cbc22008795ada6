/* A device's life: opening, faults, waiting and closing. */
#include "runtime/queue.h"
#include "runtime/rpc/server.h"

const struct ferry_device_info *ferry_device_info(const struct ferry_device *device) {
  return &device->info;
}

bool ferry_device_shares_host_memory(const struct ferry_device *device) {
  return device->shares_host_memory ||
         (device->has_lent_memory && !rt_has(device, FERRY_CAP_CHECKED));
}

ferry_status rt_device_acquire(struct ferry_device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  FERRY_TRY(ferry_process_abandoned());
  pthread_once(&once, rt_process_handle_exit);
  pthread_mutex_lock(&device->lock);
  ferry_status status = ferry_status_copy(device->fault);
  if (!status && !device->open) {
    struct ferry_backend_host host = {.attend = ferry_rpc_attend,
                                      .only_waits = rt_queues_only_wait,
                                      .has_memory_near = rt_memory_is_near,
                                      .shares_memory = device->shares_host_memory};
    status = device->backend->open(device->index, &host, &device->handle);
    device->open = !status;
  }
  device->users += !status;
  bool open = device->open;
  pthread_mutex_unlock(&device->lock);
  return open ? status : ferry_status_note(status, "opening %s", device->info.id);
}

void rt_device_release(struct ferry_device *device) {
  pthread_mutex_lock(&device->lock);
  device->users--;
  pthread_mutex_unlock(&device->lock);
}

ferry_status ferry_device_open(struct ferry_device *device) {
  FERRY_TRY(rt_device_acquire(device));
  rt_device_release(device);
  return NULL;
}

ferry_status ferry_device_set_stack_size(struct ferry_device *device, size_t bytes) {
  if (!device->backend->set_stack_size)
    return NULL;
  FERRY_TRY(rt_device_acquire(device));
  ferry_status status = ferry_device_finish(device);
  if (!status)
    status = rt_device_observe(device, device->backend->set_stack_size(device->handle, bytes));
  rt_device_release(device);
  return status;
}

ferry_status ferry_device_fault(struct ferry_device *device) {
  FERRY_TRY(ferry_process_abandoned());
  if (!device->fault)
    return NULL;
  pthread_mutex_lock(&device->lock);
  ferry_status fault = ferry_status_copy(device->fault);
  pthread_mutex_unlock(&device->lock);
  return fault;
}

ferry_status rt_device_observe(struct ferry_device *device, ferry_status status) {
  if (!status || ferry_status_code(status) < FERRY_BAD_ACCESS)
    return status;
  pthread_mutex_lock(&device->lock);
  if (!device->fault) {
    bool asserted = false;
    for (size_t i = 0; i < device->channels.count; i++)
      asserted |= ferry_rpc_asserted(device->channels.items[i]);
    device->fault = asserted ? ferry_fail(FERRY_ASSERTED, "an assertion failed: %s",
                                          ferry_status_message(status))
                             : ferry_status_copy(status);
  }
  ferry_status fault = ferry_status_copy(device->fault);
  pthread_mutex_unlock(&device->lock);
  ferry_status_free(status);
  return fault;
}

void ferry_device_stop(struct ferry_device *device, ferry_status fault) {
  ferry_status_free(rt_device_observe(device, fault));
}

ferry_status ferry_device_free_bytes(struct ferry_device *device, size_t *out_bytes) {
  FERRY_TRY(rt_device_acquire(device));
  ferry_status status = device->backend->free_bytes(device->handle, out_bytes);
  pthread_mutex_lock(&device->lock);
  if (!status)
    *out_bytes = FERRY_MIN(*out_bytes + device->pool.bytes, device->info.memory_bytes);
  pthread_mutex_unlock(&device->lock);
  rt_device_release(device);
  return rt_device_observe(device, status);
}

rt_queue_list rt_device_busy_queues(struct ferry_device *device) {
  rt_queue_list queues = {0};
  pthread_mutex_lock(&device->lock);
  for (size_t i = 0; i < device->busy_queues.count; i++)
    FERRY_PUSH(&queues, rt_queue_retain(device->busy_queues.items[i]));
  pthread_mutex_unlock(&device->lock);
  return queues;
}

ferry_status ferry_device_finish(struct ferry_device *device) {
  FERRY_TRY(ferry_process_abandoned());
  rt_queue_list queues = rt_device_busy_queues(device);
  ferry_status status = NULL;
  for (size_t i = 0; i < queues.count; i++) {
    status = ferry_status_first(status, ferry_queue_finish(queues.items[i]));
    rt_queue_unlist_if_idle(queues.items[i]);
    rt_queue_release(queues.items[i]);
  }
  free(queues.items);
  return status ?: ferry_device_fault(device);
}

struct tidying {
  _Atomic size_t waits;
  void (*function)(void *);
  void *argument;
};

static void end_one_wait(void *argument) {
  struct tidying *tidying = argument;
  if (--tidying->waits)
    return;
  tidying->function(tidying->argument);
  free(tidying);
}

ferry_status ferry_device_tidy(struct ferry_device *device, void (*function)(void *),
                               void *argument) {
  FERRY_TRY(ferry_process_abandoned());
  struct tidying *tidying = ferry_alloc(1, sizeof *tidying);
  *tidying = (struct tidying){.waits = 1, .function = function, .argument = argument};
  rt_queue_list queues = rt_device_busy_queues(device);
  ferry_status status = NULL;
  for (size_t i = 0; i < queues.count; i++) {
    if (!ferry_queue_is_idle(queues.items[i])) {
      tidying->waits++;
      status = ferry_status_first(status, ferry_queue_tidy(queues.items[i], end_one_wait, tidying));
    }
    rt_queue_release(queues.items[i]);
  }
  free(queues.items);
  end_one_wait(tidying);
  return status;
}

ferry_status rt_device_borrow_queue(struct ferry_device *device, struct ferry_queue **out_queue) {
  FERRY_TRY(rt_device_acquire(device));
  pthread_mutex_lock(&device->lock);
  rt_queue_list *spare = &device->spare_queues;
  *out_queue = spare->count ? spare->items[--spare->count] : NULL;
  pthread_mutex_unlock(&device->lock);
  ferry_status status = NULL;
  if (!*out_queue)
    status = rt_queue_open(device, FERRY_QUEUE_EAGER | RT_QUEUE_OF_HOST, out_queue);
  if (status)
    rt_device_release(device);
  return status;
}

ferry_status rt_device_return_queue(struct ferry_queue *queue) {
  struct ferry_device *device = ferry_queue_device(queue);
  ferry_status status = ferry_queue_finish(queue);
  pthread_mutex_lock(&device->lock);
  FERRY_PUSH(&device->spare_queues, queue);
  device->users--;
  pthread_mutex_unlock(&device->lock);
  return status;
}

bool ferry_device_reset(struct ferry_device *device) {
  if (rt_abandoned())
    return false;
  pthread_mutex_lock(&device->lock);
  if (device->open && !device->users) {
    for (size_t i = 0; i < device->spare_queues.count; i++)
      rt_queue_close(device->spare_queues.items[i]);
    device->spare_queues.count = 0;
    ferry_status status = rt_pool_empty(device, &device->pool);
    if (status && !device->fault)
      ferry_warn("closing %s: %s", device->info.id, ferry_status_message(status));
    ferry_status_free(status);
    device->backend->close(device->handle);
    device->open = false;
    ferry_status_free(atomic_exchange(&device->fault, NULL));
  }
  bool closed = !device->open;
  pthread_mutex_unlock(&device->lock);
  return closed;
}
