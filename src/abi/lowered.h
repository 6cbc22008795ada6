/* What the virtual back end and the code that ferry-compiler lowers for it expect of each other.
 * Lowered code lives only in the cache, under a key that covers the compiler, so this may change.
 * binary.h says how that code is packed. */
#pragma once

#include <stdint.h>

/* Takes the kernel, the block's three sizes, the tier and the reason. */
#define FERRY_REMARK_FORMAT "ferry: remark: %s, in blocks of %ux%ux%u, runs on %s: %s\n"

enum {
  FERRY_SHARED_LIMIT = 256 << 10, /* a block's shared memory lies in a window of this size */
  /* The windows of a cluster's blocks start this far apart. */
  FERRY_CLUSTER_STRIDE = 2 * FERRY_SHARED_LIMIT,
  FERRY_HELD_LIMIT = 4,  /* nested locks that a thread is known to hold */
  FERRY_PATH_LIMIT = 24, /* calls deeper than this share the path's last place */
};

/* Added to the thread's number in a trap, when a call's pointer names none of the device's
 * functions. */
enum { FERRY_TRAP_NO_CALLEE = 1 << 30 };

enum ferry_reduction {
  FERRY_REDUCE_ADD,
  FERRY_REDUCE_MIN,
  FERRY_REDUCE_MAX,
  FERRY_REDUCE_UMIN,
  FERRY_REDUCE_UMAX,
  FERRY_REDUCE_AND,
  FERRY_REDUCE_OR,
  FERRY_REDUCE_XOR,
};

enum ferry_warp_operation {
  FERRY_WARP_SYNC,
  FERRY_WARP_BALLOT,
  FERRY_WARP_SHUFFLE,
  FERRY_WARP_MATCH,
  FERRY_WARP_REDUCE,
};

/* What is known of a loop that gives way, because it may be waiting for another thread. */
enum ferry_wait {
  FERRY_WAIT_ORDERED = 1 << 0, /* it may have atomics, fences or volatile reads */
  FERRY_WAIT_IDLE = 1 << 1,    /* it does nothing, and only another thread can end it */
  FERRY_WAIT_LOCKS = 1 << 2,   /* it has an atomic operation that could take a lock */
  FERRY_WAIT_SLEEPS = 1 << 3,  /* it sleeps */
  FERRY_WAIT_AS_BLOCK =
      1 << 4,                /* each turn has a barrier, so it waits for no thread of the block */
  FERRY_WAIT_AGAIN = 1 << 5, /* it has given way before, since it was entered */
  FERRY_WAIT_NOT = 1 << 6,   /* no loop: some lanes of a gang only need a fiber of their own */
};

/* How a thread comes to a named barrier. */
enum ferry_arrival { FERRY_ARRIVAL_WAITS = 1 << 0, FERRY_ARRIVAL_VOTES = 1 << 1 };

/* Constant while the block runs. */
struct ferry_block_state {
  uint32_t id[3], size[3], grid[3];
  uint32_t cluster[3];                   /* in blocks; all 0 in a launch without clusters */
  uint32_t dynamic_offset, dynamic_size; /* of dynamic shared memory */
  uint32_t unit_id, unit_count;
  uint64_t grid_barrier; /* its address in a cooperative launch, else 0 */
  char *shared;
  void *const *symbols;
};

static inline uint32_t ferry_cluster_blocks(const struct ferry_block_state *block) {
  return block->cluster[0] ? block->cluster[0] * block->cluster[1] * block->cluster[2] : 1;
}

