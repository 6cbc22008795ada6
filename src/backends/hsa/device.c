#include "backends/hsa/fault.h"
#include "backends/hsa/operation.h"
#include "support/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

static ferry_status open_device(unsigned index, const struct ferry_backend_host *host,
                                void **out_device) {
  (void)host;
  FERRY_TRY(ferry_hsa_check_process());
  uint64_t ticks;
  HSA_TRY(hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
  struct ferry_hsa_device *device = ferry_alloc(1, sizeof *device);
  *device = (struct ferry_hsa_device){.gpu = &ferry_hsa_machine.gpus[index],
                                      .epoch_ticks = ticks,
                                      .epoch_ns = ferry_clock_ns(),
                                      .lock = PTHREAD_MUTEX_INITIALIZER};
  ferry_staging_init(&device->staging, &ferry_hsa_backend, device);
  *out_device = device;
  return NULL;
}

static void close_device(void *opaque) {
  struct ferry_hsa_device *device = opaque;
  ferry_staging_destroy(&device->staging);
  for (size_t i = 0; i < FERRY_HSA_MAX_QUEUES; i++)
    if (device->queues[i].ring)
      HSA_CLEAN_UP(hsa_queue_destroy, device->queues[i].ring);
  ferry_hsa_operations_destroy(device);
  ferry_status_free(atomic_exchange(&device->gpu->fault, NULL));
  free(device);
}

/* Streams share hardware queues, and the back end counts on having written every packet in them. So
 * it gives none away. */
static void vendor_handles(void *opaque, void *stream, struct ferry_vendor_handles *out_handles) {
  (void)stream;
  const struct ferry_hsa_device *device = opaque;
  *out_handles = (struct ferry_vendor_handles){.device = (intptr_t)&device->gpu->agent};
}

const struct ferry_backend ferry_hsa_backend = {
    .name = "hsa",
    .discover = ferry_hsa_discover,
    .open = open_device,
    .close = close_device,
    .allocate = ferry_hsa_allocate,
    .release = ferry_hsa_release,
    .pin = ferry_hsa_pin,
    .unpin = ferry_hsa_unpin,
    .free_bytes = ferry_hsa_free_bytes,
    .identify = ferry_hsa_identify,
    .vendor_handles = vendor_handles,
    .set_stack_size = ferry_hsa_set_stack_size,
    .load = ferry_hsa_load,
    .unload = ferry_hsa_unload,
    .find_kernel = ferry_hardware_find_kernel,
    .find_global = ferry_hsa_find_global,
    .copy = ferry_hsa_copy,
    .fill = ferry_hsa_fill,
    .launch = ferry_hsa_launch,
    .stream_create = ferry_hsa_stream_create,
    .stream_destroy = ferry_hsa_stream_destroy,
    .stream_finish = ferry_hsa_stream_finish,
    .event_record = ferry_hsa_event_record,
    .event_wait = ferry_hsa_event_wait,
    .event_await = ferry_hsa_event_await,
    .event_destroy = ferry_hsa_event_destroy,
};
