/* The one interface between the virtual GPU and what watches it: the checker, the profile, coverage
 * and the debugger. A process has at most one observer.
 *
 * The compiler prepares device code for the observer (compiler/instrument). That code runs on
 * fibers, one for each GPU thread, and calls the observer's hooks itself. All else is below. Every
 * function may be called from any thread, and all but `launch` may be null. */
#pragma once

#include "abi/lowered.h"
#include "runtime/types.h"
#include "support/status.h"

/* A device's own operations on memory, for an observer that stands in front of them. */
struct ferry_observed_device {
  void *handle;
  ferry_status (*allocate)(void *handle, enum ferry_memory_kind kind, size_t size,
                           const struct ferry_origin *origin, void **out_address);
  ferry_status (*release)(void *handle, enum ferry_memory_kind kind, void *address, size_t size,
                          const struct ferry_origin *origin);
  ferry_status (*copy)(void *handle, void *stream, const struct ferry_copy *copy);
  ferry_status (*fill)(void *handle, void *stream, const struct ferry_fill *fill);
};

enum ferry_spread {
  /* The calling thread runs all blocks, on a schedule that does not depend on time. */
  FERRY_ON_ONE_THREAD,
  FERRY_ON_ALL_CORES,
};

struct ferry_observed_launch {
  const struct ferry_launch *request;
  const char *kernel; /* its symbol */
  /* Whether the program is waiting for a device, with no other work going on. May be null. */
  bool (*host_only_waits)(void);
  /* Compiles and loads the kernel, if need be. Without this, the first run does. */
  ferry_status (*prepare)(const struct ferry_observed_launch *launch);
  /* Runs the kernel to its end, or to a trap. It may be called more than once. */
  ferry_status (*run)(const struct ferry_observed_launch *launch, enum ferry_spread spread);
};

/* What a program's machine code for a real GPU says of a kernel. */
struct ferry_native_kernel {
  struct ferry_device_info device; /* has the architecture and its limits */
  struct ferry_kernel_info info;
  uint32_t scalar_registers, spilled_registers;
  /* How many blocks fit on one compute unit. Null for AMD's GPUs. */
  unsigned (*occupancy)(const struct ferry_device_info *device,
                        const struct ferry_kernel_info *info, unsigned threads,
                        size_t shared_bytes);
};

/* What an observer is doing with the operations that it has been given. */
enum ferry_activity {
  FERRY_IDLE,
  FERRY_WORKING,
  FERRY_STALLED, /* a kernel waits for something outside itself */
};

/* What the program does on the host. The runtime and the front doors make these calls, on the
 * program's own thread. An observer has all of them or none. */
struct ferry_host_observer {
  /* A copy of one row is about to be queued. The observer may shorten it. */
  void (*queuing_copy)(struct ferry_copy *copy);
  /* An operation has been given its order. Locks are held, so this must not wait. */
  void (*queued)(const struct ferry_order *order);
  /* The runtime lets each operation end before the program goes on, while this is FERRY_WORKING. */
  enum ferry_activity (*activity)(void);
  /* The host has waited, and all later operations follow `order`. */
  void (*waited)(const struct ferry_order *order);

  /* A copy was called with a kind that its pointers contradict. Both are as in "host to device". */
  void (*wrong_direction)(const struct ferry_copy *copy, const char *stated, const char *actual);
  /* A call has failed with `error`. `has_result` is false for a launch, which returns nothing. */
  void (*call_failed)(const struct ferry_origin *origin, const char *error, bool has_result);
  /* The thread has asked for its last error. */
  void (*error_read)(void);

  /* Only from host code that was built with --check. */
  void (*start_accesses)(void);
  void (*access)(const void *address, size_t size, bool writes, const void *caller);
  void (*freeing)(const void *address, size_t size);
};

struct ferry_observer {
  const char *name;       /* tells the compiler how to prepare the code */
  bool needs_all_kernels; /* they are compiled when the module is loaded, as one piece */
  unsigned capabilities;  /* added to the device's */

  /* Before any device is opened. */
  ferry_status (*start)(void);

  /* A piece of code has been loaded, or is about to be unloaded. `description` is what the compiler
   * wrote for this observer. The observer may put functions of its own in `services`, to see
   * barriers, warp operations and waits. They must call those that they replace. */
  void (*add_code)(const void *description, struct ferry_services *services);
  void (*remove_code)(const void *description);
  void (*add_native_kernel)(const char *symbol, const struct ferry_native_kernel *kernel);

  ferry_status (*launch)(const struct ferry_observed_launch *launch);

  /* These five take the place of the device's own operations. */
  ferry_status (*allocate)(const struct ferry_observed_device *device, enum ferry_memory_kind kind,
                           size_t size, const struct ferry_origin *origin, void **out_address);
  ferry_status (*release)(const struct ferry_observed_device *device, enum ferry_memory_kind kind,
                          void *address, const struct ferry_origin *origin);
  ferry_status (*copy)(const struct ferry_observed_device *device, const struct ferry_copy *copy);
  ferry_status (*fill)(const struct ferry_observed_device *device, const struct ferry_fill *fill);
  ferry_status (*work)(const struct ferry_work *work);

  void (*pinned)(void *address, size_t size);
  void (*unpinned)(void *address);
  /* The runtime has refused a free, because no allocation starts there. */
  void (*refused_release)(void *address, const struct ferry_origin *origin);

  /* Sees a bad access outside a kernel, in the signal handler, before the program's own handler
   * does. True means that the access can now be made. */
  bool (*host_fault)(void *address, void *instruction);

  const struct ferry_host_observer *host;
};

/* The one that the environment asks for, or null. */
const struct ferry_observer *ferry_observer(void);
