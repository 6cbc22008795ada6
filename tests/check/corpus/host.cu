/* Bugs between streams, copies and the host. */
#include "buffer.h"
#include "cases.h"

#include <cuda.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 4096, BYTES = COUNT * sizeof(int), THREADS = 128, BLOCKS = COUNT / THREADS };
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

static volatile int sink;

struct Stream {
  cudaStream_t handle;
  explicit Stream(unsigned flags = cudaStreamDefault) { cudaStreamCreateWithFlags(&handle, flags); }
  ~Stream() { cudaStreamDestroy(handle); }
  operator cudaStream_t() const { return handle; }
};

struct HostBuffer {
  int *data;
  bool managed;
  HostBuffer(size_t count, bool is_managed) : managed(is_managed) {
    if (managed)
      cudaMallocManaged(&data, count * sizeof(int));
    else
      cudaMallocHost(&data, count * sizeof(int));
  }
  ~HostBuffer() {
    cudaDeviceSynchronize();
    managed ? cudaFree(data) : cudaFreeHost(data);
  }
  operator int *() const { return data; }
};

static void follow(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, earlier);
  cudaStreamWaitEvent(later, event);
  cudaEventDestroy(event);
}

__global__ void produce(int *data, int value) {
  data[INDEX] = value; // write_after_read, halves_overlap: data-race
}

__global__ void consume(const int *data, int *out) {
  // clang-format off
  out[INDEX] = data[INDEX] + 1; // event_missing, stream_not_blocking, kernel_before_copy, no_edge, no_waiting_kernel, peer_reads_early: data-race
  // clang-format on
}

static void event_missing(bool bug) {
  Buffer<int> data(COUNT), out(COUNT);
  Stream first, second;
  produce<<<BLOCKS, THREADS, 0, first>>>(data, 1);
  if (!bug)
    follow(second, first);
  consume<<<BLOCKS, THREADS, 0, second>>>(data, out);
}

static void write_after_read(bool bug) {
  Buffer<int> data(COUNT), out(COUNT);
  Stream first, second;
  consume<<<BLOCKS, THREADS, 0, first>>>(data, out);
  if (!bug)
    cudaStreamSynchronize(first);
  produce<<<BLOCKS, THREADS, 0, second>>>(data, 1);
}

static void stream_not_blocking(bool bug) {
  Buffer<int> data(COUNT), out(COUNT);
  cudaDeviceSynchronize();
  Stream stream(bug ? cudaStreamNonBlocking : cudaStreamDefault);
  produce<<<BLOCKS, THREADS>>>(data, 1);
  consume<<<BLOCKS, THREADS, 0, stream>>>(data, out);
}

static void no_edge(bool bug) {
  Buffer<int> data(COUNT), out(COUNT);
  Stream first, second;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  follow(second, first);
  produce<<<BLOCKS, THREADS, 0, first>>>(data, 1);
  if (!bug)
    follow(second, first);
  consume<<<BLOCKS, THREADS, 0, second>>>(data, out);
  follow(first, second);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int round = 0; round < 2; round++)
    cudaGraphLaunch(executable, first);
  cudaStreamSynchronize(first);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

static void halves_overlap(bool bug) {
  Buffer<int> data(COUNT);
  Stream first, second;
  produce<<<3, 100, 0, first>>>(data, 1);
  produce<<<3, 100, 0, second>>>(data + 300 - bug, 2);
}

static void kernel_before_copy(bool bug) {
  Buffer<int> data(COUNT), out(COUNT);
  HostBuffer host(COUNT, false);
  Stream copies, kernels;
  memset(host, 1, BYTES);
  cudaMemcpyAsync(data, host, BYTES, cudaMemcpyHostToDevice, copies);
  consume<<<BLOCKS, THREADS, 0, bug ? kernels : copies>>>(data, out);
}

static void copy_before_kernel(bool bug) {
  Buffer<int> data(COUNT);
  HostBuffer host(COUNT, false);
  Stream kernels, copies;
  produce<<<BLOCKS, THREADS, 0, kernels>>>(data, 1);
  if (!bug)
    follow(copies, kernels);
  cudaMemcpyAsync(host, data, BYTES, cudaMemcpyDefault, copies); // copy_before_kernel: data-race
}

static void managed_read_early(bool bug) {
  HostBuffer managed(COUNT, true);
  produce<<<BLOCKS, THREADS>>>(managed, 1);
  if (!bug)
    cudaDeviceSynchronize();
  sink = managed.data[COUNT / 2]; // managed_read_early: data-race
}

/* The host may use other bytes of a page, and read those that a kernel only reads. */
static void managed_neighbour(bool bug) {
  HostBuffer in(64, true), out(64, true);
  memset(in, 0, 64 * sizeof(int));
  consume<<<1, 32>>>(in, out);
  sink = in.data[3];
  out.data[bug ? 31 : 32] = 1; // managed_neighbour: data-race
}

