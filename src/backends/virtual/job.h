/* One launch, as the host threads that run it see it. */
#pragma once

#include "abi/lowered.h"
#include "runtime/backend.h"

#include <stdatomic.h>

enum { FERRY_SLICE_LIMIT = 64, FERRY_CACHE_LINE = 64 };

enum ferry_fault_kind {
  FERRY_FAULT_NONE,
  FERRY_FAULT_ACCESS,
  FERRY_FAULT_STACK,
  FERRY_FAULT_TRAP,
  FERRY_FAULT_NO_CALLEE,
  FERRY_FAULT_UNREACHABLE,
  FERRY_FAULT_DEADLOCK,
  FERRY_FAULT_CROWDED, /* the resident blocks wait for blocks that cannot start */
  FERRY_FAULT_OVERDUE, /* they seem to: none has ended for a long time */
  FERRY_FAULT_NO_MEMORY,
};

struct ferry_fault {
  enum ferry_fault_kind kind;
  uint32_t block[3], thread[3];
  bool thread_known;
  void *place;   /* in the code, or null */
  void *address; /* of a bad access */
  bool address_known;
  size_t stack_size;
  uint32_t resident; /* blocks */
};

/* A run of block numbers. Each host thread starts on a slice of its own, so that from one launch
 * to the next it tends to meet the same data. Then it helps with the others. */
struct ferry_slice {
  _Alignas(FERRY_CACHE_LINE) _Atomic uint64_t next;
  uint64_t end;
};

struct ferry_job {
  ferry_entry *entry;
  const void *arguments;
  struct ferry_block_state shape; /* all but the id, the unit and the memory */
  uint32_t threads, warp_size;
  bool whole_blocks;      /* `entry` runs a block, not a thread */
  _Atomic bool lock_step; /* a warp always waits for the lanes that are behind */
  bool in_order;          /* blocks may wait for each other, so they start one by one, in order */
  unsigned unit_limit;    /* only host threads with a lower number take part */
  size_t stack_bytes;     /* that the program has asked for; else 0 */
  const struct ferry_backend_host *host;

  /* Each worker has one resident block. These count the others, of all workers. */
  _Atomic uint32_t extra_blocks, extra_limit;
  uint32_t extra_ceiling; /* the limit may rise to this */
  uint32_t eager_blocks;  /* a worker takes this many as soon as one waits */
  _Atomic uint32_t workers, stuck_workers, overdue_workers;

  _Atomic bool failed;
  struct ferry_fault fault; /* written by whoever sets `failed` */

  /* For the pool, under its lock. */
  struct ferry_job *next;
  bool urgent, seen;
  _Atomic uint32_t helpers;

  unsigned slice_count;
  struct ferry_slice slices[FERRY_SLICE_LIMIT];
};

/* The blocks that one host thread has taken and not yet started. */
struct ferry_claim {
  unsigned slice, slices_left;
  uint64_t left, started;
  uint32_t id[3];
};

void ferry_job_divide(struct ferry_job *job, uint64_t first, uint64_t count, unsigned slices);
bool ferry_job_has_blocks(const struct ferry_job *job);
void ferry_job_fail(struct ferry_job *job, const struct ferry_fault *fault);
/* Takes more blocks; false if there are none. */
bool ferry_job_claim(struct ferry_job *job, struct ferry_claim *claim);
