/* A request does not say which kernel sent it, so one kernel that may send any runs at a time. */
#include "api/cuda/children.h"
#include "api/cuda/host_call.h"
#include "ferry/rpc.h"

#include <ferry/api/child.h>
#include <string.h>

typedef FERRY_LIST(struct ferry_buffer) request_list;

struct family {
  struct ferry_program *program;
  struct ferry_kernel *parent;
  struct ferry_launch launch;
  struct ferry_origin origin;
  char arguments[];
};

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER; /* held while such a kernel runs */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static request_list received;

static int64_t receive(void *context, const void *input, size_t input_size, void *output,
                       size_t output_size) {
  (void)context, (void)output, (void)output_size;
  if (input_size < sizeof(struct __ferry_child))
    return cudaErrorInvalidValue;
  struct ferry_buffer request = {0};
  ferry_buffer_append(&request, input, input_size);
  pthread_mutex_lock(&lock);
  FERRY_PUSH(&received, request);
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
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

/* The last of `pending` runs first. So a kernel's tail launches go under its other requests, and
 * all of them above those of its elders. */
static ferry_status run_kernel(struct ferry_queue *queue, struct ferry_kernel *kernel,
                               const struct ferry_launch *launch, request_list *pending) {
  pthread_mutex_lock(&turn);
  ferry_status status = ferry_queue_launch(queue, kernel, launch) ?: ferry_queue_finish(queue);
  pthread_mutex_lock(&lock);
  for (int is_tail = true; is_tail >= false; is_tail--)
    for (size_t i = received.count; i--;)
      if (!!((struct __ferry_child *)received.items[i].data)->is_tail == is_tail)
        FERRY_PUSH(pending, received.items[i]);
  received.count = 0;
  pthread_mutex_unlock(&lock);
  pthread_mutex_unlock(&turn);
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
  return run_kernel(queue, kernel, &launch, pending);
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

static cudaError_t run_family(void *argument, struct ferry_queue *queue) {
  const struct family *family = argument;
  request_list pending = {0};
  ferry_status status = run_kernel(queue, family->parent, &family->launch, &pending);
  while (pending.count) {
    struct ferry_buffer message = pending.items[--pending.count];
    const struct __ferry_child *request = (const struct __ferry_child *)message.data;
    struct ferry_bytes parts = {(const uint8_t *)(request + 1), message.size - sizeof *request};
    if (!status && request->action == __FERRY_CHILD_LAUNCH)
      status = launch_child(family, request, parts, queue, &pending);
    else if (!status)
      status = copy_or_set(family, request->action, parts, queue);
    ferry_buffer_free(&message);
  }
  free(pending.items);
  if (!status || ferry_status_code(status) >= FERRY_BAD_ACCESS)
    return cuda_error_of(status);
  struct ferry_device *device = ferry_queue_device(queue);
  ferry_device_stop(device, ferry_fail(FERRY_DEVICE_LOST, "work that a kernel added has failed: %s",
                                       ferry_status_message(status)));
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
