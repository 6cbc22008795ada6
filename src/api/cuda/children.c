/* A kernel cannot tell which launch it is, but it can read the size of its dynamic shared memory.
 * So the kernels that run at one time all get different sizes, and each request names its sender's.
 */
#include "api/cuda/children.h"
#include "api/cuda/host_call.h"
#include "ferry/rpc.h"
#include "support/thread.h"

#include <ferry/api/child.h>
#include <string.h>

/* After this long, a kernel may be waiting for its children, so they start beside it. */
enum { PATIENCE_NS = 1000 * 1000 * 1000 };

typedef FERRY_LIST(struct ferry_buffer) request_list;

struct family {
  struct ferry_program *program;
  struct ferry_kernel *parent;
  struct ferry_launch launch;
  struct ferry_origin origin;
  char arguments[];
};

/* A kernel while it runs. */
struct run {
  const struct family *family;
  struct ferry_device *device;
  uint32_t shared_bytes;
  request_list received;
  _Atomic uint32_t has_ended;
  bool may_start_early, has_starter;
  pthread_t starter;
  ferry_status early_status;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t run_ended = PTHREAD_COND_INITIALIZER;
static FERRY_LIST(struct run *) runs;

static ferry_status run_requests(const struct family *family, struct ferry_queue *queue,
                                 request_list *pending, ferry_status status);

/* The place in `runs`, or its count. */
static size_t find_run(uint32_t shared_bytes) {
  size_t index = 0;
  while (index < runs.count && runs.items[index]->shared_bytes != shared_bytes)
    index++;
  return index;
}

static bool is_tail(const struct ferry_buffer *request) {
  return ((const struct __ferry_child *)request->data)->is_tail;
}

/* Moves the tail launches, or the other requests. The last of `pending` runs first. */
static void take_requests(struct run *run, bool tails, request_list *pending) {
  pthread_mutex_lock(&lock);
  request_list *received = &run->received;
  for (size_t i = received->count; i--;)
    if (is_tail(&received->items[i]) == tails)
      FERRY_PUSH(pending, received->items[i]);
  size_t kept = 0;
  for (size_t i = 0; i < received->count; i++)
    if (is_tail(&received->items[i]) != tails)
      received->items[kept++] = received->items[i];
  received->count = kept;
  pthread_mutex_unlock(&lock);
}

static void *start_children_early(void *argument) {
  struct run *run = argument;
  ferry_word_wait(&run->has_ended, false, PATIENCE_NS);
  if (run->has_ended)
    return NULL;
  struct ferry_queue *queue;
  if ((run->early_status = ferry_queue_create(run->device, FERRY_QUEUE_EAGER, &queue)))
    return NULL;
  ferry_status status = NULL;
  while (!run->has_ended && !status) {
    request_list pending = {0};
    take_requests(run, false, &pending);
    status = run_requests(run->family, queue, &pending, NULL) ?: ferry_queue_finish(queue);
    ferry_word_wait(&run->has_ended, false, PATIENCE_NS / 1000);
  }
  run->early_status = ferry_status_first(status, ferry_queue_destroy(queue));
  return NULL;
}

static int64_t receive(void *context, const void *input, size_t input_size, void *output,
                       size_t output_size) {
  (void)context, (void)output, (void)output_size;
  struct __ferry_child header;
  if (input_size < sizeof header)
    return cudaErrorInvalidValue;
  memcpy(&header, input, sizeof header);
  pthread_mutex_lock(&lock);
  size_t index = find_run(header.sender);
  struct run *run = index < runs.count ? runs.items[index] : NULL;
  if (run) {
    struct ferry_buffer request = {0};
    ferry_buffer_append(&request, input, input_size);
    FERRY_PUSH(&run->received, request);
  }
  if (run && run->may_start_early && !header.is_tail) {
    run->may_start_early = false;
    ferry_status failure =
        ferry_thread_start("ferry-children", start_children_early, run, &run->starter);
    run->has_starter = !failure;
    if (failure)
      run->early_status = failure;
  }
  pthread_mutex_unlock(&lock);
  if (!run)
    ferry_warn("a kernel cannot add work, since it was not launched through CUDA or HIP");
  return run ? cudaSuccess : cudaErrorNotSupported;
}

ferry_status cuda_program_adds_children(struct ferry_program *program, bool *out_adds) {
  void *marker;
  FERRY_TRY(ferry_status_optional(
      ferry_program_global(program, __FERRY_QUOTE(__FERRY_CHILD_MARKER), &marker, NULL)));
  if (marker)
    ferry_host_register(__FERRY_CHILD_FUNCTION, receive, NULL);
  *out_adds = marker;
  return NULL;
}

/* Adds bytes to the launch's shared memory until no other run has that size. If the kernel has no
 * room for them, this waits for a run to end. */
static void begin_run(struct run *run, const struct ferry_kernel *kernel,
                      struct ferry_launch *launch) {
  uint32_t asked = launch->shared_bytes;
  pthread_mutex_lock(&lock);
  while (find_run(launch->shared_bytes) < runs.count) {
    launch->shared_bytes++;
    ferry_status too_large = ferry_kernel_check_launch(kernel, launch);
    if (too_large) {
      ferry_status_free(too_large);
      launch->shared_bytes = asked;
      pthread_cond_wait(&run_ended, &lock);
    }
  }
  run->shared_bytes = launch->shared_bytes;
  FERRY_PUSH(&runs, run);
  pthread_mutex_unlock(&lock);
}

static ferry_status end_run(struct run *run) {
  pthread_mutex_lock(&lock);
  size_t index = find_run(run->shared_bytes);
  runs.items[index] = runs.items[--runs.count];
  pthread_cond_broadcast(&run_ended);
  pthread_mutex_unlock(&lock);
  run->has_ended = true;
  if (run->has_starter) {
    ferry_word_wake(&run->has_ended, 1);
    pthread_join(run->starter, NULL);
  }
  return run->early_status;
}

/* A kernel's tail launches go under its other requests in `pending`, and all of them above those of
 * its elders. */
static ferry_status run_kernel(const struct family *family, struct ferry_queue *queue,
                               struct ferry_kernel *kernel, struct ferry_launch launch,
                               request_list *pending) {
  FERRY_TRY(ferry_kernel_check_launch(kernel, &launch));
  struct run run = {.family = family, .device = ferry_queue_device(queue)};
  /* The checker would see no order between a kernel and a child that runs beside it. */
  run.may_start_early = !(ferry_device_info(run.device)->caps & FERRY_CAP_CHECKED);
  begin_run(&run, kernel, &launch);
  ferry_status status = ferry_queue_launch(queue, kernel, &launch) ?: ferry_queue_finish(queue);
  status = ferry_status_first(status, end_run(&run));
  take_requests(&run, true, pending);
  take_requests(&run, false, pending);
  free(run.received.items);
  return status;
}

/* Takes the next part off `rest`. Past the end, parts are empty. */
static struct ferry_bytes next_part(struct ferry_bytes *rest) {
  unsigned size;
  if (rest->size < sizeof size)
    return (struct ferry_bytes){rest->data, 0};
  memcpy(&size, rest->data, sizeof size);
  struct ferry_bytes part = {rest->data + sizeof size, FERRY_MIN(size, rest->size - sizeof size)};
  *rest = (struct ferry_bytes){part.data + part.size, rest->size - sizeof size - part.size};
  return part;
}

static void read_part(struct ferry_bytes *rest, void *out, size_t size) {
  struct ferry_bytes part = next_part(rest);
  memcpy(out, part.data, FERRY_MIN(size, part.size));
}

static ferry_status launch_child(const struct family *family, const struct __ferry_child *request,
                                 struct ferry_bytes parts, struct ferry_queue *queue,
                                 request_list *pending) {
  struct ferry_bytes name = next_part(&parts);
  struct ferry_kernel *kernel;
  FERRY_TRY(ferry_program_kernel(family->program, (const char *)name.data, &kernel));
  const struct ferry_kernel_info *info = ferry_kernel_info(kernel);
  struct ferry_launch launch = {.grid = {request->grid.x, request->grid.y, request->grid.z},
                                .block = {request->block.x, request->block.y, request->block.z},
                                .shared_bytes = request->shared_bytes,
                                .origin = &family->origin};
  FERRY_TRY(cuda_kernel_measure_arguments(info, &launch.arguments_size));
  FERRY_AUTO_FREE char *packed = ferry_alloc(launch.arguments_size + 1, 1);
  for (uint32_t i = 0; i < info->parameter_count; i++)
    read_part(&parts, packed + info->parameters[i].offset, info->parameters[i].size);
  launch.arguments = packed;
  return run_kernel(family, queue, kernel, launch, pending);
}

static ferry_status copy_or_set(const struct family *family, unsigned action,
                                struct ferry_bytes parts, struct ferry_queue *queue) {
  void *to = NULL, *from_or_byte = NULL;
  size_t size = 0;
  read_part(&parts, &to, sizeof to);
  read_part(&parts, &from_or_byte, sizeof from_or_byte);
  read_part(&parts, &size, sizeof size);
  if (action == __FERRY_CHILD_COPY)
    return ferry_queue_copy(queue, to, from_or_byte, size, &family->origin);
  struct ferry_fill fill = {.to = to,
                            .size = size,
                            .pattern = &from_or_byte,
                            .pattern_size = 1,
                            .origin = &family->origin};
  return ferry_queue_fill(queue, &fill);
}

/* Frees `pending`. After a failure, here or in `status`, the requests are dropped. */
static ferry_status run_requests(const struct family *family, struct ferry_queue *queue,
                                 request_list *pending, ferry_status status) {
  while (pending->count) {
    struct ferry_buffer message = pending->items[--pending->count];
    const struct __ferry_child *request = (const struct __ferry_child *)message.data;
    struct ferry_bytes parts = {(const uint8_t *)(request + 1), message.size - sizeof *request};
    if (!status && request->action == __FERRY_CHILD_LAUNCH)
      status = launch_child(family, request, parts, queue, pending);
    else if (!status)
      status = copy_or_set(family, request->action, parts, queue);
    ferry_buffer_free(&message);
  }
  free(pending->items);
  if (status && ferry_status_code(status) < FERRY_BAD_ACCESS)
    ferry_device_stop(ferry_queue_device(queue),
                      ferry_fail(FERRY_DEVICE_LOST, "work that a kernel added has failed: %s",
                                 ferry_status_message(status)));
  return status;
}

static cudaError_t run_family(void *argument, struct ferry_queue *queue) {
  const struct family *family = argument;
  request_list pending = {0};
  ferry_status status = run_kernel(family, queue, family->parent, family->launch, &pending);
  status = run_requests(family, queue, &pending, status);
  if (!status || ferry_status_code(status) >= FERRY_BAD_ACCESS)
    return cuda_error_of(status);
  ferry_status_free(status);
  return cudaSuccess;
}

cudaError_t cuda_launch_with_children(struct ferry_queue *queue,
                                      const struct cuda_instance *instance,
                                      const struct ferry_launch *launch) {
  CUDA_TRY(cuda_error_of(ferry_kernel_check_launch(instance->kernel, launch)));
  struct family *family = ferry_alloc(1, sizeof *family + launch->arguments_size);
  family->program = instance->program;
  family->parent = instance->kernel;
  family->origin = *launch->origin;
  family->launch = *launch;
  family->launch.origin = &family->origin;
  family->launch.arguments = memcpy(family->arguments, launch->arguments, launch->arguments_size);
  return cuda_host_drive(queue, (struct cuda_driven_work){run_family, free, family, "a launch"});
}
