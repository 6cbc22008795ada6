// build: -O2 -DCUDA_API_PER_THREAD_DEFAULT_STREAM
/* When the host waits, the per-thread default stream, pools, and attributes. */
#include "check.h"

#include <sched.h>

static __global__ void store(long *to, long value) { *to = value; }

/* Keeps a stream busy until the end of a scope. A call that waited for it would never return. */
struct blocker {
  volatile bool released = false;
  blocker(cudaStream_t stream) {
    auto hold = [](void *self) {
      while (!((blocker *)self)->released)
        sched_yield();
    };
    OK(cudaLaunchHostFunc(stream, hold, this));
  }
  ~blocker() {
    released = true;
    OK(cudaDeviceSynchronize());
  }
};

static long *pinned;

static void calls_that_do_not_wait() {
  cudaStream_t other;
  long *memory, value;
  OK(cudaStreamCreate(&other));
  OK(cudaMallocAsync(&memory, sizeof *memory, 0));
  store<<<1, 1>>>(pinned, 0);
  OK(cudaStreamSynchronize(0));
  {
    blocker busy(other);
    store<<<1, 1>>>(memory, 1);
    OK(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost));
    CHECK(value == 1);
    OK(cudaMemcpyAsync(pinned, memory, sizeof value, cudaMemcpyDeviceToHost, other));
    OK(cudaFreeAsync(memory, other));
    OK(cudaStreamDestroy(other));
    CHECK(*pinned == 0);
  }
  CHECK(*pinned == 1);
}

static void host_to_host_copies_wait() {
  store<<<1, 1>>>(pinned, 42);
  OK(cudaMemcpyAsync(pinned + 1, pinned, sizeof(long), cudaMemcpyHostToHost));
  CHECK(pinned[1] == 42);
}

static unsigned long long bytes_of(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  unsigned long long bytes = 1;
  OK(cudaMemPoolGetAttribute(pool, attribute, &bytes));
  return bytes;
}

static void pools() {
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
  properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t pool;
  OK(cudaMemPoolCreate(&pool, &properties));
  long *memory;
  for (long round = 0; round < 4; round++) {
    OK(cudaMallocFromPoolAsync(&memory, 1 << 20, pool, 0));
    CHECK(bytes_of(pool, cudaMemPoolAttrUsedMemCurrent) == 1 << 20);
    store<<<1, 1>>>(memory, round);
    OK(cudaMemcpyAsync(pinned + round, memory, sizeof(long), cudaMemcpyDeviceToHost));
    OK(cudaFreeAsync(memory, 0));
  }
  OK(cudaStreamSynchronize(0));
  CHECK(pinned[0] == 0 && pinned[1] == 1 && pinned[2] == 2 && pinned[3] == 3);
  CHECK(bytes_of(pool, cudaMemPoolAttrUsedMemHigh) == 1 << 20);
  CHECK(bytes_of(pool, cudaMemPoolAttrReservedMemCurrent) == 0);
  OK(cudaMallocFromPoolAsync(&memory, 8, pool, 0));
  OK(cudaMemPoolDestroy(pool));
  OK(cudaFree(memory));
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  GIVES(cudaErrorInvalidValue, cudaMemPoolDestroy(pool));
}

static void attributes() {
  cudaStream_t stream, copy;
  int least, greatest, priority;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&stream, 0, greatest - 100));
  OK(cudaStreamCreate(&copy));
  OK(cudaStreamGetPriority(stream, &priority));
  CHECK(priority == greatest);
  cudaStreamAttrValue value = {};
  value.syncPolicy = cudaSyncPolicyYield;
  OK(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  OK(cudaStreamCopyAttributes(copy, stream));
  value = {};
  OK(cudaStreamGetAttribute(copy, cudaStreamAttributeSynchronizationPolicy, &value));
  CHECK(value.syncPolicy == cudaSyncPolicyYield);

  cudaLaunchAttribute urgent = {cudaLaunchAttributePriority};
  urgent.val.priority = greatest;
  cudaLaunchConfig_t launch = {1, 1, 0, stream, &urgent, 1};
  OK(cudaLaunchKernelEx(&launch, store, pinned, (signed char)-9));
  OK(cudaStreamSynchronize(stream));
  CHECK(*pinned == -9);
  OK(cudaStreamDestroy(stream));
  OK(cudaStreamDestroy(copy));
}

static void advice() {
  char *managed;
  int is_read_mostly;
  if (cudaMallocManaged(&managed, 1 << 20) == cudaErrorNotSupported)
    return (void)cudaGetLastError();
  OK(cudaMemAdvise(managed, 1 << 19, cudaMemAdviseSetReadMostly,
                   cudaMemLocation{cudaMemLocationTypeDevice, 0}));
  OK(cudaMemRangeGetAttribute(&is_read_mostly, 4, cudaMemRangeAttributeReadMostly, managed,
                              1 << 19));
  CHECK(is_read_mostly);
  OK(cudaMemRangeGetAttribute(&is_read_mostly, 4, cudaMemRangeAttributeReadMostly, managed,
                              1 << 20));
  CHECK(!is_read_mostly);
  OK(cudaFree(managed));
}

int main() {
  OK(cudaMallocHost(&pinned, 4 * sizeof *pinned));
  calls_that_do_not_wait();
  host_to_host_copies_wait();
  pools();
  attributes();
  advice();
  OK(cudaFreeHost(pinned));
  return finish();
}
