/* Device arrays for the tests of the libraries. Each has exactly its size and starts with no
 * values, so the checker reports a call that claims to touch more than it should. */
#pragma once

#include "../cuda/check.h"

#include <complex>
#include <vector>

typedef std::complex<double> Complex;

template <class T> struct Array {
  T *at;
  size_t count;

  explicit Array(size_t count) : count(count) { OK(cudaMalloc(&at, count * sizeof(T))); }
  explicit Array(const std::vector<T> &values) : Array(values.size()) {
    write(0, values.data(), count);
  }
  Array(const Array &) = delete;
  ~Array() { OK(cudaFree(at)); }
  operator T *() const { return at; }

  void write(size_t first, const T *values, size_t number) {
    OK(cudaMemcpy(at + first, values, number * sizeof(T), cudaMemcpyHostToDevice));
  }
  std::vector<T> read() const {
    std::vector<T> values(count);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(values.data(), at, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
};

/* Captures what `add` puts in a new stream, and launches that graph twice. */
template <class Add> void capture_and_launch_twice(Add add) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  add(stream);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  OK(cudaStreamDestroy(stream));
}
