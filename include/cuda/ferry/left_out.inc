/* The names through which programs first reach a feature that ferry leaves out. Using one is an
 * error that names the feature. Included, like api.inc, once for each prefix. */
#define __FERRY_NO_TYPE(feature, name) typedef int __FERRY_API(name) __FERRY_LEFT_OUT(feature);
#ifdef __cplusplus
#define __FERRY_NO_CALL(feature, name) cudaError_t __FERRY_API(name)(...) __FERRY_LEFT_OUT(feature);
#else
#define __FERRY_NO_CALL(feature, name) extern int __FERRY_API(name) __FERRY_LEFT_OUT(feature);
#endif

/* clang-format off */
__FERRY_NO_TYPE("textures", TextureObject_t)
__FERRY_NO_TYPE("textures", TextureDesc)
__FERRY_NO_TYPE("textures", ResourceDesc)
__FERRY_NO_TYPE("textures", ChannelFormatDesc)
__FERRY_NO_TYPE("textures", Array)
__FERRY_NO_TYPE("textures", Array_t)
__FERRY_NO_CALL("textures", CreateTextureObject)
__FERRY_NO_CALL("textures", BindTexture)
__FERRY_NO_CALL("textures", MallocArray)
__FERRY_NO_TYPE("surfaces", SurfaceObject_t)
__FERRY_NO_TYPE("graphs", Graph_t)
__FERRY_NO_TYPE("graphs", GraphExec_t)
__FERRY_NO_TYPE("graphs", GraphNode_t)
__FERRY_NO_CALL("graphs", GraphCreate)
__FERRY_NO_CALL("graphs", GraphLaunch)
__FERRY_NO_CALL("graphs", StreamBeginCapture)
__FERRY_NO_CALL("graphs", StreamIsCapturing)
__FERRY_NO_CALL("cooperative launches", LaunchCooperativeKernel)
__FERRY_NO_TYPE("launch attributes and clusters", LaunchConfig_t)
__FERRY_NO_CALL("attributes of peer links", DeviceGetP2PAttribute)
__FERRY_NO_TYPE("memory pools", MemPool_t)
__FERRY_NO_TYPE("sharing between processes", IpcMemHandle_t)
__FERRY_NO_TYPE("sharing between processes", IpcEventHandle_t)
__FERRY_NO_TYPE("graphics interoperability", GraphicsResource_t)
__FERRY_NO_TYPE("graphics interoperability", ExternalMemory_t)
/* clang-format on */

#undef __FERRY_NO_TYPE
#undef __FERRY_NO_CALL
