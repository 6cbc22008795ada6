/* Making, keeping and running the commands of a queue. */
#include "runtime/queue.h"
#include "runtime/rpc/server.h"
#include "runtime/trace/trace.h"
#include "support/clock.h"

#include <stdalign.h>
#include <string.h>

ferry_status ferry_queue_launch(struct ferry_queue *queue, struct ferry_kernel *kernel,
                                const struct ferry_launch *launch) {
  struct ferry_device *device = queue->device;
  if (kernel->program->device != device)
    return ferry_fail(FERRY_INVALID, "cannot launch %s on %s: it was loaded on %s", kernel->name,
                      device->info.id, kernel->program->device->info.id);
  FERRY_TRY(ferry_device_fault(device));
  FERRY_TRY(ferry_kernel_check_launch(kernel, launch));
  /* Again, to come before the destructors of objects that have allocated memory since. */
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, rt_process_handle_exit);
  struct rt_command command = {.kind = RT_LAUNCH,
                               .native = rt_has(device, FERRY_CAP_ASYNC),
                               .kernel = kernel,
                               .launch = *launch};
  return rt_queue_submit(queue, &command, NULL);
}

ferry_status ferry_queue_work(struct ferry_queue *queue, const struct ferry_work *work) {
  struct ferry_device *device = queue->device;
  FERRY_TRY(ferry_device_fault(device));
  if (!device->backend->work && !rt_has(device, FERRY_CAP_CPU))
    return ferry_fail(FERRY_UNSUPPORTED, "%s cannot run %s", device->info.id,
                      work->origin ? work->origin->action : "a library's work");
  struct rt_command command = {
      .kind = RT_WORK, .native = rt_has(device, FERRY_CAP_ASYNC), .work = *work};
  return rt_queue_submit(queue, &command, NULL);
}

ferry_status ferry_queue_call(struct ferry_queue *queue, void (*function)(void *), void *argument) {
  struct rt_command command = {.kind = RT_CALL, .function = function, .argument = argument};
  return rt_queue_submit(queue, &command, NULL);
}

ferry_status ferry_queue_tidy(struct ferry_queue *queue, void (*function)(void *), void *argument) {
  struct rt_command command = {
      .kind = RT_CALL, .function = function, .argument = argument, .tidies = true};
  return rt_queue_submit(queue, &command, NULL);
}

/* The room behind a kept command, for what it points to. While `start` is null it only counts. */
struct room {
  char *start;
  size_t used;
};

static const void *place(struct room *room, const void *data, size_t size) {
  if (!data)
    return NULL;
  size_t offset = room->used;
  room->used += ferry_round_up(size, alignof(max_align_t));
  return room->start ? memcpy(room->start + offset, data, size) : data;
}

static const char *place_text(struct room *room, const char *text) {
  return text ? place(room, text, strlen(text) + 1) : NULL;
}

static const struct ferry_origin *place_origin(struct room *room,
                                               const struct ferry_origin *origin) {
  if (!origin)
    return NULL;
  struct ferry_origin copy = *origin;
  copy.variable = place_text(room, origin->variable);
  copy.location = place_text(room, origin->location);
  const struct ferry_origin *placed = place(room, &copy, sizeof copy);
  return room->start ? placed : origin;
}

static void place_parts(struct room *room, struct rt_command *command) {
  if (command->kind == RT_LAUNCH) {
    struct ferry_launch *launch = &command->launch;
    launch->arguments = place(room, launch->arguments, launch->arguments_size);
    launch->origin = place_origin(room, launch->origin);
  } else if (command->kind == RT_COPY) {
    command->copy.origin = place_origin(room, command->copy.origin);
  } else if (command->kind == RT_FILL) {
    struct ferry_fill *fill = &command->fill;
    fill->pattern = place(room, fill->pattern, fill->pattern_size);
    fill->origin = place_origin(room, fill->origin);
  } else if (command->kind == RT_WORK) {
    struct ferry_work *work = &command->work;
    work->arguments = place(room, work->arguments, work->arguments_size);
    work->accesses = place(room, work->accesses, work->access_count * sizeof *work->accesses);
    work->origin = place_origin(room, work->origin);
  }
}

struct rt_command *rt_command_keep(const struct rt_command *command) {
  struct kept {
    struct rt_command command;
    alignas(max_align_t) char room[];
  };
  struct rt_command copy = *command;
  struct room measure = {0};
  place_parts(&measure, &copy);
  struct kept *kept = ferry_alloc(1, sizeof *kept + measure.used);
  place_parts(&(struct room){.start = kept->room}, &copy);
  kept->command = copy;
  return &kept->command;
}

