/* Graphs: explicit nodes, capture, updates, memory and conditions. */
#include "check.h"

#include <string.h>

#if CUDART_VERSION >= 13000 /* which gave these a parameter for the data of edges */
#define cudaGraphAddNode(node, graph, after, count, params)                                        \
  cudaGraphAddNode(node, graph, after, nullptr, count, params)
#define cudaGraphAddDependencies(graph, from, to, count)                                           \
  cudaGraphAddDependencies(graph, from, to, nullptr, count)
#define cudaGraphGetEdges(graph, from, to, count) cudaGraphGetEdges(graph, from, to, nullptr, count)
#endif

static __global__ void scale(int *value, int factor, int addend) {
  *value = *value * factor + addend;
}
static __global__ void add(int *sum, const int *a, const int *b) { *sum = *a + *b; }
static __global__ void count_down(int *values, cudaGraphConditionalHandle condition) {
  values[1] += values[0];
  cudaGraphSetConditional(condition, --values[0] > 0);
}

static int *device, *pinned;
static cudaStream_t first, second;

static int result_of(cudaGraphExec_t executable, int index) {
  int value = -1;
  OK(cudaGraphLaunch(executable, first));
  OK(cudaMemcpyAsync(&value, device + index, sizeof value, cudaMemcpyDeviceToHost, first));
  OK(cudaStreamSynchronize(first));
  return value;
}

static void explicit_nodes() {
  cudaGraph_t graph, clone;
  cudaGraphNode_t set, kernel, copy, call, found;
  OK(cudaGraphCreate(&graph, 0));
  /* The nodes are added in the reverse of the order in which they run. */
  cudaHostNodeParams host = {[](void *) { pinned[1] = pinned[0] + 1; }, nullptr};
  OK(cudaGraphAddHostNode(&call, graph, nullptr, 0, &host));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, pinned, device, 4, cudaMemcpyDeviceToHost));
  int factor = 3, addend = 1;
  void *arguments[] = {&device, &factor, &addend};
  cudaKernelNodeParams launch = {(void *)scale, 1, 1, 0, arguments, nullptr}, read_back;
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  cudaMemsetParams fill = {device, 0, 7, 4, 1, 1};
  OK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  cudaGraphNode_t from[] = {set, kernel, copy}, to[] = {kernel, copy, call};
  OK(cudaGraphAddDependencies(graph, from, to, 3));
  factor = 5;
  OK(cudaGraphKernelNodeGetParams(kernel, &read_back));
  CHECK(*(int *)read_back.kernelParams[1] == 3);
  size_t count = 0;
  OK(cudaGraphGetRootNodes(graph, nullptr, &count));
  CHECK(count == 1);

  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  CHECK(result_of(executable, 0) == 22 && pinned[1] == 23);
  OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  CHECK(result_of(executable, 0) == 36);
  OK(cudaGraphNodeSetEnabled(executable, kernel, 0));
  CHECK(result_of(executable, 0) == 7);
  OK(cudaGraphExecDestroy(executable));

  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&found, set, clone));
  OK(cudaGraphDestroyNode(found));
  OK(cudaGraphAddChildGraphNode(&found, graph, &call, 1, clone));
  OK(cudaGraphDestroy(clone));
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphAddDependencies(graph, &call, &set, 1));
  cudaGraphExec_t cyclic;
  GIVES(cudaErrorInvalidValue, cudaGraphInstantiate(&cyclic, graph));
  OK(cudaGraphDestroy(graph));
  CHECK(result_of(executable, 0) == 67 && pinned[1] == 68);
  OK(cudaGraphExecDestroy(executable));
}

static cudaGraph_t capture_diamond(int factor, bool join = true) {
  cudaGraph_t graph;
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  OK(cudaMemsetAsync(device, 0, 12, first));
  OK(cudaEventRecord(event, first));
  OK(cudaStreamWaitEvent(second, event));
  scale<<<1, 1, 0, first>>>(device, 1, factor);
  scale<<<1, 1, 0, second>>>(device + 1, 1, 10 * factor);
  OK(cudaEventRecord(event, second));
  if (join)
    OK(cudaStreamWaitEvent(first, event));
  add<<<1, 1, 0, first>>>(device + 2, device, device + 1);
  if (join)
    OK(cudaStreamEndCapture(first, &graph));
  else
    GIVES(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(first, &graph));
  OK(cudaEventDestroy(event));
  return graph;
}

static void capture_and_update() {
  cudaGraph_t graph = capture_diamond(1), other = capture_diamond(2), empty;
  size_t nodes, edges;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
  CHECK(nodes == 4 && edges == 4);
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphInstantiate(&executable, graph));
  CHECK(result_of(executable, 2) == 11);
  OK(cudaGraphExecUpdate(executable, other, &update));
  CHECK(result_of(executable, 2) == 22);
  OK(cudaGraphCreate(&empty, 0));
  GIVES(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, empty, &update));
  CHECK(update.result == cudaGraphExecUpdateErrorTopologyChanged);
  /* Launches of one graph follow each other, whatever their streams. */
  OK(cudaGraphLaunch(executable, second));
  CHECK(result_of(executable, 2) == 22);
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphDestroy(other));
  OK(cudaGraphDestroy(empty));
}

