// ferry run examples/thrust_sort.cu
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <vector>

int main() {
  thrust::device_vector<int> numbers(std::vector<int>{5, 3, 8, 1, 9, 2});
  thrust::sort(numbers.begin(), numbers.end());
  int least = numbers.front(), sum = thrust::reduce(numbers.begin(), numbers.end());
  printf("the least is %d, and the sum is %d\n", least, sum);
}