ferry_status rt_stream_finish(struct ferry_queue *queue, bool block, bool *out_done) {
  struct ferry_device *device = queue->device;
  ferry_status status = NULL;
  *out_done = true;
  if (queue->stream_busy)
    status = device->backend->stream_finish(device->handle, queue->stream, block, out_done);
  *out_done |= status || block;
  if (*out_done) {
    queue->stream_busy = false;
    if (queue->has_kernels)
      rt_process_kernels_ended();
    queue->has_kernels = false;
    while (queue->busy_channels.count)
      ferry_rpc_idle(queue->busy_channels.items[--queue->busy_channels.count]);
  }
  return rt_device_observe(device, status);
}

/* Keeps the RPC server awake until the stream is next found idle. */
static void hold_channel(struct ferry_queue *queue, struct ferry_rpc_channel *channel) {
  for (size_t i = 0; i < queue->busy_channels.count; i++)
    if (queue->busy_channels.items[i] == channel)
      return;
  ferry_rpc_busy(channel);
  FERRY_PUSH(&queue->busy_channels, channel);
}

static ferry_status launch_on_device(struct ferry_queue *queue, const struct rt_command *command) {
  struct ferry_device *device = queue->device;
  struct ferry_kernel *kernel = command->kernel;
  /* While the RPC server is awake it flushes the output itself, which spares a thread. */
  if (kernel->program->channel) {
    hold_channel(queue, kernel->program->channel);
  } else if (!queue->has_kernels) {
    rt_process_kernels_began();
    queue->has_kernels = true;
  }
  return device->backend->launch(device->handle, queue->stream, kernel->handle, &command->launch);
}

static ferry_status run_on_device(struct ferry_queue *queue, const struct rt_command *command) {
  struct ferry_device *device = queue->device;
  ferry_status status;
  if (command->kind == RT_LAUNCH)
    status = launch_on_device(queue, command);
  else if (command->kind == RT_COPY)
    status = rt_copy_run(queue, command);
  else if (command->kind == RT_FILL)
    status = rt_fill_run(queue, command);
  else if (device->backend->work)
    status = device->backend->work(device->handle, queue->stream, &command->work);
  else
    status = ferry_work_run(&command->work, NULL);
  queue->stream_busy = rt_has(device, FERRY_CAP_ASYNC);
  if (!queue->stream_busy && queue->has_kernels)
    status = ferry_status_first(status, rt_stream_finish(queue, true, &(bool){false}));
  return status ? rt_device_observe(device, status) : NULL;
}

/* The moment at which the stream's work so far ends, by the device's own clock. */
static ferry_status stream_time(struct ferry_device *device, void *event, uint64_t *out_time_ns) {
  if (!event)
    return NULL;
  ferry_status status =
      device->backend->event_wait(device->handle, event, true, &(bool){false}, out_time_ns);
  device->backend->event_destroy(device->handle, event);
  return status;
}

static ferry_status run_timed(struct ferry_queue *queue, const struct rt_command *command,
                              struct ferry_span *span) {
  struct ferry_device *device = queue->device;
  span->start_ns = ferry_clock_ns();
  if (!rt_has(device, FERRY_CAP_ASYNC)) {
    ferry_status status = run_on_device(queue, command);
    span->end_ns = ferry_clock_ns();
    return status;
  }
  void *before = NULL, *after = NULL;
  ferry_status status = device->backend->event_record(device->handle, queue->stream, &before)
                            ?: run_on_device(queue, command)
                            ?: device->backend->event_record(device->handle, queue->stream, &after);
  status = ferry_status_first(status, rt_stream_finish(queue, true, &(bool){false}));
  span->end_ns = ferry_clock_ns();
  status = ferry_status_first(status, stream_time(device, before, &span->start_ns));
  status = ferry_status_first(status, stream_time(device, after, &span->end_ns));
  return rt_device_observe(device, status);
}

static ferry_status run_traced(struct ferry_queue *queue, const struct rt_command *command) {
  struct ferry_span span = {.device = queue->device->info.id, .queue = queue};
  ferry_status status = run_timed(queue, command, &span);
  if (command->kind == RT_LAUNCH)
    ferry_trace_launch(&span, command->kernel->name, &command->launch);
  else if (command->kind == RT_FILL)
    ferry_trace_fill(&span, &command->fill, &command->box);
  else if (command->kind == RT_WORK)
    ferry_trace_work(&span, &command->work);
  else if (!status)
    ferry_trace_copy(&span, &command->copy, &command->box);
  return status;
}

