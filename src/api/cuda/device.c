/* Choosing, setting up, waiting for and resetting a device. */
#include "api/cuda/capture.h"
#include "api/cuda/library.h"
#include "api/cuda/registry.h"

CUDA_CALL(GetDeviceCount, (int *out_count), (out_count)) {
  CUDA_REQUIRE(out_count);
  return cuda_context_count(out_count);
}

CUDA_CALL(GetDevice, (int *out_device), (out_device)) {
  CUDA_REQUIRE(out_device);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  *out_device = context->ordinal;
  return cudaSuccess;
}

CUDA_CALL(SetDevice, (int device), (device)) {
  CUDA_TRY(cuda_context_at(device, &cuda_thread.context));
  /* A program may choose a device that has faulted, in order to reset it. */
  ferry_status fault = ferry_device_fault(cuda_thread.context->device);
  bool stopped = fault;
  ferry_status_free(fault);
  return stopped ? cudaSuccess : cuda_context_start(cuda_thread.context);
}

/* The first becomes the device of a thread that has not chosen one. */
CUDA_CALL(SetValidDevices, (int *devices, int count), (devices, count)) {
  CUDA_REQUIRE(count >= 0 && (devices || !count));
  struct cuda_context *context = NULL;
  for (int i = count; i--;)
    CUDA_TRY(cuda_context_at(devices[i], &context));
  if (!cuda_thread.context)
    cuda_thread.context = context;
  return cudaSuccess;
}

CUDA_CALL(InitDevice, (int device, unsigned device_flags, unsigned flags),
          (device, device_flags, flags)) {
  CUDA_REQUIRE(flags <= cudaInitDeviceFlagsAreValid && device_flags <= cudaDeviceMask);
  struct cuda_context *context;
  CUDA_TRY(cuda_context_at(device, &context));
  pthread_mutex_lock(&context->lock);
  if (flags)
    context->settings.flags = device_flags;
  pthread_mutex_unlock(&context->lock);
  return cuda_context_start(context);
}

CUDA_CALL(DeviceSynchronize, (void), ()) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  CUDA_TRY(cuda_captures_forbid_wait(context));
  return cuda_error_of(ferry_device_finish(context->device));
}

/* The device stays open, and so does its fault, while OpenMP or another front door uses it. */
static void close_device(struct cuda_context *context) {
  if (ferry_device_reset(context->device))
    context->fault = cudaSuccess;
}

CUDA_CALL(DeviceReset, (void), ()) {
  struct cuda_context *context;
  CUDA_TRY(cuda_context_current(&context));
  cuda_error_of(ferry_device_finish(context->device));
  cuda_streams_destroy_all(context);
  cuda_context_destroy_owned(context);
  cuda_memory_free_all(context);
  cuda_libraries_reset(context);
  cuda_registry_reset(context, close_device);
  pthread_mutex_lock(&context->lock);
  context->settings = (struct cuda_settings){0};
  pthread_mutex_unlock(&context->lock);
  ferry_status_free(ferry_device_set_heap_size(context->device, 0));
  cuda_thread.last_error = cudaSuccess;
  return context->fault;
}

/* FERRY_TRACE records the whole run. */
CUDA_FORWARD(ProfilerStart, (void), cudaSuccess)
CUDA_FORWARD(ProfilerStop, (void), cudaSuccess)

/* Evaluates `expression`, which sees the current device's `settings`, under its lock. */
#define WITH_SETTINGS(expression)                                                                  \
  do {                                                                                             \
    struct cuda_context *current;                                                                  \
    CUDA_TRY(cuda_context_current(&current));                                                      \
    struct cuda_settings *settings = &current->settings;                                           \
    pthread_mutex_lock(&current->lock);                                                            \
    expression;                                                                                    \
    pthread_mutex_unlock(&current->lock);                                                          \
  } while (0)

/* Preferences, which are kept for the program to read back and change no result. */
#define PREFERENCE(setter, getter, type, member, largest)                                          \
  CUDA_CALL(setter, (type value), (value)) {                                                       \
    CUDA_REQUIRE((unsigned)value <= (largest));                                                    \
    WITH_SETTINGS(settings->member = value);                                                       \
    return cudaSuccess;                                                                            \
  }                                                                                                \
  CUDA_CALL(getter, (type * out_value), (out_value)) {                                             \
    CUDA_REQUIRE(out_value);                                                                       \
    WITH_SETTINGS(*out_value = settings->member);                                                  \
    return cudaSuccess;                                                                            \
  }
PREFERENCE(SetDeviceFlags, GetDeviceFlags, unsigned, flags, cudaDeviceMask)
PREFERENCE(DeviceSetCacheConfig, DeviceGetCacheConfig, enum cudaFuncCache, cache,
           cudaFuncCachePreferEqual)
