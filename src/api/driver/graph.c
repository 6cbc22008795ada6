/* Graphs, and their capture from streams. */
#include "api/driver/context.h"
#include "api/driver/copy.h"
#include "api/driver/launch.h"

#define NEW_NODE CUgraphNode *out_node, CUgraph graph, const CUgraphNode *after, size_t count
#define PAIRS CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count

/* Free `kernelParams` of the result, also after a failure. */
static cudaError_t convert_launch(const CUDA_KERNEL_NODE_PARAMS *launch,
                                  struct cudaKernelNodeParams *out) {
  DRIVER_REQUIRE(launch);
  *out = (struct cudaKernelNodeParams){
      .func = launch->func ?: (void *)launch->kern,
      .gridDim = {launch->gridDimX, launch->gridDimY, launch->gridDimZ},
      .blockDim = {launch->blockDimX, launch->blockDimY, launch->blockDimZ},
      .sharedMemBytes = launch->sharedMemBytes};
  return driver_arguments(out->func, launch->kernelParams, launch->extra, &out->kernelParams);
}

static cudaError_t add_launch(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *launch) {
  struct cudaKernelNodeParams converted = {0};
  cudaError_t error = convert_launch(launch, &converted);
  if (!error)
    error = cudaGraphAddKernelNode(out_node, graph, after, count, &converted);
  free(converted.kernelParams);
  return error;
}

/* Changes a node of a graph, or its copy in `*executable`. */
static cudaError_t change_launch(const CUgraphExec *executable, CUgraphNode node,
                                 const CUDA_KERNEL_NODE_PARAMS *launch) {
  struct cudaKernelNodeParams converted = {0};
  cudaError_t error = convert_launch(launch, &converted);
  if (!error)
    error = executable ? cudaGraphExecKernelNodeSetParams(*executable, node, &converted)
                       : cudaGraphKernelNodeSetParams(node, &converted);
  free(converted.kernelParams);
  return error;
}

/* The thread gets its own device back as the call returns. */
static cudaError_t use_device_of(CUcontext context) {
  CUdevice device;
  DRIVER_TRY(driver_context_device(context, &device));
  return cudaSetDevice(device);
}

static cudaError_t add_copy(NEW_NODE, const CUDA_MEMCPY3D *copy) {
  struct cudaMemcpy3DParms converted;
  DRIVER_TRY(driver_convert_copy(copy, &converted));
  return cudaGraphAddMemcpyNode(out_node, graph, after, count, &converted);
}

DRIVER_CALL_ON_STREAM(cuStreamBeginCapture, _v2_ptsz, (CUstream stream, CUstreamCaptureMode mode),
                      cudaStreamBeginCapture(stream, (enum cudaStreamCaptureMode)mode))
DRIVER_CALL_ON_STREAM(cuStreamEndCapture, _ptsz, (CUstream stream, CUgraph *out_graph),
                      cudaStreamEndCapture(stream, out_graph))
DRIVER_CALL_ON_STREAM(cuStreamIsCapturing, _ptsz,
                      (CUstream stream, CUstreamCaptureStatus *out_status),
                      cudaStreamIsCapturing(stream, (enum cudaStreamCaptureStatus *)out_status))
DRIVER_CALL_ON_STREAM(cuStreamGetCaptureInfo, _v2_ptsz,
                      (CUstream stream, CUstreamCaptureStatus *out_status, cuuint64_t *out_id,
                       CUgraph *out_graph, const CUgraphNode **out_after, size_t *out_count),
                      cudaStreamGetCaptureInfo(stream, (enum cudaStreamCaptureStatus *)out_status,
                                               (unsigned long long *)out_id, out_graph, out_after,
                                               out_count))
DRIVER_CALL(cuThreadExchangeStreamCaptureMode, NEEDS_INIT, (CUstreamCaptureMode * mode),
            cudaThreadExchangeStreamCaptureMode((enum cudaStreamCaptureMode *)mode))

DRIVER_CALL(cuGraphCreate, NEEDS_INIT, (CUgraph * out_graph, unsigned flags),
            cudaGraphCreate(out_graph, flags))
DRIVER_CALL(cuGraphClone, NEEDS_INIT, (CUgraph * out_clone, CUgraph graph),
            cudaGraphClone(out_clone, graph))
DRIVER_CALL(cuGraphDestroy, NEEDS_INIT, (CUgraph graph), cudaGraphDestroy(graph))
DRIVER_CALL(cuGraphAddKernelNode, NEEDS_CONTEXT, (NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *launch),
            add_launch(out_node, graph, after, count, launch))
