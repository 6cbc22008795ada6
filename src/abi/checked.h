/* What the checker and the code that is instrumented for it expect of each other. */
#pragma once

#include "abi/observed.h"

/* A variable. */
struct ferry_checked_object {
  const char *name;                          /* may be null */
  const struct ferry_source_frame *declared; /* may be null */
  uint64_t size;
  uint32_t flags;
};
enum ferry_object_flag {
  FERRY_OBJECT_LOCAL = 1 << 0,
  FERRY_OBJECT_SHARED = 1 << 1,
  FERRY_OBJECT_LIBRARY = 1 << 2, /* belongs to one of ferry's device libraries */
  FERRY_OBJECT_CONSTANT = 1 << 3,
};

struct ferry_placed_object {
  const struct ferry_checked_object *object;
  uintptr_t address; /* for a shared variable, its offset in the block's memory */
};

/* An instrumented instruction. */
struct ferry_site {
  const struct ferry_source_frame *frame;
  /* A function's barriers and warp operations, and its calls that lead to one, each have a bit,
   * as far as the bits go. `follows` has those that lead here, and that this cannot lead back to.
   */
  uint64_t meeting, follows;
  uint32_t size, alignment, flags;
  _Atomic uint32_t serial; /* starts as zero, and is the checker's */
};
enum ferry_site_flag {
  FERRY_SITE_READS = 1 << 0,
  FERRY_SITE_WRITES = 1 << 1,
  FERRY_SITE_LIBRARY = 1 << 2,
  FERRY_SITE_SCALAR = 1 << 3, /* reads a whole value, so it cannot be copying padding */
  /* A read that the compiler may have added, or that only gives a compare-and-swap its first
   * guess. It races with nothing. */
  FERRY_SITE_TENTATIVE = 1 << 4,
  FERRY_SITE_ASYNC = 1 << 5, /* the store of a cp.async, which lands only at a later wait */

  /* For atomic accesses and for fences. */
  FERRY_SITE_RELEASES = 1 << 6,
  FERRY_SITE_ACQUIRES = 1 << 7,
  FERRY_SITE_BLOCK_SCOPE = 1 << 8,

  /* For atomic and volatile accesses. */
  FERRY_SITE_COMPARES = 1 << 9,  /* writes only if it finds what it expects */
  FERRY_SITE_COMMUTES = 1 << 10, /* an update, such as a sum, whose result is not used */
  FERRY_SITE_WAITS = 1 << 11,    /* a read that may decide whether the thread goes on waiting */
  FERRY_SITE_VOLATILE = 1 << 12,
  FERRY_SITE_DATA = 1 << 13,    /* a volatile read whose value is only stored, so it is no flag */
  FERRY_SITE_UPDATES = 1 << 14, /* the volatile store of `x += y` */

  /* Operations on the word of an mbarrier. */
  FERRY_SITE_MBARRIER = 1 << 15,
  FERRY_SITE_MBARRIER_INIT = 1 << 16,
  FERRY_SITE_MBARRIER_INVALIDATE = 1 << 17,
  FERRY_SITE_MBARRIER_COPIES = 1 << 18, /* hands the thread's asynchronous copies to the mbarrier */

  /* An atomic access that is sequentially consistent, and so a fence for all variables. */
  FERRY_SITE_SEQUENTIAL = 1 << 19,
};

struct ferry_checked_kernel {
  const char *name;
  const struct ferry_placed_object *shared;
  uint32_t shared_count, warp_size;
  uint32_t barriers_may_differ; /* threads may meet at different barriers by design */
};

/* Goes with a value, and is 0 if all of it is defined. The low half has a bit for each undefined
 * byte, and above that is the place that the value came from. */
