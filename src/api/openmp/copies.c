/* omp_target_memcpy and omp_target_memset, with their rectangular and asynchronous forms. */
#include "api/openmp/construct.h"
#include "api/openmp/libomp.h"
#include "api/openmp/routines.h"
#include "api/openmp/tool.h"

#include <stdlib.h>
#include <string.h>

/* omp.h declares these. */
#pragma clang diagnostic ignored "-Wmissing-prototypes"

enum { MAX_DIMENSIONS = 16, TIED_TASK = 1 };

/* It is self-contained, so that a task can hold it. */
struct request {
  struct ferry_origin origin;
  struct ferry_omp_device *device; /* either side's; null if both are the host */
  bool to_host;
  char *to;
  const char *from; /* null to fill with `value` */
  unsigned char value;
  size_t row_bytes;
  int outer_count; /* dimensions besides that of a row */
  struct {
    size_t count, to_stride, from_stride;
  } outer[MAX_DIMENSIONS];
};

/* Goes through the outer dimensions from number `depth` down to 0, which is the innermost. */
static ferry_status queue_rows(const struct request *request, struct ferry_queue *queue, int depth,
                               char *to, const char *from) {
  /* The dimension next to the rows is one copy. */
  if (queue && from && depth == 0) {
    size_t rows = request->outer[0].count;
    size_t to_pitch = request->outer[0].to_stride, from_pitch = request->outer[0].from_stride;
    struct ferry_box box = {.rows = rows,
                            .slices = 1,
                            .to = {to_pitch, to_pitch * rows},
                            .from = {from_pitch, from_pitch * rows}};
    struct ferry_copy copy = {
        .to = to, .from = from, .size = request->row_bytes, .origin = &request->origin};
    return rows ? ferry_queue_copy_box(queue, &copy, &box) : NULL;
  }
  if (depth >= 0) {
    for (size_t i = 0; i < request->outer[depth].count; i++)
      FERRY_TRY(queue_rows(request, queue, depth - 1, to + i * request->outer[depth].to_stride,
                           from ? from + i * request->outer[depth].from_stride : NULL));
    return NULL;
  }
  if (queue && from)
    return ferry_queue_copy(queue, to, from, request->row_bytes, &request->origin);
  if (queue)
    return ferry_queue_fill(queue, &(struct ferry_fill){.to = to,
                                                        .size = request->row_bytes,
                                                        .pattern = &request->value,
                                                        .pattern_size = 1,
                                                        .origin = &request->origin});
  if (from)
    memmove(to, from, request->row_bytes);
  else
    memset(to, request->value, request->row_bytes);
  return NULL;
}

static void tell_tool(ompt_scope_endpoint_t endpoint, const struct request *request) {
  struct ferry_omp_data_event event = {ompt_target_data_transfer_to_device, request->from,
                                       request->to, request->device->number, request->row_bytes};
  for (int i = 0; i < request->outer_count; i++)
    event.size *= request->outer[i].count;
  if (request->to_host) {
    event.kind = ompt_target_data_transfer_from_device;
    event.host = request->to;
    event.on_device = request->from;
  }
  if (request->from)
    ferry_omp_tool_data(endpoint, event);
}

static ferry_status perform(const struct request *request) {
  if (!request->row_bytes)
    return NULL;
  if (!request->device)
    return queue_rows(request, NULL, request->outer_count - 1, request->to, request->from);
  struct ferry_omp_construct *construct;
  FERRY_TRY(ferry_omp_construct_begin(request->device, NULL, NULL, NULL, &construct));
  tell_tool(ompt_scope_begin, request);
  ferry_status status =
      queue_rows(request, construct->queue, request->outer_count - 1, request->to, request->from);
  status = ferry_status_first(status, ferry_queue_finish(construct->queue));
  tell_tool(ompt_scope_end, request);
  ferry_omp_construct_end(construct);
  return status;
}

/* Nobody is left to be told of a failure. */
static int32_t perform_task(int32_t thread, struct ferry_omp_task *task) {
  (void)thread;
  const struct request *request = task->shared;
  ferry_omp_require(ferry_status_note(perform(request), "%s", request->origin.action), NULL);
  return 0;
}

/* A depend object points to its dependences, and the record before those holds their number. */
static ferry_status defer(const struct request *request, int object_count,
                          struct ferry_omp_dependence *const *objects) {
  if (!__kmpc_omp_target_task_alloc)
    return perform(request);
  FERRY_LIST(struct ferry_omp_dependence) dependences = {0};
  for (int i = 0; objects && i < object_count; i++)
    for (intptr_t j = 0; j < objects[i][-1].address; j++)
      FERRY_PUSH(&dependences, objects[i][j]);
  static const struct ferry_omp_ident nowhere = {.text = ";unknown;unknown;0;0;;"};
  int32_t thread = __kmpc_global_thread_num(&nowhere);
  struct ferry_omp_task *task = __kmpc_omp_target_task_alloc(
      &nowhere, thread, TIED_TASK, FERRY_OMP_TASK_BYTES, sizeof *request, perform_task, -1);
  memcpy(task->shared, request, sizeof *request);
  __kmpc_omp_task_with_deps(&nowhere, thread, task, (int32_t)dependences.count, dependences.items,
                            0, NULL);
  free(dependences.items);
  return NULL;
}

static ferry_status describe_copy(struct request *request, void *to, const void *from, size_t size,
                                  size_t to_offset, size_t from_offset, int to_number,
                                  int from_number) {
  struct ferry_omp_device *source;
  FERRY_TRY(ferry_omp_routine_device(to_number, &request->device));
  FERRY_TRY(ferry_omp_routine_device(from_number, &source));
  if (size && (!to || !from))
    return ferry_fail(FERRY_INVALID, "the %s is a null pointer", to ? "source" : "destination");
  request->to_host = !request->device;
  request->device = request->device ? request->device : source;
  request->to = (char *)to + to_offset;
  request->from = (const char *)from + from_offset;
  request->row_bytes = size;
  return NULL;
}

