#include "api/driver/context.h"

#include "api/driver/device.h"
#include "support/table.h"

#include <pthread.h>
#include <stdatomic.h>

enum { API_VERSION = 3020 };

/* Never freed, so that a stale handle gets an error. */
struct CUctx_st {
  CUdevice device;
  bool is_primary;
  unsigned long long id;
  _Atomic unsigned flags, references;
  struct ferry_table owned; /* from an object to its driver_release */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards this list and what each owns */
static FERRY_LIST(CUcontext) contexts;

/* It has no limit, since some programs push a context again and again, and never pop it. */
static _Thread_local FERRY_LIST(CUcontext) stack;
static pthread_key_t stack_key; /* frees a thread's stack when the thread ends */

static void free_stack(void *unused) {
  (void)unused;
  free((void *)stack.items);
  stack = (__typeof__(stack)){0};
}

static void create_stack_key(void) { pthread_key_create(&stack_key, free_stack); }

static void add_to_stack(CUcontext context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_stack_key);
  pthread_setspecific(stack_key, &stack);
  FERRY_PUSH(&stack, context);
}

static CUcontext current(void) { return stack.count ? stack.items[stack.count - 1] : NULL; }

/* The caller holds the lock. */
static CUcontext add_context(CUdevice device, bool is_primary) {
  CUcontext context = ferry_alloc(1, sizeof *context);
  *context =
      (struct CUctx_st){.device = device, .is_primary = is_primary, .id = contexts.count + 1};
  FERRY_PUSH(&contexts, context);
  return context;
}

static CUcontext primary_of(CUdevice device) {
  pthread_mutex_lock(&lock);
  CUcontext found = NULL;
  for (size_t i = 0; i < contexts.count && !found; i++)
    if (contexts.items[i]->is_primary && contexts.items[i]->device == device)
      found = contexts.items[i];
  if (!found)
    found = add_context(device, true);
  pthread_mutex_unlock(&lock);
  return found;
}

static bool is_alive(CUcontext context) { return context->is_primary || context->references; }

static cudaError_t check_context(CUcontext context) {
  pthread_mutex_lock(&lock);
  bool is_known = false;
  for (size_t i = contexts.count; i && !is_known; i--)
    is_known = contexts.items[i - 1] == context;
  pthread_mutex_unlock(&lock);
  if (!is_known)
    return DRIVER_INVALID_CONTEXT;
  return is_alive(context) ? cudaSuccess : cudaErrorContextIsDestroyed;
}

static void replace_current(CUcontext context) {
  if (stack.count)
    stack.items[stack.count - 1] = context;
  else
    add_to_stack(context);
}

void driver_context_follow_runtime(void) {
  int device = __ferry_cuda_thread_device();
  if (device >= 0 && (!stack.count || current()->device != device))
    replace_current(primary_of(device));
}

void driver_context_guide_runtime(void) {
  if (!stack.count)
    __ferry_cuda_leave_device();
  else if (__ferry_cuda_thread_device() != current()->device)
    cudaSetDevice(current()->device);
}

cudaError_t driver_context_check_current(void) {
  if (!stack.count)
    return DRIVER_INVALID_CONTEXT;
  return is_alive(current()) ? cudaSuccess : cudaErrorContextIsDestroyed;
}

