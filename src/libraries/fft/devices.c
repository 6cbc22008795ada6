/* Plans for several devices. The data is spread over them as cuFFT documents it, but one device
 * does the work: it gathers the parts, transforms the whole, and deals the result out again. Every
 * call waits for the devices first, and ends when its work has. */
#include "libraries/fft/plan.h"

#include <cufftXt.h>

/* The whole array is `rows` rows of `slices` slices, and each device has some slices of every row.
 */
struct spread {
  size_t rows, slices, slice_bytes;
};

/* A batch is cut between its transforms, and one transform along its slowest axis. The shuffled
 * order that a transform leaves is cut along the next axis, if there is one. */
static struct spread spread_of(const struct fft_shape *shape, int format) {
  size_t bytes = shape->type == CUFFT_Z2Z ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex);
  for (int axis = 0; axis < shape->rank; axis++)
    bytes *= shape->lengths[axis];
  if (shape->batch > 1)
    return (struct spread){1, shape->batch, bytes};
  size_t first = shape->lengths[0];
  if (format != CUFFT_XT_FORMAT_INPLACE_SHUFFLED || shape->rank == 1)
    return (struct spread){1, first, bytes / first};
  return (struct spread){first, shape->lengths[1], bytes / first / shape->lengths[1]};
}

/* The bytes of each row that a device has. The first ones take the slices that are left over. */
static size_t share_of(struct spread spread, size_t devices, size_t index) {
  return (spread.slices / devices + (index < spread.slices % devices)) * spread.slice_bytes;
}

static bool read_plan(cufftHandle handle, struct fft_plan *out_plan) {
  return fft_plan_read(handle, out_plan) && out_plan->device && out_plan->spread_count;
}

static size_t room_for(const struct fft_plan *plan, int index) {
  size_t room = 0;
  for (int format = CUFFT_XT_FORMAT_INPLACE; format <= CUFFT_XT_FORMAT_INPLACE_SHUFFLED; format++) {
    struct spread spread = spread_of(&plan->shape, format);
    room = FERRY_MAX(room, spread.rows * share_of(spread, plan->spread_count, index));
  }
  return room;
}

static bool suits(const struct fft_plan *plan, const cudaLibXtDesc *array) {
  if (!array || !array->descriptor || array->descriptor->nGPUs != plan->spread_count)
    return false;
  for (int i = 0; i < plan->spread_count; i++)
    if (array->descriptor->size[i] < room_for(plan, i))
      return false;
  return true;
}

/* Between these two, the runtime's calls are made in the name of `origin`, on any device. */
static int enter(const struct ferry_origin *origin) {
  int current = 0;
  __ferry_cuda_call_as(origin->action, origin->caller);
  cudaGetDevice(&current);
  return current;
}

static void leave(int current) {
  cudaSetDevice(current);
  __ferry_cuda_call_as(NULL, NULL);
}

/* Leaves the first device current. */
static cudaError_t finish_all(const struct fft_plan *plan) {
  cudaError_t error = cudaSuccess;
  for (int i = plan->spread_count; i-- && !error;)
    error = cudaSetDevice(plan->spread_over[i]) ?: cudaDeviceSynchronize();
  return error;
}

/* Copies between the parts and the whole array, which may be anywhere. */
static cudaError_t move_parts(const struct fft_plan *plan, const cudaLibXtDesc *array, char *whole,
                              bool gathers) {
  struct spread spread = spread_of(&plan->shape, array->subFormat);
  size_t pitch = spread.slices * spread.slice_bytes;
  cudaError_t error = finish_all(plan);
  for (int i = 0; i < plan->spread_count && !error; i++) {
    void *part = array->descriptor->data[i];
    size_t width = share_of(spread, plan->spread_count, i);
    if (gathers)
      error = cudaMemcpy2D(whole, pitch, part, width, width, spread.rows, cudaMemcpyDefault);
    else
      error = cudaMemcpy2D(part, width, whole, pitch, width, spread.rows, cudaMemcpyDefault);
    whole += width;
  }
  return error ?: finish_all(plan);
}

/* Gives a new copy of the whole array, on the first device. */
static cudaError_t gather(const struct fft_plan *plan, const cudaLibXtDesc *array,
                          void **out_whole) {
  struct spread spread = spread_of(&plan->shape, CUFFT_XT_FORMAT_INPLACE);
  return cudaSetDevice(plan->spread_over[0])
             ?: cudaMalloc(out_whole, spread.slices * spread.slice_bytes)
                    ?: move_parts(plan, array, *out_whole, true);
}

cufftResult cufftXtFree(cudaLibXtDesc *array) {
  if (!array || !array->descriptor)
    return CUFFT_INVALID_VALUE;
  int current = enter(LIBRARY_ORIGIN("cufftXtFree"));
  bool failed = false;
  for (int i = 0; i < array->descriptor->nGPUs; i++)
    failed |= cudaFree(array->descriptor->data[i]) != cudaSuccess;
  leave(current);
  free(array->descriptor);
  free(array);
  return failed ? CUFFT_INTERNAL_ERROR : CUFFT_SUCCESS;
}

