/* What every call of the API does around its work: it notes who called, and keeps the error. */
#pragma once

#include "runtime/runtime.h"
#include "support/alloc.h"

#include <hip/hip_runtime_api.h>

struct cuda_thread {
  struct ferry_origin origin; /* of the call in progress */
  bool hip;                   /* whether it came by a hip name */
  bool on_behalf;             /* see __ferry_cuda_call_as */
  cudaError_t last_error;
  struct cuda_context *context; /* null until the thread chooses a device */
};
extern _Thread_local struct cuda_thread cuda_thread;

static inline void cuda_enter(const char *name, const void *caller) {
  if (cuda_thread.on_behalf)
    return;
  cuda_thread.origin = (struct ferry_origin){.action = name, .caller = caller};
  cuda_thread.hip = name[0] == 'h';
}

static inline cudaError_t cuda_leave(cudaError_t error) {
  if (error && error != cudaErrorNotReady && !cuda_thread.on_behalf)
    cuda_thread.last_error = error;
  return error;
}

#define CUDA_ENTRY(name, parameters, call)                                                         \
  cudaError_t name parameters {                                                                    \
    cuda_enter(#name, __builtin_return_address(0));                                                \
    return cuda_leave(call);                                                                       \
  }

/* Defines cudaNAME and hipNAME as the expression `call`. */
#define CUDA_FORWARD(name, parameters, call)                                                       \
  CUDA_ENTRY(cuda##name, parameters, call)                                                         \
  CUDA_ENTRY(hip##name, parameters, call)

/* Defines cudaNAME and hipNAME as the function whose body follows, which is also `do_NAME`. */
#define CUDA_CALL(name, parameters, arguments)                                                     \
  static cudaError_t do_##name parameters;                                                         \
  CUDA_FORWARD(name, parameters, do_##name arguments)                                              \
  static cudaError_t do_##name parameters

#define CUDA_TRY(call)                                                                             \
  do {                                                                                             \
    cudaError_t tried_error_ = (call);                                                             \
    if (tried_error_)                                                                              \
      return tried_error_;                                                                         \
  } while (0)

/* Returns cudaErrorInvalidValue from the calling function unless `condition` holds. */
#define CUDA_REQUIRE(condition)                                                                    \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      cuda_explain(cudaErrorInvalidValue, "the arguments do not satisfy `%s`", #condition);        \
      return cudaErrorInvalidValue;                                                                \
    }                                                                                              \
  } while (0)

/* Gives `error`, and under $FERRY_CUDA_LOG prints the reason. */
#define cuda_fail(error, ...) (cuda_explain(error, __VA_ARGS__), error)
void cuda_explain(cudaError_t error, const char *format, ...) FERRY_PRINTF(2, 3);

/* Turns a status into an error code, and frees it. What a code cannot convey, such as where a
 * kernel faulted, goes to stderr once. */
cudaError_t cuda_error_of_failure(ferry_status status);

static inline cudaError_t cuda_error_of(ferry_status status) {
  return !status ? cudaSuccess : cuda_error_of_failure(status) ?: cudaErrorUnknown;
}
