/* Host threads use the default stream, their own streams, events and memory at once. */
#include "check.h"

#include <cuda_runtime_api.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 100 };

static cudaEvent_t shared_event;

static void count_call(void *calls) { ++*(int *)calls; }

/* A copy through memory of a pool and memory of a graph, which is destroyed while it runs. */
static void copy_by_graph(cudaStream_t stream, void *memory) {
  void *pooled, *of_graph;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(!cudaMallocAsync(&pooled, sizeof(int), stream));
  CHECK(!cudaMemcpyAsync(pooled, memory, sizeof(int), cudaMemcpyDefault, stream));
  CHECK(!cudaMemsetAsync(memory, 0, sizeof(int), stream));
  cudaStream_t capturing;
  CHECK(!cudaStreamCreateWithFlags(&capturing, cudaStreamNonBlocking));
  CHECK(!cudaStreamBeginCapture(capturing, cudaStreamCaptureModeThreadLocal));
  CHECK(!cudaMallocAsync(&of_graph, sizeof(int), capturing));
  CHECK(!cudaMemcpyAsync(of_graph, pooled, sizeof(int), cudaMemcpyDefault, capturing));
  CHECK(!cudaMemcpyAsync(memory, of_graph, sizeof(int), cudaMemcpyDefault, capturing));
  CHECK(!cudaFreeAsync(of_graph, capturing));
  CHECK(!cudaStreamEndCapture(capturing, &graph) && !cudaStreamDestroy(capturing));
  CHECK(!cudaGraphInstantiate(&executable, graph, 0) && !cudaGraphLaunch(executable, stream));
  CHECK(!cudaGraphExecDestroy(executable) && !cudaGraphDestroy(graph));
  CHECK(!cudaFreeAsync(pooled, stream));
}

/* Destroying a texture adds a command to every busy stream, also to those of other threads. */
static void make_texture(void *memory) {
  struct cudaResourceDesc resource = {.resType = cudaResourceTypeLinear,
                                      .res.linear = {memory, {.x = 32}, sizeof(int)}};
  cudaTextureObject_t texture;
  CHECK(!cudaCreateTextureObject(&texture, &resource, &(struct cudaTextureDesc){0}, NULL));
  CHECK(!cudaDestroyTextureObject(texture));
}

static void *work(void *argument) {
  int calls = 0;
  for (int round = 0; round < ROUNDS; round++) {
    cudaStream_t own, streams[] = {NULL, cudaStreamPerThread, NULL};
    int value = round + (int)(intptr_t)argument, copy = -1;
    void *memory;
    CHECK(!cudaStreamCreate(&own) && !cudaMalloc(&memory, sizeof value));
    streams[2] = own;
    cudaStream_t stream = streams[round % 3];
    CHECK(!cudaMemcpyAsync(memory, &value, sizeof value, cudaMemcpyHostToDevice, stream));
    copy_by_graph(stream, memory);
    make_texture(memory);
    CHECK(!cudaLaunchHostFunc(stream, count_call, &calls));
    CHECK(!cudaEventRecord(shared_event, stream) && !cudaStreamWaitEvent(own, shared_event, 0));
    CHECK(!cudaMemcpy(&copy, memory, sizeof copy, cudaMemcpyDeviceToHost));
    CHECK(copy == value && calls == round + 1);
    CHECK(!cudaFree(memory) && !cudaStreamDestroy(own));
    CHECK(!cudaGetLastError() && cudaSetDevice(-1) && cudaGetLastError() == cudaErrorInvalidDevice);
  }
  return NULL;
}

int main(void) {
  setenv("FERRY_DEVICE", "virtual", 1);
  pthread_t threads[THREADS];
  CHECK(!cudaEventCreate(&shared_event));
  for (intptr_t i = 0; i < THREADS; i++)
    CHECK(!pthread_create(&threads[i], NULL, work, (void *)(i * ROUNDS)));
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  CHECK(!cudaDeviceReset());
  CHECK(cudaEventQuery(shared_event) == cudaErrorInvalidResourceHandle);
  return 0;
}