struct rectangle {
  size_t element_size;
  int dimensions;
  const size_t *volume, *to_offsets, *from_offsets, *to_sizes, *from_sizes;
};

static ferry_status describe_rectangle(struct request *request, void *to, const void *from,
                                       struct rectangle shape, int to_number, int from_number) {
  FERRY_TRY(describe_copy(request, to, from, shape.element_size, 0, 0, to_number, from_number));
  if (shape.dimensions < 1 || shape.dimensions > MAX_DIMENSIONS)
    return ferry_fail(FERRY_INVALID, "%d dimensions; the limit is %d", shape.dimensions,
                      MAX_DIMENSIONS);
  if (!shape.volume || !shape.to_offsets || !shape.from_offsets || !shape.to_sizes ||
      !shape.from_sizes)
    return ferry_fail(FERRY_INVALID, "an array of sizes or offsets is a null pointer");
  size_t to_stride = shape.element_size, from_stride = shape.element_size;
  for (int i = shape.dimensions - 1; i >= 0; i--) {
    /* The outermost size takes no part in any address, and programs are loose with it. */
    if (i && (shape.to_offsets[i] + shape.volume[i] > shape.to_sizes[i] ||
              shape.from_offsets[i] + shape.volume[i] > shape.from_sizes[i]))
      return ferry_fail(FERRY_INVALID, "the volume runs past the end of dimension %d", i);
    request->to += shape.to_offsets[i] * to_stride;
    request->from += shape.from_offsets[i] * from_stride;
    if (to_stride == request->row_bytes && from_stride == request->row_bytes &&
        !request->outer_count) {
      request->row_bytes *= shape.volume[i];
    } else {
      request->outer[request->outer_count].count = shape.volume[i];
      request->outer[request->outer_count].to_stride = to_stride;
      request->outer[request->outer_count++].from_stride = from_stride;
    }
    to_stride *= shape.to_sizes[i];
    from_stride *= shape.from_sizes[i];
  }
  return NULL;
}

static ferry_status describe_fill(struct request *request, void *to, int value, size_t size,
                                  int number) {
  FERRY_TRY(describe_copy(request, to, to, size, 0, 0, number, number));
  request->from = NULL;
  request->value = value;
  return NULL;
}

int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
                      int to_device, int from_device) {
  struct request request = {.origin = FERRY_OMP_ROUTINE_ORIGIN};
  ferry_status status =
      describe_copy(&request, to, from, size, to_offset, from_offset, to_device, from_device);
  return ferry_omp_routine_result(__func__, status ? status : perform(&request));
}

int omp_target_memcpy_async(void *to, const void *from, size_t size, size_t to_offset,
                            size_t from_offset, int to_device, int from_device, int count,
                            struct ferry_omp_dependence *const *objects) {
  struct request request = {.origin = FERRY_OMP_ROUTINE_ORIGIN};
  ferry_status status =
      describe_copy(&request, to, from, size, to_offset, from_offset, to_device, from_device);
  return ferry_omp_routine_result(__func__, status ? status : defer(&request, count, objects));
}

/* With two null pointers, both rectangular forms tell how many dimensions they can do. */
int omp_target_memcpy_rect(void *to, const void *from, size_t element_size, int dimensions,
                           const size_t *volume, const size_t *to_offsets,
                           const size_t *from_offsets, const size_t *to_sizes,
                           const size_t *from_sizes, int to_device, int from_device) {
  if (!to && !from)
    return MAX_DIMENSIONS;
  struct request request = {.origin = FERRY_OMP_ROUTINE_ORIGIN};
  ferry_status status =
      describe_rectangle(&request, to, from,
                         (struct rectangle){element_size, dimensions, volume, to_offsets,
                                            from_offsets, to_sizes, from_sizes},
                         to_device, from_device);
  return ferry_omp_routine_result(__func__, status ? status : perform(&request));
}

int omp_target_memcpy_rect_async(void *to, const void *from, size_t element_size, int dimensions,
                                 const size_t *volume, const size_t *to_offsets,
                                 const size_t *from_offsets, const size_t *to_sizes,
                                 const size_t *from_sizes, int to_device, int from_device,
                                 int count, struct ferry_omp_dependence *const *objects) {
  if (!to && !from)
    return MAX_DIMENSIONS;
  struct request request = {.origin = FERRY_OMP_ROUTINE_ORIGIN};
  ferry_status status =
      describe_rectangle(&request, to, from,
                         (struct rectangle){element_size, dimensions, volume, to_offsets,
                                            from_offsets, to_sizes, from_sizes},
                         to_device, from_device);
  return ferry_omp_routine_result(__func__, status ? status : defer(&request, count, objects));
}

/* These two have no way to return a failure. */
void *omp_target_memset(void *to, int value, size_t size, int device) {
  struct request request = {.origin = FERRY_OMP_ROUTINE_ORIGIN};
  ferry_status status = describe_fill(&request, to, value, size, device);
  ferry_omp_require(ferry_status_note(status ? status : perform(&request), "%s", __func__), NULL);
  return to;
}

void *omp_target_memset_async(void *to, int value, size_t size, int device, int count,
                              struct ferry_omp_dependence *const *objects) {
  struct request request = {.origin = FERRY_OMP_ROUTINE_ORIGIN};
  ferry_status status = describe_fill(&request, to, value, size, device);
  status = status ? status : defer(&request, count, objects);
  ferry_omp_require(ferry_status_note(status, "%s", __func__), NULL);
  return to;
}