static ferry_status add_grid_barrier(struct ferry_queue *queue, struct ferry_launch *launch) {
  static const char zeros[FERRY_GRID_BARRIER_BYTES];
  if (!queue->grid_barrier) {
    FERRY_TRY(ferry_memory_allocate(queue->device, FERRY_MEMORY_DEVICE, sizeof zeros, NULL,
                                    &queue->grid_barrier));
    struct ferry_copy clear = {
        .to = queue->grid_barrier, .from = zeros, .size = sizeof zeros, .order = launch->order};
    FERRY_TRY(ferry_memory_copy_box(&clear, &(struct ferry_box){.rows = 1, .slices = 1}));
  }
  launch->grid_barrier = queue->grid_barrier;
  return NULL;
}

/* Sets what the runtime tells a back end about a launch. */
static ferry_status complete_launch(struct ferry_queue *queue, struct ferry_launch *launch) {
  launch->uses_host_memory |=
      rt_has(queue->device, FERRY_CAP_CPU) && ferry_device_shares_host_memory(queue->device);
  if (launch->uses_host_memory || rt_memory_had_huge_block())
    launch->flags |= FERRY_LAUNCH_HUGE_ARRAYS;
  return launch->flags & FERRY_LAUNCH_COOPERATIVE ? add_grid_barrier(queue, launch) : NULL;
}

/* Has the kernel compiled now if its shape is new, so that this time is known not to be the
 * kernel's. */
static ferry_status prepare(struct ferry_queue *queue, const struct rt_command *command) {
  const struct ferry_device *device = queue->device;
  struct ferry_kernel *kernel = command->kernel;
  const uint32_t *block = command->launch.block;
  uint64_t shape = (uint64_t)block[2] << 32 | block[1] << 16 | block[0];
  if (!device->backend->prepare || (kernel->prepared_block == shape && !ferry_trace_on()))
    return NULL;
  struct ferry_span span = {
      .device = device->info.id, .queue = queue, .start_ns = ferry_clock_ns()};
  rt_compilations++;
  ferry_status status = device->backend->prepare(device->handle, kernel->handle, &command->launch);
  rt_compilations--;
  FERRY_TRY(status);
  kernel->prepared_block = shape;
  span.end_ns = ferry_clock_ns();
  if (ferry_trace_on())
    ferry_trace_prepare(&span, kernel->name);
  return NULL;
}

static ferry_status run_operation(struct ferry_queue *queue, struct rt_command *command) {
  FERRY_TRY(ferry_device_fault(queue->device));
  if (command->kind == RT_COPY && command->foreign) {
    FERRY_TRY(rt_stream_finish(queue, true, &(bool){false}));
    return ferry_memory_copy_box(&command->copy, &command->box);
  }
  if (command->kind == RT_LAUNCH) {
    FERRY_TRY(complete_launch(queue, &command->launch));
    FERRY_TRY(prepare(queue, command));
  }
  return ferry_trace_on() ? run_traced(queue, command) : run_on_device(queue, command);
}

static void show_order_to_back_end(struct rt_command *command) {
  if (command->kind == RT_LAUNCH)
    command->launch.order = command->order;
  else if (command->kind == RT_FILL)
    command->fill.order = command->order;
  else if (command->kind == RT_WORK)
    command->work.order = command->order;
  /* One step of a copy between devices has the order of the whole copy. */
  else if (!command->copy.order)
    command->copy.order = command->order;
}

static ferry_status run(struct ferry_queue *queue, struct rt_command *command) {
  if (command->kind == RT_RECORD)
    return rt_event_run_record(queue, command->event);
  if (command->kind == RT_AWAIT)
    return rt_event_run_await(queue, command->event);
  if (command->kind == RT_CALL) {
    ferry_status status = rt_stream_finish(queue, true, &(bool){false});
    /* A host function may tell any other thread that the work before it is done. */
    if (!command->tidies)
      rt_order_waited(command->order);
    free(command->order);
    command->function(command->argument);
    return status;
  }
  show_order_to_back_end(command);
  ferry_status status = run_operation(queue, command);
  free(command->order);
  return status;
}

ferry_status rt_command_run(struct ferry_queue *queue, struct rt_command *command) {
  if (!ferry_process_enter())
    return ferry_process_abandoned();
  ferry_status status = run(queue, command);
  ferry_process_leave();
  return status;
}
