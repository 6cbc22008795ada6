/* What the virtual back end and the code that ferry-compiler lowers for it expect of each other.
 * Lowered code lives only in the cache, under a key that covers the compiler, so this may change.
 *
 * An image becomes one module unit: its variables, and all its functions as code for fibers. A
 * kernel may also get a kernel unit for each block shape, whose entry runs a whole block. Kernel
 * units hold no variable. They reach those of the module through `symbols`, so all copies of a
 * module share them. Both kinds are shared objects that export one struct. */
#pragma once

#include <stdint.h>

#define FERRY_MODULE_UNIT_SYMBOL "__ferry_module_unit"
#define FERRY_KERNEL_UNIT_SYMBOL "__ferry_kernel_unit"

/* Takes the kernel, the block's three sizes, the tier and the reason. */
#define FERRY_REMARK_FORMAT "ferry: remark: %s, in blocks of %ux%ux%u, runs on %s: %s\n"

enum {
  FERRY_SHARED_LIMIT = 256 << 10, /* a block's shared memory lies in a window of this size */
  FERRY_HELD_LIMIT = 4,           /* nested locks that a thread is known to hold */
  FERRY_PATH_LIMIT = 24,          /* calls deeper than this share the path's last place */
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

/* How a thread comes to a named barrier. */
enum ferry_arrival { FERRY_ARRIVAL_WAITS = 1 << 0, FERRY_ARRIVAL_VOTES = 1 << 1 };

/* Constant while the block runs. */
struct ferry_block_state {
  uint32_t id[3], size[3], grid[3];
  uint32_t dynamic_offset, dynamic_size; /* of dynamic shared memory */
  uint32_t unit_id, unit_count;
  uint64_t grid_barrier; /* its address in a cooperative launch, else 0 */
  char *shared;
  void *const *symbols;
};

/* The running thread. In a kernel unit, it stands for all threads of the block. */
struct ferry_thread_state {
  const struct ferry_block_state *block;
  uint32_t id[3];
  /* Counts down at each atomic or volatile read; at 0 the code calls `poll`. */
  uint32_t patience;
  uint32_t votes;     /* the count of the last named barrier that it left */
  const void *polled; /* the address of the last such read */
  /* The words that the thread has swapped from zero, as if to lock them, and not written since. The
   * latest is first, and nulls follow the last. */
  const void *held[FERRY_HELD_LIMIT];
  char *stack;
  uint64_t stack_size;
  /* Where the thread is: a site for each call that is open. A function's sites are numbered in the
   * order in which a warp passes them, so the least path is the one furthest behind. */
  uint32_t depth, path[FERRY_PATH_LIMIT];
};

/* The back end's side of the operations in compiler/ir/simt.h. All results have 64 bits, so that a
 * service can end in a tail call of the switch between fibers. */
struct ferry_services {
  /* Where the address of the running thread's state is, counted from the thread pointer. */
  int64_t thread_slot;
  uint64_t (*barrier)(uint32_t vote);
  void (*barrier_named)(uint32_t id, uint32_t threads, uint32_t arrival);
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
};

/* `arguments` is the launch's argument block. */
typedef void ferry_entry(const void *arguments);

enum ferry_kernel_flag {
  FERRY_KERNEL_POLLS = 1 << 0, /* may wait for another thread through memory */
  FERRY_KERNEL_LARGE = 1 << 1, /* gets no kernel unit, even for blocks of one thread */
};

/* The members of the structs from here on all have 64 bits, which makes them simple to emit. */

struct ferry_lowered_kernel {
  const char *name;
  ferry_entry *entry;         /* runs one thread */
  const char *fibers_only;    /* why no kernel unit is worth trying, or null */
  const uint32_t *parameters; /* an offset and a size for each */
  uint64_t parameter_count, max_threads, shared_bytes, dynamic_offset, flags;
};

struct ferry_lowered_variable {
  const char *name;
  void *address;
  uint64_t size;
};

struct ferry_module_unit {
  struct ferry_services *services;              /* for the back end to fill */
  const struct ferry_lowered_kernel *kernels;   /* sorted by name */
  const struct ferry_lowered_variable *exports; /* sorted by name */
  void *const *symbols;
  const struct ferry_checked_unit *checked; /* of checked.h; null without the checker */
  uint64_t kernel_count, export_count, warp_size;
};

/* For blocks of one thread, the entry is also code for a fiber. */
struct ferry_kernel_unit {
  struct ferry_services *services; /* for the back end to fill */
  ferry_entry *entry;              /* runs one block */
  const char *remark;              /* how it does that */
};