static void pinned_read_early(bool bug) {
  Buffer<int> data(COUNT);
  HostBuffer host(COUNT, false);
  Stream stream;
  cudaMemcpyAsync(host, data, BYTES, cudaMemcpyDeviceToHost, stream);
  while (!bug && cudaStreamQuery(stream) == cudaErrorNotReady)
    ;
  sink = host.data[0]; // pinned_read_early: data-race
}

/* A system call must still be able to fill the half that is not being copied. */
static void pinned_reused_early(bool bug) {
  Buffer<int> data(COUNT);
  HostBuffer host(COUNT, false);
  int ends[2];
  memset(host, 0, BYTES);
  cudaMemcpyAsync(data, host, BYTES / 2 + 100, cudaMemcpyHostToDevice);
  if (pipe(ends) || write(ends[1], "word", 4) != 4 || read(ends[0], host + COUNT / 2 + 25, 4) != 4)
    abort();
  host.data[bug ? 0 : COUNT - 1] = 1; // pinned_reused_early: data-race
}

__global__ void announce(int *data, volatile int *flag) {
  *data = 42;
  __threadfence_system();
  if (flag)
    *flag = 1;
}

static void host_not_told(bool bug) {
  HostBuffer data(1, false), flag(1, false);
  *flag = 0;
  announce<<<1, 1>>>(data, bug ? nullptr : flag.data);
  while (!bug && !*(volatile int *)flag.data)
    ;
  sink = *data.data; // host_not_told: data-race
}

__global__ void count_up(int *counts) {
  counts[INDEX] += 1; // managed_not_set, pinned_half_set, last_not_set: uninitialised
}

static void managed_not_set(bool bug) {
  HostBuffer counts(COUNT, true);
  for (int i = 0; i < COUNT && !bug; i++)
    counts.data[i] = 0;
  count_up<<<BLOCKS, THREADS>>>(counts);
}

static void pinned_half_set(bool bug) {
  HostBuffer counts(COUNT, false);
  memset(counts, 0, bug ? COUNT : BYTES);
  count_up<<<BLOCKS, THREADS>>>(counts);
}

static void managed_freed(bool bug) {
  int *data;
  cudaMallocManaged(&data, BYTES);
  if (bug)
    cudaFree(data);
  data[0] = 1; // managed_freed: use-after-free
  cudaFree(data);
}

static void kind_reversed(bool bug) {
  Buffer<int> data(1);
  int host;
  cudaMemcpyKind kind = bug ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  cudaMemcpy(&host, data, sizeof host, kind); // kind_reversed: copy-direction
}

static void overruns_block(bool bug) {
  Buffer<int> data(COUNT);
  void *host = malloc(bug ? COUNT : BYTES);
  cudaMemcpy(host, data, BYTES, cudaMemcpyDeviceToHost); // overruns_block: out-of-bounds
  free(host);
}

static void overruns_large_block(bool bug) {
  Buffer<char> data(1 << 20);
  void *host = calloc(bug ? 1 << 19 : 1 << 20, 1);
  cudaMemcpyAsync(data, host, 1 << 20, cudaMemcpyDefault); // overruns_large_block: out-of-bounds
  free(host);
}

static void overruns_variable(bool bug) {
  static int host[100];
  Buffer<int> data(COUNT);
  cudaMemcpy(host + bug, data, sizeof host, cudaMemcpyDefault); // overruns_variable: out-of-bounds
}

static __attribute__((noinline)) void overruns_frame(bool bug) {
  int host[16];
  Buffer<int> data(COUNT);
  host[0] = 0;
  cudaMemcpy(data, host, bug ? 1024 : 64, cudaMemcpyDefault); // overruns_frame: out-of-bounds
}

static void launch_refused(bool bug) {
  produce<<<1, 2048>>>(nullptr, 0); // launch_refused: unread-error
  if (!bug)
    sink = cudaGetLastError();
}

static void result_dropped(bool bug) {
  if (bug)
    cudaSetDevice(99); // result_dropped: unread-error
  else if (cudaSetDevice(99) == cudaSuccess)
    abort();
  sink = getpid();
}

static void overruns_from_middle(bool bug) {
  Buffer<int> data(COUNT);
  int *host = (int *)calloc(COUNT, sizeof(int));
  size_t size = BYTES / 2 + (bug ? 64 : 0);
  int *half = host + COUNT / 2;
  cudaMemcpy(data, half, size, cudaMemcpyDefault); // overruns_from_middle: out-of-bounds
  free(host);
}

static void last_not_set(bool bug) {
  HostBuffer counts(COUNT, true);
  memset(counts, 0, BYTES - bug * sizeof(int));
  count_up<<<BLOCKS, THREADS>>>(counts);
}

