/* sort thrust|std: prints the milliseconds that sorting 2^20 random ints takes, the second time. */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <vector>

int main(int argc, char **argv) try {
  bool on_device = argc > 1 && strcmp(argv[1], "thrust") == 0;
  std::vector<int> keys(1 << 20);
  std::chrono::duration<double, std::milli> took;
  for (int run = 0; run < 2; run++) {
    unsigned seed = 1;
    for (int &key : keys)
      key = (int)(seed = seed * 1664525u + 1013904223u);
    thrust::device_vector<int> device_keys(keys.begin(), keys.end());
    auto start = std::chrono::steady_clock::now();
    if (on_device)
      thrust::sort(device_keys.begin(), device_keys.end());
    else
      std::sort(keys.begin(), keys.end());
    cudaDeviceSynchronize();
    took = std::chrono::steady_clock::now() - start;
    if (on_device)
      thrust::copy(device_keys.begin(), device_keys.end(), keys.begin());
  }
  if (!std::is_sorted(keys.begin(), keys.end()))
    return fprintf(stderr, "the keys are not sorted\n"), 1;
  printf("%.3f\n", took.count());
} catch (const std::exception &error) {
  return fprintf(stderr, "%s\n", error.what()), 1;
}
