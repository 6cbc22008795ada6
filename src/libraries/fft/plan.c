#include "libraries/fft/plan.h"

#include <pthread.h>

struct library fft_vendors = {
    {"libcufft.so.12", "libcufft.so.11"},
    .advice = "on an NVIDIA GPU cuFFT needs NVIDIA's library on LD_LIBRARY_PATH"};

/* Handle h is the item h - 1, or null once it is destroyed. */
static FERRY_LIST(struct fft_plan *) plans;
static pthread_mutex_t plans_lock = PTHREAD_MUTEX_INITIALIZER;

static struct fft_plan *find(cufftHandle handle) {
  pthread_mutex_lock(&plans_lock);
  struct fft_plan *plan =
      handle > 0 && (size_t)handle <= plans.count ? plans.items[handle - 1] : NULL;
  pthread_mutex_unlock(&plans_lock);
  return plan;
}

bool fft_plan_read(cufftHandle handle, struct fft_plan *out_plan) {
  const struct fft_plan *plan = find(handle);
  if (plan)
    *out_plan = *plan;
  return plan;
}

cufftResult cufftCreate(cufftHandle *out_handle) {
  if (!out_handle)
    return CUFFT_INVALID_VALUE;
  pthread_mutex_lock(&plans_lock);
  size_t index = 0;
  while (index < plans.count && plans.items[index])
    index++;
  if (index == plans.count)
    FERRY_PUSH(&plans, NULL);
  plans.items[index] = ferry_alloc(1, sizeof(struct fft_plan));
  pthread_mutex_unlock(&plans_lock);
  *out_handle = index + 1;
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle handle) {
  const struct ferry_origin *origin = LIBRARY_ORIGIN("cufftDestroy");
  struct fft_plan *plan = find(handle);
  if (!plan)
    return CUFFT_INVALID_PLAN;
  if (plan->device && !library_is_virtual(plan->device)) {
    library_finish(plan->device, origin);
    library_warn(origin, LIBRARY_CALL(&fft_vendors, cufftDestroy, plan->vendors));
  }
  pthread_mutex_lock(&plans_lock);
  plans.items[handle - 1] = NULL;
  pthread_mutex_unlock(&plans_lock);
  free(plan);
  return CUFFT_SUCCESS;
}

/* --- Shapes. */

static cufftResult check(const struct fft_shape *shape, size_t *out_size) {
  cufftType type = shape->type & ~(CUFFT_Z2Z ^ CUFFT_C2C);
  if (type != CUFFT_C2C && type != CUFFT_R2C && type != CUFFT_C2R)
    return CUFFT_INVALID_TYPE;
  if (shape->rank < 1 || shape->rank > 3)
    return CUFFT_INVALID_VALUE;
  long long elements = shape->batch;
  for (int i = 0; i < shape->rank; i++)
    if (shape->lengths[i] < 1 || __builtin_mul_overflow(elements, shape->lengths[i], &elements))
      return CUFFT_INVALID_SIZE;
  if (elements < 1 || elements > 1LL << 48)
    return CUFFT_INVALID_SIZE;
  if (shape->is_embedded && (shape->input.stride < 1 || shape->output.stride < 1 ||
                             shape->input.distance < 0 || shape->output.distance < 0))
    return CUFFT_INVALID_VALUE;
  if (out_size)
    *out_size = 0;
  return CUFFT_SUCCESS;
}

static ferry_status make_vendors(void *stream, const void *arguments, void *const *addresses) {
  (void)stream, (void)addresses;
  struct fft_plan *plan = *(struct fft_plan *const *)arguments;
  struct fft_shape *shape = &plan->shape;
  size_t size;
  FERRY_TRY(LIBRARY_CALL(&fft_vendors, cufftCreate, &plan->vendors));
  ferry_status status =
      LIBRARY_CALL(&fft_vendors, cufftMakePlanMany64, plan->vendors, shape->rank, shape->lengths,
                   shape->is_embedded ? shape->input.lengths : NULL, shape->input.stride,
                   shape->input.distance, shape->is_embedded ? shape->output.lengths : NULL,
                   shape->output.stride, shape->output.distance, shape->type, shape->batch, &size);
  if (status)
    ferry_status_free(LIBRARY_CALL(&fft_vendors, cufftDestroy, plan->vendors));
  return status;
}

static cufftResult make(const struct ferry_origin *origin, cufftHandle handle,
                        struct fft_shape shape, size_t *out_size) {
  struct fft_plan *plan = find(handle);
  if (!plan || plan->device)
    return CUFFT_INVALID_PLAN;
  cufftResult result = check(&shape, out_size);
  if (result)
    return result;
  if (plan->spread_count &&
      (shape.is_embedded || (shape.type != CUFFT_C2C && shape.type != CUFFT_Z2Z))) {
    ferry_warn("%s: on several devices ferry supports only packed complex data", origin->action);
    return CUFFT_NOT_SUPPORTED;
  }
  for (int i = 0; out_size && i < plan->spread_count; i++)
    out_size[i] = 0;
  plan->shape = shape;
  const struct ferry_device_info *device = library_device(NULL, &fft_vendors, origin);
  struct ferry_work work = {make_vendors, (const void *)&plan, sizeof plan, .origin = origin};
  if (!device || !(library_is_virtual(device) || library_run_now(&work)))
    return CUFFT_SETUP_FAILED;
  plan->device = device;
  return CUFFT_SUCCESS;
}

static cufftResult create_and_make(const struct ferry_origin *origin, cufftHandle *out_handle,
                                   struct fft_shape shape) {
  cufftResult result = cufftCreate(out_handle);
  if (!result && (result = make(origin, *out_handle, shape, NULL)))
    cufftDestroy(*out_handle);
  return result;
}