DRIVER_CALL(cuGraphAddMemcpyNode, NEEDS_INIT,
            (NEW_NODE, const CUDA_MEMCPY3D *copy, CUcontext context),
            use_device_of(context) ?: add_copy(out_node, graph, after, count, copy))
DRIVER_CALL(cuGraphAddMemsetNode, NEEDS_INIT,
            (NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context),
            use_device_of(context)
                ?: cudaGraphAddMemsetNode(out_node, graph, after, count,
                                          (const struct cudaMemsetParams *)fill))
DRIVER_CALL(cuGraphAddHostNode, NEEDS_INIT, (NEW_NODE, const CUDA_HOST_NODE_PARAMS *call),
            cudaGraphAddHostNode(out_node, graph, after, count,
                                 (const struct cudaHostNodeParams *)call))
DRIVER_CALL(cuGraphAddChildGraphNode, NEEDS_INIT, (NEW_NODE, CUgraph child),
            cudaGraphAddChildGraphNode(out_node, graph, after, count, child))
DRIVER_CALL(cuGraphAddEventRecordNode, NEEDS_INIT, (NEW_NODE, CUevent event),
            cudaGraphAddEventRecordNode(out_node, graph, after, count, event))
DRIVER_CALL(cuGraphAddEventWaitNode, NEEDS_INIT, (NEW_NODE, CUevent event),
            cudaGraphAddEventWaitNode(out_node, graph, after, count, event))
DRIVER_CALL(cuGraphAddEmptyNode, NEEDS_INIT, (NEW_NODE),
            cudaGraphAddEmptyNode(out_node, graph, after, count))
DRIVER_CALL(cuGraphKernelNodeSetParams, NEEDS_CONTEXT,
            (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
            change_launch(NULL, node, launch))
DRIVER_CALL(cuGraphDestroyNode, NEEDS_INIT, (CUgraphNode node), cudaGraphDestroyNode(node))
DRIVER_CALL(cuGraphNodeGetType, NEEDS_INIT, (CUgraphNode node, CUgraphNodeType *out_type),
            cudaGraphNodeGetType(node, (enum cudaGraphNodeType *)out_type))
DRIVER_CALL(cuGraphGetNodes, NEEDS_INIT, (CUgraph graph, CUgraphNode *out_nodes, size_t *count),
            cudaGraphGetNodes(graph, out_nodes, count))
DRIVER_CALL(cuGraphGetRootNodes, NEEDS_INIT, (CUgraph graph, CUgraphNode *out_nodes, size_t *count),
            cudaGraphGetRootNodes(graph, out_nodes, count))
DRIVER_CALL(cuGraphGetEdges, NEEDS_INIT,
            (CUgraph graph, CUgraphNode *out_from, CUgraphNode *out_to, size_t *count),
            cudaGraphGetEdges(graph, out_from, out_to, count))
DRIVER_CALL(cuGraphAddDependencies, NEEDS_INIT, (PAIRS),
            cudaGraphAddDependencies(graph, from, to, count))
DRIVER_CALL(cuGraphRemoveDependencies, NEEDS_INIT, (PAIRS),
            cudaGraphRemoveDependencies(graph, from, to, count))
DRIVER_CALL(cuGraphDebugDotPrint, NEEDS_INIT, (CUgraph graph, const char *path, unsigned flags),
            cudaGraphDebugDotPrint(graph, path, flags))

DRIVER_CALL(cuGraphInstantiateWithFlags, NEEDS_CONTEXT,
            (CUgraphExec * out_executable, CUgraph graph, unsigned long long flags),
            cudaGraphInstantiateWithFlags(out_executable, graph, flags))
DRIVER_CALL(cuGraphExecKernelNodeSetParams, NEEDS_CONTEXT,
            (CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch),
            change_launch(&executable, node, launch))
DRIVER_CALL(cuGraphExecUpdate, NEEDS_INIT,
            (CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo *out_result),
            cudaGraphExecUpdate(executable, graph, (cudaGraphExecUpdateResultInfo *)out_result))
DRIVER_CALL_ON_STREAM(cuGraphUpload, _ptsz, (CUgraphExec executable, CUstream stream),
                      cudaGraphUpload(executable, stream))
DRIVER_CALL_ON_STREAM(cuGraphLaunch, _ptsz, (CUgraphExec executable, CUstream stream),
                      cudaGraphLaunch(executable, stream))
DRIVER_CALL(cuGraphExecDestroy, NEEDS_INIT, (CUgraphExec executable),
            cudaGraphExecDestroy(executable))
