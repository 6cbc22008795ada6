/* The driver API is a layer over the runtime API, because the two share their streams, events,
 * graphs and memory. Their error codes have the same numbers too, so code here uses the runtime's
 * type, and each call turns it into a CUresult as it returns. */
#pragma once

#include "api/cuda/internal.h"
#include "support/alloc.h"

#include <cuda.h>

/* What must exist before a call can run. */
enum driver_need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT };

cudaError_t driver_enter(const char *name, const void *caller, enum driver_need need,
                         bool per_thread);
CUresult driver_leave(cudaError_t error);
/* Checks the current context. A thread without one uses, for this call, the device of a stream that
 * the program created. */
cudaError_t driver_context_borrow(CUstream stream);

#define DRIVER_BODY(name, need, per_thread, work)                                                  \
  {                                                                                                \
    cudaError_t refusal = driver_enter(#name, __builtin_return_address(0), need, per_thread);      \
    return driver_leave(refusal ?: (work));                                                        \
  }

/* Defines a call as the expression `work`. */
#define DRIVER_CALL(name, need, parameters, work)                                                  \
  CUresult name parameters DRIVER_BODY(name, need, false, work)

/* Defines a call that takes a stream, and the twin whose symbol has `suffix` (calls.def). */
#define DRIVER_STREAM_CALL(name, suffix, parameters, work)                                         \
  DRIVER_CALL(name, NEEDS_CONTEXT, parameters, work)                                               \
  CUresult name##suffix parameters;                                                                \
  CUresult name##suffix parameters DRIVER_BODY(name, NEEDS_CONTEXT, true, work)

/* As DRIVER_STREAM_CALL, for a call that works in the context of its parameter `stream`. */
#define DRIVER_CALL_ON_STREAM(name, suffix, parameters, work)                                      \
  DRIVER_CALL(name, NEEDS_INIT, parameters, driver_context_borrow(stream) ?: (work))               \
  CUresult name##suffix parameters;                                                                \
  CUresult name##suffix parameters DRIVER_BODY(name, NEEDS_INIT, true,                             \
                                               driver_context_borrow(stream) ?: (work))

/* Gives a call another symbol. Older programs use the plain name of one that is now _v2. */
#define DRIVER_ALIAS(symbol, target)                                                               \
  void alias_##symbol(void) __asm__(#symbol) __attribute__((alias(#target)))

#define DRIVER_TRY(call)                                                                           \
  do {                                                                                             \
    cudaError_t tried_error_ = (call);                                                             \
    if (tried_error_)                                                                              \
      return tried_error_;                                                                         \
  } while (0)

#define DRIVER_REQUIRE(condition) DRIVER_TRY((condition) ? cudaSuccess : cudaErrorInvalidValue)

/* Stores a value through a pointer that the program gave, as an expression. */
#define DRIVER_GIVE(out, value) ((out) ? (*(out) = (value), cudaSuccess) : cudaErrorInvalidValue)

static inline void *driver_pointer(CUdeviceptr address) { return (void *)(uintptr_t)address; }

/* The runtime's name for CUDA_ERROR_INVALID_CONTEXT. */
#define DRIVER_INVALID_CONTEXT cudaErrorDeviceUninitialized
