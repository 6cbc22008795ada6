/* The names through which programs first reach a feature that ferry leaves out. Using one is an
 * error that names the feature. Included, like api.inc, once for each prefix. */
#define __FERRY_NO_TYPE(feature, name) typedef int __FERRY_API(name) __FERRY_LEFT_OUT(feature);
#ifdef __cplusplus
#define __FERRY_NO_CALL(feature, name) cudaError_t __FERRY_API(name)(...) __FERRY_LEFT_OUT(feature);
#else
#define __FERRY_NO_CALL(feature, name) extern int __FERRY_API(name) __FERRY_LEFT_OUT(feature);
#endif

/* clang-format off */
__FERRY_NO_CALL("texture references; use texture objects", BindTexture)
__FERRY_NO_CALL("texture references; use texture objects", BindTexture2D)
__FERRY_NO_CALL("texture references; use texture objects", BindTextureToArray)
__FERRY_NO_TYPE("sparse arrays", ArraySparseProperties)
__FERRY_NO_TYPE("sparse arrays", ArrayMemoryRequirements)
__FERRY_NO_CALL("planar formats", ArrayGetPlane)
__FERRY_NO_CALL("GPUDirect", DeviceFlushGPUDirectRDMAWrites)
__FERRY_NO_CALL("notifications from the device", DeviceRegisterAsyncNotification)
__FERRY_NO_CALL("listing a library's kernels", LibraryEnumerateKernels)
__FERRY_NO_CALL("listing a library's kernels", LibraryGetKernelCount)
__FERRY_NO_CALL("a library's managed variables", LibraryGetManaged)
__FERRY_NO_TYPE("changing graphs from kernels", GraphDeviceNode_t)
__FERRY_NO_TYPE("sharing between processes", MemPoolPtrExportData)
__FERRY_NO_CALL("sharing between processes", MemPoolExportToShareableHandle)
__FERRY_NO_TYPE("graphics interoperability", ExternalSemaphore_t)
__FERRY_NO_TYPE("sharing between processes", IpcMemHandle_t)
__FERRY_NO_TYPE("sharing between processes", IpcEventHandle_t)
__FERRY_NO_TYPE("graphics interoperability", GraphicsResource_t)
__FERRY_NO_TYPE("graphics interoperability", ExternalMemory_t)
/* clang-format on */

#undef __FERRY_NO_TYPE
#undef __FERRY_NO_CALL
