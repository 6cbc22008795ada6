#include "api/driver/log.h"

#include <stdio.h>
#include <string.h>

/* Null if the option is absent. */
static void **find_value(unsigned count, const CUjit_option *options, void **values,
                         CUjit_option wanted) {
  for (unsigned i = 0; i < count; i++)
    if (options[i] == wanted)
      return &values[i];
  return NULL;
}

/* The option after a log's gives its size, and is set to the bytes that were used. */
static struct driver_log open_one(unsigned count, const CUjit_option *options, void **values,
                                  CUjit_option buffer) {
  void **text = find_value(count, options, values, buffer);
  void **size = find_value(count, options, values, buffer + 1);
  if (!text || !*text || !size || !(unsigned)(uintptr_t)*size)
    return (struct driver_log){0};
  struct driver_log log = {*text, (unsigned)(uintptr_t)*size, size};
  *log.errors = 0;
  return log;
}

cudaError_t driver_log_open(unsigned count, const CUjit_option *options, void **values,
                            struct driver_log *out_log) {
  DRIVER_REQUIRE(!count || (options && values));
  open_one(count, options, values, CU_JIT_INFO_LOG_BUFFER);
  *out_log = open_one(count, options, values, CU_JIT_ERROR_LOG_BUFFER);
  return cudaSuccess;
}

static cudaError_t error_of(ferry_status status) {
  switch (ferry_status_code(status)) {
  case FERRY_MALFORMED:
  case FERRY_UNSUPPORTED:
  case FERRY_COMPILE:
    return cudaErrorInvalidPtx;
  case FERRY_NOT_FOUND:
    return cudaErrorFileNotFound;
  case FERRY_NO_IMAGE:
    return cudaErrorNoKernelImageForDevice;
  case FERRY_INVALID:
    return cudaErrorInvalidKernelImage;
  default:
    return cudaErrorUnknown;
  }
}

cudaError_t driver_log_failure(const struct driver_log *log, ferry_status status) {
  if (!status)
    return cudaSuccess;
  if (log->errors) {
    snprintf(log->errors, log->room, "%s", ferry_status_message(status));
    *log->used_bytes = (void *)(strlen(log->errors) + 1);
  } else {
    ferry_warn("%s", ferry_status_message(status));
  }
  cudaError_t error = error_of(status);
  ferry_status_free(status);
  return error;
}
