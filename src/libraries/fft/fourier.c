/* Stockham's algorithm, with a pass for each prime factor. A length with a large prime factor
 * becomes a convolution of a power of two's length instead, as Bluestein showed. */
#include "libraries/fft/fourier.h"

#include "libraries/common/library.h"

#include <math.h>
#include <string.h>

/* Products need not recover infinities, which makes them four multiplications. */
#pragma STDC CX_LIMITED_RANGE ON

enum { LARGEST_RADIX = 31 };

static size_t small_factor(size_t number) {
  for (size_t factor = 2; factor <= LARGEST_RADIX; factor++)
    if (number % factor == 0)
      return factor;
  return 0;
}

/* exp(-2 pi i part / whole) */
static double complex root(size_t part, size_t whole) {
  double sine, cosine;
  sincos(-2 * M_PI * (double)part / (double)whole, &sine, &cosine);
  return __builtin_complex(cosine, sine);
}

/* `from` holds `width` transforms still to do, interleaved. Each becomes `radix` shorter ones. */
static void split(const struct fourier *fourier, size_t radix, size_t width,
                  const double complex *from, double complex *to) {
  size_t apart = fourier->padded / radix;
  for (size_t start = 0; start < apart; start += width) {
    for (size_t part = 0; part < radix; part++) {
      double complex twiddle = fourier->roots[start * part];
      double complex *out = to + start * radix + part * width;
      for (size_t i = 0; i < width && radix == 2; i++) {
        double complex low = from[start + i], high = from[start + i + apart];
        out[i] = part ? (low - high) * twiddle : low + high;
      }
      for (size_t i = 0; i < width && radix != 2; i++) {
        double complex sum = 0;
        for (size_t term = 0, turn = 0; term < radix; term++) {
          sum += from[start + i + term * apart] * fourier->roots[turn * apart];
          turn = turn + part < radix ? turn + part : turn + part - radix;
        }
        out[i] = sum * twiddle;
      }
    }
  }
}

static void transform_padded(const struct fourier *fourier) {
  double complex *from = fourier->line, *to = fourier->spare;
  for (size_t width = 1, radix; width < fourier->padded; width *= radix) {
    radix = small_factor(fourier->padded / width);
    split(fourier, radix, width, from, to);
    double complex *result = to;
    to = from;
    from = result;
  }
  if (from != fourier->line)
    memcpy(fourier->line, from, fourier->padded * sizeof *from);
}

static size_t padded_length(size_t length) {
  size_t rest = length, padded = 1;
  for (size_t factor; (factor = small_factor(rest));)
    rest /= factor;
  if (rest == 1)
    return length;
  while (padded < 2 * length - 1)
    padded *= 2;
  return padded;
}

static void prepare_chirp(struct fourier *fourier) {
  size_t length = fourier->length, padded = fourier->padded;
  fourier->chirp = fourier->roots + padded;
  fourier->filter = fourier->chirp + padded;
  for (size_t i = 0; i < length; i++) {
    fourier->chirp[i] = root((unsigned __int128)i * i % (2 * length), 2 * length);
    fourier->line[i] = fourier->line[(padded - i) % padded] = conj(fourier->chirp[i]);
  }
  transform_padded(fourier);
  memcpy(fourier->filter, fourier->line, padded * sizeof *fourier->line);
}

ferry_status fourier_prepare(struct fourier *fourier, size_t length) {
  size_t padded = padded_length(length);
  *fourier = (struct fourier){length, .padded = padded};
  FERRY_TRY(library_allocate(padded * (padded == length ? 3 : 5), sizeof *fourier->line,
                             (void **)&fourier->line));
  fourier->spare = fourier->line + padded;
  fourier->roots = fourier->spare + padded;
  for (size_t i = 0; i < padded; i++)
    fourier->roots[i] = root(i, padded);
  if (padded != length)
    prepare_chirp(fourier);
  return NULL;
}

void fourier_forward(const struct fourier *fourier) {
  double complex *line = fourier->line;
  if (!fourier->chirp) {
    transform_padded(fourier);
    return;
  }
  for (size_t i = 0; i < fourier->padded; i++)
    line[i] = i < fourier->length ? line[i] * fourier->chirp[i] : 0;
  transform_padded(fourier);
  /* The conjugates turn the second transform into an inverse. */
  for (size_t i = 0; i < fourier->padded; i++)
    line[i] = conj(line[i] * fourier->filter[i]);
  transform_padded(fourier);
  for (size_t i = 0; i < fourier->length; i++)
    line[i] = conj(line[i]) * fourier->chirp[i] / (double)fourier->padded;
}
