/* cuRAND's calls. A generator moves on when its work runs, and not when that is added to a stream,
 * so each launch of a graph gets new numbers. */
#include "libraries/common/library.h"
#include "libraries/rand/sobol.h"

#include <pthread.h>

static struct library vendors = {
    {"libcurand.so.10"},
    .advice = "on an NVIDIA GPU cuRAND needs NVIDIA's library on LD_LIBRARY_PATH"};

/* What the program has asked for. Each change starts a new epoch. */
struct wishes {
  struct rand_settings settings;
  uint64_t offset;
  uint64_t epoch, offset_epoch; /* of the last change, and of the last to the offset */
};

struct curandGenerator_st {
  struct wishes wishes;
  cudaStream_t stream;
  const struct ferry_device_info *device; /* null for a generator of the host's */

  pthread_mutex_t lock; /* guards the rest, which belongs to the work */
  uint64_t started_epoch;
  struct rand_sequence sequence;
  curandGenerator_t vendors;
};

struct job {
  curandGenerator_t generator;
  struct wishes wishes;
  struct rand_request request;
};

static bool is_on_gpu(curandGenerator_t generator) {
  return generator->device && !library_is_virtual(generator->device);
}

/* --- The work. */

static ferry_status start(curandGenerator_t generator, const struct wishes *wishes) {
  const struct rand_settings *settings = &wishes->settings;
  bool has_offset = wishes->offset_epoch > generator->started_epoch;
  if (has_offset)
    generator->sequence.offset = wishes->offset;
  if (!is_on_gpu(generator))
    return rand_is_quasi(settings->type) ? NULL : rand_start(&generator->sequence, settings);
  curandGenerator_t *vendor = &generator->vendors;
  if (!*vendor)
    FERRY_TRY(LIBRARY_CALL(&vendors, curandCreateGenerator, vendor, settings->type));
  if (rand_is_quasi(settings->type))
    FERRY_TRY(LIBRARY_CALL(&vendors, curandSetQuasiRandomGeneratorDimensions, *vendor,
                           settings->dimensions));
  else
    FERRY_TRY(LIBRARY_CALL(&vendors, curandSetPseudoRandomGeneratorSeed, *vendor, settings->seed));
  FERRY_TRY(LIBRARY_CALL(&vendors, curandSetGeneratorOrdering, *vendor, settings->ordering));
  if (has_offset)
    return LIBRARY_CALL(&vendors, curandSetGeneratorOffset, *vendor, wishes->offset);
  return NULL;
}

