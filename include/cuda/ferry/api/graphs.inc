/* Graphs, and their capture from streams; part of api.inc. */
#define __FERRY_AFTER const cudaGraphNode_t *dependencies, size_t count
#define __FERRY_AFTER_EDGES                                                                        \
  const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *edges, size_t count
#define __FERRY_NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph
#define __FERRY_PAIRS cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to
#define __FERRY_CAPTURE_INFO                                                                       \
  cudaStream_t stream, enum cudaStreamCaptureStatus *status,                                       \
      unsigned long long *id __FERRY_DEFAULT(0), cudaGraph_t *graph __FERRY_DEFAULT(0),            \
      const cudaGraphNode_t **dependencies __FERRY_DEFAULT(0)

__FERRY_STREAM_CALL(StreamBeginCapture)(cudaStream_t stream, enum cudaStreamCaptureMode mode);
__FERRY_STREAM_CALL(StreamBeginCaptureToGraph)(cudaStream_t stream, cudaGraph_t graph,
                                               __FERRY_AFTER_EDGES,
                                               enum cudaStreamCaptureMode mode);
__FERRY_STREAM_CALL(StreamEndCapture)(cudaStream_t stream, cudaGraph_t *graph);
__FERRY_STREAM_CALL(StreamIsCapturing)(cudaStream_t stream, enum cudaStreamCaptureStatus *status);
__FERRY_STREAM_CALL(StreamGetCaptureInfo)(__FERRY_CAPTURE_INFO, size_t *count __FERRY_DEFAULT(0));
__FERRY_STREAM_CALL(StreamGetCaptureInfo_v2)(__FERRY_CAPTURE_INFO,
                                             size_t *count __FERRY_DEFAULT(0));
__FERRY_STREAM_CALL(StreamGetCaptureInfo_v3)(__FERRY_CAPTURE_INFO,
                                             const cudaGraphEdgeData **edges __FERRY_DEFAULT(0),
                                             size_t *count __FERRY_DEFAULT(0));
__FERRY_STREAM_CALL(StreamUpdateCaptureDependencies)(cudaStream_t stream, __FERRY_AFTER,
                                                     unsigned flags __FERRY_DEFAULT(0));
__FERRY_STREAM_CALL(StreamUpdateCaptureDependencies_v2)(cudaStream_t stream, __FERRY_AFTER_EDGES,
                                                        unsigned flags __FERRY_DEFAULT(0));
__FERRY_CALL(ThreadExchangeStreamCaptureMode)(enum cudaStreamCaptureMode *mode);

