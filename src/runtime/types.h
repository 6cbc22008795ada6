/* The plain data that front doors, the runtime and back ends pass to each other. */
#pragma once

#include "image/arch.h"
#include "support/alloc.h"

#include <stddef.h>
#include <stdint.h>

enum ferry_capability {
  /* Streams run by themselves. Without this, a back end's operations finish before they return, and
   * the runtime supplies the asynchrony. */
  FERRY_CAP_ASYNC = 1 << 0,
  FERRY_CAP_BITCODE = 1 << 1,     /* runs bitcode of any architecture, and no native code */
  FERRY_CAP_HOST_MEMORY = 1 << 2, /* kernels can reach ordinary host memory */
  FERRY_CAP_MANAGED = 1 << 3,     /* has FERRY_MEMORY_MANAGED */
  FERRY_CAP_POOL = 1 << 4,        /* allocation is slow, so the runtime keeps freed blocks */
  FERRY_CAP_CPU = 1 << 5,         /* compute units are CPU cores: few long blocks run best */
  FERRY_CAP_CHECKED = 1 << 6,     /* runs the checker, which wants a GPU's geometry */
  FERRY_CAP_COOPERATIVE = 1 << 7, /* runs launches with FERRY_LAUNCH_COOPERATIVE */
  FERRY_CAP_CLUSTERS = 1 << 8,    /* runs launches whose blocks form clusters */
  FERRY_CAP_PROFILED = 1 << 9,    /* runs the profile, which wants a GPU's geometry too */
};

struct ferry_device_info {
  char id[24]; /* "cuda:0"; set by the runtime */
  char name[128], vendor[32], driver[64];
  struct ferry_arch arch; /* with FERRY_CAP_BITCODE, the one that it prefers */
  unsigned caps;
  uint8_t uuid[16];
  uint32_t pci_domain, pci_bus, pci_device;
  uint32_t warp_size, compute_units;
  uint32_t clock_khz, memory_clock_khz, memory_bus_bits, cache_bytes;
  uint32_t max_block_threads, max_block[3], max_grid[3];
  uint32_t unit_threads, unit_blocks, unit_registers; /* resident on one compute unit */
  size_t block_shared_bytes;                          /* without asking for more */
  size_t max_block_shared_bytes, unit_shared_bytes;
  size_t memory_bytes;
};

/* All kinds share one address space, and an address is the same on host and device. */
enum ferry_memory_kind {
  FERRY_MEMORY_DEVICE,
  FERRY_MEMORY_PINNED,  /* host memory that running kernels see coherently */
  FERRY_MEMORY_MANAGED, /* migrates on use */
  FERRY_MEMORY_HEAP,    /* device memory that backs the device's malloc; mostly never touched */
};

/* Where the user's program asked for an operation, for traces and the checker. Any member may be
 * null. Memory and copies with no origin are ferry's own. Whoever keeps one past the call copies
 * the strings. */
struct ferry_origin {
  const char *action;   /* "cudaMalloc", "map(from:)"; a string literal */
  const char *variable; /* "a[0:n]" */
  const char *location; /* "file.c:12:3" */
  const void *caller;   /* a return address in the user's code, where there is no location */
  const void *host;     /* for an allocation: the host memory that it will be OpenMP's copy of */
};

/* A vector clock: for each queue, how many of its operations happen before this one. The runtime
 * sets an operation's `order` only on a device with FERRY_CAP_CHECKED, and it is valid for the
 * call.
 *
 * Queues are numbered across all devices. Number 0 is the host, all of whose threads count as one;
 * its operations are the copies that it waits for. A destroyed queue's number may be used again,
 * and the count then goes on from where it was. */
struct ferry_order {
  uint32_t queue, queue_count;
  const uint64_t *counts; /* counts[queue] includes the operation itself, so it is its position */
};

/* Whether the operation at `position` in `queue` happens before the one with `order`, or is it. */
static inline bool ferry_order_follows(const struct ferry_order *order, uint32_t queue,
                                       uint64_t position) {
  return queue < order->queue_count && position <= order->counts[queue];
}

struct ferry_parameter {
  uint32_t offset, size;
};

struct ferry_kernel_info {
  const char *name; /* set by the runtime */
  /* The parameters' places in the argument block, which is laid out as a C struct of them.
   * `parameters` is null where the image does not tell. */
  const struct ferry_parameter *parameters;
  uint32_t parameter_count;
  uint32_t max_threads, warp_size;
  uint32_t registers, shared_bytes, stack_bytes; /* 0 where unknown */
  /* The size of cluster that its code requires, which a launch need not repeat. It is all 0 if
   * there is none, or if only the vendor's driver knows it. */
  uint32_t cluster[3];
};

