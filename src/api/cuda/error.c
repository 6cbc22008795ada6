/* Error codes, their names, and each thread's last error. */
#include "api/cuda/context.h"
#include "runtime/observe.h"
#include "support/hash.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static const struct description {
  cudaError_t error;
  const char *cuda_name, *hip_name, *text;
} descriptions[] = {
#define __FERRY_ERROR(value, name, hip_name, text) {value, "cuda" #name, "hip" #hip_name, text},
#include <ferry/errors.def>
#undef __FERRY_ERROR
};

static const struct description *describe(cudaError_t error) {
  static const char unknown[] = "unrecognized error code";
  static const struct description other = {cudaErrorUnknown, unknown, unknown, unknown};
  for (size_t i = 0; i < FERRY_COUNT(descriptions); i++)
    if (descriptions[i].error == error)
      return &descriptions[i];
  return &other;
}

const char *cudaGetErrorName(cudaError_t error) { return describe(error)->cuda_name; }
const char *hipGetErrorName(cudaError_t error) { return describe(error)->hip_name; }
const char *cudaGetErrorString(cudaError_t error) { return describe(error)->text; }
const char *hipGetErrorString(cudaError_t error) { return describe(error)->text; }

static void print(cudaError_t error, const char *reason) {
  const struct description *description = describe(error);
  ferry_warn("%s gives %s: %s", cuda_thread.origin.action,
             cuda_thread.hip ? description->hip_name : description->cuda_name, reason);
}

void cuda_explain(cudaError_t error, const char *format, ...) {
  if (!ferry_env_flag("FERRY_CUDA_LOG"))
    return;
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *reason = ferry_vformat(format, arguments);
  va_end(arguments);
  print(error, reason);
}

static const struct translation {
  cudaError_t error;
  bool printed;
} translations[] = {
    [FERRY_INVALID] = {cudaErrorInvalidValue, false},
    [FERRY_MALFORMED] = {cudaErrorInvalidKernelImage, true},
    [FERRY_NOT_FOUND] = {cudaErrorSymbolNotFound, true},
    [FERRY_NO_IMAGE] = {cudaErrorNoKernelImageForDevice, true},
    [FERRY_UNSUPPORTED] = {cudaErrorNotSupported, true},
    [FERRY_UNAVAILABLE] = {cudaErrorNoDevice, true},
    [FERRY_NO_MEMORY] = {cudaErrorMemoryAllocation, false},
    [FERRY_SYSTEM] = {cudaErrorOperatingSystem, true},
    [FERRY_COMPILE] = {cudaErrorInvalidPtx, true},
    [FERRY_DRIVER] = {cudaErrorUnknown, true},
    [FERRY_BAD_LAUNCH] = {cudaErrorInvalidConfiguration, false},
    [FERRY_RESOURCES] = {cudaErrorLaunchOutOfResources, false},
    [FERRY_BAD_ACCESS] = {cudaErrorIllegalAddress, true},
    [FERRY_MISALIGNED] = {cudaErrorMisalignedAddress, true},
    [FERRY_STACK_OVERFLOW] = {cudaErrorHardwareStackError, true},
    [FERRY_TRAPPED] = {cudaErrorLaunchFailure, true},
    [FERRY_ASSERTED] = {cudaErrorAssert, false}, /* the device has printed it */
    [FERRY_DEVICE_LOST] = {cudaErrorLaunchFailure, true},
};

cudaError_t cuda_report(cudaError_t error, ferry_status status) {
  static _Atomic uint64_t last_printed;
  const char *message = ferry_status_message(status);
  uint64_t hash = ferry_hash_of(message, strlen(message));
  if (atomic_exchange(&last_printed, hash) != hash)
    print(error, message);
  else
    cuda_explain(error, "%s", message);
  ferry_status_free(status);
  return error;
}

cudaError_t cuda_error_of_failure(ferry_status status) {
  enum ferry_code code = ferry_status_code(status);
  struct translation translation = {cudaErrorUnknown, true};
  if (code < FERRY_COUNT(translations) && translations[code].error)
    translation = translations[code];
  bool repeated = code >= FERRY_BAD_ACCESS && !cuda_contexts_note_fault(translation.error);
  /* Only the first, because some programs allocate until they fail. */
  static atomic_flag ran_out = ATOMIC_FLAG_INIT;
  if (code == FERRY_NO_MEMORY)
    translation.printed = !atomic_flag_test_and_set(&ran_out);
  if (translation.printed && !repeated)
    return cuda_report(translation.error, status);
  cuda_explain(translation.error, "%s", ferry_status_message(status));
  ferry_status_free(status);
  return translation.error;
}

static cudaError_t last_error(bool clear) {
  if (ferry_process_observer())
    ferry_process_observer()->error_read();
  cudaError_t error = cuda_thread.last_error ?: cuda_context_known_fault();
  if (clear)
    cuda_thread.last_error = cudaSuccess;
  return error;
}

cudaError_t cudaGetLastError(void) { return last_error(true); }
cudaError_t hipGetLastError(void) { return last_error(true); }
cudaError_t cudaPeekAtLastError(void) { return last_error(false); }
cudaError_t hipPeekAtLastError(void) { return last_error(false); }
