/* The runtime's objects, for its own files. Functions named `rt_` are not exported.
 *
 * Locks nest in this order: a device's programs, a program, a heap, a queue, a device, the
 * allocations. */
#pragma once

#include "runtime/backend.h"
#include "runtime/rpc/server.h"
#include "runtime/runtime.h"
#include "support/alloc.h"
#include "support/ranges.h"
#include "support/table.h"
#include "support/thread.h"

/* For what every command reads. The usual model costs a call of the dynamic loader each time. */
#define RT_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

/* Memory that the runtime knows of: an allocation, pinned host memory or a program's global. */
struct rt_block {
  struct ferry_range range;
  struct ferry_device *device;
  enum ferry_memory_kind kind;
  enum { RT_ALLOCATED, RT_PINNED, RT_GLOBAL } role;
  size_t reserved; /* what the back end gave */
  void *device_base;
  struct rt_block *next; /* in the pool */
};

enum { RT_POOL_CLASSES = 96 };

struct rt_pool {
  struct rt_block *free[2][RT_POOL_CLASSES]; /* device memory, then pinned */
  size_t bytes;
};

/* The heap for device malloc that a device's programs share. */
struct rt_heap {
  pthread_mutex_t lock;
  _Atomic size_t chosen_size; /* 0: the default */
  void *memory;               /* null while no program needs it */
  struct ferry_heap layout;
  FERRY_LIST(void *) symbols; /* each program's FERRY_HEAP_SYMBOL */
};

typedef FERRY_LIST(struct ferry_queue *) rt_queue_list;
typedef FERRY_LIST(struct ferry_rpc_channel *) rt_channel_list;

struct ferry_device {
  const struct ferry_backend *backend;
  unsigned index;
  struct ferry_device_info info;
  bool shares_host_memory;
  atomic_bool has_lent_memory; /* device code has plain host memory from its malloc */
  struct ferry_device *next;   /* see rt_devices */
  _Atomic(ferry_status) fault;
  struct rt_heap heap;

  pthread_mutex_t lock;
  atomic_bool open;
  void *handle; /* stable while there are users */
  size_t users; /* programs, queues and blocks */
  rt_queue_list queues, spare_queues;
  rt_queue_list busy_queues; /* those of `queues` that ferry_device_finish has to visit */
  rt_channel_list channels;
  struct rt_pool pool;

  atomic_flag has_exit_handler;
  pthread_mutex_t programs_lock;
  FERRY_LIST(struct ferry_program *) programs;
};

struct ferry_program {
  struct ferry_device *device;
  char *name;
  const uint8_t *shared_bytes;
  size_t references; /* under the device's programs_lock */
  struct ferry_buffer copy, unpacked;
  struct ferry_image image;
  void *module;
  void *heap_symbol, *own_heap; /* at most one is set: see heap.c */
  char **environment;

  pthread_mutex_t lock; /* recursive: constructors look up kernels */
  struct ferry_table kernels, globals;
  bool connected, constructed;
  ferry_status construction_failure;
  void *constructor_arrays;
  void *rpc_buffer;
  struct ferry_rpc_channel *channel;
  struct ferry_rpc_allocator lender;
};

struct ferry_kernel {
  struct ferry_program *program;
  void *handle;
  struct ferry_kernel_info info;
  _Atomic uint64_t prepared_block; /* the shape of its last launch; 0 before the first */
  char name[];
};

static inline bool rt_has(const struct ferry_device *device, enum ferry_capability capability) {
  return device->info.caps & capability;
}

/* process.c */
/* How many kernels are being compiled, which exit waits for however long it takes. */
extern atomic_uint rt_compilations;
bool rt_abandoned(void);
/* Has exit deal with unfinished work before it runs any handler that was registered earlier. */
void rt_process_handle_exit(void);
/* Bracket the time in which one queue may be running kernels. */
void rt_process_kernels_began(void);
void rt_process_kernels_ended(void);

/* limits.c */
/* Gives a device that only models its architecture that architecture's limits. */
void rt_limits_model(struct ferry_device_info *info);
/* See ferry_kernel_occupancy. */
unsigned rt_limits_occupancy(const struct ferry_device_info *device,
                             const struct ferry_kernel_info *kernel, unsigned threads,
                             size_t shared_bytes);

/* platforms.c */
/* All devices that have been found so far, linked by `next`. It takes no lock. */
struct ferry_device *rt_devices(void);

/* device.c */
/* Opens the device if need be, and keeps it open until the matching release. */
ferry_status rt_device_acquire(struct ferry_device *device);
void rt_device_release(struct ferry_device *device);
/* Passes a back end's result through, and makes a fault stick. */
ferry_status rt_device_observe(struct ferry_device *device, ferry_status status);
/* A copy of `busy_queues`, with a reference to each. */
rt_queue_list rt_device_busy_queues(struct ferry_device *device);
/* An eager queue for the runtime's own work. Giving it back waits for that work. */
ferry_status rt_device_borrow_queue(struct ferry_device *device, struct ferry_queue **out_queue);
ferry_status rt_device_return_queue(struct ferry_queue *queue);

/* Removes one item from a FERRY_LIST whose order does not matter. */
#define RT_REMOVE(list, item)                                                                      \
  do {                                                                                             \
    for (size_t at_ = (list)->count; at_--;)                                                       \
      if ((list)->items[at_] == (item))                                                            \
        (list)->items[at_] = (list)->items[--(list)->count];                                       \
  } while (0)

/* choice.c */
/* How well `image` suits the device: higher is better, and 0 is not at all. */
unsigned rt_image_rank(const struct ferry_device_info *device, const struct ferry_image *image);
/* The images in `bytes` that the device can run, best first. None is an error that lists them. */
ferry_status rt_choose_images(const struct ferry_device_info *device, struct ferry_bytes bytes,
                              struct ferry_images *out_images);

/* memory.c */
/* See ferry_backend_host.has_memory_near. */
bool rt_memory_is_near(const void *address, size_t distance);
/* Whether any block so far has had about 4 GiB or more. */
bool rt_memory_had_huge_block(void);
/* Null if the address is already known, as that of an alias is. */
struct rt_block *rt_memory_add_global(struct ferry_device *device, enum ferry_memory_kind kind,
                                      void *address, size_t size);
void rt_memory_remove_global(struct rt_block *block);

/* pool.c */
/* The size to reserve for a request, so that the block can be used again. */
size_t rt_pool_size(const struct ferry_device *device, enum ferry_memory_kind kind, size_t size);
struct rt_block *rt_pool_take(struct ferry_device *device, enum ferry_memory_kind kind,
                              size_t reserved);
bool rt_pool_give(struct rt_block *block);
/* Hands all of `pool`, which no other thread can reach, back to the back end. */
ferry_status rt_pool_empty(struct ferry_device *device, struct rt_pool *pool);

/* heap.c */
ferry_status rt_program_add_heap(struct ferry_program *program);
ferry_status rt_program_remove_heap(struct ferry_program *program);

/* services.c */
ferry_status rt_program_add_environment(struct ferry_program *program);
ferry_status rt_program_add_rpc(struct ferry_program *program, unsigned warp_size);
ferry_status rt_program_remove_services(struct ferry_program *program);

/* constructors.c */
ferry_status rt_program_destruct(struct ferry_program *program);
/* A driver shuts down in an exit handler that it registers when it starts, and so before the front
 * doors release their programs. This registers one that runs destructors while it still works. */
void rt_destruct_before_driver_exit(struct ferry_device *device);