/* The running thread. In vector code, it stands for all threads on the fiber. */
struct ferry_thread_state {
  const struct ferry_block_state *block;
  uint32_t id[3];
  uint32_t first_thread; /* of the warp, for vector code that runs one */
  uint32_t in_call;      /* whether vector code is in a call for the one thread that `id` names */
  uint32_t split;        /* whether the gang's lanes have been put on several fibers */
  uint32_t waits;        /* bits of enum ferry_wait, for the next call of `poll` */
  uint32_t votes;        /* the count of the last named barrier that it left */
  const void *polled;    /* the address of the last atomic or volatile read */
  /* The words that the thread has swapped from zero, as if to lock them, and not written since. The
   * latest is first, and nulls follow the last. */
  const void *held[FERRY_HELD_LIMIT];
  char *stack;
  uint64_t stack_size;
  /* Where the thread is: a site for each call that is open. A function's sites are numbered in the
   * order in which a warp passes them, so the least path is the one furthest behind. */
  uint32_t depth, path[FERRY_PATH_LIMIT];
};

/* `arguments` is the launch's argument block. */
typedef void ferry_entry(const void *arguments);

/* A site in vector code is a node's number, with the number of open calls from this bit up. */
enum { FERRY_SITE_DEPTH_SHIFT = 16 };

/* Which lanes a fiber has after a pause. */
enum { FERRY_KEEPS_ACTIVE = 1 << 0, FERRY_KEEPS_OTHERS = 1 << 1 };

/* For vector code. A set of lanes has a bit for each thread of the gang. */
struct ferry_gang_services {
  /* Runs `entry` for each warp of the block, on a fiber of its own, and waits for all. */
  void (*run_warps)(ferry_entry *entry);
  /* The `active` lanes give way at `site`, while the `others` wait elsewhere in the code. Like
   * fork, this may return twice, each time with some of the lanes. `frame` is null under
   * `run_warps`. Otherwise, the stack from there up is common to both, the fiber that keeps no lane
   * goes on to the next gang, and all that have paused call `join` at the end of the region. */
  uint64_t (*pause)(uint32_t first_thread, uint64_t active, uint64_t others, uint32_t waits,
                    uint32_t site, void *frame);
  /* Returns once, when all fibers of the block have called it. */
  void (*join)(void);
  /* In the rest, `lanes` are all that the fiber has left. These two return the count of votes. */
  uint64_t (*barrier)(uint64_t lanes, uint32_t votes);
  uint64_t (*barrier_named)(uint64_t lanes, uint32_t id, uint32_t threads, uint32_t waits,
                            uint32_t votes);
  /* A warp operation in a gang that is split. The arrays have an element for each lane. */
  void (*meet)(uint64_t lanes, uint32_t operation, uint32_t site, const uint64_t *masks,
               const uint32_t *arguments, uint64_t *values);
  /* Waits for the rest of a split warp, and fills in their elements of `values`. */
  void (*pool)(uint64_t lanes, uint64_t *values);
};

/* The back end's side of the operations in compiler/ir/simt.h. All results have 64 bits, so that a
 * service can end in a tail call of the switch between fibers. */
struct ferry_services {
  /* Where the address of the running thread's state is, counted from the thread pointer. */
  int64_t thread_slot;
  uint64_t (*barrier)(uint32_t vote);
  void (*barrier_named)(uint32_t id, uint32_t threads, uint32_t arrival);
  void (*cluster_arrive)(uint32_t releases);
  void (*cluster_wait)(void);
  void (*warp_sync)(uint64_t mask);
  uint64_t (*ballot)(uint64_t mask, uint32_t vote);
  uint64_t (*shuffle)(uint64_t mask, uint32_t value, uint32_t lane);
  uint64_t (*match)(uint64_t mask, uint64_t value);
  uint64_t (*reduce)(uint64_t mask, uint32_t value, uint32_t reduction);
  uint64_t (*clock)(void);
  void (*sleep)(void);
  void (*poll)(void);
  void (*exit)(void);
  void (*trap)(uint32_t thread);
  void (*set_thread)(uint32_t thread);
  struct ferry_gang_services gang;
};

enum ferry_kernel_flag {
  FERRY_KERNEL_POLLS = 1 << 0, /* may wait for another thread through memory */
};
