/* What the runtime tells an observer.
 *
 * Under the checker the program goes on only when the operation that it has queued is done.
 * Operations then run in the order in which they were queued, so reports are the same in each run.
 * And the checker knows which memory an operation has used before the host can touch that.
 *
 * An operation may be waiting for what the program does next, so this wait must be able to give up.
 */
#include "runtime/observe.h"

#include "image/manifest.h"
#include "runtime/queue.h"

#include <time.h>

/* In ticks: how long an operation may take to start, and to end. */
enum { TICK_NS = 1000 * 1000, START_LIMIT = 250, END_LIMIT = 30 * 1000 };

const struct ferry_host_observer *ferry_process_observer(void) {
  const struct ferry_observer *observer = ferry_observer();
  return observer ? observer->host : NULL;
}

static void wait_for_tick(struct ferry_queue *queue) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += TICK_NS;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  queue->waiters++;
  pthread_cond_timedwait(&queue->progressed, &queue->lock, &until);
  queue->waiters--;
}

bool rt_observe_queued(struct ferry_queue *queue, uint64_t position) {
  const struct ferry_host_observer *observer = ferry_process_observer();
  if (!observer)
    return false;
  pthread_cond_signal(&queue->has_work);
  for (unsigned ticks = 0, idle_ticks = 0; queue->done < position; ticks++) {
    enum ferry_activity activity = observer->activity();
    idle_ticks = activity == FERRY_IDLE ? idle_ticks + 1 : 0;
    if (activity == FERRY_STALLED || idle_ticks > START_LIMIT || ticks > END_LIMIT)
      return false;
    wait_for_tick(queue);
  }
  return true;
}

static void observe_image(const struct ferry_observer *observer, const struct ferry_image *image) {
  struct ferry_manifest manifest = {0};
  ferry_status status = ferry_manifest_read(image, &manifest);
  struct ferry_native_kernel native = {.device.arch = image->arch};
  rt_limits_model(&native.device);
  /* AMD's register files are not those of the model. */
  if (image->arch.vendor == FERRY_NVIDIA)
    native.occupancy = rt_limits_occupancy;
  for (size_t i = 0; i < manifest.kernels.count && !status; i++) {
    const struct ferry_manifest_kernel *kernel = &manifest.kernels.items[i];
    native.info = (struct ferry_kernel_info){.max_threads = native.device.max_block_threads,
                                             .warp_size = ferry_arch_warp_size(&image->arch),
                                             .registers = kernel->registers,
                                             .shared_bytes = kernel->shared_bytes,
                                             .stack_bytes = kernel->stack_bytes};
    native.scalar_registers = kernel->scalar_registers;
    native.spilled_registers = kernel->spilled_registers;
    observer->add_native_kernel(kernel->name, &native);
  }
  ferry_status_free(status);
  ferry_manifest_free(&manifest);
}

void rt_observe_bundle(struct ferry_bytes bytes) {
  const struct ferry_observer *observer = ferry_observer();
  if (!observer || !observer->add_native_kernel)
    return;
  struct ferry_images images = {0};
  ferry_status_free(ferry_images_parse(bytes, &images));
  for (size_t i = 0; i < images.count; i++)
    if (images.items[i].kind == FERRY_IMAGE_CUBIN || images.items[i].kind == FERRY_IMAGE_HSACO)
      observe_image(observer, &images.items[i]);
  free(images.items);
}
