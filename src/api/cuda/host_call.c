#include "api/cuda/host_call.h"
#include "api/cuda/internal.h"
#include "api/cuda/stream.h"

struct callback {
  struct ferry_device *device;
  cudaStream_t handle;
  cudaStreamCallback_t with_status; /* or else */
  cudaHostFn_t unless_stopped;
  void *data;
};

void cuda_host_call_nested(cudaHostFn_t function, void *data) {
  struct cuda_thread waiting = cuda_thread;
  cuda_thread.on_behalf = false;
  cuda_name_call("a stream's callback", NULL);
  function(data);
  cuda_thread = waiting;
}

static void call_program(void *argument) {
  struct callback callback = *(struct callback *)argument;
  free(argument);
  cudaError_t fault = cuda_error_of(ferry_device_fault(callback.device));
  cuda_thread.in_callback = true;
  if (callback.with_status)
    callback.with_status(callback.handle, fault, callback.data);
  else if (!fault)
    callback.unless_stopped(callback.data);
}

bool __ferry_cuda_in_callback(void) { return cuda_thread.in_callback; }

static void run_callback(void *argument) { cuda_host_call_nested(call_program, argument); }

static ferry_status add_callback(struct ferry_queue *queue, struct callback callback) {
  struct callback *copy = ferry_alloc(1, sizeof *copy);
  *copy = callback;
  copy->device = ferry_queue_device(queue);
  return ferry_queue_call(queue, run_callback, copy);
}

cudaError_t cuda_host_call_add(struct ferry_queue *queue, cudaHostFn_t function, void *data) {
  return cuda_error_of(
      add_callback(queue, (struct callback){.unless_stopped = function, .data = data}));
}

struct driving {
  struct ferry_device *device;
  struct cuda_driven_work work;
};

static void drive(void *argument) {
  struct driving driving = *(struct driving *)argument;
  free(argument);
  struct ferry_queue *queue;
  cuda_name_call(driving.work.what, NULL);
  cudaError_t error = cuda_error_of(ferry_queue_create(driving.device, FERRY_QUEUE_EAGER, &queue));
  if (!error) {
    error = driving.work.drive(driving.work.data, queue);
    cuda_error_of(ferry_queue_destroy(queue));
  }
  /* No call is there to give the error to, and later work would use results that are missing. */
  if (error)
    ferry_device_stop(driving.device, ferry_fail(FERRY_DEVICE_LOST, "%s failed with %s",
                                                 driving.work.what, cudaGetErrorName(error)));
  driving.work.release(driving.work.data);
}

static void run_driving(void *driving) { cuda_host_call_nested(drive, driving); }

cudaError_t cuda_host_drive(struct ferry_queue *queue, struct cuda_driven_work work) {
  struct ferry_device *device = ferry_queue_device(queue);
  /* The checker learns the order of work as it is added, so there the call itself waits. */
  if (ferry_device_info(device)->caps & FERRY_CAP_CHECKED) {
    cudaError_t error = work.drive(work.data, queue);
    work.release(work.data);
    return error;
  }
  struct driving *driving = ferry_alloc(1, sizeof *driving);
  *driving = (struct driving){device, work};
  return cuda_error_of(ferry_queue_call(queue, run_driving, driving));
}

CUDA_STREAM_CALL(StreamAddCallback,
                 (cudaStream_t handle, cudaStreamCallback_t function, void *data, unsigned flags),
                 (handle, function, data, flags)) {
  CUDA_REQUIRE(function && flags == 0);
  cudaStream_t stream;
  CUDA_TRY(cuda_stream_begin(handle, &stream));
  struct callback callback = {.handle = handle, .with_status = function, .data = data};
  return cuda_stream_end(stream, add_callback(stream->queue, callback));
}

CUDA_STREAM_CALL(LaunchHostFunc, (cudaStream_t handle, cudaHostFn_t function, void *data),
                 (handle, function, data)) {
  CUDA_REQUIRE(function);
  struct cuda_task task = {.params = {.type = cudaGraphNodeTypeHost, .host = {function, data}}};
  return cuda_stream_submit(handle, &task);
}