cufftResult cufftXtMalloc(cufftHandle handle, cudaLibXtDesc **out_array, cufftXtSubFormat format) {
  struct fft_plan plan;
  if (!read_plan(handle, &plan))
    return CUFFT_INVALID_PLAN;
  if (!out_array || format > CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED)
    return CUFFT_INVALID_VALUE;
  cudaXtDesc *parts = ferry_alloc(1, sizeof *parts);
  cudaLibXtDesc *array = ferry_alloc(1, sizeof *array);
  *array = (cudaLibXtDesc){.descriptor = parts, .subFormat = format};
  parts->nGPUs = plan.spread_count;
  int current = enter(LIBRARY_ORIGIN("cufftXtMalloc"));
  cudaError_t error = cudaSuccess;
  for (int i = 0; i < parts->nGPUs && !error; i++) {
    parts->GPUs[i] = plan.spread_over[i];
    parts->size[i] = room_for(&plan, i);
    error = cudaSetDevice(parts->GPUs[i]) ?: cudaMalloc(&parts->data[i], parts->size[i]);
  }
  leave(current);
  if (error) {
    cufftXtFree(array);
    return CUFFT_ALLOC_FAILED;
  }
  *out_array = array;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtMemcpy(cufftHandle handle, void *to, void *from, cufftXtCopyType type) {
  struct fft_plan plan;
  if (!read_plan(handle, &plan))
    return CUFFT_INVALID_PLAN;
  bool to_host = type == CUFFT_COPY_DEVICE_TO_HOST, from_host = type == CUFFT_COPY_HOST_TO_DEVICE;
  if (!to || !from || type > CUFFT_COPY_DEVICE_TO_DEVICE || (!to_host && !suits(&plan, to)) ||
      (!from_host && !suits(&plan, from)))
    return CUFFT_INVALID_VALUE;
  int current = enter(LIBRARY_ORIGIN("cufftXtMemcpy"));
  void *whole = NULL;
  cudaError_t error;
  if (to_host)
    error = move_parts(&plan, from, to, true);
  else if (from_host)
    error = move_parts(&plan, to, from, false);
  else
    error = gather(&plan, from, &whole) ?: move_parts(&plan, to, whole, false);
  cudaFree(whole);
  leave(current);
  return error ? CUFFT_INTERNAL_ERROR : CUFFT_SUCCESS;
}

/* In place, on the current device. */
static cufftResult transform_whole(struct fft_shape shape, void *whole, int direction) {
  cufftHandle single;
  cufftResult result = cufftPlanMany64(&single, shape.rank, shape.lengths, NULL, 1, 0, NULL, 1, 0,
                                       shape.type, shape.batch);
  if (result)
    return result;
  result = cufftXtExec(single, whole, whole, direction);
  cufftDestroy(single);
  return result;
}

/* `type` is 0 for either precision. */
static cufftResult execute(const struct ferry_origin *origin, cufftHandle handle, cufftType type,
                           const cudaLibXtDesc *input, cudaLibXtDesc *output, int direction) {
  struct fft_plan plan;
  if (!read_plan(handle, &plan))
    return CUFFT_INVALID_PLAN;
  if ((type && type != plan.shape.type) || !suits(&plan, input) || !suits(&plan, output))
    return CUFFT_INVALID_VALUE;
  int current = enter(origin);
  void *whole = NULL;
  cufftResult result = gather(&plan, input, &whole) ? CUFFT_EXEC_FAILED
                                                    : transform_whole(plan.shape, whole, direction);
  __ferry_cuda_call_as(origin->action, origin->caller);
  /* A single transform turns the natural order into the shuffled one, and back. */
  if (!result && plan.shape.batch == 1) {
    bool was_shuffled = input->subFormat >= CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
    output->subFormat = was_shuffled ? CUFFT_XT_FORMAT_INPLACE : CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
  }
  if (!result && move_parts(&plan, output, whole, false))
    result = CUFFT_EXEC_FAILED;
  cudaFree(whole);
  leave(current);
  return result;
}

#define EXECUTE_CALL(suffix, type)                                                                 \
  cufftResult cufftXtExecDescriptor##suffix(cufftHandle handle, cudaLibXtDesc *input,              \
                                            cudaLibXtDesc *output, int direction) {                \
    return execute(LIBRARY_ORIGIN("cufftXtExecDescriptor" #suffix), handle, type, input, output,   \
                   direction);                                                                     \
  }
EXECUTE_CALL(, 0)
EXECUTE_CALL(C2C, CUFFT_C2C)
EXECUTE_CALL(Z2Z, CUFFT_Z2Z)
