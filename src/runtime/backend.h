/* What a back end gives the runtime. Every hook may be called from any thread, and from several at
 * once, except that one stream is used by one thread at a time. The runtime has already checked
 * sizes and launch shapes against the device's and the kernel's limits. */
#pragma once

#include "image/image.h"
#include "runtime/types.h"

/* The runtime's side of an open device. A back end copies it. */
struct ferry_backend_host {
  /* For a back end whose device code runs on host threads: call this on an ordinary stack when that
   * code is waiting, to have its calls to the host served now. Returns whether any was. */
  bool (*attend)(void);
  /* For a launch that makes no progress: whether the host is waiting for a device, and nothing else
   * that the runtime knows of is at work, so that nothing of its own will help the launch. */
  bool (*only_waits)(void);
  /* Whether an allocation, pinned memory or a program's variable lies this close to the address. */
  bool (*has_memory_near)(const void *address, size_t distance);
  bool shares_memory; /* see ferry_device_shares_host_memory */
};

struct ferry_backend_devices {
  struct ferry_device_info *items;
  size_t count, capacity;
};

/* `device`, `module`, `kernel`, `stream` and `event` are the back end's own objects. */
struct ferry_backend {
  const char *name;
  /* Chosen only on request, or where no other back end has hardware. */
  bool last_resort;

  /* Appends the devices. FERRY_UNAVAILABLE means that the machine has no such hardware, and must be
   * quick to find out; any other error means hardware with a broken set-up. Both say why. */
  ferry_status (*discover)(struct ferry_backend_devices *out_devices);
  ferry_status (*open)(unsigned index, const struct ferry_backend_host *host, void **out_device);
  void (*close)(void *device);

  /* Aligned to 256 bytes. */
  ferry_status (*allocate)(void *device, enum ferry_memory_kind kind, size_t size,
                           const struct ferry_origin *origin, void **out_address);
  ferry_status (*release)(void *device, enum ferry_memory_kind kind, void *address, size_t size,
                          const struct ferry_origin *origin);
  /* Optional: told of a free that the runtime refused, because no allocation starts there. */
  void (*refused_release)(void *device, void *address, const struct ferry_origin *origin);
  /* Pins or unpins existing host memory, and gives the address that kernels use for it. */
  ferry_status (*pin)(void *device, void *address, size_t size, void **out_device_address);
  ferry_status (*unpin)(void *device, void *address);
  ferry_status (*free_bytes)(void *device, size_t *out_bytes);
  /* Optional: asks the driver about an address that the runtime does not know, as when another
   * library allocated it. False means ordinary host memory, or memory of another device. */
  bool (*identify)(void *device, const void *address, enum ferry_memory_kind *out_kind,
                   void **out_base, size_t *out_size);
  /* Optional: gives each thread of later launches at least this much stack. No kernel is running.
   */
  ferry_status (*set_stack_size)(void *device, size_t bytes);

  /* `image` is not compressed, and outlives the module. */
  ferry_status (*load)(void *device, const struct ferry_image *image, void **out_module);
  void (*unload)(void *device, void *module);
  /* Both give FERRY_NOT_FOUND for an absent name. A kernel lives as long as its module. */
  ferry_status (*find_kernel)(void *device, void *module, const char *name, void **out_kernel,
                              struct ferry_kernel_info *out_info);
  ferry_status (*find_global)(void *device, void *module, const char *name, void **out_address,
                              size_t *out_size, enum ferry_memory_kind *out_kind);

  /* In stream order. Without FERRY_CAP_ASYNC, `stream` is null. Pageable host memory must stay
   * valid and unchanged until the stream has finished. */
  ferry_status (*copy)(void *device, void *stream, const struct ferry_copy *copy);
  ferry_status (*fill)(void *device, void *stream, const struct ferry_fill *fill);
  ferry_status (*launch)(void *device, void *stream, void *kernel,
                         const struct ferry_launch *launch);
  /* Optional: all rows as one operation. Without these, or when one gives FERRY_UNSUPPORTED having
   * done nothing, the runtime calls `copy` or `fill` for each row. */
  ferry_status (*copy_box)(void *device, void *stream, const struct ferry_copy *copy,
                           const struct ferry_box *box);
  ferry_status (*fill_box)(void *device, void *stream, const struct ferry_fill *fill,
                           const struct ferry_box *box);
  /* Optional: calls the work's function as `struct ferry_work` says. Without this, the runtime
   * calls it on a device with FERRY_CAP_CPU, and refuses it on any other. */
  ferry_status (*work)(void *device, void *stream, const struct ferry_work *work);
  /* Optional: does now what a first launch in this shape would, such as compiling, so that a trace
   * can tell that time from the kernel's. */
  ferry_status (*prepare)(void *device, void *kernel, const struct ferry_launch *launch);

  /* The rest is only for FERRY_CAP_ASYNC. `stream_finish` and `event_wait` report faults, and only
   * poll unless `block` is set. */
  ferry_status (*stream_create)(void *device, void **out_stream);
  void (*stream_destroy)(void *device, void *stream);
  /* Optional: what the vendor's own runtime calls the device and the stream. */
  void (*vendor_handles)(void *device, void *stream, struct ferry_vendor_handles *out_handles);
  ferry_status (*stream_finish)(void *device, void *stream, bool block, bool *out_done);
  ferry_status (*event_record)(void *device, void *stream, void **out_event);
  /* May run beside other calls on the event's stream. When done, gives the moment of completion on
   * the scale of ferry_clock_ns. */
  ferry_status (*event_wait)(void *device, void *event, bool block, bool *out_done,
                             uint64_t *out_time_ns);
  /* Makes later work in `stream` wait for an event of the same device. */
  ferry_status (*event_await)(void *device, void *stream, void *event);
  void (*event_destroy)(void *device, void *event);
};

/* The back ends of this build, best first, ending in null. */
const struct ferry_backend *const *ferry_backends(void);
