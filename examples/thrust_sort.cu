// ferry run examples/thrust_sort.cu
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <vector>

int main() try {
  thrust::device_vector<int> numbers(std::vector<int>{5, 3, 8, 1, 9, 2});
  thrust::sort(numbers.begin(), numbers.end());
  int sorted[6], sum = thrust::reduce(numbers.begin(), numbers.end());
  thrust::copy(numbers.begin(), numbers.end(), sorted);
  printf("the least is %d, and the sum is %d\n", sorted[0], sum);
} catch (const std::exception &error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
