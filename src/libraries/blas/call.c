#include "libraries/blas/call.h"

#include <stdlib.h>
#include <string.h>

void blas_begin(struct blas_call *call, const struct blas_routine *routine,
                const struct cublasContext *handle, const struct ferry_origin *origin) {
  *call = (struct blas_call){.routine = routine, .origin = origin, .batch = 1};
  blas_require(call, handle, CUBLAS_STATUS_NOT_INITIALIZED);
  if (handle)
    call->modes = *handle;
}

void blas_require(struct blas_call *call, bool condition, cublasStatus_t otherwise) {
  if (condition || call->status)
    return;
  call->status = otherwise;
  call->culprit = call->count;
}

static void require_valid(struct blas_call *call, bool condition) {
  blas_require(call, condition, CUBLAS_STATUS_INVALID_VALUE);
}

/* --- Arguments. */

struct blas_argument *blas_add(struct blas_call *call, enum blas_role role, intptr_t value) {
  struct blas_argument *argument = &call->arguments[call->count++];
  *argument = (struct blas_argument){.role = role, .value = value};
  return argument;
}

void blas_flag(struct blas_call *call, unsigned value, const char *letters) {
  bool known = value < strlen(letters);
  blas_add(call, BLAS_FLAG, value)->letter = letters[known ? value : 0];
  require_valid(call, known);
}

void blas_size(struct blas_call *call, enum blas_role role, int value) {
  blas_add(call, role, value);
  require_valid(call, value >= 0);
}

void blas_array(struct blas_call *call, const char *name, const void *address, size_t element_size,
                unsigned use) {
  bool only_read = !(use & BLAS_WRITES);
  if (only_read ? call->factor_is_zero : use & BLAS_UNLESS_BETA_IS_ZERO && call->beta_may_be_zero)
    use &= ~BLAS_READS;
  struct blas_argument *argument = blas_add(call, BLAS_ARRAY, (intptr_t)address);
  argument->name = name;
  argument->element_size = element_size;
  argument->use = use;
}

void blas_scalar(struct blas_call *call, const char *name, const void *address, size_t size,
                 unsigned use) {
  require_valid(call, address);
  if (call->modes.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    blas_array(call, name, address, size, use);
    blas_vector(call, 1, 1);
  } else if (use & BLAS_WRITES) {
    blas_add(call, BLAS_HOST, (intptr_t)address);
  } else {
    struct blas_argument *argument = blas_add(call, BLAS_COPY, 0);
    if (address)
      memcpy(argument->copy, address, size);
  }
}

/* A factor on the device is not known yet. The checker is then told that a sum is only written,
 * since it must not report a read that may never happen. */
void blas_factor(struct blas_call *call, const char *name, const void *address, size_t size) {
  static const char zero[sizeof(cuDoubleComplex)];
  bool known = address && call->modes.pointer_mode == CUBLAS_POINTER_MODE_HOST;
  blas_scalar(call, name, address, size, BLAS_READS);
  call->factor_is_zero = known && memcmp(address, zero, size) == 0;
  call->beta_may_be_zero = !known || call->factor_is_zero;
}

/* --- Shapes. */

struct blas_argument *blas_last_array(struct blas_call *call) {
  struct blas_argument *argument = &call->arguments[call->count - 1];
  while (argument->role != BLAS_ARRAY)
    argument--;
  return argument;
}

static struct blas_shape full_shape(int64_t pitch, int64_t rows, int64_t columns) {
  return (struct blas_shape){rows, columns, pitch, .above = columns, .below = rows};
}

void blas_vector(struct blas_call *call, int64_t step, int64_t length) {
  struct blas_shape *shape = &blas_last_array(call)->shape;
  if (llabs(step) == 1)
    *shape = full_shape(length, length, 1);
  else
    *shape = full_shape(llabs(step), length > 0, step ? length : 1);
}

void blas_matrix(struct blas_call *call, int64_t pitch, int64_t rows, int64_t columns) {
  require_valid(call, pitch >= 1 && pitch >= rows);
  blas_last_array(call)->shape = full_shape(pitch, rows, columns);
}

void blas_triangle(struct blas_call *call, int pitch, int order) {
  blas_matrix(call, pitch, order, order);
  struct blas_shape *shape = &blas_last_array(call)->shape;
  *(call->upper ? &shape->below : &shape->above) = 0;
  shape->skips_diagonal = call->unit_diagonal;
}

/* Band storage shifts each column up by one more, which is a matrix with a pitch of one less. */
void blas_band(struct blas_call *call, int pitch, int rows, int columns, int below, int above) {
  require_valid(call, pitch > (int64_t)below + above);
  blas_last_array(call)->shape =
      (struct blas_shape){rows, columns, pitch - 1, above, below, above, call->unit_diagonal};
}

/* --- The memory that a call uses. */

struct rows {
  int64_t first, end;
};

static struct rows rows_of_column(const struct blas_shape *shape, int64_t column) {
  struct rows rows = {column - shape->above, column + shape->below + 1};
  if (shape->skips_diagonal && shape->below == 0)
    rows.end--;
  else if (shape->skips_diagonal)
    rows.first++;
  return (struct rows){FERRY_MAX(rows.first, 0), FERRY_MIN(rows.end, shape->rows)};
}