/* The second copy uses pages that the first has left guarded. */
static void registered_read_early(bool bug) {
  Buffer<int> data(COUNT), other(COUNT);
  int *host = (int *)malloc(BYTES);
  cudaHostRegister(host, BYTES, 0);
  cudaMemcpyAsync(host, data, BYTES, cudaMemcpyDefault);
  cudaMemcpyAsync(other, host + COUNT / 2, BYTES / 2, cudaMemcpyDefault);
  if (!bug)
    cudaDeviceSynchronize();
  sink = host[COUNT / 2]; // registered_read_early: data-race
  cudaHostUnregister(host);
  memset(host, 0, BYTES);
  free(host);
}

__constant__ int factors[2];

__global__ void use_factor(int *out, int slot) { out[INDEX] = factors[slot]; }

static void constant_in_use(bool bug) {
  Buffer<int> out(COUNT), factor(1);
  Stream kernels, copies;
  void *slots;
  cudaGetSymbolAddress(&slots, factors);
  use_factor<<<BLOCKS, THREADS, 0, kernels>>>(out, 0);
  int *slot = (int *)slots + !bug;
  cudaMemcpyAsync(slot, factor, 4, cudaMemcpyDefault, copies); // constant_in_use: data-race
}

__global__ void add_by_swapping(const int *data, int *total) {
  int value = data[INDEX]; // loop_is_no_wait: data-race
  for (int old = 0, guess = -1; old != guess;) {
    guess = old;
    old = atomicCAS(total, guess, guess + value);
  }
}

/* A loop on a kernel's own variable does not wait for another stream. */
static void loop_is_no_wait(bool bug) {
  Buffer<int> data(COUNT), total(1);
  Stream fills, kernels;
  cudaMemsetAsync(data, 0, BYTES, fills);
  add_by_swapping<<<2, 32, 0, bug ? kernels : fills>>>(data, total);
}

__global__ void wait_for(int *flag) {
  while (!atomicAdd(flag, 0))
    ;
}

/* A kernel that waits for a flag orders the rest of its stream too. */
static void no_waiting_kernel(bool bug) {
  Buffer<int> data(1), flag(1), out(1);
  Stream first, second;
  announce<<<1, 1, 0, first>>>(data, flag);
  if (!bug)
    wait_for<<<1, 1, 0, second>>>(flag);
  consume<<<1, 1, 0, second>>>(data, out);
}

__global__ void append(int *list, int *count) { list[atomicAdd(count, 1)] = 1; }

/* With no fence before it, a counter tells the host nothing. */
static void list_read_early(bool bug) {
  HostBuffer list(64, true), count(1, true);
  *count = 0;
  append<<<2, 32>>>(list, count);
  if (!bug)
    cudaDeviceSynchronize();
  sink = list.data[0]; // list_read_early: data-race
}

static void driver_result_dropped(bool bug) {
  CUdevice device;
  cuInit(0);
  if (bug)
    cuDeviceGet(&device, 99); // driver_result_dropped: unread-error
  else if (cuDeviceGet(&device, 99) == CUDA_SUCCESS)
    abort();
  sink = getpid();
}

/* The default streams of two devices do not wait for each other. */
static void peer_reads_early(bool bug) {
  Buffer<int> data(COUNT), out(COUNT);
  produce<<<BLOCKS, THREADS>>>(data, 1);
  if (!bug)
    cudaDeviceSynchronize();
  if (cudaSetDevice(1) || cudaDeviceEnablePeerAccess(0, 0))
    abort();
  consume<<<BLOCKS, THREADS>>>(data, out);
  cudaDeviceSynchronize();
}

CORPUS(PROGRAM(event_missing), PROGRAM(write_after_read), PROGRAM(stream_not_blocking),
       PROGRAM(no_edge), PROGRAM(halves_overlap), PROGRAM(kernel_before_copy),
       PROGRAM(copy_before_kernel), PROGRAM(managed_read_early), PROGRAM(managed_neighbour),
       PROGRAM(pinned_read_early), PROGRAM(pinned_reused_early), PROGRAM(host_not_told),
       PROGRAM(managed_not_set), PROGRAM(pinned_half_set), PROGRAM(managed_freed),
       PROGRAM(kind_reversed), PROGRAM(overruns_block), PROGRAM(overruns_large_block),
       PROGRAM(overruns_variable), PROGRAM(overruns_frame), PROGRAM(launch_refused),
       PROGRAM(result_dropped), PROGRAM(overruns_from_middle), PROGRAM(last_not_set),
       PROGRAM(registered_read_early), PROGRAM(constant_in_use), PROGRAM(loop_is_no_wait),
       PROGRAM(no_waiting_kernel), PROGRAM(list_read_early), PROGRAM(driver_result_dropped),
       PROGRAM(peer_reads_early))
