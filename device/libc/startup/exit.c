#include "libc/startup/handlers.h"
#include "libc/stdio/buffers.h"
#include "libc/threads/state.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

/* C++ passes an argument, and C does not. */
struct handler {
  void (*plain)(void);
  void (*with_argument)(void *);
  void *argument;
};

/* The counts are variables of their own, so that the link sees when they stay 0, and then drops the
 * indirect calls. */
enum { MAX_EXIT_HANDLERS = 4096, MAX_QUICK_HANDLERS = 64 };
static struct handler exit_handlers[MAX_EXIT_HANDLERS];
static void (*quick_handlers[MAX_QUICK_HANDLERS])(void);
static uint32_t exit_count, quick_count;
static bool has_exit_handlers;
static uint32_t lock;

__attribute__((visibility("hidden"))) void *__dso_handle;

NOINLINE static int add_handler(struct handler handler) {
  int result = -1;
  WITH_LOCK (&lock) {
    if (exit_count < MAX_EXIT_HANDLERS) {
      exit_handlers[exit_count++] = handler;
      has_exit_handlers = true;
      result = 0;
    }
  }
  return result;
}

int atexit(void (*function)(void)) { return add_handler((struct handler){.plain = function}); }

/* Compiled code ignores the result. */
ABI(int __cxa_atexit(void (*function)(void *), void *argument, void *library)) {
  (void)library;
  if (add_handler((struct handler){.with_argument = function, .argument = argument}))
    __ferry_panic("more than %d static objects and atexit handlers\n", MAX_EXIT_HANDLERS);
  return 0;
}

int at_quick_exit(void (*function)(void)) {
  int result = -1;
  WITH_LOCK (&lock) {
    if (quick_count < MAX_QUICK_HANDLERS) {
      quick_handlers[quick_count++] = function;
      result = 0;
    }
  }
  return result;
}

/* A handler may add another, or call exit. */
void __ferry_finalize(void) {
  static bool destroyed;
  if (__ferry_has_thread_states)
    __ferry_destroy_thread_locals();
  while (has_exit_handlers && exit_count) {
    struct handler handler = exit_handlers[--exit_count];
    if (handler.plain)
      handler.plain();
    else
      handler.with_argument(handler.argument);
  }
  if (!destroyed) {
    destroyed = true;
    __ferry_run_destructors();
  }
}

NOINLINE static _Noreturn void end_process(enum ferry_rpc_opcode opcode, int status) {
  settle(NULL);
  struct rpc_port port;
  rpc_open(&port, opcode);
  rpc_send_words(&port, 0, 0, 0, 0);
  rpc_receive_words(&port);
  /* The host never answers this, unless the program catches SIGABRT and jumps away. */
  rpc_send_words(&port, status, 0, 0, 0);
  __builtin_trap();
}

/* Lets the first warp that exits go on, and holds later ones until the process ends. It is whole
 * warps, because a lane that waited would stop the others of its wave. Gives whether this lane is
 * the one that runs the handlers. */
static bool elect(uint64_t lanes) {
  static uint64_t winner;
  uint64_t self = gpu_thread_in_grid() + 1, earlier = 0;
  bool won = __gpu_is_first_in_lane(lanes) &&
             (gpu_compare_exchange(&winner, &earlier, self) || earlier == self);
  while (!__gpu_ballot(lanes, won))
    gpu_pause();
  gpu_fence_device(__ATOMIC_ACQUIRE);
  return won;
}

NOINLINE void exit(int status) {
  uint64_t lanes = __gpu_lane_mask();
  if (elect(lanes))
    __ferry_finalize();
  __gpu_sync_lane(lanes);
  end_process(FERRY_RPC_EXIT, status);
}

void quick_exit(int status) {
  uint64_t lanes = __gpu_lane_mask();
  if (elect(lanes))
    while (quick_count)
      quick_handlers[--quick_count]();
  __gpu_sync_lane(lanes);
  end_process(FERRY_RPC_EXIT, status);
}

void _Exit(int status) { end_process(FERRY_RPC_EXIT, status); }
void _exit(int status) { _Exit(status); }
NOINLINE void abort(void) { end_process(FERRY_RPC_ABORT, 0); }

NOINLINE void __assert_fail(const char *condition, const char *file, unsigned line,
                            const char *function) {
  __ferry_panic("%s:%u: %s%sAssertion `%s' failed.\n", file, line, function ? function : "",
                function ? ": " : "", condition);
}

/* CUDA's, which also names the thread. */
ABI(NOINLINE _Noreturn void __assertfail(const char *condition, const char *file, unsigned line,
                                         const char *function, size_t character_size)) {
  (void)character_size;
  __ferry_panic("%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                line, function, __gpu_block_id_x(), __gpu_block_id_y(), __gpu_block_id_z(),
                __gpu_thread_id_x(), __gpu_thread_id_y(), __gpu_thread_id_z(), condition);
}