PREFERENCE(DeviceSetSharedMemConfig, DeviceGetSharedMemConfig, enum cudaSharedMemConfig, banks,
           cudaSharedMemBankSizeEightByte)

/* CUDA's defaults. The heap has its own. */
static const size_t default_limits[] = {
    [cudaLimitStackSize] = 1024,           [cudaLimitPrintfFifoSize] = 1 << 20,
    [cudaLimitDevRuntimeSyncDepth] = 2,    [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64, [cudaLimitPersistingL2CacheSize] = 0};
/* The most local memory that a thread has on an NVIDIA GPU. */
enum { MAX_STACK_BYTES = 512 << 10 };

static cudaError_t check_limit(enum cudaLimit limit, struct cuda_context **out_context) {
  if ((unsigned)limit >= FERRY_COUNT(default_limits))
    return cuda_fail(cudaErrorUnsupportedLimit, "there is no limit %d", (int)limit);
  return cuda_context_current(out_context);
}

/* Only the heap and the stack need their limits: printf has no buffer to overflow, and those of the
 * cache are hints. */
CUDA_CALL(DeviceSetLimit, (enum cudaLimit limit, size_t value), (limit, value)) {
  struct cuda_context *context;
  CUDA_TRY(check_limit(limit, &context));
  if (limit == cudaLimitMallocHeapSize)
    return cuda_error_of(ferry_device_set_heap_size(context->device, FERRY_MAX(value, 1)));
  if (limit == cudaLimitStackSize) {
    CUDA_REQUIRE(value <= MAX_STACK_BYTES);
    value = ferry_round_up(value, 16);
    CUDA_TRY(cuda_error_of(ferry_device_set_stack_size(context->device, value)));
  }
  WITH_SETTINGS(settings->limits[limit] = value);
  return cudaSuccess;
}

CUDA_CALL(DeviceGetLimit, (size_t *out_value, enum cudaLimit limit), (out_value, limit)) {
  struct cuda_context *context;
  CUDA_REQUIRE(out_value);
  CUDA_TRY(check_limit(limit, &context));
  if (limit == cudaLimitMallocHeapSize)
    return cuda_error_of(ferry_device_heap_size(context->device, out_value));
  WITH_SETTINGS(*out_value = settings->limits[limit] ?: default_limits[limit]);
  return cudaSuccess;
}

/* Lines that a policy keeps in the cache are a hint, which ferry does not pass on. */
CUDA_FORWARD(CtxResetPersistingL2Cache, (void), cuda_context_count(&(int){0}))

/* Copies work between any devices, whatever this says. */
CUDA_CALL(DeviceCanAccessPeer, (int *out_can, int device, int peer), (out_can, device, peer)) {
  struct cuda_context *first, *second;
  CUDA_REQUIRE(out_can);
  CUDA_TRY(cuda_context_at(device, &first));
  CUDA_TRY(cuda_context_at(peer, &second));
  *out_can = cuda_context_reaches(first, second);
  return cudaSuccess;
}

CUDA_CALL(DeviceGetP2PAttribute,
          (int *out_value, enum cudaDeviceP2PAttr attribute, int from, int to),
          (out_value, attribute, from, to)) {
  CUDA_REQUIRE(attribute >= cudaDevP2PAttrPerformanceRank &&
               attribute <= cudaDevP2PAttrCudaArrayAccessSupported);
  if (from == to)
    return cuda_fail(cudaErrorInvalidDevice, "a device is not its own peer");
  CUDA_TRY(do_DeviceCanAccessPeer(out_value, from, to));
  if (attribute == cudaDevP2PAttrPerformanceRank)
    *out_value = 0;
  return cudaSuccess;
}

static cudaError_t set_peer_access(int peer, bool enable, unsigned flags) {
  int can, device;
  CUDA_REQUIRE(flags == 0);
  CUDA_TRY(do_GetDevice(&device));
  CUDA_TRY(do_DeviceCanAccessPeer(&can, device, peer));
  if (!can)
    return peer == device ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported;
  uint64_t bit = (uint64_t)1 << peer, before;
  WITH_SETTINGS(before = settings->peers; settings->peers = enable ? before | bit : before & ~bit);
  if (enable)
    return before & bit ? cudaErrorPeerAccessAlreadyEnabled : cudaSuccess;
  return before & bit ? cudaSuccess : cudaErrorPeerAccessNotEnabled;
}

CUDA_FORWARD(DeviceEnablePeerAccess, (int peer, unsigned flags), set_peer_access(peer, true, flags))
CUDA_FORWARD(DeviceDisablePeerAccess, (int peer), set_peer_access(peer, false, 0))