cudaError_t driver_context_borrow(CUstream stream) {
  if (stack.count || !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
    return driver_context_check_current();
  int device;
  return cudaStreamGetDevice(stream, &device) ?: cudaSetDevice(device);
}

CUdevice driver_current_device(void) { return current()->device; }

CUcontext driver_context_on(CUdevice device) {
  return stack.count && current()->device == device ? current() : primary_of(device);
}

cudaError_t driver_context_device(CUcontext context, CUdevice *out_device) {
  return check_context(context) ?: DRIVER_GIVE(out_device, context->device);
}

cudaError_t driver_context_own(void *object, driver_release release) {
  if (current()->is_primary)
    return cudaSuccess;
  pthread_mutex_lock(&lock);
  ferry_table_put(&current()->owned, &object, sizeof object, (void *)release);
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

void driver_context_disown(void *object, driver_release release) {
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < contexts.count; i++) {
    struct ferry_table *owned = &contexts.items[i]->owned;
    if (ferry_table_get(owned, &object, sizeof object) == (void *)release)
      ferry_table_remove(owned, &object, sizeof object);
  }
  pthread_mutex_unlock(&lock);
}

cudaError_t driver_context_release(void *object, driver_release release) {
  driver_context_disown(object, release);
  return release(object);
}

static cudaError_t push(CUcontext context) {
  DRIVER_TRY(check_context(context));
  add_to_stack(context);
  return cudaSuccess;
}

static cudaError_t pop(CUcontext *out_context) {
  if (out_context)
    *out_context = current();
  if (!stack.count)
    return DRIVER_INVALID_CONTEXT;
  stack.count--;
  return cudaSuccess;
}

static cudaError_t set_current(CUcontext context) {
  if (!context)
    return stack.count ? pop(NULL) : cudaSuccess;
  DRIVER_TRY(check_context(context));
  replace_current(context);
  return cudaSuccess;
}

static cudaError_t create(CUcontext *out_context, unsigned flags, CUdevice device) {
  DRIVER_REQUIRE(out_context && flags <= CU_CTX_FLAGS_MASK);
  DRIVER_TRY(cudaSetDevice(device));
  pthread_mutex_lock(&lock);
  CUcontext context = add_context(device, false);
  context->flags = flags;
  context->references = 1;
  pthread_mutex_unlock(&lock);
  *out_context = context;
  return push(context);
}

static bool is_device_in_use(CUdevice device) {
  pthread_mutex_lock(&lock);
  bool in_use = false;
  for (size_t i = 0; i < contexts.count; i++)
    in_use |= contexts.items[i]->device == device && contexts.items[i]->references;
  pthread_mutex_unlock(&lock);
  return in_use;
}

static void release_owned(CUcontext context) {
  pthread_mutex_lock(&lock);
  struct ferry_table owned = context->owned;
  context->owned = (struct ferry_table){0};
  pthread_mutex_unlock(&lock);
  for (size_t i = 0; i < owned.capacity; i++)
    if (owned.slots[i].key)
      ((driver_release)owned.slots[i].value)(*(void **)owned.slots[i].key);
  ferry_table_free(&owned);
}

/* A fault ends with the last context of its device, so that a program can start afresh. */
static cudaError_t end_context(CUcontext context) {
  DRIVER_TRY(cudaSetDevice(context->device));
  bool has_fault = cudaDeviceSynchronize();
  release_owned(context);
  return has_fault && !is_device_in_use(context->device) ? cudaDeviceReset() : cudaSuccess;
}

static cudaError_t destroy(CUcontext context) {
  DRIVER_REQUIRE(context);
  DRIVER_TRY(check_context(context));
  if (context->is_primary)
    return DRIVER_INVALID_CONTEXT;
  context->references = 0;
  if (current() == context)
    stack.count--;
  return end_context(context);
}

static cudaError_t attach(CUcontext *out_context, unsigned flags) {
  DRIVER_REQUIRE(out_context && !flags);
  *out_context = current();
  current()->references++;
  return cudaSuccess;
}

static cudaError_t release_primary(CUcontext context) {
  if (!context->references)
    return DRIVER_INVALID_CONTEXT;
  return --context->references ? cudaSuccess : end_context(context);
}

static cudaError_t detach(CUcontext context) {
  DRIVER_TRY(check_context(context));
  if (context->is_primary)
    return release_primary(context);
  if (context->references == 1)
    return destroy(context);
  context->references--;
  return cudaSuccess;
}

static cudaError_t retain_primary(CUcontext *out_context, CUdevice device) {
  DRIVER_REQUIRE(out_context);
  DRIVER_TRY(cudaSetDevice(device));
  *out_context = primary_of(device);
  (*out_context)->references++;
  return cudaSuccess;
}

static cudaError_t set_primary_flags(CUdevice device, unsigned flags) {
  DRIVER_REQUIRE(flags <= CU_CTX_FLAGS_MASK);
  DRIVER_TRY(driver_device_check(device));
  primary_of(device)->flags = flags;
  return cudaSuccess;
}

static cudaError_t get_primary_state(CUdevice device, unsigned *out_flags, int *out_active) {
  DRIVER_REQUIRE(out_flags && out_active);
  DRIVER_TRY(driver_device_check(device));
  CUcontext primary = primary_of(device);
  *out_flags = primary->flags;
  *out_active = primary->references || primary == current();
  return cudaSuccess;
}

/* The device's other contexts share its memory, which a reset would free under them. */
static cudaError_t reset_primary(CUdevice device) {
  DRIVER_TRY(cudaSetDevice(device));
  pthread_mutex_lock(&lock);
  bool is_shared = false;
  for (size_t i = 0; i < contexts.count; i++)
    is_shared |= contexts.items[i]->device == device && contexts.items[i]->owned.count;
  pthread_mutex_unlock(&lock);
  if (!is_shared)
    return cudaDeviceReset();
  ferry_warn("the primary context cannot be reset while another context of its device is in use");
  return cudaErrorNotSupported;
}

static cudaError_t get_id(CUcontext context, unsigned long long *out_id) {
  context = context ?: current();
  if (!context)
    return DRIVER_INVALID_CONTEXT;
  return check_context(context) ?: DRIVER_GIVE(out_id, context->id);
}

static cudaError_t change_peer_access(CUcontext peer, bool enables, unsigned flags) {
  DRIVER_TRY(check_context(peer));
  if (peer->device == current()->device)
    return cudaErrorInvalidDevice;
  return enables ? cudaDeviceEnablePeerAccess(peer->device, flags)
                 : cudaDeviceDisablePeerAccess(peer->device);
}

DRIVER_CALL(cuDevicePrimaryCtxRetain, NEEDS_INIT, (CUcontext * out_context, CUdevice device),
            retain_primary(out_context, device))
DRIVER_CALL(cuDevicePrimaryCtxRelease, NEEDS_INIT, (CUdevice device),
            driver_device_check(device) ?: release_primary(primary_of(device)))
DRIVER_CALL(cuDevicePrimaryCtxReset, NEEDS_INIT, (CUdevice device), reset_primary(device))
DRIVER_CALL(cuDevicePrimaryCtxSetFlags, NEEDS_INIT, (CUdevice device, unsigned flags),
            set_primary_flags(device, flags))
DRIVER_CALL(cuDevicePrimaryCtxGetState, NEEDS_INIT,
            (CUdevice device, unsigned *out_flags, int *out_active),
            get_primary_state(device, out_flags, out_active))
DRIVER_CALL(cuCtxCreate, NEEDS_INIT, (CUcontext * out_context, unsigned flags, CUdevice device),
            create(out_context, flags, device))
DRIVER_CALL(cuCtxDestroy, NEEDS_INIT, (CUcontext context), destroy(context))
DRIVER_CALL(cuCtxPushCurrent, NEEDS_INIT, (CUcontext context), push(context))
DRIVER_CALL(cuCtxPopCurrent, NEEDS_INIT, (CUcontext * out_context), pop(out_context))
DRIVER_CALL(cuCtxSetCurrent, NEEDS_INIT, (CUcontext context), set_current(context))
DRIVER_CALL(cuCtxGetCurrent, NEEDS_INIT, (CUcontext * out_context),
            DRIVER_GIVE(out_context, current()))
DRIVER_CALL(cuCtxAttach, NEEDS_CONTEXT, (CUcontext * out_context, unsigned flags),
            attach(out_context, flags))
DRIVER_CALL(cuCtxDetach, NEEDS_INIT, (CUcontext context), detach(context))
DRIVER_CALL(cuCtxGetDevice, NEEDS_CONTEXT, (CUdevice * out_device),
            DRIVER_GIVE(out_device, current()->device))
DRIVER_CALL(cuCtxGetFlags, NEEDS_CONTEXT, (unsigned *out_flags),
            DRIVER_GIVE(out_flags, current()->flags))
DRIVER_CALL(cuCtxGetId, NEEDS_INIT, (CUcontext context, unsigned long long *out_id),
            get_id(context, out_id))
DRIVER_CALL(cuCtxGetApiVersion, NEEDS_INIT, (CUcontext context, unsigned *out_version),
            check_context(context ?: current()) ?: DRIVER_GIVE(out_version, API_VERSION))
DRIVER_CALL(cuCtxSynchronize, NEEDS_CONTEXT, (void), cudaDeviceSynchronize())
DRIVER_CALL(cuCtxSetLimit, NEEDS_CONTEXT, (CUlimit limit, size_t value),
            cudaDeviceSetLimit((enum cudaLimit)limit, value))
DRIVER_CALL(cuCtxGetLimit, NEEDS_CONTEXT, (size_t *out_value, CUlimit limit),
            cudaDeviceGetLimit(out_value, (enum cudaLimit)limit))
DRIVER_CALL(cuCtxSetCacheConfig, NEEDS_CONTEXT, (CUfunc_cache preference),
            cudaDeviceSetCacheConfig((enum cudaFuncCache)preference))
DRIVER_CALL(cuCtxGetCacheConfig, NEEDS_CONTEXT, (CUfunc_cache * out_preference),
            cudaDeviceGetCacheConfig((enum cudaFuncCache *)out_preference))
DRIVER_CALL(cuCtxSetSharedMemConfig, NEEDS_CONTEXT, (CUsharedconfig config),
            cudaDeviceSetSharedMemConfig((enum cudaSharedMemConfig)config))
DRIVER_CALL(cuCtxGetSharedMemConfig, NEEDS_CONTEXT, (CUsharedconfig * out_config),
            cudaDeviceGetSharedMemConfig((enum cudaSharedMemConfig *)out_config))
DRIVER_CALL(cuCtxGetStreamPriorityRange, NEEDS_CONTEXT, (int *out_least, int *out_greatest),
            cudaDeviceGetStreamPriorityRange(out_least, out_greatest))
DRIVER_CALL(cuCtxEnablePeerAccess, NEEDS_CONTEXT, (CUcontext peer, unsigned flags),
            change_peer_access(peer, true, flags))
DRIVER_CALL(cuCtxDisablePeerAccess, NEEDS_CONTEXT, (CUcontext peer),
            change_peer_access(peer, false, 0))

/* The later versions of cuCtxCreate add ways to share out a GPU, which must be unused here. */
CUresult cuCtxCreate_v3(CUcontext *out_context, void *affinities, int count, unsigned flags,
                        CUdevice device);
CUresult cuCtxCreate_v4(CUcontext *out_context, void *const *shares, unsigned flags,
                        CUdevice device);
DRIVER_CALL(cuCtxCreate_v3, NEEDS_INIT,
            (CUcontext * out_context, void *affinities, int count, unsigned flags, CUdevice device),
            affinities &&count ? cudaErrorUnsupportedExecAffinity
                               : create(out_context, flags, device))
DRIVER_CALL(cuCtxCreate_v4, NEEDS_INIT,
            (CUcontext * out_context, void *const *shares, unsigned flags, CUdevice device),
            shares && *shares ? cudaErrorUnsupportedExecAffinity
                              : create(out_context, flags, device))

DRIVER_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2);
DRIVER_ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2);
DRIVER_ALIAS(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2);
DRIVER_ALIAS(cuCtxDestroy, cuCtxDestroy_v2);
DRIVER_ALIAS(cuCtxPushCurrent, cuCtxPushCurrent_v2);
DRIVER_ALIAS(cuCtxPopCurrent, cuCtxPopCurrent_v2);
