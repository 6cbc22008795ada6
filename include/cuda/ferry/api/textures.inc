/* Arrays, textures and surfaces; part of api.inc. */
#define __FERRY_FORMAT const struct cudaChannelFormatDesc *format
#define __FERRY_FLAGS unsigned flags __FERRY_DEFAULT(0)
#define __FERRY_KIND enum cudaMemcpyKind kind
#define __FERRY_TO_ARRAY cudaArray_t to, size_t to_x, size_t to_y
#define __FERRY_FROM_ARRAY cudaArray_const_t from, size_t from_x, size_t from_y

struct cudaChannelFormatDesc __FERRY_API(CreateChannelDesc)(int x, int y, int z, int w,
                                                            enum cudaChannelFormatKind kind);
__FERRY_CALL(MallocArray)(cudaArray_t *array, __FERRY_FORMAT, size_t width,
                          size_t height __FERRY_DEFAULT(0), __FERRY_FLAGS);
__FERRY_CALL(Malloc3DArray)(cudaArray_t *array, __FERRY_FORMAT, struct cudaExtent extent,
                            __FERRY_FLAGS);
__FERRY_CALL(MallocMipmappedArray)(cudaMipmappedArray_t *mipmap, __FERRY_FORMAT,
                                   struct cudaExtent extent, unsigned levels, __FERRY_FLAGS);
__FERRY_CALL(GetMipmappedArrayLevel)(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                     unsigned level);
__FERRY_CALL(FreeArray)(cudaArray_t array);
__FERRY_CALL(FreeMipmappedArray)(cudaMipmappedArray_t mipmap);
__FERRY_CALL(ArrayGetInfo)(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                           unsigned *flags, cudaArray_t array);
__FERRY_CALL(GetChannelDesc)(struct cudaChannelFormatDesc *format, cudaArray_const_t array);
__FERRY_CALL(DeviceGetTexture1DLinearMaxWidth)(size_t *width, __FERRY_FORMAT, int device);

__FERRY_STREAM_CALL(Memcpy2DToArray)(__FERRY_TO_ARRAY, const void *from, size_t pitch, size_t width,
                                     size_t height, __FERRY_KIND);
__FERRY_STREAM_CALL(Memcpy2DToArrayAsync)(__FERRY_TO_ARRAY, const void *from, size_t pitch,
                                          size_t width, size_t height, __FERRY_KIND,
                                          __FERRY_STREAM);
__FERRY_STREAM_CALL(Memcpy2DFromArray)(void *to, size_t pitch, __FERRY_FROM_ARRAY, size_t width,
                                       size_t height, __FERRY_KIND);
__FERRY_STREAM_CALL(Memcpy2DFromArrayAsync)(void *to, size_t pitch, __FERRY_FROM_ARRAY,
                                            size_t width, size_t height, __FERRY_KIND,
                                            __FERRY_STREAM);
__FERRY_STREAM_CALL(Memcpy2DArrayToArray)(__FERRY_TO_ARRAY, __FERRY_FROM_ARRAY, size_t width,
                                          size_t height,
                                          __FERRY_KIND __FERRY_DEFAULT(cudaMemcpyDeviceToDevice));
__FERRY_STREAM_CALL(MemcpyToArray)(__FERRY_TO_ARRAY, const void *from, size_t size, __FERRY_KIND);
__FERRY_STREAM_CALL(MemcpyToArrayAsync)(__FERRY_TO_ARRAY, const void *from, size_t size,
                                        __FERRY_KIND, __FERRY_STREAM);
__FERRY_STREAM_CALL(MemcpyFromArray)(void *to, __FERRY_FROM_ARRAY, size_t size, __FERRY_KIND);
__FERRY_STREAM_CALL(MemcpyFromArrayAsync)(void *to, __FERRY_FROM_ARRAY, size_t size, __FERRY_KIND,
                                          __FERRY_STREAM);
__FERRY_STREAM_CALL(MemcpyArrayToArray)(__FERRY_TO_ARRAY, __FERRY_FROM_ARRAY, size_t size,
                                        __FERRY_KIND __FERRY_DEFAULT(cudaMemcpyDeviceToDevice));

__FERRY_CALL(CreateTextureObject)(cudaTextureObject_t *texture,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *sampling,
                                  const struct cudaResourceViewDesc *view);
__FERRY_CALL(DestroyTextureObject)(cudaTextureObject_t texture);
__FERRY_CALL(GetTextureObjectResourceDesc)(struct cudaResourceDesc *resource,
                                           cudaTextureObject_t texture);
__FERRY_CALL(GetTextureObjectTextureDesc)(struct cudaTextureDesc *sampling,
                                          cudaTextureObject_t texture);
__FERRY_CALL(GetTextureObjectResourceViewDesc)(struct cudaResourceViewDesc *view,
                                               cudaTextureObject_t texture);
__FERRY_CALL(CreateSurfaceObject)(cudaSurfaceObject_t *surface,
                                  const struct cudaResourceDesc *resource);
__FERRY_CALL(DestroySurfaceObject)(cudaSurfaceObject_t surface);
__FERRY_CALL(GetSurfaceObjectResourceDesc)(struct cudaResourceDesc *resource,
                                           cudaSurfaceObject_t surface);

#undef __FERRY_FORMAT
#undef __FERRY_FLAGS
#undef __FERRY_KIND
#undef __FERRY_TO_ARRAY
#undef __FERRY_FROM_ARRAY
