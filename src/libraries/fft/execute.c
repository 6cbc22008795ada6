/* The calls that run a plan. */
#include "libraries/fft/plan.h"
#include "libraries/fft/transform.h"

struct job {
  struct fft_plan plan;
  struct fft_transform transform;
  size_t output_access; /* the input's is the first */
};

static struct fft_side side_of(const struct fft_shape *shape, const struct fft_layout *layout,
                               bool is_real, bool in_place) {
  bool is_halved = !is_real && shape->type != CUFFT_C2C && shape->type != CUFFT_Z2Z;
  struct fft_side side = {is_real, .counts = {1, 1, 1, shape->batch}};
  int64_t stride = shape->is_embedded ? layout->stride : 1;
  for (int axis = 0; axis < shape->rank; axis++) {
    int given = shape->rank - 1 - axis;
    int64_t length = shape->lengths[given], half = length / 2 + 1;
    side.counts[axis] = axis == FFT_X && is_halved ? half : length;
    side.strides[axis] = stride;
    if (shape->is_embedded)
      stride *= layout->lengths[given];
    else if (axis == FFT_X && is_real && in_place) /* a line leaves room for its transform */
      stride *= 2 * half;
    else
      stride *= side.counts[axis];
  }
  side.strides[FFT_BATCH] = shape->is_embedded ? layout->distance : stride;
  return side;
}

/* Adds the memory of the axes up to `axis`. Only the checker needs to hear of the gaps. */
static void add_accesses(library_accesses *accesses, struct ferry_access access,
                         const struct fft_side *side, int axis, bool exact) {
  size_t element = access.size, span = 1, count = 1;
  for (int i = 0; i <= axis; i++) {
    span += (side->counts[i] - 1) * side->strides[i];
    count *= side->counts[i];
  }
  if (span == count || !exact) {
    access.size = span * element;
    FERRY_PUSH(accesses, access);
  } else if (axis == FFT_X) {
    access.rows = count;
    access.pitch = side->strides[FFT_X] * element;
    FERRY_PUSH(accesses, access);
  } else {
    for (int64_t i = 0; i < side->counts[axis]; i++) {
      add_accesses(accesses, access, side, axis - 1, exact);
      access.address = (const char *)access.address + side->strides[axis] * element;
    }
  }
}

static ferry_status execute_on_gpu(const struct job *job, void *input, void *output) {
#define EXECUTE(type, ...)                                                                         \
  case CUFFT_##type:                                                                               \
    return LIBRARY_CALL(&fft_vendors, cufftExec##type, job->plan.vendors, input, output,           \
                        ##__VA_ARGS__);
  int direction = job->transform.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
  switch (job->plan.shape.type) {
    EXECUTE(C2C, direction)
    EXECUTE(R2C)
    EXECUTE(C2R)
    EXECUTE(Z2Z, direction)
    EXECUTE(D2Z)
    EXECUTE(Z2D)
  }
  __builtin_unreachable();
}

static ferry_status run(void *stream, const void *arguments, void *const *addresses) {
  const struct job *job = arguments;
  void *input = addresses[0], *output = addresses[job->output_access];
  if (library_is_virtual(job->plan.device))
    return fft_transform_run(&job->transform, input, output);
  FERRY_TRY(LIBRARY_CALL(&fft_vendors, cufftSetStream, job->plan.vendors, stream));
  return execute_on_gpu(job, input, output);
}

static cufftResult execute(const struct ferry_origin *origin, cufftHandle handle, cufftType type,
                           void *input, void *output, int direction) {
  struct job job;
  if (!fft_plan_read(handle, &job.plan) || !job.plan.device || job.plan.spread_count)
    return CUFFT_INVALID_PLAN;
  const struct fft_shape *shape = &job.plan.shape;
  bool is_double = type >= CUFFT_Z2Z;
  size_t real = is_double ? sizeof(double) : sizeof(float);
  /* Real data too must be aligned as complex numbers are. */
  if (type != shape->type || !input || !output || abs(direction) != 1 ||
      ((uintptr_t)input | (uintptr_t)output) % (2 * real))
    return CUFFT_INVALID_VALUE;
  bool from_real = type == CUFFT_R2C || type == CUFFT_D2Z;
  bool to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
  job.transform = (struct fft_transform){is_double, direction == CUFFT_INVERSE,
                                         side_of(shape, &shape->input, from_real, input == output),
                                         side_of(shape, &shape->output, to_real, input == output)};

  library_accesses accesses = {0};
  bool exact = job.plan.device->caps & FERRY_CAP_CHECKED;
  struct ferry_access read = {"the input", input, from_real ? real : 2 * real, .reads = true};
  add_accesses(&accesses, read, &job.transform.input, FFT_BATCH, exact);
  job.output_access = accesses.count;
  struct ferry_access write = {"the output", output, to_real ? real : 2 * real, .writes = true};
  add_accesses(&accesses, write, &job.transform.output, FFT_BATCH, exact);
  struct ferry_work work = {
      run, &job, sizeof job, accesses.items, accesses.count, .origin = origin};
  bool submitted = library_submit(job.plan.stream, &work);
  free(accesses.items);
  return submitted ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

cufftResult cufftXtExec(cufftHandle handle, void *input, void *output, int direction) {
  struct fft_plan plan;
  if (!fft_plan_read(handle, &plan))
    return CUFFT_INVALID_PLAN;
  cufftType type = plan.shape.type;
  if (type == CUFFT_R2C || type == CUFFT_D2Z)
    direction = CUFFT_FORWARD;
  else if (type == CUFFT_C2R || type == CUFFT_Z2D)
    direction = CUFFT_INVERSE;
  return execute(LIBRARY_ORIGIN("cufftXtExec"), handle, type, input, output, direction);
}

#define EXECUTE_CALL(type, Input, Output, direction, ...)                                          \
  cufftResult cufftExec##type(cufftHandle handle, Input *input, Output *output, ##__VA_ARGS__) {   \
    return execute(LIBRARY_ORIGIN("cufftExec" #type), handle, CUFFT_##type, input, output,         \
                   direction);                                                                     \
  }
EXECUTE_CALL(C2C, cufftComplex, cufftComplex, direction, int direction)
EXECUTE_CALL(R2C, cufftReal, cufftComplex, CUFFT_FORWARD)
EXECUTE_CALL(C2R, cufftComplex, cufftReal, CUFFT_INVERSE)
EXECUTE_CALL(Z2Z, cufftDoubleComplex, cufftDoubleComplex, direction, int direction)
EXECUTE_CALL(D2Z, cufftDoubleReal, cufftDoubleComplex, CUFFT_FORWARD)
EXECUTE_CALL(Z2D, cufftDoubleComplex, cufftDoubleReal, CUFFT_INVERSE)
