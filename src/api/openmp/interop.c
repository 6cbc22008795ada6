/* The interop directive, and the routines that read its objects. Every target construct finishes
 * its work before its task ends, so OpenMP's side needs only a wait for the dependences. */
#include "api/openmp/foreign.h"
#include "api/openmp/libomp.h"
#include "support/alloc.h"

#include <stdlib.h>

/* The compiler and omp.h declare these. */
#pragma clang diagnostic ignored "-Wmissing-prototypes"

/* The numbers are those of omp.h and of OpenMP's Additional Definitions. */
enum property {
  RUNTIME_ID = -1,
  RUNTIME_NAME = -2,
  VENDOR = -3,
  VENDOR_NAME = -4,
  DEVICE_NUMBER = -5,
  PLATFORM = -6,
  DEVICE = -7,
  CONTEXT = -8,
  STREAM = -9,
};
enum { VENDOR_AMD = 1, VENDOR_NVIDIA = 11 };
enum { PROPERTY_COUNT = 9 };
enum result { NO_VALUE = 1, SUCCESS = 0, EMPTY = -1, OUT_OF_RANGE = -2 };
enum type { INTEGER = -3, POINTER = -4, STRING = -5 }; /* also the result of asking for another */

static const struct {
  const char *name;
  enum type type;
} properties[PROPERTY_COUNT] = {
    {"fr_id", INTEGER},      {"fr_name", STRING},         {"vendor", INTEGER},
    {"vendor_name", STRING}, {"device_num", INTEGER},     {"platform", POINTER},
    {"device", POINTER},     {"device_context", POINTER}, {"targetsync", POINTER},
};

static const char *const runtime_names[] = {[FERRY_OMP_CUDA] = "cuda",
                                            [FERRY_OMP_CUDA_DRIVER] = "cuda_driver",
                                            [FERRY_OMP_HIP] = "hip",
                                            [FERRY_OMP_HSA] = "hsa"};

static void wait_for(ferry_omp_location at, int32_t thread, int32_t count,
                     struct ferry_omp_dependence *dependences) {
  if (count)
    __kmpc_omp_wait_deps(at, thread, count, dependences, 0, NULL);
}

void __tgt_interop_init(ferry_omp_location at, int32_t thread, struct ferry_omp_foreign **object,
                        int32_t type, int32_t number, int32_t count,
                        struct ferry_omp_dependence *dependences, int32_t nowait) {
  (void)type, (void)nowait;
  wait_for(at, thread, count, dependences);
  struct ferry_omp_device *device;
  ferry_omp_require(ferry_omp_directive_device(number, &device), at);
  *object = NULL;
  if (!device)
    return;
  *object = ferry_alloc(1, sizeof **object);
  ferry_omp_require(ferry_omp_foreign_open(device, *object), at);
}

void __tgt_interop_use(ferry_omp_location at, int32_t thread, struct ferry_omp_foreign **object,
                       int32_t number, int32_t count, struct ferry_omp_dependence *dependences,
                       int32_t nowait) {
  (void)number, (void)nowait;
  wait_for(at, thread, count, dependences);
  if (*object)
    ferry_omp_require(ferry_omp_foreign_finish(*object), at);
}

void __tgt_interop_destroy(ferry_omp_location at, int32_t thread, struct ferry_omp_foreign **object,
                           int32_t number, int32_t count, struct ferry_omp_dependence *dependences,
                           int32_t nowait) {
  __tgt_interop_use(at, thread, object, number, count, dependences, nowait);
  if (*object)
    ferry_omp_require(ferry_omp_foreign_close(*object), at);
  free(*object);
  *object = NULL;
}

static bool is_property(int property) { return property < 0 && property >= -PROPERTY_COUNT; }

/* Only HSA's device is a pointer. */
static enum type type_of(const struct ferry_omp_foreign *object, int property) {
  if (property == DEVICE && object->runtime != FERRY_OMP_HSA)
    return INTEGER;
  return properties[-property - 1].type;
}

/* Returns whether the property has a value. */
static bool read_property(const struct ferry_omp_foreign *object, enum property property,
                          intptr_t *out_value) {
  bool is_amd = object->device->info->arch.vendor == FERRY_AMD;
  switch (property) {
  case RUNTIME_ID:
    return (*out_value = object->runtime);
  case RUNTIME_NAME:
    return (*out_value = (intptr_t)runtime_names[object->runtime]);
  case VENDOR:
    *out_value = is_amd ? VENDOR_AMD : VENDOR_NVIDIA;
    return true;
  case VENDOR_NAME:
    *out_value = (intptr_t)(is_amd ? "amd" : "nvidia");
    return true;
  case DEVICE_NUMBER:
    *out_value = object->device->number;
    return true;
  case DEVICE:
    *out_value = object->handles.device;
    return object->runtime != FERRY_OMP_NO_RUNTIME;
  case CONTEXT:
    return (*out_value = (intptr_t)object->handles.context);
  case STREAM:
    return (*out_value = (intptr_t)object->handles.stream);
  case PLATFORM:
    break;
  }
  return false;
}

static intptr_t answer(const struct ferry_omp_foreign *object, int property, enum type type,
                       int *out_result) {
  intptr_t value = 0;
  int result = SUCCESS;
  if (!object)
    result = EMPTY;
  else if (!is_property(property))
    result = OUT_OF_RANGE;
  else if (type_of(object, property) != type)
    result = type_of(object, property);
  else if (!read_property(object, property, &value))
    result = NO_VALUE;
  if (out_result)
    *out_result = result;
  return value;
}

intptr_t omp_get_interop_int(const struct ferry_omp_foreign *object, int property,
                             int *out_result) {
  return answer(object, property, INTEGER, out_result);
}

const char *omp_get_interop_str(const struct ferry_omp_foreign *object, int property,
                                int *out_result) {
  return (const char *)answer(object, property, STRING, out_result);
}

void *omp_get_interop_ptr(const struct ferry_omp_foreign *object, int property, int *out_result) {
  return (void *)answer(object, property, POINTER, out_result);
}

int omp_get_num_interop_properties(const struct ferry_omp_foreign *object) {
  (void)object;
  return 0;
}

const char *omp_get_interop_name(const struct ferry_omp_foreign *object, int property) {
  (void)object;
  return is_property(property) ? properties[-property - 1].name : NULL;
}

const char *omp_get_interop_type_desc(const struct ferry_omp_foreign *object, int property) {
  if (!object || !is_property(property))
    return NULL;
  enum type type = type_of(object, property);
  return type == INTEGER ? "int" : type == STRING ? "const char *" : "void *";
}

const char *omp_get_interop_rc_desc(const struct ferry_omp_foreign *object, int result) {
  (void)object;
  static const char *const texts[] = {"the property has no value",  "success",
                                      "the object is empty",        "there is no such property",
                                      "the property is an integer", "the property is a pointer",
                                      "the property is a string",   "another error"};
  size_t index = NO_VALUE - (ptrdiff_t)result;
  return index < FERRY_COUNT(texts) ? texts[index] : NULL;
}
