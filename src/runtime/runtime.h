/* The runtime as front doors see it. A process has one. Every function is thread-safe. This is not
 * a public interface: the front doors and libferry-runtime ship together. */
#pragma once

#include "abi/program.h"
#include "image/image.h"
#include "runtime/types.h"

struct ferry_device;
struct ferry_program;
struct ferry_kernel;
struct ferry_queue;
struct ferry_event;

/* --- The process. The runtime abandons all devices when it cannot finish their work: at exit, if a
 * kernel does not end, and in a forked child, if the parent was using a device. From then on
 * nothing waits, nothing is released, and all else fails. */

/* A front door brackets each call that takes a lock. If the devices are abandoned, the lock's
 * holder may be gone: this then gives false, and the call must return at once, without leaving. */
bool ferry_process_enter(void);
void ferry_process_leave(void);
/* Why the devices are abandoned, or null. */
ferry_status ferry_process_abandoned(void);

/* --- Devices. Nothing touches a driver before the first call here that lists devices, and a device
 * is opened when it is first used. Device pointers stay valid for the life of the process. */

struct ferry_devices {
  struct ferry_device *const *items;
  size_t count;
  size_t preferred; /* the default's index: 0, but the ranks of a parallel job get different ones */
};

/* The devices that a program should use: those that $FERRY_DEVICE names, else the GPUs, else the
 * virtual GPUs. A GPU with a broken driver is an error. */
ferry_status ferry_devices_selected(struct ferry_devices *out_devices);

/* This process's place among those of its parallel job on this machine, or 0. It touches no driver.
 */
size_t ferry_devices_local_rank(void);

/* Drops the notice that ferry_devices_selected gives a terminal when it finds no GPU. */
void ferry_devices_quiet(void);

struct ferry_platform {
  const char *name; /* the back end's */
  struct ferry_devices devices;
  ferry_status problem; /* borrowed: why there are none */
};
/* Every back end with all its devices, whatever $FERRY_DEVICE says. Null past the last. */
const struct ferry_platform *ferry_platform_at(size_t index);

/* Tells the runtime of a bundle that the program will load, so that a device that can model any
 * architecture reports that bundle's. It touches no driver. */
void ferry_devices_expect(struct ferry_bytes bundle);

const struct ferry_device_info *ferry_device_info(const struct ferry_device *device);
/* Whether kernels may use ordinary host memory without the program asking for that. On the virtual
 * GPU only $FERRY_HOST_MEMORY allows it, as most GPUs fault there. */
bool ferry_device_shares_host_memory(const struct ferry_device *device);
/* The shared memory that each block takes besides its own. */
size_t ferry_device_reserved_shared_bytes(const struct ferry_device_info *info);
ferry_status ferry_device_free_bytes(struct ferry_device *device, size_t *out_bytes);
/* The heap for device malloc, which the device's programs share. 0 asks for the default. Setting it
 * waits for the device, and is FERRY_INVALID once a kernel has allocated from the heap. */
ferry_status ferry_device_heap_size(struct ferry_device *device, size_t *out_bytes);
ferry_status ferry_device_set_heap_size(struct ferry_device *device, size_t bytes);
/* Waits for the device, and gives each thread of later launches at least this much stack. */
ferry_status ferry_device_set_stack_size(struct ferry_device *device, size_t bytes);
/* Opens the device now, so that the first work on it does not pay for that. */
ferry_status ferry_device_open(struct ferry_device *device);
/* Calls `function` once the work that the device's queues have now is done, without waiting. */
ferry_status ferry_device_tidy(struct ferry_device *device, void (*function)(void *),
                               void *argument);
/* Waits for all of the device's queues. */
ferry_status ferry_device_finish(struct ferry_device *device);
/* A copy of the fault that has stopped the device, or null. Until it is reset, a stopped device
 * fails every launch, copy, wait and allocation with that fault. */
ferry_status ferry_device_fault(struct ferry_device *device);
/* Stops the device with `fault`, which it frees, unless it has stopped already. */
void ferry_device_stop(struct ferry_device *device, ferry_status fault);
/* Closes the device and forgets its fault, if it has no program, queue or allocation left; it opens
 * again on its next use. Returns whether it is closed. */
