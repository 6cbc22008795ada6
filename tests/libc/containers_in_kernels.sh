#!/usr/bin/env bash
# Target regions and CUDA kernels use the C++ library's strings and containers.
. "$(dirname "$0")/../lib.sh"

cat >main.cpp <<'END'
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#ifndef __device__
#define __device__
#endif
__device__ void count_words(int extra) {
  std::vector<std::string> words = {"ferry", "boat", std::string(20, 'x'), "boat"};
  std::sort(words.begin(), words.end());
  std::map<std::string, int> counts;
  for (const std::string &word : words)
    counts[word + "s"]++;
  printf("%s %d\n", counts.begin()->first.c_str(), counts.begin()->second);
  printf("%s\n", words.at(1 + extra).substr(1).c_str());
}
struct Own : std::exception {
  const char *what() const noexcept override { return "the host can still override"; }
};
#ifdef __CUDACC__
__global__ void kernel(int extra) { count_words(extra); }
int main(int argc, char **) { kernel<<<1, 1>>>(9 * (argc - 1)); return cudaDeviceSynchronize(); }
#else
int main(int argc, char **) {
#pragma omp target
  count_words(9 * (argc - 1));
}
#endif
END
for build in "-fopenmp --offload-arch=sm_90 -O1" "-x cuda --offload-arch=sm_90 -O0 -D_GLIBCXX_ASSERTIONS"; do
  ferry c++ $build -w main.cpp -o main
  same "$(./main | xargs)" "boats 2 oat"
  exits 134 ./main past-the-end
  has err "instance of 'std::out_of_range'"
done
