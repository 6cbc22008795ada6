/* Thrust, CUB and libcu++ as their makers ship them. */
#include "../conformance/cuda/check.h"

#include <algorithm>
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <vector>

typedef cuda::barrier<cuda::thread_scope_block> Barrier;

__global__ void sum_through_stages(const int *numbers, int *total) {
  typedef cub::BlockReduce<int, 64> Reduce;
  __shared__ Reduce::TempStorage room;
  __shared__ Barrier barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  __shared__ int stages[2][64];
  auto block = cooperative_groups::this_thread_block();
  if (block.thread_rank() == 0)
    init(&barrier, block.size());
  block.sync();
  numbers += blockIdx.x * 128;

  cuda::memcpy_async(block, stages[0], numbers, sizeof stages[0], barrier);
  barrier.arrive_and_wait();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(block, stages[1], numbers + 64, sizeof stages[1], pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  int sum = Reduce(room).Sum(stages[0][63 - threadIdx.x] + stages[1][63 - threadIdx.x]);
  pipeline.consumer_release();
  if (block.thread_rank() == 0)
    cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += sum;

  typedef cuda::atomic_ref<int, cuda::thread_scope_device> Counter;
  auto warp = cooperative_groups::tiled_partition<32>(block);
  int place = cooperative_groups::exclusive_scan_update(warp, Counter(total[1]), 1);
  CHECK(place % 32 == warp.thread_rank());
  cooperative_groups::reduce_update_async(warp, Counter(total[2]), threadIdx.x ? 1 : 0,
                                          cooperative_groups::plus<int>());
}

/* Too large to share a word with a tile's status, so that a scan keeps the two apart. */
struct Range {
  double low, high, sum;
  __host__ __device__ Range operator+(Range other) const {
    return {low < other.low ? low : other.low, high > other.high ? high : other.high,
            sum + other.sum};
  }
};

int main() try {
  std::vector<int> numbers(128 * 200), got(numbers.size());
  for (size_t i = 0; i < numbers.size(); i++)
    numbers[i] = i * 7919 % 10007 - 5000;
  int sum = std::accumulate(numbers.begin(), numbers.end(), 0);
  thrust::device_vector<int> device(numbers), total(3);
  sum_through_stages<<<4, 64>>>(device.data().get(), total.data().get());
  thrust::copy(total.begin(), total.end(), got.begin());
  CHECK(got[0] == std::accumulate(&numbers[0], &numbers[4 * 128], 0) && got[1] == 4 * 64 &&
        got[2] == 4 * 63);
  CHECK(thrust::reduce(device.begin(), device.end()) == sum);

  thrust::sort(device.begin(), device.end());
  thrust::inclusive_scan(device.begin(), device.end(), device.begin());
  thrust::copy(device.begin(), device.end(), got.begin());
  std::sort(numbers.begin(), numbers.end());
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  CHECK(got == numbers);

  thrust::device_vector<int> even(device.size()), common(device.size());
  thrust::sequence(even.begin(), even.end());
  auto end = thrust::remove_if(even.begin(), even.end(), thrust::placeholders::_1 % 2);
  CHECK(thrust::set_intersection(even.begin(), end, even.begin() + 99, end, common.begin()) ==
        common.begin() + device.size() / 2 - 99);

  thrust::device_vector<Range> ranges(device.size(), {1, 2, 1}), joined(1);
  ranges.back() = Range{0, 1, 1};
  thrust::fill(device.begin(), device.end(), 7);
  thrust::reduce_by_key(device.begin(), device.end(), ranges.begin(), total.begin(),
                        joined.begin());
  Range whole = joined[0];
  CHECK(whole.low == 0 && whole.high == 2 && whole.sum == ranges.size());
  return finish();
} catch (const std::exception &error) {
  puts(error.what());
  return 1;
}