/* Adds `runs` runs of `length` elements of an array, from its element `first`. */
static void add_access(library_accesses *accesses, struct blas_argument *array, int64_t first,
                       int64_t length, int64_t runs) {
  ptrdiff_t offset = first * (ptrdiff_t)array->element_size;
  if (array->access < 0) {
    array->access = accesses->count;
    array->offset = offset;
  }
  struct ferry_access access = {.name = array->name,
                                .address = (const char *)array->value + offset,
                                .size = length * array->element_size,
                                .rows = runs,
                                .pitch = array->shape.pitch * array->element_size,
                                .reads = array->use & BLAS_READS,
                                .writes = array->use & BLAS_WRITES};
  if (array->use & BLAS_POINTERS) {
    access.address = (const void *)array->value;
    access.indirect = true;
    access.offset = offset;
  }
  FERRY_PUSH(accesses, access);
}

/* For the checker, which must not hear of the unused half of a triangle. */
static void add_exact_accesses(library_accesses *accesses, struct blas_argument *array) {
  const struct blas_shape *shape = &array->shape;
  if (shape->above >= shape->columns && shape->below >= shape->rows && !shape->first) {
    add_access(accesses, array, 0, shape->rows, shape->columns);
    return;
  }
  for (int64_t column = 0; column < shape->columns; column++) {
    struct rows rows = rows_of_column(shape, column);
    if (rows.first < rows.end)
      add_access(accesses, array, shape->first + column * shape->pitch + rows.first,
                 rows.end - rows.first, 1);
  }
}

/* One range around all problems of the batch, or the array of pointers to them. */
static void add_bounding_access(library_accesses *accesses, struct blas_argument *array,
                                int batch) {
  const struct blas_shape *shape = &array->shape;
  if (array->use & BLAS_POINTERS) {
    array->access = accesses->count;
    array->offset = 0;
    FERRY_PUSH(accesses, (struct ferry_access){array->name, (const void *)array->value,
                                               batch * sizeof(void *), .reads = true});
    return;
  }
  int64_t last = shape->columns - 1, spread = (batch - 1) * array->stride;
  int64_t end = shape->first + last * shape->pitch + rows_of_column(shape, last).end;
  if (end > 0)
    add_access(accesses, array, FERRY_MIN(spread, 0), end + llabs(spread), 1);
}

static bool submit_work(struct blas_call *call) {
  library_accesses accesses = {0};
  for (unsigned i = 0; i < call->count; i++) {
    struct blas_argument *argument = &call->arguments[i];
    argument->access = -1;
    if (!(argument->use & (BLAS_READS | BLAS_WRITES)) || argument->shape.rows <= 0 ||
        argument->shape.columns <= 0)
      continue;
    if (call->device->caps & FERRY_CAP_CHECKED)
      add_exact_accesses(&accesses, argument);
    else
      add_bounding_access(&accesses, argument, call->batch);
  }
  struct ferry_work work = {blas_run,       call,           sizeof *call,
                            accesses.items, accesses.count, .origin = call->origin};
  bool submitted = library_submit(call->modes.stream, &work);
  free(accesses.items);
  return submitted;
}

/* The checker hears of each problem in a batch on its own, since there may be gaps between them. */
static bool submit_one_by_one(struct blas_call *call) {
  int batch = call->batch;
  call->batch = 1;
  for (int problem = 0; problem < batch; problem++) {
    if (!submit_work(call))
      return false;
    for (struct blas_argument *at = call->arguments; at < call->arguments + call->count; at++)
      at->value += at->use & BLAS_POINTERS ? sizeof(void *) : at->stride * at->element_size;
  }
  return true;
}

static ferry_status find_function(struct blas_call *call) {
  const struct blas_routine *routine = call->routine;
  bool on_cpu = library_is_virtual(call->device);
  call->function = on_cpu ? routine->own : routine->forward;
  if (call->function)
    return NULL;
  if (on_cpu)
    return library_function(&blas_openblas, routine->fortran, &call->function);
  return library_function(&blas_vendors, routine->symbol, &call->function);
}

static bool writes_to_host(const struct blas_call *call) {
  for (unsigned i = 0; i < call->count; i++)
    if (call->arguments[i].role == BLAS_HOST)
      return true;
  return false;
}

cublasStatus_t blas_submit(struct blas_call *call) {
  if (call->verdict)
    *call->verdict = call->status == CUBLAS_STATUS_INVALID_VALUE ? -(int)call->culprit : 0;
  if (call->status || call->batch == 0)
    return call->status;
  call->device = library_device(call->modes.stream, &blas_vendors, call->origin);
  if (!call->device || library_warn(call->origin, find_function(call)))
    return CUBLAS_STATUS_NOT_INITIALIZED;
  blas_vendors_status = CUBLAS_STATUS_SUCCESS;
  bool done = call->device->caps & FERRY_CAP_CHECKED ? submit_one_by_one(call) : submit_work(call);
  if (done && writes_to_host(call))
    done = library_wait(call->modes.stream, call->origin);
  if (done)
    return CUBLAS_STATUS_SUCCESS;
  return blas_vendors_status ?: CUBLAS_STATUS_EXECUTION_FAILED;
}
