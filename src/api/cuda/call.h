/* What every call of the API does around its work: it notes who called, and keeps the error. */
#pragma once

#include "runtime/runtime.h"
#include "support/alloc.h"

#include <hip/hip_runtime_api.h>

struct cuda_thread {
  struct ferry_origin origin; /* of the call in progress */
  bool hip;                   /* whether it came by a hip name */
  bool per_thread;            /* whether its null stream is cudaStreamPerThread */
  bool on_behalf;             /* see __ferry_cuda_call_as */
  bool behalf_per_thread;     /* see __ferry_cuda_call_per_thread */
  bool in_callback;           /* a stream or a graph has called the program */
  cudaError_t last_error;
  enum cudaStreamCaptureMode capture_mode;
  struct cuda_context *context; /* null until the thread chooses a device */
  struct cuda_context *used;    /* by its last call that needed one */
};
extern _Thread_local struct cuda_thread cuda_thread;

/* Notes the call for messages, traces and reports. */
void cuda_name_call(const char *name, const void *caller);
/* Bracket a call. If the first gives false the devices are abandoned, and the call gives
 * cuda_refusal at once. */
bool cuda_enter(const char *name, const void *caller, bool per_thread);
cudaError_t cuda_leave(cudaError_t error);
cudaError_t cuda_refusal(void);

#define CUDA_SYMBOL(symbol, name, per_thread, parameters, call)                                    \
  cudaError_t symbol parameters;                                                                   \
  cudaError_t symbol parameters {                                                                  \
    if (!cuda_enter(#name, __builtin_return_address(0), per_thread))                               \
      return cuda_refusal();                                                                       \
    return cuda_leave(call);                                                                       \
  }

#define CUDA_ENTRY(name, parameters, call) CUDA_SYMBOL(name, name, false, parameters, call)

/* Defines cudaNAME and hipNAME as the expression `call`. */
#define CUDA_FORWARD(name, parameters, call)                                                       \
  CUDA_ENTRY(cuda##name, parameters, call)                                                         \
  CUDA_ENTRY(hip##name, parameters, call)

/* Defines cudaNAME and hipNAME as the function whose body follows, which is also `do_NAME`. */
#define CUDA_CALL(name, parameters, arguments)                                                     \
  static cudaError_t do_##name parameters;                                                         \
  CUDA_FORWARD(name, parameters, do_##name arguments)                                              \
  static cudaError_t do_##name parameters

/* Defines cudaNAME and hipNAME for programs whose header added `suffix` to the symbols. */
#define CUDA_VERSION_OF(name, suffix, parameters, call)                                            \
  CUDA_SYMBOL(cuda##name##suffix, cuda##name, false, parameters, call)                             \
  CUDA_SYMBOL(hip##name##suffix, hip##name, false, parameters, call)

/* CUDA_ENTRY, CUDA_FORWARD and CUDA_CALL for a call that can use the default stream. Code that is
 * compiled with
 * --default-stream per-thread calls the twin whose name ends in _ptsz. */
#define CUDA_STREAM_ENTRY(name, parameters, call)                                                  \
  CUDA_SYMBOL(name, name, false, parameters, call)                                                 \
  CUDA_SYMBOL(name##_ptsz, name, true, parameters, call)
#define CUDA_STREAM_FORWARD(name, parameters, call)                                                \
  CUDA_STREAM_ENTRY(cuda##name, parameters, call)                                                  \
  CUDA_STREAM_ENTRY(hip##name, parameters, call)
#define CUDA_STREAM_CALL(name, parameters, arguments)                                              \
  static cudaError_t do_##name parameters;                                                         \
  CUDA_STREAM_FORWARD(name, parameters, do_##name arguments)                                       \
  static cudaError_t do_##name parameters

/* The body of a function of internal.h, which leaves the last error alone. */
#define CUDA_INTERNAL(name, caller, call)                                                          \
  if (!cuda_enter(name, caller, false))                                                            \
    return cudaErrorInitializationError;                                                           \
  cudaError_t internal_error_ = (call);                                                            \
  ferry_process_leave();                                                                           \
  return internal_error_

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

/* Gives `error`, prints the status unless it has just been printed, and frees it. */
cudaError_t cuda_report(cudaError_t error, ferry_status status);

/* Gives cudaErrorNotSupported, and prints that ferry does not support `feature`. */
static inline cudaError_t cuda_unsupported(const char *feature) {
  cuda_report(cudaErrorNotSupported,
              ferry_fail(FERRY_UNSUPPORTED, "ferry does not support %s", feature));
  return cudaErrorNotSupported;
}

/* Turns a status into an error code, and frees it. What a code cannot convey, such as where a
 * kernel faulted, goes to stderr once. */
cudaError_t cuda_error_of_failure(ferry_status status);

static inline cudaError_t cuda_error_of(ferry_status status) {
  return !status ? cudaSuccess : cuda_error_of_failure(status) ?: cudaErrorUnknown;
}
