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
__FERRY_GENERIC(MallocFromPoolAsync)(T **address, size_t size, cudaMemPool_t pool,
                                     cudaStream_t stream) {
  return ::__FERRY_API(MallocFromPoolAsync)((void **)address, size, pool, stream);
}
__FERRY_GENERIC(MallocAsync)(T **address, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::__FERRY_API(MallocFromPoolAsync)((void **)address, size, pool, stream);
}
__FERRY_OVERLOAD(MemPrefetchAsync)(const void *address, size_t size, cudaMemLocation place,
                                   unsigned flags, __FERRY_STREAM) {
  return ::__FERRY_API(MemPrefetchAsync_v2)(address, size, place, flags, stream);
}
__FERRY_OVERLOAD(MemAdvise)(const void *address, size_t size, cudaMemoryAdvise advice,
                            cudaMemLocation place) {
  return ::__FERRY_API(MemAdvise_v2)(address, size, advice, place);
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
__FERRY_GENERIC(LaunchCooperativeKernel)(T *kernel, dim3 grid, dim3 block, void **arguments,
                                         size_t shared_bytes = 0, __FERRY_STREAM) {
  return ::__FERRY_API(LaunchCooperativeKernel)((const void *)kernel, grid, block, arguments,
                                                shared_bytes, stream);
}
#if __cplusplus >= 201103L
/* The lambda converts each argument to the type of its parameter. */
template <class... Parameters, class... Arguments>
__FERRY_OVERLOAD(LaunchKernelEx)(const cudaLaunchConfig_t *launch, void (*kernel)(Parameters...),
                                 Arguments &&...arguments) {
  return [&](Parameters... values) __attribute__((always_inline)) {
    void *addresses[] = {(void *)__FERRY_ADDRESS(values)..., nullptr};
    return ::__FERRY_API(LaunchKernelExC)(launch, (const void *)kernel, addresses);
  }(static_cast<Arguments &&>(arguments)...);
}
template <class... Arguments>
__FERRY_OVERLOAD(LaunchKernelEx)(const cudaLaunchConfig_t *launch, cudaKernel_t kernel,
                                 Arguments &&...arguments) {
  void *addresses[] = {(void *)__FERRY_ADDRESS(arguments)..., nullptr};
  return ::__FERRY_API(LaunchKernelExC)(launch, (const void *)kernel, addresses);
}
#endif
__FERRY_GENERIC(GetKernel)(cudaKernel_t *handle, T *kernel) {
  return ::__FERRY_API(GetKernel)(handle, (const void *)kernel);
}
__FERRY_GENERIC(FuncGetName)(const char **name, T *kernel) {
  return ::__FERRY_API(FuncGetName)(name, (const void *)kernel);
}
__FERRY_GENERIC(FuncSetSharedMemConfig)(T *kernel, cudaSharedMemConfig config) {
  return ::__FERRY_API(FuncSetSharedMemConfig)((const void *)kernel, config);
}
__FERRY_GENERIC(OccupancyMaxActiveClusters)(int *clusters, T *kernel,
                                            const cudaLaunchConfig_t *launch) {
  return ::__FERRY_API(OccupancyMaxActiveClusters)(clusters, (const void *)kernel, launch);
}
__FERRY_GENERIC(OccupancyMaxPotentialClusterSize)(int *blocks, T *kernel,
                                                  const cudaLaunchConfig_t *launch) {
  return ::__FERRY_API(OccupancyMaxPotentialClusterSize)(blocks, (const void *)kernel, launch);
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

__FERRY_GENERIC(OccupancyMaxPotentialBlockSizeWithFlags)(int *grid, int *block, T kernel,
                                                         size_t shared_bytes = 0, int limit = 0,
                                                         unsigned = 0) {
  return ::__FERRY_API(OccupancyMaxPotentialBlockSize)(grid, block, kernel, shared_bytes, limit);
}
template <class Function, class T>
__FERRY_OVERLOAD(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(int *grid, int *block,
                                                                      T kernel,
                                                                      Function shared_bytes,
                                                                      int limit = 0, unsigned = 0) {
  return ::__FERRY_API(OccupancyMaxPotentialBlockSizeVariableSMem)(grid, block, kernel,
                                                                   shared_bytes, limit);
}

template <class T> inline cudaChannelFormatDesc __FERRY_API(CreateChannelDesc)() {
  typedef __ferry::texel<T> texel;
  return __ferry::channel_format(texel::channels, texel::bits, texel::kind);
}
#define __FERRY_HALF_FORMAT(name, channels)                                                        \
  inline cudaChannelFormatDesc __FERRY_API(CreateChannelDesc##name)() {                            \
    return __ferry::channel_format(channels, 16, cudaChannelFormatKindFloat);                      \
  }
__FERRY_HALF_FORMAT(Half, 1)
__FERRY_HALF_FORMAT(Half1, 1)
__FERRY_HALF_FORMAT(Half2, 2)
__FERRY_HALF_FORMAT(Half4, 4)
#undef __FERRY_HALF_FORMAT

#define __FERRY_SYMBOL_NODE(name, target, ...)                                                     \
  __FERRY_GENERIC(name##ToSymbol)(__VA_ARGS__, const T &symbol, const void *from, size_t size,     \
                                  size_t offset, cudaMemcpyKind kind) {                            \
    return ::__FERRY_API(name##ToSymbol)(__FERRY_LIST target, __FERRY_ADDRESS(symbol), from, size, \
                                         offset, kind);                                            \
  }                                                                                                \
  __FERRY_GENERIC(name##FromSymbol)(__VA_ARGS__, void *to, const T &symbol, size_t size,           \
                                    size_t offset, cudaMemcpyKind kind) {                          \
    return ::__FERRY_API(name##FromSymbol)(__FERRY_LIST target, to, __FERRY_ADDRESS(symbol), size, \
                                           offset, kind);                                          \
  }
#define __FERRY_LIST(...) __VA_ARGS__
__FERRY_SYMBOL_NODE(GraphAddMemcpyNode, (node, graph, dependencies, count), cudaGraphNode_t *node,
                    cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count)
__FERRY_SYMBOL_NODE(GraphMemcpyNodeSetParams, (node), cudaGraphNode_t node)
__FERRY_SYMBOL_NODE(GraphExecMemcpyNodeSetParams, (executable, node), cudaGraphExec_t executable,
                    cudaGraphNode_t node)
#undef __FERRY_LIST
#undef __FERRY_SYMBOL_NODE
__FERRY_GENERIC(UserObjectCreate)(cudaUserObject_t *object, T *data, unsigned references,
                                  unsigned flags) {
  struct adapter {
    static void destroy(void *owned) { delete (T *)owned; }
  };
  return ::__FERRY_API(UserObjectCreate)(object, data, adapter::destroy, references, flags);
}

#undef __FERRY_OVERLOAD
#undef __FERRY_GENERIC
#undef __FERRY_ADDRESS
