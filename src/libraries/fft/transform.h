/* A batch of transforms in up to three dimensions, on the CPU. */
#pragma once

#include "support/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { FFT_X, FFT_Y, FFT_Z, FFT_BATCH, FFT_AXES };

/* The input or the output. X is the axis of which a real transform's complex side has half. */
struct fft_side {
  bool is_real;
  int64_t counts[FFT_AXES], strides[FFT_AXES]; /* in elements */
};

struct fft_transform {
  bool is_double, inverse;
  struct fft_side input, output;
};

ferry_status fft_transform_run(const struct fft_transform *transform, const void *input,
                               void *output);
