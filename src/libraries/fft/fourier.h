/* The discrete Fourier transform of one line of doubles, of any length, in O(n log n). Debian's one
 * C library for this whose licence fits, KISS FFT, is built for single precision only. */
#pragma once

#include "support/status.h"

#include <complex.h>
#include <stddef.h>

struct fourier {
  size_t length;
  size_t padded;          /* the length that is really transformed */
  double complex *line;   /* the caller's values, before and after; it owns all the arrays */
  double complex *spare;  /* as long as the line */
  double complex *roots;  /* of unity */
  double complex *chirp;  /* null unless the line is padded */
  double complex *filter; /* the transform of the chirp's conjugate */
};

/* The caller frees `line`. */
ferry_status fourier_prepare(struct fourier *fourier, size_t length);
/* Replaces line[k] by the sum of line[j] * exp(-2 pi i j k / length). */
void fourier_forward(const struct fourier *fourier);