static ferry_status fill_on_gpu(curandGenerator_t vendor, void *stream,
                                const struct rand_request *request, void *output) {
#define GENERATE(name, ...)                                                                        \
  LIBRARY_CALL(&vendors, curandGenerate##name, vendor, output, request->count, ##__VA_ARGS__)
  FERRY_TRY(LIBRARY_CALL(&vendors, curandSetStream, vendor, stream));
  if (request->count == 0)
    return LIBRARY_CALL(&vendors, curandGenerateSeeds, vendor);
  switch (request->distribution) {
  case RAND_LONG_BITS:
    return GENERATE(LongLong);
  case RAND_POISSON:
    return GENERATE(Poisson, request->mean);
  case RAND_UNIFORM:
    return GENERATE(Uniform);
  case RAND_UNIFORM_DOUBLE:
    return GENERATE(UniformDouble);
  case RAND_NORMAL:
    return GENERATE(Normal, request->mean, request->deviation);
  case RAND_NORMAL_DOUBLE:
    return GENERATE(NormalDouble, request->mean, request->deviation);
  case RAND_LOG_NORMAL:
    return GENERATE(LogNormal, request->mean, request->deviation);
  case RAND_LOG_NORMAL_DOUBLE:
    return GENERATE(LogNormalDouble, request->mean, request->deviation);
  default:
    return GENERATE();
  }
}

static ferry_status run_locked(const struct job *job, void *stream, void *output) {
  curandGenerator_t generator = job->generator;
  if (generator->started_epoch < job->wishes.epoch) {
    FERRY_TRY(start(generator, &job->wishes));
    generator->started_epoch = job->wishes.epoch;
  }
  if (is_on_gpu(generator))
    return fill_on_gpu(generator->vendors, stream, &job->request, output);
  const struct rand_settings *settings = &job->wishes.settings;
  if (rand_is_quasi(settings->type)) {
    sobol_fill(settings, generator->sequence.offset, &job->request, output);
    generator->sequence.offset += job->request.count / settings->dimensions;
  } else {
    rand_fill(&generator->sequence, &job->request, output);
  }
  return NULL;
}

static ferry_status run(void *stream, const void *arguments, void *const *addresses) {
  const struct job *job = arguments;
  pthread_mutex_lock(&job->generator->lock);
  ferry_status status = run_locked(job, stream, job->request.count ? addresses[0] : NULL);
  pthread_mutex_unlock(&job->generator->lock);
  return status;
}

static curandStatus_t check_request(const struct rand_settings *settings,
                                    struct rand_request request) {
  enum rand_distribution kind = request.distribution;
  bool has_long_bits = settings->type == CURAND_RNG_QUASI_SOBOL64;
  if (request.count && kind == (has_long_bits ? RAND_BITS : RAND_LONG_BITS))
    return CURAND_STATUS_TYPE_ERROR;
  if (rand_is_quasi(settings->type) && kind == RAND_POISSON) {
    ferry_warn("curandGeneratePoisson: ferry does not support it for Sobol's generators");
    return CURAND_STATUS_TYPE_ERROR;
  }
  if (rand_is_quasi(settings->type))
    return request.count % settings->dimensions ? CURAND_STATUS_LENGTH_NOT_MULTIPLE
                                                : CURAND_STATUS_SUCCESS;
  if (request.count % 2 && rand_is_normal(kind) &&
      settings->type != CURAND_RNG_PSEUDO_PHILOX4_32_10)
    return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  if (kind == RAND_POISSON && !(request.mean > 0 && request.mean <= 400000))
    return CURAND_STATUS_OUT_OF_RANGE;
  return CURAND_STATUS_SUCCESS;
}

static curandStatus_t generate(const struct ferry_origin *origin, curandGenerator_t generator,
                               void *output, struct rand_request request) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  enum rand_distribution kind = request.distribution;
  curandStatus_t status = check_request(&generator->wishes.settings, request);
  if (status)
    return status;
  struct job job = {generator, generator->wishes, request};
  if (!generator->device)
    return library_warn(origin, run(NULL, &job, &output)) ? CURAND_STATUS_ALLOCATION_FAILED
                                                          : CURAND_STATUS_SUCCESS;
  size_t size = request.count * (rand_is_double(kind) || kind == RAND_LONG_BITS ? 8 : 4);
  struct ferry_access access = {"the output", output, size, .writes = true};
  struct ferry_work work = {run, &job, sizeof job, &access, size > 0, .origin = origin};
  return library_submit(generator->stream, &work) ? CURAND_STATUS_SUCCESS
                                                  : CURAND_STATUS_LAUNCH_FAILURE;
}

#define FILL(name, Value, distribution, mean, deviation, ...)                                      \
  curandStatus_t curandGenerate##name(curandGenerator_t generator, Value *output, size_t count,    \
                                      ##__VA_ARGS__) {                                             \
    return generate(LIBRARY_ORIGIN("curandGenerate" #name), generator, output,                     \
                    (struct rand_request){distribution, count, mean, deviation});                  \
  }
FILL(, unsigned, RAND_BITS, 0, 0)
FILL(LongLong, unsigned long long, RAND_LONG_BITS, 0, 0)
FILL(Poisson, unsigned, RAND_POISSON, mean, 0, double mean)
FILL(Uniform, float, RAND_UNIFORM, 0, 0)
FILL(UniformDouble, double, RAND_UNIFORM_DOUBLE, 0, 0)
FILL(Normal, float, RAND_NORMAL, mean, deviation, float mean, float deviation)
FILL(NormalDouble, double, RAND_NORMAL_DOUBLE, mean, deviation, double mean, double deviation)
FILL(LogNormal, float, RAND_LOG_NORMAL, mean, deviation, float mean, float deviation)
FILL(LogNormalDouble, double, RAND_LOG_NORMAL_DOUBLE, mean, deviation, double mean,
     double deviation)

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return generate(LIBRARY_ORIGIN("curandGenerateSeeds"), generator, NULL, (struct rand_request){0});
}

