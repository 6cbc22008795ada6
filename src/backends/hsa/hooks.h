/* The back end for AMD GPUs. These are the hooks of runtime/backend.h. */
#pragma once

#include "backends/hardware/kernel.h"
#include "backends/hardware/transfer.h"
#include "backends/hsa/agents.h"

/* A GPU slows down once more queues exist than it can map, so further streams share these. */
enum { FERRY_HSA_MAX_QUEUES = 8 };

struct ferry_hsa_queue {
  hsa_queue_t *ring;
  unsigned streams;
};

struct ferry_hsa_device {
  struct ferry_hsa_gpu *gpu;
  struct ferry_staging staging;
  _Atomic size_t allocated_bytes;
  _Atomic uint32_t stack_bytes;   /* what the program has asked for, or 0 */
  uint64_t epoch_ticks, epoch_ns; /* one moment, on HSA's clock and on ours */

  pthread_mutex_t lock; /* guards the rest, and every stream and operation */
  struct ferry_hsa_queue queues[FERRY_HSA_MAX_QUEUES];
  FERRY_LIST(struct ferry_hsa_operation *) operations, idle_operations;
  bool abandoned; /* after a fault */
};

extern const struct ferry_backend ferry_hsa_backend;

/* Host memory that every GPU can reach. */
ferry_status ferry_hsa_allocate_host(hsa_amd_memory_pool_t pool, size_t size, void **out_address);

ferry_status ferry_hsa_allocate(void *device, enum ferry_memory_kind kind, size_t size,
                                const struct ferry_origin *origin, void **out_address);
ferry_status ferry_hsa_release(void *device, enum ferry_memory_kind kind, void *address,
                               size_t size, const struct ferry_origin *origin);
ferry_status ferry_hsa_pin(void *device, void *address, size_t size, void **out_device_address);
ferry_status ferry_hsa_unpin(void *device, void *address);
ferry_status ferry_hsa_free_bytes(void *device, size_t *out_bytes);
bool ferry_hsa_identify(void *device, const void *address, enum ferry_memory_kind *out_kind,
                        void **out_base, size_t *out_size);
ferry_status ferry_hsa_copy(void *device, void *stream, const struct ferry_copy *copy);
ferry_status ferry_hsa_fill(void *device, void *stream, const struct ferry_fill *fill);

ferry_status ferry_hsa_load(void *device, const struct ferry_image *image, void **out_module);
void ferry_hsa_unload(void *device, void *module);
ferry_status ferry_hsa_find_global(void *device, void *module, const char *name, void **out_address,
                                   size_t *out_size, enum ferry_memory_kind *out_kind);
ferry_status ferry_hsa_set_stack_size(void *device, size_t bytes);
ferry_status ferry_hsa_launch(void *device, void *stream, void *kernel,
                              const struct ferry_launch *launch);

ferry_status ferry_hsa_stream_create(void *device, void **out_stream);
void ferry_hsa_stream_destroy(void *device, void *stream);
ferry_status ferry_hsa_stream_finish(void *device, void *stream, bool block, bool *out_done);
ferry_status ferry_hsa_event_record(void *device, void *stream, void **out_event);
ferry_status ferry_hsa_event_wait(void *device, void *event, bool block, bool *out_done,
                                  uint64_t *out_time_ns);
ferry_status ferry_hsa_event_await(void *device, void *stream, void *event);
void ferry_hsa_event_destroy(void *device, void *event);
