#pragma once

#include <cuda.h>
#include <stdio.h>
#include <string.h>

static inline void expect_equal(const char *file, int line, const char *text, long long actual,
                                long long expected) {
  if (actual == expected)
    return;
  fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
  exit(1);
}

#define EQUAL(actual, expected)                                                                    \
  expect_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define OK(call) EQUAL(call, 0)
#define TRUE(condition) EQUAL(!!(condition), 1)

static inline CUcontext start_context(void) {
  CUcontext context;
  OK(cuInit(0));
  OK(cuCtxCreate(&context, 0, 0));
  return context;
}

static inline int word_at(CUdeviceptr address) {
  int word;
  OK(cuMemcpyDtoH(&word, address, sizeof word));
  return word;
}

/* Runs a kernel on one block. */
static inline CUresult launch(CUmodule module, const char *name, unsigned threads, CUstream stream,
                              void **arguments) {
  CUfunction kernel;
  OK(cuModuleGetFunction(&kernel, module, name));
  return cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments, NULL);
}
