/* cuFFT's plans. A handle is a number, and its plan is read by copying it. */
#pragma once

#include "libraries/common/library.h"

#include <cufftXt.h>

/* The arguments of cufftMakePlanMany64. The axes run from the slowest to the quickest. */
struct fft_shape {
  int rank;
  long long lengths[3];
  bool is_embedded; /* else the layouts are ignored, and the data is packed */
  struct fft_layout {
    long long lengths[3], stride, distance;
  } input, output;
  cufftType type;
  long long batch;
};

enum { FFT_MOST_DEVICES = 16 };

struct fft_plan {
  const struct ferry_device_info *device; /* null until it has a shape */
  struct fft_shape shape;
  cudaStream_t stream;
  cufftHandle vendors; /* the plan in NVIDIA's library, on its GPUs */
  int spread_count;    /* 0 unless its data is spread over several devices */
  int spread_over[FFT_MOST_DEVICES];
};

extern struct library fft_vendors;

/* False if there is no such handle. */
bool fft_plan_read(cufftHandle handle, struct fft_plan *out_plan);
