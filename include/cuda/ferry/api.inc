/* The runtime API, included once with __FERRY_API(name) as cuda##name and once as hip##name. */
#define __FERRY_STREAM cudaStream_t stream __FERRY_DEFAULT(0)
#define __FERRY_CALL(name) cudaError_t __FERRY_API(name)
/* A call that can use the default stream. */
#define __FERRY_STREAM_CALL(name)                                                                  \
  __FERRY_FOLLOW_DEFAULT_STREAM(__FERRY_API(name)) __FERRY_CALL(name)
/* A call whose struct has changed. The plain symbol, or the one in _ferry, serves stored programs.
 */
#define __FERRY_SECOND_VERSION(name) __asm__(__FERRY_QUOTE(__FERRY_API(name)) "_v2")

#ifdef __cplusplus
extern "C" {
#endif

__FERRY_CALL(GetLastError)(void);
__FERRY_CALL(PeekAtLastError)(void);
const char *__FERRY_API(GetErrorName)(cudaError_t error);
const char *__FERRY_API(GetErrorString)(cudaError_t error);

__FERRY_CALL(DriverGetVersion)(int *version);
__FERRY_CALL(RuntimeGetVersion)(int *version);
__FERRY_CALL(GetDeviceCount)(int *count);
__FERRY_CALL(GetDevice)(int *device);
__FERRY_CALL(SetDevice)(int device);
__FERRY_CALL(InitDevice)(int device, unsigned device_flags, unsigned flags);
__FERRY_CALL(SetValidDevices)(int *devices, int count);
__FERRY_CALL(ChooseDevice)(int *device, const struct cudaDeviceProp *wanted)
    __FERRY_SECOND_VERSION(ChooseDevice);
__FERRY_CALL(GetDeviceProperties)(struct cudaDeviceProp *properties, int device)
    __FERRY_SECOND_VERSION(GetDeviceProperties);
__FERRY_CALL(DeviceGetAttribute)(int *value, enum cudaDeviceAttr attribute, int device);
__FERRY_CALL(DeviceGetPCIBusId)(char *text, int size, int device);
__FERRY_CALL(DeviceGetByPCIBusId)(int *device, const char *text);
__FERRY_CALL(SetDeviceFlags)(unsigned flags);
__FERRY_CALL(GetDeviceFlags)(unsigned *flags);
__FERRY_CALL(DeviceSetLimit)(enum cudaLimit limit, size_t value);
__FERRY_CALL(DeviceGetLimit)(size_t *value, enum cudaLimit limit);
__FERRY_CALL(DeviceSetCacheConfig)(enum cudaFuncCache preference);
__FERRY_CALL(DeviceGetCacheConfig)(enum cudaFuncCache *preference);
__FERRY_CALL(DeviceSetSharedMemConfig)(enum cudaSharedMemConfig config);
__FERRY_CALL(DeviceGetSharedMemConfig)(enum cudaSharedMemConfig *config);
__FERRY_CALL(DeviceCanAccessPeer)(int *can, int device, int peer);
__FERRY_CALL(DeviceEnablePeerAccess)(int peer, unsigned flags);
__FERRY_CALL(DeviceDisablePeerAccess)(int peer);
__FERRY_CALL(DeviceGetP2PAttribute)(int *value, enum cudaDeviceP2PAttr attribute, int from, int to);
__FERRY_CALL(CtxResetPersistingL2Cache)(void);
__FERRY_CALL(DeviceSynchronize)(void);
__FERRY_CALL(DeviceReset)(void);
__FERRY_CALL(ProfilerStart)(void);
__FERRY_CALL(ProfilerStop)(void);

__FERRY_CALL(Malloc)(void **address, size_t size);
__FERRY_CALL(MallocPitch)(void **address, size_t *pitch, size_t width, size_t height);
__FERRY_CALL(Malloc3D)(struct cudaPitchedPtr *memory, struct cudaExtent extent);
__FERRY_CALL(MallocManaged)(void **address, size_t size,
                            unsigned flags __FERRY_DEFAULT(cudaMemAttachGlobal));
__FERRY_STREAM_CALL(MallocAsync)(void **address, size_t size, cudaStream_t stream);
__FERRY_CALL(MallocHost)(void **address, size_t size);
__FERRY_CALL(HostAlloc)(void **address, size_t size, unsigned flags);
__FERRY_CALL(Free)(void *address);
__FERRY_STREAM_CALL(FreeAsync)(void *address, cudaStream_t stream);
__FERRY_CALL(FreeHost)(void *address);
__FERRY_CALL(HostRegister)(void *address, size_t size, unsigned flags);
__FERRY_CALL(HostUnregister)(void *address);
__FERRY_CALL(HostGetDevicePointer)(void **device_address, void *address, unsigned flags);
__FERRY_CALL(HostGetFlags)(unsigned *flags, void *address);
__FERRY_CALL(MemGetInfo)(size_t *free_bytes, size_t *total_bytes);
__FERRY_CALL(PointerGetAttributes)(struct cudaPointerAttributes *attributes, const void *address);
__FERRY_STREAM_CALL(MemPrefetchAsync)(const void *address, size_t size, int device, __FERRY_STREAM);
__FERRY_CALL(MemAdvise)(const void *address, size_t size, enum cudaMemoryAdvise advice, int device);
__FERRY_STREAM_CALL(MemPrefetchAsync_v2)(const void *address, size_t size,
                                         struct cudaMemLocation place, unsigned flags,
                                         __FERRY_STREAM);
__FERRY_CALL(MemAdvise_v2)(const void *address, size_t size, enum cudaMemoryAdvise advice,
                           struct cudaMemLocation place);
__FERRY_CALL(MemRangeGetAttribute)(void *value, size_t value_size,
                                   enum cudaMemRangeAttribute attribute, const void *address,
                                   size_t size);
__FERRY_CALL(MemRangeGetAttributes)(void **values, size_t *value_sizes,
                                    enum cudaMemRangeAttribute *attributes, size_t count,
                                    const void *address, size_t size);
__FERRY_STREAM_CALL(StreamAttachMemAsync)(cudaStream_t stream, void *address,
                                          size_t size __FERRY_DEFAULT(0),
                                          unsigned flags __FERRY_DEFAULT(cudaMemAttachSingle));

__FERRY_CALL(MemPoolCreate)(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties);
__FERRY_CALL(MemPoolDestroy)(cudaMemPool_t pool);
__FERRY_CALL(MemPoolTrimTo)(cudaMemPool_t pool, size_t bytes);
__FERRY_CALL(MemPoolSetAttribute)(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
__FERRY_CALL(MemPoolGetAttribute)(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
__FERRY_CALL(MemPoolSetAccess)(cudaMemPool_t pool, const struct cudaMemAccessDesc *accesses,
                               size_t count);
__FERRY_CALL(MemPoolGetAccess)(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                               struct cudaMemLocation *place);
__FERRY_CALL(DeviceGetDefaultMemPool)(cudaMemPool_t *pool, int device);
__FERRY_CALL(DeviceGetMemPool)(cudaMemPool_t *pool, int device);
__FERRY_CALL(DeviceSetMemPool)(int device, cudaMemPool_t pool);
__FERRY_STREAM_CALL(MallocFromPoolAsync)(void **address, size_t size, cudaMemPool_t pool,
                                         cudaStream_t stream);

__FERRY_STREAM_CALL(Memcpy)(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
__FERRY_STREAM_CALL(MemcpyAsync)(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                                 __FERRY_STREAM);
__FERRY_STREAM_CALL(Memcpy2D)(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind);
__FERRY_STREAM_CALL(Memcpy2DAsync)(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                   size_t width, size_t height, enum cudaMemcpyKind kind,
                                   __FERRY_STREAM);
__FERRY_STREAM_CALL(Memcpy3D)(const struct cudaMemcpy3DParms *copy);
__FERRY_STREAM_CALL(Memcpy3DAsync)(const struct cudaMemcpy3DParms *copy, __FERRY_STREAM);
__FERRY_STREAM_CALL(MemcpyPeer)(void *to, int to_device, const void *from, int from_device,
                                size_t size);
__FERRY_STREAM_CALL(MemcpyPeerAsync)(void *to, int to_device, const void *from, int from_device,
                                     size_t size, __FERRY_STREAM);
__FERRY_STREAM_CALL(Memcpy3DPeer)(const struct cudaMemcpy3DPeerParms *copy);
__FERRY_STREAM_CALL(Memcpy3DPeerAsync)(const struct cudaMemcpy3DPeerParms *copy, __FERRY_STREAM);
__FERRY_STREAM_CALL(MemcpyBatchAsync)(void **to, void **from, size_t *sizes, size_t count,
                                      struct cudaMemcpyAttributes *attributes,
                                      size_t *attribute_starts, size_t attribute_count,
                                      size_t *failed, cudaStream_t stream);
__FERRY_STREAM_CALL(Memcpy3DBatchAsync)(size_t count, struct cudaMemcpy3DBatchOp *copies,
                                        size_t *failed, unsigned long long flags,
                                        cudaStream_t stream);
__FERRY_STREAM_CALL(Memset)(void *to, int byte, size_t size);
__FERRY_STREAM_CALL(MemsetAsync)(void *to, int byte, size_t size, __FERRY_STREAM);
__FERRY_STREAM_CALL(Memset2D)(void *to, size_t pitch, int byte, size_t width, size_t height);
__FERRY_STREAM_CALL(Memset2DAsync)(void *to, size_t pitch, int byte, size_t width, size_t height,
                                   __FERRY_STREAM);
__FERRY_STREAM_CALL(Memset3D)(struct cudaPitchedPtr to, int byte, struct cudaExtent extent);
__FERRY_STREAM_CALL(Memset3DAsync)(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                                   __FERRY_STREAM);

#define __FERRY_SYMBOL_COPY(direction)                                                             \
  size_t size, size_t offset __FERRY_DEFAULT(0),                                                   \
      enum cudaMemcpyKind kind __FERRY_DEFAULT(cudaMemcpy##direction)
__FERRY_CALL(GetSymbolAddress)(void **address, const void *symbol);
__FERRY_CALL(GetSymbolSize)(size_t *size, const void *symbol);
__FERRY_STREAM_CALL(MemcpyToSymbol)(const void *symbol, const void *from,
                                    __FERRY_SYMBOL_COPY(HostToDevice));
__FERRY_STREAM_CALL(MemcpyToSymbolAsync)(const void *symbol, const void *from,
                                         __FERRY_SYMBOL_COPY(HostToDevice), __FERRY_STREAM);
__FERRY_STREAM_CALL(MemcpyFromSymbol)(void *to, const void *symbol,
                                      __FERRY_SYMBOL_COPY(DeviceToHost));
__FERRY_STREAM_CALL(MemcpyFromSymbolAsync)(void *to, const void *symbol,
                                           __FERRY_SYMBOL_COPY(DeviceToHost), __FERRY_STREAM);

__FERRY_CALL(StreamCreate)(cudaStream_t *stream);
__FERRY_CALL(StreamCreateWithFlags)(cudaStream_t *stream, unsigned flags);
__FERRY_CALL(StreamCreateWithPriority)(cudaStream_t *stream, unsigned flags, int priority);
__FERRY_CALL(DeviceGetStreamPriorityRange)(int *least, int *greatest);
__FERRY_STREAM_CALL(StreamGetFlags)(cudaStream_t stream, unsigned *flags);
__FERRY_STREAM_CALL(StreamGetPriority)(cudaStream_t stream, int *priority);
__FERRY_STREAM_CALL(StreamGetId)(cudaStream_t stream, unsigned long long *id);
__FERRY_STREAM_CALL(StreamGetDevice)(cudaStream_t stream, int *device);
__FERRY_STREAM_CALL(StreamGetAttribute)(cudaStream_t stream, cudaStreamAttrID attribute,
                                        cudaStreamAttrValue *value);
__FERRY_STREAM_CALL(StreamSetAttribute)(cudaStream_t stream, cudaStreamAttrID attribute,
                                        const cudaStreamAttrValue *value);
__FERRY_STREAM_CALL(StreamCopyAttributes)(cudaStream_t to, cudaStream_t from);
__FERRY_CALL(StreamDestroy)(cudaStream_t stream);
__FERRY_STREAM_CALL(StreamSynchronize)(cudaStream_t stream);
__FERRY_STREAM_CALL(StreamQuery)(cudaStream_t stream);
__FERRY_STREAM_CALL(StreamWaitEvent)(cudaStream_t stream, cudaEvent_t event,
                                     unsigned flags __FERRY_DEFAULT(0));
__FERRY_STREAM_CALL(StreamAddCallback)(cudaStream_t stream, cudaStreamCallback_t callback,
                                       void *data, unsigned flags);
__FERRY_STREAM_CALL(LaunchHostFunc)(cudaStream_t stream, cudaHostFn_t function, void *data);

__FERRY_CALL(EventCreate)(cudaEvent_t *event);
__FERRY_CALL(EventCreateWithFlags)(cudaEvent_t *event, unsigned flags);
__FERRY_CALL(EventDestroy)(cudaEvent_t event);
__FERRY_STREAM_CALL(EventRecord)(cudaEvent_t event, __FERRY_STREAM);
__FERRY_STREAM_CALL(EventRecordWithFlags)(cudaEvent_t event, __FERRY_STREAM,
                                          unsigned flags __FERRY_DEFAULT(0));
__FERRY_CALL(EventQuery)(cudaEvent_t event);
__FERRY_CALL(EventSynchronize)(cudaEvent_t event);
__FERRY_CALL(EventElapsedTime)(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

__FERRY_STREAM_CALL(LaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                  size_t shared_bytes __FERRY_DEFAULT(0), __FERRY_STREAM);
__FERRY_STREAM_CALL(LaunchCooperativeKernel)(const void *kernel, dim3 grid, dim3 block,
                                             void **arguments,
                                             size_t shared_bytes __FERRY_DEFAULT(0),
                                             __FERRY_STREAM);
__FERRY_STREAM_CALL(LaunchKernelExC)(const cudaLaunchConfig_t *launch, const void *kernel,
                                     void **arguments);
__FERRY_CALL(GetKernel)(cudaKernel_t *handle, const void *kernel);
__FERRY_CALL(GetFuncBySymbol)(cudaFunction_t *handle, const void *kernel);
__FERRY_CALL(FuncGetName)(const char **name, const void *kernel);
__FERRY_CALL(FuncGetParamInfo)(const void *kernel, size_t index, size_t *offset, size_t *size);
__FERRY_CALL(FuncSetSharedMemConfig)(const void *kernel, enum cudaSharedMemConfig config);
__FERRY_CALL(KernelSetAttributeForDevice)(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
                                          int value, int device);
__FERRY_CALL(FuncGetAttributes)(struct cudaFuncAttributes *attributes, const void *kernel)
    __FERRY_SECOND_VERSION(FuncGetAttributes);
__FERRY_CALL(FuncSetAttribute)(const void *kernel, enum cudaFuncAttribute attribute, int value);
__FERRY_CALL(FuncSetCacheConfig)(const void *kernel, enum cudaFuncCache preference);
__FERRY_CALL(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, const void *kernel,
                                                        int threads, size_t shared_bytes);
__FERRY_CALL(OccupancyAvailableDynamicSMemPerBlock)(size_t *shared_bytes, const void *kernel,
                                                    int blocks, int threads);
__FERRY_CALL(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, const void *kernel,
                                                                 int threads, size_t shared_bytes,
                                                                 unsigned flags);
__FERRY_CALL(OccupancyMaxActiveClusters)(int *clusters, const void *kernel,
                                         const cudaLaunchConfig_t *launch);
__FERRY_CALL(OccupancyMaxPotentialClusterSize)(int *blocks, const void *kernel,
                                               const cudaLaunchConfig_t *launch);
/* What the OccupancyMaxPotentialBlockSize templates call. */
__FERRY_CALL(OccupancyBestBlock)(int *grid, int *block, const void *kernel,
                                 size_t (*shared_bytes)(void *context, int threads), void *context,
                                 int limit);

#define __FERRY_LIBRARY_OPTIONS                                                                    \
  enum cudaJitOption *jit_options, void **jit_values, unsigned jit_count,                          \
      enum cudaLibraryOption *options, void **values, unsigned count
__FERRY_CALL(LibraryLoadFromFile)(cudaLibrary_t *library, const char *path,
                                  __FERRY_LIBRARY_OPTIONS);
__FERRY_CALL(LibraryLoadData)(cudaLibrary_t *library, const void *image, __FERRY_LIBRARY_OPTIONS);
#undef __FERRY_LIBRARY_OPTIONS
__FERRY_CALL(LibraryUnload)(cudaLibrary_t library);
__FERRY_CALL(LibraryGetKernel)(cudaKernel_t *kernel, cudaLibrary_t library, const char *name);
__FERRY_CALL(LibraryGetGlobal)(void **address, size_t *size, cudaLibrary_t library,
                               const char *name);
__FERRY_STREAM_CALL(GetDriverEntryPoint)(
    const char *name, void **function, unsigned long long flags,
    enum cudaDriverEntryPointQueryResult *result __FERRY_DEFAULT(0));
__FERRY_STREAM_CALL(GetDriverEntryPointByVersion)(
    const char *name, void **function, unsigned version, unsigned long long flags,
    enum cudaDriverEntryPointQueryResult *result __FERRY_DEFAULT(0));

#include "api/graphs.inc"
#include "api/textures.inc"

#ifdef __cplusplus
}
extern "C++" {
#include "overloads.inc"
}
#endif

#undef __FERRY_STREAM
#undef __FERRY_CALL
#undef __FERRY_STREAM_CALL
#undef __FERRY_SECOND_VERSION
#undef __FERRY_SYMBOL_COPY
