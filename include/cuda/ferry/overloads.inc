/* The C++ overloads of the runtime API; part of api.inc. They are always inlined, so that the
 * runtime sees the user's code as the caller. */
#define __FERRY_OVERLOAD(name) static __FERRY_INLINE cudaError_t __FERRY_API(name)
#define __FERRY_GENERIC(name) template <class T> __FERRY_OVERLOAD(name)
#define __FERRY_ADDRESS(object) ((const void *)&(const volatile char &)(object))

__FERRY_GENERIC(Malloc)(T **address, size_t size) {
  return ::__FERRY_API(Malloc)((void **)address, size);
}
__FERRY_GENERIC(MallocPitch)(T **address, size_t *pitch, size_t width, size_t height) {
  return ::__FERRY_API(MallocPitch)((void **)address, pitch, width, height);
}
__FERRY_GENERIC(MallocManaged)(T **address, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return ::__FERRY_API(MallocManaged)((void **)address, size, flags);
}
__FERRY_GENERIC(MallocAsync)(T **address, size_t size, cudaStream_t stream) {
  return ::__FERRY_API(MallocAsync)((void **)address, size, stream);
}
__FERRY_GENERIC(MallocHost)(T **address, size_t size, unsigned flags = 0) {
  return ::__FERRY_API(HostAlloc)((void **)address, size, flags);
}
__FERRY_GENERIC(HostAlloc)(T **address, size_t size, unsigned flags) {
  return ::__FERRY_API(HostAlloc)((void **)address, size, flags);
}
__FERRY_GENERIC(HostGetDevicePointer)(T **device_address, void *address, unsigned flags) {
  return ::__FERRY_API(HostGetDevicePointer)((void **)device_address, address, flags);
}
__FERRY_OVERLOAD(MemPrefetchAsync)(const void *address, size_t size, cudaMemLocation place,
                                   unsigned, __FERRY_STREAM) {
  return ::__FERRY_API(MemPrefetchAsync)(
      address, size, place.type == cudaMemLocationTypeHost ? cudaCpuDeviceId : place.id, stream);
}
__FERRY_OVERLOAD(MemAdvise)(const void *address, size_t size, cudaMemoryAdvise advice,
                            cudaMemLocation place) {
  return ::__FERRY_API(MemAdvise)(
      address, size, advice, place.type == cudaMemLocationTypeHost ? cudaCpuDeviceId : place.id);
}
__FERRY_OVERLOAD(EventCreate)(cudaEvent_t *event, unsigned flags) {
  return ::__FERRY_API(EventCreateWithFlags)(event, flags);
}

__FERRY_GENERIC(GetSymbolAddress)(void **address, const T &symbol) {
  return ::__FERRY_API(GetSymbolAddress)(address, __FERRY_ADDRESS(symbol));
}
__FERRY_GENERIC(GetSymbolSize)(size_t *size, const T &symbol) {
  return ::__FERRY_API(GetSymbolSize)(size, __FERRY_ADDRESS(symbol));
}
__FERRY_GENERIC(MemcpyToSymbol)(const T &symbol, const void *from,
                                __FERRY_SYMBOL_COPY(HostToDevice)) {
  return ::__FERRY_API(MemcpyToSymbol)(__FERRY_ADDRESS(symbol), from, size, offset, kind);
}
__FERRY_GENERIC(MemcpyToSymbolAsync)(const T &symbol, const void *from,
                                     __FERRY_SYMBOL_COPY(HostToDevice), __FERRY_STREAM) {
  return ::__FERRY_API(MemcpyToSymbolAsync)(__FERRY_ADDRESS(symbol), from, size, offset, kind,
                                            stream);
}
__FERRY_GENERIC(MemcpyFromSymbol)(void *to, const T &symbol, __FERRY_SYMBOL_COPY(DeviceToHost)) {
  return ::__FERRY_API(MemcpyFromSymbol)(to, __FERRY_ADDRESS(symbol), size, offset, kind);
}
__FERRY_GENERIC(MemcpyFromSymbolAsync)(void *to, const T &symbol, __FERRY_SYMBOL_COPY(DeviceToHost),
                                       __FERRY_STREAM) {
  return ::__FERRY_API(MemcpyFromSymbolAsync)(to, __FERRY_ADDRESS(symbol), size, offset, kind,
                                              stream);
}

__FERRY_GENERIC(LaunchKernel)(T *kernel, dim3 grid, dim3 block, void **arguments,
                              size_t shared_bytes = 0, __FERRY_STREAM) {
  return ::__FERRY_API(LaunchKernel)((const void *)kernel, grid, block, arguments, shared_bytes,
                                     stream);
}
__FERRY_GENERIC(FuncGetAttributes)(cudaFuncAttributes *attributes, T *kernel) {
  return ::__FERRY_API(FuncGetAttributes)(attributes, (const void *)kernel);
}
__FERRY_GENERIC(FuncSetAttribute)(T *kernel, cudaFuncAttribute attribute, int value) {
  return ::__FERRY_API(FuncSetAttribute)((const void *)kernel, attribute, value);
}
__FERRY_GENERIC(FuncSetCacheConfig)(T *kernel, cudaFuncCache preference) {
  return ::__FERRY_API(FuncSetCacheConfig)((const void *)kernel, preference);
}
__FERRY_GENERIC(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, T kernel, int threads,
                                                           size_t shared_bytes) {
  return ::__FERRY_API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, (const void *)kernel,
                                                                  threads, shared_bytes);
}
__FERRY_GENERIC(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, T kernel,
                                                                    int threads,
                                                                    size_t shared_bytes, unsigned) {
  return ::__FERRY_API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, (const void *)kernel,
                                                                  threads, shared_bytes);
}
__FERRY_GENERIC(OccupancyAvailableDynamicSMemPerBlock)(size_t *shared_bytes, T *kernel, int blocks,
                                                       int threads) {
  return ::__FERRY_API(OccupancyAvailableDynamicSMemPerBlock)(shared_bytes, (const void *)kernel,
                                                              blocks, threads);
}
template <class Function, class T>
__FERRY_OVERLOAD(OccupancyMaxPotentialBlockSizeVariableSMem)(int *grid, int *block, T kernel,
                                                             Function shared_bytes, int limit = 0) {
  struct adapter {
    static size_t call(void *function, int threads) { return (*(Function *)function)(threads); }
  };
  return ::__FERRY_API(OccupancyBestBlock)(grid, block, (const void *)kernel, adapter::call,
                                           (void *)&shared_bytes, limit);
}
__FERRY_GENERIC(OccupancyMaxPotentialBlockSize)(int *grid, int *block, T kernel,
                                                size_t shared_bytes = 0, int limit = 0) {
  struct adapter {
    static size_t call(void *bytes, int) { return *(size_t *)bytes; }
  };
  return ::__FERRY_API(OccupancyBestBlock)(grid, block, (const void *)kernel, adapter::call,
                                           &shared_bytes, limit);
}

#undef __FERRY_OVERLOAD
#undef __FERRY_GENERIC
#undef __FERRY_ADDRESS