typedef uint64_t ferry_taint;
#define FERRY_TAINT_BYTES UINT64_C(0xffffffff)
/* A whole local variable. Storing it where it outlives the kernel is a use. */
#define FERRY_TAINT_LOCAL (UINT64_C(1) << 61)
/* It came from a lane that took no part in a shuffle. */
#define FERRY_TAINT_ABSENT (UINT64_C(1) << 62)
/* It is more than a copy, so storing it anywhere is a use. */
#define FERRY_TAINT_VALUE (UINT64_C(1) << 63)
/* Taints pass between functions in a channel: the result's, then those of the first arguments. */
enum { FERRY_CHANNEL_SLOTS = 16 };
enum { FERRY_TAINT_PLACE_SHIFT = 32, FERRY_TAINTED_SIZE_LIMIT = 32 };

enum {
  FERRY_ACCESS_SIZE_LIMIT = 1 << 16, /* of one load or store */
  FERRY_RED_ZONE = 128,              /* bytes that are left unused beside a variable */
};

struct ferry_checked_load {
  void *address;
  ferry_taint taint;
};

/* Those that return an address give the one at which to make the access. */
struct ferry_check_hooks {
  int64_t channel; /* where the host thread's channel is, counted from the thread pointer */
  void (*start)(const struct ferry_thread_state *state, const struct ferry_checked_kernel *kernel,
                const void *arguments);
  void (*finish)(void);
  /* Around each call, barrier and warp operation. */
  uint32_t (*enter)(struct ferry_site *site);
  void (*leave)(uint32_t entered_from);

  struct ferry_checked_load (*load)(struct ferry_site *site, void *address);
  /* `value` has the bytes to be stored, if they fit. */
  void *(*store)(struct ferry_site *site, void *address, uint64_t value, ferry_taint taint);
  /* Around an atomic or volatile access. */
  struct ferry_checked_load (*atomic)(struct ferry_site *site, void *address);
  void (*atomic_done)(void);
  void (*fence)(uint32_t site_flags);
  /* Closes a group of asynchronous copies; and waits for all groups but the last `kept`. */
  void (*commit)(void);
  void (*await)(uint32_t kept);
  /* These two also do the work. */
  void (*copy)(struct ferry_site *writing, void *to, struct ferry_site *reading, void *from,
               uint64_t size);
  void (*fill)(struct ferry_site *site, void *to, uint32_t byte, uint64_t size);
  /* For an access through a variable's own name that is misaligned or misses it. */
  void *(*stray)(struct ferry_site *site, const struct ferry_checked_object *object, char *address,
                 uint64_t size, char *base, uint64_t object_size);

  void (*use)(struct ferry_site *site, ferry_taint taint);
  /* Gives the taint for a read of a local variable that nothing has set. */
  ferry_taint (*unset)(struct ferry_site *site, const struct ferry_checked_object *object);
  /* Before and after a shuffle. */
  void (*offer)(ferry_taint taint);
  ferry_taint (*receive)(void);

  /* For local arrays whose address gets out. */
  void (*add_local)(const struct ferry_checked_object *object, void *address);
  void (*drop_locals)(uint32_t count);
  /* For local variables that start unset, and all of whose accesses have hooks. */
  void (*watch_local)(const struct ferry_checked_object *object, void *address);
  void (*unwatch_locals)(uint32_t count);

  /* `adopt` turns what an allocator gave into the address that its caller sees. `resolve` turns it
   * back, and `disown` also ends the block; both give null for what is not a live block. */
  void *(*adopt)(void *memory, uint64_t size, uint32_t zeroed);
  void *(*resolve)(void *address);
  void *(*disown)(void *address);
  /* Adopts what realloc made of the block at `address`. */
  void *(*readopt)(void *address, void *memory, uint64_t size);
  uint64_t (*measure)(void *address);
};

struct ferry_checked_unit {
  struct ferry_check_hooks *hooks; /* for the checker to fill */
  const struct ferry_placed_object *variables;
  uint64_t variable_count;
  const void *const *red_zones; /* listed only so that they are kept */
};
