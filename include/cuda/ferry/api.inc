/* The runtime API, included once with __FERRY_API(name) as cuda##name and once as hip##name. */
#define __FERRY_STREAM cudaStream_t stream __FERRY_DEFAULT(0)
#define __FERRY_CALL(name) cudaError_t __FERRY_API(name)
/* A call that can use the default stream. */
#define __FERRY_STREAM_CALL(name)                                                                  \
  __FERRY_FOLLOW_DEFAULT_STREAM(__FERRY_API(name)) __FERRY_CALL(name)
/* A symbol of its own, so that code compiled against a vendor's struct fails to link. */
#define __FERRY_OWN_LAYOUT(name) __asm__(__FERRY_QUOTE(__FERRY_API(name)) "_ferry")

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
__FERRY_CALL(ChooseDevice)(int *device, const struct cudaDeviceProp *wanted)
    __FERRY_OWN_LAYOUT(ChooseDevice);
__FERRY_CALL(GetDeviceProperties)(struct cudaDeviceProp *properties, int device)
    __FERRY_OWN_LAYOUT(GetDeviceProperties);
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
__FERRY_STREAM_CALL(StreamAttachMemAsync)(cudaStream_t stream, void *address,
                                          size_t size __FERRY_DEFAULT(0),
                                          unsigned flags __FERRY_DEFAULT(cudaMemAttachSingle));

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
__FERRY_CALL(EventQuery)(cudaEvent_t event);
__FERRY_CALL(EventSynchronize)(cudaEvent_t event);
__FERRY_CALL(EventElapsedTime)(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

__FERRY_STREAM_CALL(LaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                  size_t shared_bytes __FERRY_DEFAULT(0), __FERRY_STREAM);
__FERRY_CALL(FuncGetAttributes)(struct cudaFuncAttributes *attributes, const void *kernel);
__FERRY_CALL(FuncSetAttribute)(const void *kernel, enum cudaFuncAttribute attribute, int value);
__FERRY_CALL(FuncSetCacheConfig)(const void *kernel, enum cudaFuncCache preference);
__FERRY_CALL(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, const void *kernel,
                                                        int threads, size_t shared_bytes);
__FERRY_CALL(OccupancyAvailableDynamicSMemPerBlock)(size_t *shared_bytes, const void *kernel,
                                                    int blocks, int threads);
/* What the OccupancyMaxPotentialBlockSize templates call. */
__FERRY_CALL(OccupancyBestBlock)(int *grid, int *block, const void *kernel,
                                 size_t (*shared_bytes)(void *context, int threads), void *context,
                                 int limit);

#ifdef __cplusplus
}
extern "C++" {
#include "overloads.inc"
}
#endif

#undef __FERRY_STREAM
#undef __FERRY_CALL
#undef __FERRY_STREAM_CALL
#undef __FERRY_OWN_LAYOUT
#undef __FERRY_SYMBOL_COPY
