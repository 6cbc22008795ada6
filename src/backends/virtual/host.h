/* All that depends on the host's processor, which is x86-64 or AArch64. */
#pragma once

#include "support/hash.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sanitizers lose track of code that changes stacks, so that code is left alone. */
#define FERRY_UNSANITISED                                                                          \
  __attribute__((disable_sanitizer_instrumentation, no_sanitize("undefined")))

struct ferry_context {
  void *stack_pointer; /* while it is not running: nothing below is in use */
};
struct ferry_float_mode {
  uint32_t control;
};
FERRY_UNSANITISED static inline void ferry_context_prefetch(const struct ferry_context *context) {
  __builtin_prefetch(context->stack_pointer);
  __builtin_prefetch((char *)context->stack_pointer + 64);
}

/* The first switch to the context calls `body`, which never returns. */
void ferry_context_init(struct ferry_context *context, char *stack, size_t size,
                        void (*body)(void));
/* The switch that last left `to` returns `result`. It is fastest as a tail call. */
uint64_t ferry_context_switch(struct ferry_context *from, struct ferry_context *to,
                              uint64_t result);

/* Rounds to nearest, keeps subnormal numbers and masks exceptions, whatever the program has set. */
void ferry_float_mode_reset(struct ferry_float_mode *out_previous);
void ferry_float_mode_restore(const struct ferry_float_mode *previous);

/* For the body of a loop that waits for another core. */
void ferry_host_pause(void);
/* Whether this many cores write so much faster if they go round their caches. */
bool ferry_host_bypasses_caches(double bytes, unsigned cores);
/* The instruction that raised a signal, from a handler's third argument. */
void *ferry_host_fault_place(const void *signal_context);
/* Adds what decides which code the compiler generates for this processor. */
void ferry_host_hash(struct ferry_hash *hash);
