/* The virtual GPU's devices, and its table. */
#include "backends/virtual/virtual.h"

#include "backends/virtual/device.h"
#include "backends/virtual/faults.h"
#include "backends/virtual/host_pointers.h"
#include "backends/virtual/module.h"
#include "backends/virtual/observe.h"
#include "backends/virtual/settings.h"
#include "support/alloc.h"

#include <stdlib.h>

#define OBSERVES(hook) (ferry_virtual_observer && ferry_virtual_observer->hook)

/* The runtime adds the limits of the architecture. */
static struct ferry_device_info describe(unsigned index) {
  const struct ferry_virtual_settings *settings = &ferry_virtual_settings;
  struct ferry_device_info info = {
      .name = "ferry virtual GPU",
      .vendor = "ferry",
      .driver = "built in",
      .arch = settings->arch,
      .caps = FERRY_CAP_BITCODE | FERRY_CAP_HOST_MEMORY | FERRY_CAP_MANAGED | FERRY_CAP_POOL |
              FERRY_CAP_CPU | FERRY_CAP_COOPERATIVE | FERRY_CAP_CLUSTERS,
      .uuid = "ferry-virtual",
      .pci_bus = index,
      .warp_size = ferry_arch_warp_size(&settings->arch),
      .compute_units = settings->cores,
      .clock_khz = 1000 * 1000, /* the cycle counter counts nanoseconds */
      .memory_bytes = ferry_virtual_memory_size(),
  };
  info.uuid[sizeof info.uuid - 1] = index;
  if (ferry_virtual_observer)
    info.caps |= ferry_virtual_observer->capabilities;
  /* Such an observer must see every free. */
  if (OBSERVES(release))
    info.caps &= ~FERRY_CAP_POOL;
  return info;
}

static ferry_status discover(struct ferry_backend_devices *out_devices) {
  if (OBSERVES(start))
    FERRY_TRY(ferry_virtual_observer->start());
  FERRY_TRY(ferry_virtual_settings_read());
  if (!ferry_virtual_settings.devices)
    return ferry_fail(FERRY_UNAVAILABLE, "FERRY_VIRTUAL_DEVICES is 0");
  for (unsigned i = 0; i < ferry_virtual_settings.devices; i++)
    FERRY_PUSH(out_devices, describe(i));
  return NULL;
}

static ferry_status open_device(unsigned index, const struct ferry_backend_host *host,
                                void **out_device) {
  (void)index;
  struct ferry_virtual_device *device = ferry_alloc(1, sizeof *device);
  if (host)
    device->host = *host;
  ferry_faults_catch();
  *out_device = device;
  return NULL;
}

static ferry_status allocate(void *device, enum ferry_memory_kind kind, size_t size,
                             const struct ferry_origin *origin, void **out_address) {
  if (!OBSERVES(allocate))
    return ferry_virtual_allocate(device, kind, size, origin, out_address);
  struct ferry_observed_device observed = ferry_observed_device(device);
  return ferry_virtual_observer->allocate(&observed, kind, size, origin, out_address);
}

static ferry_status release(void *device, enum ferry_memory_kind kind, void *address, size_t size,
                            const struct ferry_origin *origin) {
  if (!OBSERVES(release))
    return ferry_virtual_release(device, kind, address, size, origin);
  struct ferry_observed_device observed = ferry_observed_device(device);
  return ferry_virtual_observer->release(&observed, kind, address, origin);
}

static void refused_release(void *device, void *address, const struct ferry_origin *origin) {
  (void)device;
  if (OBSERVES(refused_release))
    ferry_virtual_observer->refused_release(address, origin);
}

static ferry_status pin(void *device, void *address, size_t size, void **out_device_address) {
  (void)device;
  if (OBSERVES(pinned))
    ferry_virtual_observer->pinned(address, size);
  *out_device_address = address;
  return NULL;
}

static ferry_status unpin(void *device, void *address) {
  (void)device;
  if (OBSERVES(unpinned))
    ferry_virtual_observer->unpinned(address);
  return NULL;
}

static ferry_status copy(void *device, void *stream, const struct ferry_copy *request) {
  if (!OBSERVES(copy))
    return ferry_virtual_copy(device, stream, request);
  struct ferry_observed_device observed = ferry_observed_device(device);
  return ferry_virtual_observer->copy(&observed, request);
}

static ferry_status fill(void *device, void *stream, const struct ferry_fill *request) {
  if (!OBSERVES(fill))
    return ferry_virtual_fill(device, stream, request);
  struct ferry_observed_device observed = ferry_observed_device(device);
  return ferry_virtual_observer->fill(&observed, request);
}

static ferry_status work(void *device, void *stream, const struct ferry_work *request) {
  if (OBSERVES(work))
    return ferry_virtual_observer->work(request);
  return ferry_virtual_work(device, stream, request);
}

static ferry_status launch(void *device, void *stream, void *kernel,
                           const struct ferry_launch *request) {
  if (ferry_virtual_observer)
    return ferry_observed_launch(device, stream, kernel, request);
  return ferry_virtual_launch(device, stream, kernel, request);
}

const struct ferry_backend ferry_virtual_backend = {
    .name = "virtual",
    .last_resort = true,
    .discover = discover,
    .open = open_device,
    .close = free,
    .allocate = allocate,
    .release = release,
    .refused_release = refused_release,
    .pin = pin,
    .unpin = unpin,
    .free_bytes = ferry_virtual_free_bytes,
    .identify = ferry_virtual_identify,
    .set_stack_size = ferry_virtual_set_stack_size,
    .load = ferry_virtual_load_module,
    .unload = ferry_virtual_unload_module,
    .find_kernel = ferry_virtual_find_kernel,
    .find_global = ferry_virtual_find_global,
    .copy = copy,
    .fill = fill,
    .work = work,
    .launch = launch,
    .prepare = ferry_virtual_prepare,
};
