#include "api/cuda/context.h"

#include "api/cuda/internal.h"

#include <string.h>

static struct cuda_context *contexts;
static struct cuda_context *preferred;
static _Atomic int context_count;
static ferry_status problem;

static void find_devices(void) {
  struct ferry_devices devices;
  if ((problem = ferry_devices_selected(&devices)))
    return;
  contexts = ferry_alloc(devices.count, sizeof *contexts);
  for (size_t i = 0; i < devices.count; i++) {
    contexts[i].device = devices.items[i];
    contexts[i].info = ferry_device_info(devices.items[i]);
    contexts[i].ordinal = (int)i;
    pthread_mutex_init(&contexts[i].lock, NULL);
  }
  preferred = &contexts[devices.preferred];
  context_count = (int)devices.count;
}

cudaError_t cuda_context_count(int *out_count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_devices);
  *out_count = context_count;
  if (!problem)
    return cudaSuccess;
  return cuda_error_of(ferry_fail(FERRY_UNAVAILABLE, "%s", ferry_status_message(problem)));
}

bool __ferry_cuda_has_started(void) { return context_count > 0; }

cudaError_t cuda_context_at(int ordinal, struct cuda_context **out_context) {
  int count;
  CUDA_TRY(cuda_context_count(&count));
  if (ordinal < 0 || ordinal >= count)
    return cuda_fail(cudaErrorInvalidDevice, "there is no device %d among %d", ordinal, count);
  *out_context = &contexts[ordinal];
  return cudaSuccess;
}

cudaError_t cuda_context_current(struct cuda_context **out_context) {
  CUDA_TRY(cuda_context_count(&(int){0}));
  *out_context = cuda_thread.used = cuda_thread.context ?: preferred;
  return cudaSuccess;
}

cudaError_t cuda_context_start(struct cuda_context *context) {
  return cuda_error_of(ferry_device_open(context->device));
}

struct cuda_context *cuda_context_of(const struct ferry_device *device) {
  int count;
  cuda_context_count(&count);
  for (int i = 0; i < count; i++)
    if (contexts[i].device == device)
      return &contexts[i];
  return NULL;
}

/* It is not the context's lock, because a queue's command may disown an object while the holder of
 * that lock waits for room in the queue. */
static pthread_mutex_t owning = PTHREAD_MUTEX_INITIALIZER;

void cuda_context_own(struct cuda_context *context, void *object, void (*destroy)(void *)) {
  pthread_mutex_lock(&owning);
  ferry_table_put(&context->owned, &object, sizeof object, (void *)destroy);
  pthread_mutex_unlock(&owning);
}

void cuda_context_disown(struct cuda_context *context, void *object) {
  pthread_mutex_lock(&owning);
  ferry_table_remove(&context->owned, &object, sizeof object);
  pthread_mutex_unlock(&owning);
}

void cuda_context_destroy_owned(struct cuda_context *context) {
  pthread_mutex_lock(&owning);
  struct ferry_table owned = context->owned;
  context->owned = (struct ferry_table){0};
  pthread_mutex_unlock(&owning);
  for (size_t i = 0; i < owned.capacity; i++) {
    if (!owned.slots[i].key)
      continue;
    void *object;
    memcpy(&object, owned.slots[i].key, sizeof object);
    void (*destroy)(void *) = (void (*)(void *))owned.slots[i].value;
    destroy(object);
  }
  ferry_table_free(&owned);
}

/* Only on the CPU. The settings have 64 bits for peers. */
bool cuda_context_reaches(const struct cuda_context *context, const struct cuda_context *peer) {
  return context != peer && peer->ordinal < 64 &&
         context->info->caps & peer->info->caps & FERRY_CAP_CPU;
}

bool cuda_contexts_note_fault(cudaError_t error) {
  bool known = false, news = false;
  for (int i = 0; i < context_count; i++) {
    ferry_status fault = ferry_device_fault(contexts[i].device);
    cudaError_t none = cudaSuccess;
    if (fault && atomic_compare_exchange_strong(&contexts[i].fault, &none, error))
      news = true;
    else if (fault)
      known = true;
    ferry_status_free(fault);
  }
  return news || !known;
}

cudaError_t cuda_context_known_fault(void) {
  return context_count ? (cuda_thread.context ?: preferred)->fault : cudaSuccess;
}