enum ferry_launch_flag {
  /* All blocks are resident at once, so they may wait for each other. The runtime has checked that
   * there are no more than the kernel's occupancy times the device's compute units. */
  FERRY_LAUNCH_COOPERATIVE = 1 << 0,
  /* Set by the runtime: the kernel may reach an array so large that a 32-bit index can wrap. */
  FERRY_LAUNCH_HUGE_ARRAYS = 1 << 1,
};

enum { FERRY_MAX_CLUSTER_BLOCKS = 16, FERRY_GRID_BARRIER_BYTES = 64 };

struct ferry_launch {
  uint32_t grid[3], block[3];
  uint32_t shared_bytes; /* dynamic */
  const void *arguments; /* copied before the call returns; may have tail padding */
  size_t arguments_size;
  bool uses_host_memory; /* the program has asked for unified shared memory */
  unsigned flags;
  uint64_t iterations; /* of a loop that the threads share; 0 if none is known */
  uint32_t cluster[3]; /* in blocks, and each divides the grid; all 0 without clusters */
  /* Set by the runtime for a cooperative launch: device memory for the grid's barrier. It starts as
   * zeros, and is the same for all such launches in one queue. */
  void *grid_barrier;
  const struct ferry_origin *origin;
  const struct ferry_order *order;
};

static inline const uint32_t *ferry_launch_cluster(const struct ferry_kernel_info *kernel,
                                                   const struct ferry_launch *launch) {
  return launch->cluster[0] ? launch->cluster : kernel->cluster;
}

struct ferry_copy {
  void *to;
  const void *from;
  size_t size;
  /* Set by the runtime: whether each side is memory of the device that runs the copy (an
   * allocation or a global), and not of the host. Pinned memory counts as the host's. */
  bool to_device, from_device;
  bool pinned; /* the host side, if any, is pinned */
  const struct ferry_origin *origin;
  const struct ferry_order *order;
};

struct ferry_fill {
  void *to;
  size_t size; /* a multiple of pattern_size */
  const void *pattern;
  size_t pattern_size;
  const struct ferry_origin *origin;
  const struct ferry_order *order;
};

/* Repeats a copy or a fill, whose `size` is then that of one row, over rows and slices. */
struct ferry_box {
  size_t rows, slices; /* neither is 0 */
  struct ferry_pitches {
    size_t row, slice; /* in bytes; `slice` is a multiple of `row` */
  } to, from;
};

/* Memory that a piece of host work uses: `rows` runs of `size` bytes, `pitch` bytes apart. */
struct ferry_access {
  const char *name; /* "A"; a string literal */
  const void *address;
  size_t size, rows, pitch; /* 0 rows count as one */
  bool reads, writes;
  /* If set, `address` holds a pointer, and the memory starts `offset` bytes past what that is when
   * the work runs. Only for a device with FERRY_CAP_CHECKED. */
  bool indirect;
  ptrdiff_t offset;
};

/* Host code that takes a kernel's place in a queue, such as a call of a BLAS library. On a device
 * with FERRY_CAP_CPU it does the work itself and `stream` is null. On a GPU it gets the vendor's
 * stream, with the vendor's context current, and puts the work there. In a graph it runs many
 * times, so it must not change or free what `arguments` point to.
 *
 * `addresses[i]` is where the function finds the memory of `accesses[i]`. Under the checker that is
 * not the address which the program knows. */
struct ferry_work {
  ferry_status (*function)(void *stream, const void *arguments, void *const *addresses);
  const void *arguments; /* copied before the call returns, as the accesses are */
  size_t arguments_size;
  const struct ferry_access *accesses;
  size_t access_count;
  const struct ferry_origin *origin;
  const struct ferry_order *order;
};

/* Calls the work's function with the addresses as they are. */
static inline ferry_status ferry_work_run(const struct ferry_work *work, void *stream) {
  FERRY_AUTO_FREE void **addresses = (void **)ferry_alloc(work->access_count, sizeof *addresses);
  for (size_t i = 0; i < work->access_count; i++)
    addresses[i] = (void *)work->accesses[i].address;
  return work->function(stream, work->arguments, addresses);
}

/* What a program passes to the vendor's own runtime. Null where that has no such thing. */
struct ferry_vendor_handles {
  intptr_t device; /* a CUdevice, or the address of an hsa_agent_t */
  void *context, *stream;
};