#define MANY_PARAMETERS(Int)                                                                       \
  int rank, Int *n, Int *inembed, Int istride, Int idist, Int *onembed, Int ostride, Int odist,    \
      cufftType type, Int batch
#define MANY_SHAPE                                                                                 \
  ({                                                                                               \
    struct fft_shape shape = {                                                                     \
        n ? rank : 0, {0},  inembed && onembed, {{0}, istride, idist}, {{0}, ostride, odist},      \
        type,         batch};                                                                      \
    for (int i = 0; i < shape.rank && i < 3; i++) {                                                \
      shape.lengths[i] = n[i];                                                                     \
      shape.input.lengths[i] = shape.is_embedded ? inembed[i] : 0;                                 \
      shape.output.lengths[i] = shape.is_embedded ? onembed[i] : 0;                                \
    }                                                                                              \
    shape;                                                                                         \
  })
#define PACKED_SHAPE(rank, count, ...)                                                             \
  ((struct fft_shape){                                                                             \
      rank, {__VA_ARGS__}, .input.stride = 1, .output.stride = 1, .type = type, .batch = count})

#define SHAPE_CALLS(name, shape, ...)                                                              \
  cufftResult cufftPlan##name(cufftHandle *out_handle, __VA_ARGS__) {                              \
    return create_and_make(LIBRARY_ORIGIN("cufftPlan" #name), out_handle, shape);                  \
  }                                                                                                \
  cufftResult cufftMakePlan##name(cufftHandle handle, __VA_ARGS__, size_t *out_size) {             \
    return make(LIBRARY_ORIGIN("cufftMakePlan" #name), handle, shape, out_size);                   \
  }                                                                                                \
  cufftResult cufftGetSize##name(cufftHandle handle, __VA_ARGS__, size_t *out_size) {              \
    struct fft_shape asked = shape;                                                                \
    return find(handle) ? check(&asked, out_size) : CUFFT_INVALID_PLAN;                            \
  }                                                                                                \
  cufftResult cufftEstimate##name(__VA_ARGS__, size_t *out_size) {                                 \
    struct fft_shape asked = shape;                                                                \
    return check(&asked, out_size);                                                                \
  }
SHAPE_CALLS(1d, PACKED_SHAPE(1, batch, nx), int nx, cufftType type, int batch)
SHAPE_CALLS(2d, PACKED_SHAPE(2, 1, nx, ny), int nx, int ny, cufftType type)
SHAPE_CALLS(3d, PACKED_SHAPE(3, 1, nx, ny, nz), int nx, int ny, int nz, cufftType type)
SHAPE_CALLS(Many, MANY_SHAPE, MANY_PARAMETERS(int))
SHAPE_CALLS(Many64, MANY_SHAPE, MANY_PARAMETERS(long long))

static cufftType type_between(cudaDataType input, cudaDataType output, cudaDataType execution) {
  bool is_double = execution == CUDA_C_64F;
  cudaDataType real = is_double ? CUDA_R_64F : CUDA_R_32F;
  if (!is_double && execution != CUDA_C_32F)
    return 0;
  if (input == execution && output == execution)
    return is_double ? CUFFT_Z2Z : CUFFT_C2C;
  if (input == real && output == execution)
    return is_double ? CUFFT_D2Z : CUFFT_R2C;
  if (input == execution && output == real)
    return is_double ? CUFFT_Z2D : CUFFT_C2R;
  return 0;
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, cudaDataType input,
                                long long *onembed, long long ostride, long long odist,
                                cudaDataType output, long long batch, size_t *out_size,
                                cudaDataType execution) {
  if (execution == CUDA_C_16F || execution == CUDA_C_16BF) {
    ferry_warn("cufftXtMakePlanMany: ferry does not support transforms of 16-bit floats");
    return CUFFT_NOT_SUPPORTED;
  }
  cufftType type = type_between(input, output, execution);
  return make(LIBRARY_ORIGIN("cufftXtMakePlanMany"), handle, MANY_SHAPE, out_size);
}

/* --- Settings. A plan finds its own work area, so it needs none of the program's. */

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  struct fft_plan *plan = find(handle);
  if (!plan)
    return CUFFT_INVALID_PLAN;
  plan->stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtSetGPUs(cufftHandle handle, int count, int *devices) {
  struct fft_plan *plan = find(handle);
  if (!plan || plan->device)
    return CUFFT_INVALID_PLAN;
  if (count < 2 || count > FFT_MOST_DEVICES || !devices)
    return CUFFT_INVALID_VALUE;
  int present = 0;
  cudaGetDeviceCount(&present);
  for (int i = 0; i < count; i++) {
    if (devices[i] < 0 || devices[i] >= present)
      return CUFFT_INVALID_DEVICE;
    plan->spread_over[i] = devices[i];
  }
  plan->spread_count = count;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetSize(cufftHandle handle, size_t *out_size) {
  const struct fft_plan *plan = find(handle);
  for (int i = 0; plan && out_size && i < plan->spread_count; i++)
    out_size[i] = 0;
  return plan && plan->device ? check(&plan->shape, out_size) : CUFFT_INVALID_PLAN;
}

cufftResult cufftSetWorkArea(cufftHandle handle, void *area) {
  (void)area;
  return find(handle) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int automatic) {
  (void)automatic;
  return find(handle) ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftGetVersion(int *out_version) {
  if (!out_version)
    return CUFFT_INVALID_VALUE;
  *out_version = CUFFT_VERSION;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *out_value) {
  bool known = library_property(type, CUFFT_VER_MAJOR, CUFFT_VER_MINOR, out_value);
  return known ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}