/* --- Generators and their settings. */

static curandStatus_t create(const struct ferry_origin *origin, bool on_device,
                             curandRngType_t type, curandGenerator_t *out_generator) {
  if (!out_generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  bool is_sobol = type == CURAND_RNG_QUASI_DEFAULT || type == CURAND_RNG_QUASI_SOBOL32 ||
                  type == CURAND_RNG_QUASI_SOBOL64;
  if (!is_sobol && type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW &&
      type != CURAND_RNG_PSEUDO_MRG32K3A && type != CURAND_RNG_PSEUDO_PHILOX4_32_10) {
    ferry_warn("%s: ferry does not support the generator %d; it has XORWOW, MRG32k3a, Philox and "
               "unscrambled Sobol",
               origin->action, type);
    return CURAND_STATUS_TYPE_ERROR;
  }
  const struct ferry_device_info *device =
      on_device ? library_device(NULL, &vendors, origin) : NULL;
  if (on_device && !device)
    return CURAND_STATUS_INITIALIZATION_FAILED;
  *out_generator = ferry_alloc(1, sizeof **out_generator);
  **out_generator =
      (struct curandGenerator_st){.wishes = {{type,
                                              .ordering = is_sobol ? CURAND_ORDERING_QUASI_DEFAULT
                                                                   : CURAND_ORDERING_PSEUDO_DEFAULT,
                                              .dimensions = 1},
                                             .epoch = 1},
                                  .device = device,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *out_generator, curandRngType_t type) {
  return create(LIBRARY_ORIGIN("curandCreateGenerator"), true, type, out_generator);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *out_generator, curandRngType_t type) {
  return create(LIBRARY_ORIGIN("curandCreateGeneratorHost"), false, type, out_generator);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  const struct ferry_origin *origin = LIBRARY_ORIGIN("curandDestroyGenerator");
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->device)
    library_finish(generator->device, origin);
  if (generator->vendors)
    library_warn(origin, LIBRARY_CALL(&vendors, curandDestroyGenerator, generator->vendors));
  free(generator->sequence.lanes);
  free(generator);
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  if (rand_is_quasi(generator->wishes.settings.type))
    return CURAND_STATUS_TYPE_ERROR;
  generator->wishes.settings.seed = seed;
  generator->wishes.epoch++;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned count) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  if (!rand_is_quasi(generator->wishes.settings.type))
    return CURAND_STATUS_TYPE_ERROR;
  if (count < 1 || count > SOBOL_DIMENSIONS)
    return CURAND_STATUS_OUT_OF_RANGE;
  generator->wishes.settings.dimensions = count;
  generator->wishes.epoch++;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  generator->wishes.offset = offset;
  generator->wishes.offset_epoch = ++generator->wishes.epoch;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  bool is_pseudo =
      ordering >= CURAND_ORDERING_PSEUDO_BEST && ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC;
  if (rand_is_quasi(generator->wishes.settings.type) ? ordering != CURAND_ORDERING_QUASI_DEFAULT
                                                     : !is_pseudo)
    return CURAND_STATUS_OUT_OF_RANGE;
  generator->wishes.settings.ordering = ordering;
  generator->wishes.epoch++;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetVersion(int *out_version) {
  if (!out_version)
    return CURAND_STATUS_OUT_OF_RANGE;
  *out_version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType type, int *out_value) {
  bool known = library_property(type, CURAND_VER_MAJOR, CURAND_VER_MINOR, out_value);
  return known ? CURAND_STATUS_SUCCESS : CURAND_STATUS_OUT_OF_RANGE;
}