/* Each node adds the values of two earlier ones, so a missing edge gives a wrong sum or a race. */
static void random_graph() {
  enum { SOURCES = 12, NODES = 150 };
  int expected[NODES], results[NODES], *values;
  cudaGraphNode_t nodes[NODES];
  cudaGraph_t graph;
  OK(cudaMalloc(&values, sizeof expected));
  OK(cudaGraphCreate(&graph, 0));
  unsigned seed = 1;
  auto below = [&](int limit) { return (int)((seed = seed * 1664525 + 1013904223) >> 16) % limit; };
  for (int i = 0; i < SOURCES; i++) {
    cudaMemsetParams fill = {values + i, 0, (unsigned)i, 4, 1, 1};
    OK(cudaGraphAddMemsetNode(&nodes[i], graph, nullptr, 0, &fill));
    expected[i] = i;
  }
  for (int i = SOURCES; i < NODES; i++) {
    int a = below(i), b = (a + 1 + below(i - 1)) % i;
    int *pointers[] = {values + i, values + a, values + b};
    void *arguments[] = {pointers, pointers + 1, pointers + 2};
    cudaKernelNodeParams launch = {(void *)add, 1, 1, 0, arguments, nullptr};
    cudaGraphNode_t after[] = {nodes[a], nodes[b]};
    OK(cudaGraphAddKernelNode(&nodes[i], graph, after, 2, &launch));
    expected[i] = expected[a] + expected[b];
  }
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphLaunch(executable, first));
  OK(cudaMemcpy(results, values, sizeof results, cudaMemcpyDeviceToHost));
  CHECK(memcmp(results, expected, sizeof results) == 0);
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  OK(cudaFree(values));
}

template <class Call> static void spoils_capture(cudaError_t error, Call call) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  GIVES(error, call());
  OK(cudaStreamIsCapturing(first, &status));
  CHECK(status == cudaStreamCaptureStatusInvalidated);
  GIVES(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(first, &graph));
}

static void mistakes() {
  static void *memory;
  capture_diamond(1, false);
  spoils_capture(cudaErrorStreamCaptureUnsupported, [] { return cudaStreamSynchronize(first); });
  spoils_capture(cudaErrorStreamCaptureUnsupported, [] { return cudaDeviceSynchronize(); });
  spoils_capture(cudaErrorStreamCaptureUnsupported, [] { return cudaMalloc(&memory, 4); });
  spoils_capture(cudaErrorStreamCaptureImplicit, [] { return cudaMemsetAsync(device, 0, 4); });
}

static void memory_nodes() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  int *scratch, *kept;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, 4, first));
  OK(cudaMallocAsync(&kept, 4, first));
  OK(cudaMemsetAsync(scratch, 1, 4, first));
  add<<<1, 1, 0, first>>>(kept, scratch, scratch);
  add<<<1, 1, 0, first>>>(device, kept, scratch);
  OK(cudaFreeAsync(scratch, first));
  OK(cudaStreamEndCapture(first, &graph));
  OK(cudaGraphInstantiate(&executable, graph));
  CHECK(result_of(executable, 0) == 0x03030303);
  GIVES(cudaErrorInvalidValue, cudaGraphLaunch(executable, first));
  OK(cudaFreeAsync(kept, first));
  CHECK(result_of(executable, 0) == 0x03030303);
  /* Memory that no node frees outlives its graph. */
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  OK(cudaMemcpy(pinned, kept, 4, cudaMemcpyDeviceToHost));
  CHECK(pinned[0] == 0x02020202);
  OK(cudaFree(kept));
}

static void loops() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                      cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  OK(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  OK(cudaStreamBeginCaptureToGraph(first, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  count_down<<<1, 1, 0, first>>>(device, loop.conditional.handle);
  OK(cudaStreamEndCapture(first, &body));
  OK(cudaGraphInstantiate(&executable, graph));
  for (int turns = 4; turns <= 5; turns++) {
    int start[] = {turns, 0};
    OK(cudaMemcpy(device, start, sizeof start, cudaMemcpyHostToDevice));
    CHECK(result_of(executable, 1) == turns * (turns + 1) / 2);
  }
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
}

static void user_objects() {
  static volatile bool destroyed;
  cudaGraph_t graph = capture_diamond(1);
  cudaGraphExec_t executable;
  cudaUserObject_t object;
  OK(cudaUserObjectCreate(
      &object, nullptr, [](void *) { destroyed = true; }, 1, cudaUserObjectNoDestructorSync));
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  CHECK(result_of(executable, 2) == 11 && !destroyed);
  OK(cudaGraphExecDestroy(executable));
  for (int tries = 0; tries < 1000000 && !destroyed; tries++)
    OK(cudaDeviceSynchronize());
  CHECK(destroyed);
}

int main() {
  OK(cudaMalloc(&device, 3 * sizeof(int)));
  OK(cudaMallocHost(&pinned, 2 * sizeof(int)));
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  explicit_nodes();
  capture_and_update();
  random_graph();
  mistakes();
  memory_nodes();
  loops();
  user_objects();
  OK(cudaFree(device));
  OK(cudaFreeHost(pinned));
  return finish();
}
