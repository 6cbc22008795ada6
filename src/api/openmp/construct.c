#include "api/openmp/construct.h"

#include "api/openmp/library.h"

#include <stdlib.h>

static struct ferry_omp_construct *take_spare(struct ferry_omp_device *device) {
  pthread_mutex_lock(&device->spare_lock);
  struct ferry_omp_construct *construct = device->spare_constructs;
  if (construct)
    device->spare_constructs = construct->next_spare;
  pthread_mutex_unlock(&device->spare_lock);
  return construct;
}

static ferry_status take_construct(struct ferry_omp_device *device,
                                   struct ferry_omp_construct **out_construct) {
  if ((*out_construct = take_spare(device)))
    return NULL;

  struct ferry_queue *queue;
  FERRY_TRY(ferry_queue_create(device->device, FERRY_QUEUE_EAGER, &queue));
  *out_construct = ferry_alloc(1, sizeof **out_construct);
  (*out_construct)->device = device;
  (*out_construct)->queue = queue;
  return NULL;
}

ferry_status ferry_omp_construct_begin(struct ferry_omp_device *device, ferry_omp_location at,
                                       const void *caller, const struct ferry_omp_clauses *clauses,
                                       struct ferry_omp_construct **out_construct) {
  if (!ferry_process_enter())
    return ferry_process_abandoned();
  ferry_status status = ferry_omp_prepare_device(device);
  if (!status)
    status = take_construct(device, out_construct);
  if (status) {
    ferry_process_leave();
    return status;
  }
  struct ferry_omp_construct *construct = *out_construct;
  construct->at = at;
  construct->caller = caller;
  construct->items.count = 0;
  return clauses ? ferry_omp_construct_add_clauses(construct, clauses) : NULL;
}

void ferry_omp_construct_end(struct ferry_omp_construct *construct) {
  struct ferry_omp_device *device = construct->device;
  pthread_mutex_lock(&device->spare_lock);
  construct->next_spare = device->spare_constructs;
  device->spare_constructs = construct;
  pthread_mutex_unlock(&device->spare_lock);
  ferry_process_leave();
}

static ferry_status release_spares(struct ferry_omp_device *device) {
  ferry_status status = NULL;
  for (struct ferry_omp_construct *construct; (construct = take_spare(device));) {
    status = ferry_status_first(status, ferry_queue_destroy(construct->queue));
    if (construct->launch_environment)
      status = ferry_status_first(status, ferry_memory_free(construct->launch_environment, NULL));
    free(construct->items.items);
    free(construct->transfers.items);
    free(construct->pins.items);
    free((void *)construct->arguments.items);
    free(construct);
  }
  return status;
}

ferry_status ferry_omp_constructs_release(void) {
  ferry_status status = NULL;
  for (int i = 0; i < ferry_omp_devices_found(); i++)
    status = ferry_status_first(status, release_spares(ferry_omp_device_at(i)));
  return status;
}

const struct ferry_origin *ferry_omp_origin(const struct ferry_omp_construct *construct,
                                            const char *action, const char *name,
                                            struct ferry_omp_origin *storage) {
  storage->origin = (struct ferry_origin){.action = action, .caller = construct->caller};
  if (construct->device->wants_origins) {
    storage->variable = ferry_omp_variable_text(name);
    storage->location = ferry_omp_location_text(construct->at);
    storage->origin.variable = storage->variable.text[0] ? storage->variable.text : NULL;
    storage->origin.location = storage->location.text[0] ? storage->location.text : NULL;
  }
  return &storage->origin;
}