bool ferry_device_reset(struct ferry_device *device);

/* --- Memory. */

struct ferry_allocation {
  struct ferry_device *device;
  enum ferry_memory_kind kind;
  void *base;
  size_t size;
  void *device_base; /* differs from `base` only for host memory pinned after the fact */
  bool borrowed;     /* such memory, or a program's global: not for ferry_memory_free */
};

/* Aligned to 256 bytes; `size` is not 0. */
ferry_status ferry_memory_allocate(struct ferry_device *device, enum ferry_memory_kind kind,
                                   size_t size, const struct ferry_origin *origin,
                                   void **out_address);
/* The caller has waited for all work that uses the memory. */
ferry_status ferry_memory_free(void *address, const struct ferry_origin *origin);
ferry_status ferry_memory_pin(struct ferry_device *device, void *address, size_t size);
ferry_status ferry_memory_unpin(void *address);
/* Finds the allocation that holds `address`. False means ordinary host memory. */
bool ferry_memory_find(const void *address, struct ferry_allocation *out_allocation);
/* As ferry_memory_find, and then asks the driver of each open device, which knows the memory that
 * other libraries have allocated there. */
bool ferry_memory_identify(const void *address, struct ferry_allocation *out_allocation);
/* Copies between any two places, on any devices, and waits. It is ordered with no queue. */
ferry_status ferry_memory_copy(void *to, const void *from, size_t size,
                               const struct ferry_origin *origin);
/* The same over the rows of `box`. */
ferry_status ferry_memory_copy_box(const struct ferry_copy *copy, const struct ferry_box *box);
/* Copies a null-terminated list of strings to one new allocation. The caller frees `*out_copy` if
 * it was set, even after a failure. */
ferry_status ferry_memory_copy_strings(struct ferry_device *device, char *const *strings,
                                       char ***out_copy);

/* --- Programs. */

static inline struct ferry_bytes ferry_registered_bytes(const struct ferry_offload_image *image) {
  return (struct ferry_bytes){image->start, (const char *)image->end - (const char *)image->start};
}

enum {
  /* The bytes outlive the program, so they are not copied, and all who load the same bytes on one
   * device share one program. */
  FERRY_LOAD_STATIC = 1 << 0,
};

/* Picks the image in `bytes` (a bundle or a bare image) that fits best, loads it, connects its RPC
 * and heap, and runs its constructors, unless it is a whole program. `name` is for messages. */
ferry_status ferry_program_load(struct ferry_device *device, struct ferry_bytes bytes,
                                const char *name, unsigned flags,
                                struct ferry_program **out_program);
/* As ferry_program_load, in two steps, for a front door that sets globals before constructors run.
 * Constructors run once, however often they are asked for. */
ferry_status ferry_program_open(struct ferry_device *device, struct ferry_bytes bytes,
                                const char *name, unsigned flags,
                                struct ferry_program **out_program);
ferry_status ferry_program_construct(struct ferry_program *program);
/* The last release waits for the device, runs destructors and unloads. */
ferry_status ferry_program_release(struct ferry_program *program);
/* Null if `device` can run an image in `bytes`, else why not. */
ferry_status ferry_program_fits(struct ferry_device *device, struct ferry_bytes bytes);
const struct ferry_arch *ferry_program_arch(const struct ferry_program *program);

/* Both give null and FERRY_NOT_FOUND for an absent name. Results live as long as the program. */
ferry_status ferry_program_kernel(struct ferry_program *program, const char *name,
                                  struct ferry_kernel **out_kernel);
ferry_status ferry_program_global(struct ferry_program *program, const char *name,
                                  void **out_address, size_t *out_size);

const struct ferry_kernel_info *ferry_kernel_info(const struct ferry_kernel *kernel);
/* Null if the device can run the kernel in this shape, else why not. Every launch is checked so. */
ferry_status ferry_kernel_check_launch(const struct ferry_kernel *kernel,
                                       const struct ferry_launch *launch);
/* How many blocks of this size fit on one compute unit at once. */
unsigned ferry_kernel_occupancy(const struct ferry_kernel *kernel, unsigned threads,
                                size_t shared_bytes);
/* The block size that keeps most threads resident, with no dynamic shared memory. */
unsigned ferry_kernel_best_block(const struct ferry_kernel *kernel);