__FERRY_CALL(GraphCreate)(cudaGraph_t *graph, unsigned flags);
__FERRY_CALL(GraphClone)(cudaGraph_t *clone, cudaGraph_t graph);
__FERRY_CALL(GraphDestroy)(cudaGraph_t graph);
__FERRY_CALL(GraphDestroyNode)(cudaGraphNode_t node);
__FERRY_CALL(GraphNodeFindInClone)(cudaGraphNode_t *found, cudaGraphNode_t node, cudaGraph_t clone);
__FERRY_CALL(GraphNodeGetType)(cudaGraphNode_t node, enum cudaGraphNodeType *type);
__FERRY_CALL(GraphGetNodes)(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__FERRY_CALL(GraphGetRootNodes)(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__FERRY_CALL(GraphGetEdges)(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                            size_t *count);
__FERRY_CALL(GraphNodeGetDependencies)(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
__FERRY_CALL(GraphNodeGetDependentNodes)(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         size_t *count);
__FERRY_CALL(GraphAddDependencies)(__FERRY_PAIRS, size_t count);
__FERRY_CALL(GraphAddDependencies_v2)(__FERRY_PAIRS, const cudaGraphEdgeData *edges, size_t count);
__FERRY_CALL(GraphRemoveDependencies)(__FERRY_PAIRS, size_t count);
__FERRY_CALL(GraphRemoveDependencies_v2)(__FERRY_PAIRS, const cudaGraphEdgeData *edges,
                                         size_t count);
__FERRY_CALL(GraphGetEdges_v2)(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                               cudaGraphEdgeData *edges, size_t *count);
__FERRY_CALL(GraphNodeGetDependencies_v2)(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                          cudaGraphEdgeData *edges, size_t *count);
__FERRY_CALL(GraphNodeGetDependentNodes_v2)(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                            cudaGraphEdgeData *edges, size_t *count);
__FERRY_CALL(GraphDebugDotPrint)(cudaGraph_t graph, const char *path, unsigned flags);

/* The calls that add a node, that change it, and that change its copy in an executable graph. */
#define __FERRY_NODE_CALLS(add, set, ...)                                                          \
  __FERRY_CALL(GraphAdd##add)(__FERRY_NEW_NODE, __FERRY_AFTER, __VA_ARGS__);                       \
  __FERRY_CALL(Graph##set)(cudaGraphNode_t node, __VA_ARGS__);                                     \
  __FERRY_CALL(GraphExec##set)(cudaGraphExec_t executable, cudaGraphNode_t node, __VA_ARGS__)
__FERRY_NODE_CALLS(Node, NodeSetParams, struct cudaGraphNodeParams *parameters);
__FERRY_NODE_CALLS(KernelNode, KernelNodeSetParams, const struct cudaKernelNodeParams *launch);
__FERRY_NODE_CALLS(MemsetNode, MemsetNodeSetParams, const struct cudaMemsetParams *set);
__FERRY_NODE_CALLS(HostNode, HostNodeSetParams, const struct cudaHostNodeParams *call);
__FERRY_NODE_CALLS(EventRecordNode, EventRecordNodeSetEvent, cudaEvent_t event);
__FERRY_NODE_CALLS(EventWaitNode, EventWaitNodeSetEvent, cudaEvent_t event);
__FERRY_NODE_CALLS(MemcpyNode, MemcpyNodeSetParams, const struct cudaMemcpy3DParms *copy);
__FERRY_NODE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, void *to, const void *from, size_t size,
                   enum cudaMemcpyKind kind);
__FERRY_NODE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol, const void *symbol,
                   const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind);
__FERRY_NODE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol, void *to,
                   const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind);
__FERRY_CALL(GraphAddNode_v2)(__FERRY_NEW_NODE, __FERRY_AFTER_EDGES,
                              struct cudaGraphNodeParams *parameters);
__FERRY_CALL(GraphAddEmptyNode)(__FERRY_NEW_NODE, __FERRY_AFTER);
__FERRY_CALL(GraphAddChildGraphNode)(__FERRY_NEW_NODE, __FERRY_AFTER, cudaGraph_t child);
__FERRY_CALL(GraphAddMemAllocNode)(__FERRY_NEW_NODE, __FERRY_AFTER,
                                   struct cudaMemAllocNodeParams *allocation);
__FERRY_CALL(GraphAddMemFreeNode)(__FERRY_NEW_NODE, __FERRY_AFTER, void *address);
__FERRY_CALL(GraphExecChildGraphNodeSetParams)(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaGraph_t child);

__FERRY_CALL(GraphKernelNodeGetParams)(cudaGraphNode_t node, struct cudaKernelNodeParams *launch);
__FERRY_CALL(GraphMemcpyNodeGetParams)(cudaGraphNode_t node, struct cudaMemcpy3DParms *copy);
__FERRY_CALL(GraphMemsetNodeGetParams)(cudaGraphNode_t node, struct cudaMemsetParams *set);
__FERRY_CALL(GraphHostNodeGetParams)(cudaGraphNode_t node, struct cudaHostNodeParams *call);
__FERRY_CALL(GraphEventRecordNodeGetEvent)(cudaGraphNode_t node, cudaEvent_t *event);
__FERRY_CALL(GraphEventWaitNodeGetEvent)(cudaGraphNode_t node, cudaEvent_t *event);
__FERRY_CALL(GraphChildGraphNodeGetGraph)(cudaGraphNode_t node, cudaGraph_t *child);
__FERRY_CALL(GraphMemAllocNodeGetParams)(cudaGraphNode_t node,
                                         struct cudaMemAllocNodeParams *allocation);
__FERRY_CALL(GraphMemFreeNodeGetParams)(cudaGraphNode_t node, void *address);
__FERRY_CALL(GraphKernelNodeGetAttribute)(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                          cudaKernelNodeAttrValue *value);
__FERRY_CALL(GraphKernelNodeSetAttribute)(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                          const cudaKernelNodeAttrValue *value);
__FERRY_CALL(GraphKernelNodeCopyAttributes)(cudaGraphNode_t to, cudaGraphNode_t from);
__FERRY_CALL(GraphConditionalHandleCreate)(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                           unsigned first_value __FERRY_DEFAULT(0),
                                           unsigned flags __FERRY_DEFAULT(0));

__FERRY_CALL(GraphInstantiateWithFlags)(cudaGraphExec_t *executable, cudaGraph_t graph,
                                        unsigned long long flags __FERRY_DEFAULT(0));
__FERRY_CALL(GraphInstantiateWithParams)(cudaGraphExec_t *executable, cudaGraph_t graph,
                                         cudaGraphInstantiateParams *parameters);
__FERRY_CALL(GraphExecGetFlags)(cudaGraphExec_t executable, unsigned long long *flags);
__FERRY_CALL(GraphNodeSetEnabled)(cudaGraphExec_t executable, cudaGraphNode_t node,
                                  unsigned enabled);
__FERRY_CALL(GraphNodeGetEnabled)(cudaGraphExec_t executable, cudaGraphNode_t node,
                                  unsigned *enabled);
__FERRY_STREAM_CALL(GraphUpload)(cudaGraphExec_t executable, cudaStream_t stream);
__FERRY_STREAM_CALL(GraphLaunch)(cudaGraphExec_t executable, cudaStream_t stream);
__FERRY_CALL(GraphExecDestroy)(cudaGraphExec_t executable);

__FERRY_CALL(DeviceGraphMemTrim)(int device);
__FERRY_CALL(DeviceGetGraphMemAttribute)(int device, enum cudaGraphMemAttributeType attribute,
                                         void *value);
__FERRY_CALL(DeviceSetGraphMemAttribute)(int device, enum cudaGraphMemAttributeType attribute,
                                         void *value);

__FERRY_CALL(UserObjectCreate)(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                               unsigned references, unsigned flags);
__FERRY_CALL(UserObjectRetain)(cudaUserObject_t object, unsigned count __FERRY_DEFAULT(1));
__FERRY_CALL(UserObjectRelease)(cudaUserObject_t object, unsigned count __FERRY_DEFAULT(1));
__FERRY_CALL(GraphRetainUserObject)(cudaGraph_t graph, cudaUserObject_t object,
                                    unsigned count __FERRY_DEFAULT(1),
                                    unsigned flags __FERRY_DEFAULT(0));
__FERRY_CALL(GraphReleaseUserObject)(cudaGraph_t graph, cudaUserObject_t object,
                                     unsigned count __FERRY_DEFAULT(1));

#undef __FERRY_AFTER
#undef __FERRY_AFTER_EDGES
#undef __FERRY_NEW_NODE
#undef __FERRY_PAIRS
#undef __FERRY_CAPTURE_INFO
#undef __FERRY_NODE_CALLS
