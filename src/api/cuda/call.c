#include "api/cuda/call.h"

#include "runtime/observe.h"

#include <string.h>

_Thread_local struct cuda_thread cuda_thread;

void cuda_name_call(const char *name, const void *caller) {
  if (cuda_thread.on_behalf)
    return;
  cuda_thread.origin = (struct ferry_origin){.action = name, .caller = caller};
  cuda_thread.hip = name[0] == 'h';
}

bool cuda_enter(const char *name, const void *caller, bool per_thread) {
  cuda_name_call(name, caller);
  cuda_thread.per_thread = per_thread || cuda_thread.behalf_per_thread;
  return ferry_process_enter();
}

static cudaError_t keep(cudaError_t error) {
  if (error && error != cudaErrorNotReady && !cuda_thread.on_behalf)
    cuda_thread.last_error = error;
  return error;
}

cudaError_t cuda_leave(cudaError_t error) {
  ferry_process_leave();
  bool failed = error && error != cudaErrorNotReady && !cuda_thread.on_behalf;
  if (failed && ferry_process_observer()) {
    const char *name = cuda_thread.hip ? hipGetErrorName(error) : cudaGetErrorName(error);
    bool chevrons = strcmp(cuda_thread.origin.action, "launch") == 0;
    ferry_process_observer()->call_failed(&cuda_thread.origin, name, !chevrons);
  }
  return keep(error);
}

cudaError_t cuda_refusal(void) {
  /* Destructors run at exit, and many end the program if they cannot release what they own. */
  const char *name = cuda_thread.origin.action;
  if (strstr(name, "Free") || strstr(name, "Destroy") || strstr(name, "Unregister"))
    return cudaSuccess;
  ferry_status why = ferry_process_abandoned();
  return keep(cuda_report(cudaErrorInitializationError, why));
}