/* --- Queues. Work runs in order, beside the host. A call that adds work reports only bad arguments
 * and earlier faults; a wait reports the first failure since the last wait. Host memory given to a
 * copy must stay valid and unchanged until then. */

enum {
  /* The caller will wait soon, so work may run on its thread before the call returns. This is the
   * cheapest way to a CPU device. */
  FERRY_QUEUE_EAGER = 1 << 0,
};

ferry_status ferry_queue_create(struct ferry_device *device, unsigned flags,
                                struct ferry_queue **out_queue);
/* Waits, then destroys the queue even if that fails. */
ferry_status ferry_queue_destroy(struct ferry_queue *queue);
struct ferry_device *ferry_queue_device(const struct ferry_queue *queue);
/* False if no vendor's runtime drives the device. Waiting for an event of the queue also waits for
 * the work that others put on its stream earlier. */
bool ferry_queue_vendor_handles(const struct ferry_queue *queue,
                                struct ferry_vendor_handles *out_handles);

ferry_status ferry_queue_launch(struct ferry_queue *queue, struct ferry_kernel *kernel,
                                const struct ferry_launch *launch);
/* Either side may be anywhere, also on another device. Running past an allocation's end is
 * FERRY_INVALID. */
ferry_status ferry_queue_copy(struct ferry_queue *queue, void *to, const void *from, size_t size,
                              const struct ferry_origin *origin);
ferry_status ferry_queue_fill(struct ferry_queue *queue, const struct ferry_fill *fill);
/* The same over the rows of `box`. Each side must lie in its allocation as a whole. */
ferry_status ferry_queue_copy_box(struct ferry_queue *queue, const struct ferry_copy *copy,
                                  const struct ferry_box *box);
ferry_status ferry_queue_fill_box(struct ferry_queue *queue, const struct ferry_fill *fill,
                                  const struct ferry_box *box);
ferry_status ferry_queue_work(struct ferry_queue *queue, const struct ferry_work *work);
/* Calls `function` on some host thread, also after a fault. It must not wait for this queue. */
ferry_status ferry_queue_call(struct ferry_queue *queue, void (*function)(void *), void *argument);
/* As ferry_queue_call, for a front door's own tidying, which tells the program nothing about order.
 */
ferry_status ferry_queue_tidy(struct ferry_queue *queue, void (*function)(void *), void *argument);
ferry_status ferry_queue_finish(struct ferry_queue *queue);
ferry_status ferry_queue_poll(struct ferry_queue *queue, bool *out_done);
/* As a poll that tells the program nothing, and leaves any failure for the next wait. */
bool ferry_queue_is_idle(struct ferry_queue *queue);

/* Steps of work, each of which follows some earlier ones. */
struct ferry_graph {
  size_t count;
  const struct ferry_graph_step {
    const size_t *after; /* indexes below the step's own */
    size_t after_count;
  } *steps;
};
/* Puts one step's work in `queue`, which may be a side queue that lets independent steps overlap.
 */
typedef ferry_status ferry_graph_adder(struct ferry_queue *queue, size_t step, void *data);
/* Adds a graph as if it were one command: it follows the queue's earlier work, and later work
 * follows all of it. `add` is called for each step in turn. */
ferry_status ferry_queue_graph(struct ferry_queue *queue, const struct ferry_graph *graph,
                               ferry_graph_adder *add, void *data);

/* An event marks the work added to a queue so far. It may outlive the queue. */
ferry_status ferry_queue_record(struct ferry_queue *queue, struct ferry_event **out_event);
/* Makes later work wait for an event of any queue. The caller may release the event at once. */
ferry_status ferry_queue_await(struct ferry_queue *queue, struct ferry_event *event);
/* Makes later work wait for all that `other` has been given so far. */
ferry_status ferry_queue_follow(struct ferry_queue *queue, struct ferry_queue *other);
ferry_status ferry_event_wait(struct ferry_event *event);
/* When done, also gives the moment of completion on the scale of ferry_clock_ns. */
ferry_status ferry_event_poll(struct ferry_event *event, bool *out_done, uint64_t *out_time_ns);
void ferry_event_retain(struct ferry_event *event);
void ferry_event_release(struct ferry_event *event);
