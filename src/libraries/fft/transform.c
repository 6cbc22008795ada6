/* Each transform goes from the input to a grid of doubles along X, stays there for Y and Z, and is
 * then stored. One with a real output does X last instead. An inverse transform is the forward one
 * between two conjugations. */
#include "libraries/fft/transform.h"

#include "libraries/common/library.h"
#include "libraries/fft/fourier.h"

struct progress {
  const struct fft_transform *transform;
  struct fourier axes[FFT_BATCH];
  double complex *grid;
  int64_t width, lines; /* of the grid, along X and across it */
  int64_t problem;
};

/* Where a line of the current problem starts, in real numbers. */
static int64_t place_of(const struct progress *progress, const struct fft_side *side,
                        int64_t line) {
  int64_t place = line % side->counts[FFT_Y] * side->strides[FFT_Y] +
                  line / side->counts[FFT_Y] * side->strides[FFT_Z] +
                  progress->problem * side->strides[FFT_BATCH];
  return side->is_real ? place : 2 * place;
}

static void load_line(const struct progress *progress, const void *input, int64_t line,
                      double complex *values) {
  const struct fft_transform *transform = progress->transform;
  const struct fft_side *side = &transform->input;
  int64_t place = place_of(progress, side, line), parts = side->is_real ? 1 : 2;
  for (int64_t i = 0; i < side->counts[FFT_X]; i++, place += parts * side->strides[FFT_X]) {
    double value[2] = {0};
    for (int part = 0; part < parts; part++)
      value[part] = transform->is_double ? ((const double *)input)[place + part]
                                         : ((const float *)input)[place + part];
    values[i] = __builtin_complex(value[0], transform->inverse ? -value[1] : value[1]);
  }
}

static void store_line(const struct progress *progress, void *output, int64_t line,
                       const double complex *values) {
  const struct fft_transform *transform = progress->transform;
  const struct fft_side *side = &transform->output;
  int64_t place = place_of(progress, side, line), parts = side->is_real ? 1 : 2;
  for (int64_t i = 0; i < side->counts[FFT_X]; i++, place += parts * side->strides[FFT_X]) {
    double value[2] = {creal(values[i]), transform->inverse ? -cimag(values[i]) : cimag(values[i])};
    for (int part = 0; part < parts; part++) {
      if (transform->is_double)
        ((double *)output)[place + part] = value[part];
      else
        ((float *)output)[place + part] = value[part];
    }
  }
}

static void copy(double complex *to, int64_t to_step, const double complex *from, int64_t from_step,
                 int64_t count) {
  for (int64_t i = 0; i < count; i++)
    to[i * to_step] = from[i * from_step];
}

/* Transforms the grid along an axis whose elements are `step` apart. */
static void transform_across(const struct progress *progress, int axis, int64_t step) {
  const struct fourier *fourier = &progress->axes[axis];
  int64_t length = fourier->length, size = progress->width * progress->lines;
  for (int64_t slab = 0; slab < size && length > 1; slab += step * length) {
    for (double complex *at = progress->grid + slab; at < progress->grid + slab + step; at++) {
      copy(fourier->line, 1, at, step, length);
      fourier_forward(fourier);
      copy(at, step, fourier->line, 1, length);
    }
  }
}

static void transform_one(const struct progress *progress, const void *input, void *output) {
  const struct fourier *x = &progress->axes[FFT_X];
  bool x_is_last = progress->transform->output.is_real;
  int64_t width = progress->width;
  for (int64_t line = 0; line < progress->lines; line++) {
    load_line(progress, input, line, x->line);
    if (!x_is_last)
      fourier_forward(x);
    copy(progress->grid + line * width, 1, x->line, 1, width);
  }
  transform_across(progress, FFT_Y, width);
  transform_across(progress, FFT_Z, width * progress->axes[FFT_Y].length);
  for (int64_t line = 0; line < progress->lines; line++) {
    copy(x->line, 1, progress->grid + line * width, 1, width);
    /* The half that is not stored mirrors the half that is. */
    for (size_t i = width; i < x->length && x_is_last; i++)
      x->line[i] = conj(x->line[x->length - i]);
    if (x_is_last)
      fourier_forward(x);
    store_line(progress, output, line, x->line);
  }
}

ferry_status fft_transform_run(const struct fft_transform *transform, const void *input,
                               void *output) {
  const int64_t *in = transform->input.counts, *out = transform->output.counts;
  struct progress progress = {transform, .width = FERRY_MIN(in[FFT_X], out[FFT_X]),
                              .lines = in[FFT_Y] * in[FFT_Z]};
  ferry_status status = library_allocate(progress.width * progress.lines, sizeof *progress.grid,
                                         (void **)&progress.grid);
  for (int axis = FFT_X; axis <= FFT_Z && !status; axis++)
    status = fourier_prepare(&progress.axes[axis], FERRY_MAX(in[axis], out[axis]));
  for (; progress.problem < in[FFT_BATCH] && !status; progress.problem++)
    transform_one(&progress, input, output);
  for (int axis = FFT_X; axis <= FFT_Z; axis++)
    free(progress.axes[axis].line);
  free(progress.grid);
  return status;
}
