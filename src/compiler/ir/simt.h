/* The vendor-neutral form of a GPU module, which both tiers of the virtual GPU start from.
 *
 * Such a module has the host's triple and data layout, and no vendor intrinsic or inline assembly:
 * what a GPU adds to a CPU is in the calls below. Pointers are in address space 0. An addrspacecast
 * is left only around a call that was not inlined, and changes no bit. Contraction is settled:
 * what is fused is llvm.fma, and no fast-math flag is left, so that every tier rounds alike.
 *
 * Shared variables are external globals in FERRY_SHARED_SECTION, so alias analysis tells them
 * apart. All dynamic shared arrays are one such global. They get their places in the block's memory
 * last of all, as do the calls that read ids and sizes. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

#define FERRY_SHARED_SECTION "ferry.shared"
/* Added to a name that the host has too. */
#define FERRY_DEVICE_SUFFIX ".device"

/* The passes of either tier may add these three. */
/* Calls `poll`, a placeholder for the service of that name. */
#define FERRY_POLL_CALL "ferry.poll"
/* `ptr ()`, a placeholder for the address of the running thread's state. */
#define FERRY_THREAD_CALL "ferry.thread"
/* `ptr ()`, a placeholder for the address of the struct ferry_services. */
#define FERRY_SERVICES_CALL "ferry.services_address"
/* Starts the name of a function that does one operation in another rounding mode. */
#define FERRY_ROUNDED_PREFIX "ferry.rounded."

/* An attribute of a routine, which is a function that stands for one instruction of a GPU. It has
 * no branch and touches no memory, and all lanes of a warp must call it together. */
#define FERRY_ROUTINE_KEY "ferry-routine"

/* An `axis` is a constant from 0 to 2. Threads are numbered x first; a warp is a run of warp-size
 * threads in that order, and a block's last warp may be short.
 *
 * In a warp operation, the lanes in `mask` that have not exited take part. A mask of 0 stands for
 * the lanes that get there together, with branches reconverging as early as they can. */
enum ferry_simt_op {
  FERRY_SIMT_NONE,

  /* Pure. */
  FERRY_SIMT_THREAD_ID,    /* i32 (i32 axis) */
  FERRY_SIMT_BLOCK_ID,     /* i32 (i32 axis) */
  FERRY_SIMT_BLOCK_SIZE,   /* i32 (i32 axis) */
  FERRY_SIMT_GRID_SIZE,    /* i32 (i32 axis), in blocks */
  FERRY_SIMT_CLUSTER_SIZE, /* i32 (i32 axis), in blocks; 0 in a launch without clusters */
  FERRY_SIMT_SHARED_BASE,  /* ptr (): the start of the block's shared memory */
  FERRY_SIMT_DYNAMIC_SIZE, /* i32 (): the bytes of dynamic shared memory */
  FERRY_SIMT_UNIT_ID,      /* i32 (): the compute unit that runs the block */
  FERRY_SIMT_UNIT_COUNT,   /* i32 () */
  FERRY_SIMT_GRID_BARRIER, /* i64 (): the address of a cooperative launch's barrier, else 0 */
  FERRY_SIMT_IS_PRIVATE,   /* i1 (ptr): whether it points into the stack */

  /* Threads that have exited are not waited for. */
  FERRY_SIMT_BARRIER,             /* void () */
  FERRY_SIMT_BARRIER_COUNT,       /* i32 (i1 vote): a barrier that counts the true votes */
  FERRY_SIMT_BARRIER_NAMED,       /* void (i32 id, i32 threads, i1 wait): among some of the warps */
  FERRY_SIMT_BARRIER_NAMED_COUNT, /* i32 (i32 id, i32 threads, i1 vote): waits, and counts votes */
  /* The halves of the cluster's barrier, which only the fiber tier has. */
  FERRY_SIMT_CLUSTER_ARRIVE, /* void (i1 releases) */
  FERRY_SIMT_CLUSTER_WAIT,   /* void () */

  FERRY_SIMT_WARP_SYNC, /* void (i64 mask) */
  FERRY_SIMT_BALLOT,    /* i64 (i64 mask, i1 vote); the active mask is ballot(0, true) */
  FERRY_SIMT_SHUFFLE,   /* i32 (i64 mask, i32 value, i32 lane below the warp size); 0 if that lane
                           takes no part */
  FERRY_SIMT_MATCH,     /* i64 (i64 mask, i64 value): the lanes that have the same value */
  FERRY_SIMT_REDUCE,    /* i32 (i64 mask, i32 value, i32 constant enum ferry_reduction) */

  FERRY_SIMT_CLOCK, /* i64 (): nanoseconds */
  FERRY_SIMT_SLEEP, /* void (): the thread is waiting for another, or for the host */
  /* void (i32 constant bits of enum ferry_wait, i1 again): a loop gives way, as it may be waiting.
   */
  FERRY_SIMT_WAIT,
  FERRY_SIMT_EXIT, /* void (), noreturn: ends the thread */
  FERRY_SIMT_TRAP, /* void (i32 thread number in the block), noreturn: ends the launch */

  /* void (i32 thread number in the block). Code that runs a whole block says this before it calls a
   * function for one thread. The callee sees that thread alone in its warp. */
  FERRY_SIMT_SET_THREAD,

  FERRY_SIMT_OP_COUNT
};

/* FERRY_SIMT_NONE for any value that is not such a call. */
enum ferry_simt_op ferry_simt_op_of(LLVMValueRef value);
/* The declaration, or null if the module has none. */
LLVMValueRef ferry_simt_find(LLVMModuleRef module, enum ferry_simt_op op);
/* `arguments` has as many values as the operation takes. */
LLVMValueRef ferry_simt_call(LLVMBuilderRef builder, enum ferry_simt_op op,
                             LLVMValueRef *arguments);
bool ferry_simt_is_shared(LLVMValueRef global);
/* Whether it is an atomic or volatile read that could see what another thread does. */
bool ferry_simt_is_ordered_read(LLVMValueRef value);
/* The bits of enum ferry_wait that a call of FERRY_SIMT_WAIT gives, for that value of `again`. */
LLVMValueRef ferry_simt_build_waits(LLVMBuilderRef builder, LLVMValueRef wait, LLVMValueRef again);
