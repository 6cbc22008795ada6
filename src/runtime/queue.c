/* Order and asynchrony for every back end.
 *
 * A command runs on whichever thread gets to it first: the one that adds it, if that cannot make it
 * wait (or the queue is eager); one that waits for it; or the queue's own thread. Waking that
 * thread costs far more than a small kernel, and most callers wait at once. So for a while after
 * each command the thread dozes, looking for work on a timer, and adding a command wakes nobody. */
#include "runtime/queue.h"

#include "runtime/observe.h"
#include "runtime/rpc/server.h"
#include "runtime/trace/trace.h"
#include "support/clock.h"

enum { DOZE_NS = 200 * 1000, DOZES_BEFORE_SLEEP = 50 };
/* Past this many pending commands, adding one waits, as it does on a GPU's driver. */
enum { MAX_PENDING = 1 << 14 };
enum { SMALL_TRANSFER = 64 << 10 }; /* in bytes */

/* A host function may add work, but must never wait for it. */
static RT_THREAD_LOCAL unsigned commands_in_progress;
/* Of all queues: the commands that are at work, and the program's threads that wait for some. */
static atomic_uint working_commands, waiting_threads;

bool rt_queues_only_wait(void) {
  return working_commands == 1 && waiting_threads && !ferry_rpc_serving();
}

static ferry_status run_counted(struct ferry_queue *queue, struct rt_command *command) {
  bool works = command->kind != RT_AWAIT;
  working_commands += works;
  ferry_status status = rt_command_run(queue, command);
  working_commands -= works;
  return status;
}

struct ferry_device *ferry_queue_device(const struct ferry_queue *queue) { return queue->device; }

struct ferry_queue *rt_queue_retain(struct ferry_queue *queue) {
  queue->references++;
  return queue;
}

void rt_queue_release(struct ferry_queue *queue) {
  if (--queue->references)
    return;
  ferry_status_free(queue->failure);
  free(queue->busy_channels.items);
  free(queue->clock.items);
  pthread_cond_destroy(&queue->has_work);
  pthread_cond_destroy(&queue->progressed);
  pthread_mutex_destroy(&queue->lock);
  free(queue);
}

/* The functions from here to `serve` are called with the queue's lock held. */

/* Others may read a count without the lock, but only its holder writes. */
static void count_one(_Atomic uint64_t *count) {
  atomic_store_explicit(count, *count + 1, memory_order_release);
}

static void begin_running(struct ferry_queue *queue) {
  queue->running = true;
  queue->runner = pthread_self();
  pthread_mutex_unlock(&queue->lock);
}

static void end_running(struct ferry_queue *queue) {
  pthread_mutex_lock(&queue->lock);
  queue->running = false;
  if (queue->waiters)
    pthread_cond_broadcast(&queue->progressed);
  if (queue->first && queue->thread_asleep)
    pthread_cond_signal(&queue->has_work);
}

static void wait_for_progress(struct ferry_queue *queue) {
  queue->waiters++;
  pthread_cond_wait(&queue->progressed, &queue->lock);
  queue->waiters--;
}

static void run_next(struct ferry_queue *queue) {
  struct rt_command *command = queue->first;
  if (!(queue->first = command->next))
    queue->last = &queue->first;
  begin_running(queue);
  commands_in_progress++;
  ferry_status status = run_counted(queue, command);
  commands_in_progress--;
  free(command);
  end_running(queue);
  count_one(&queue->done);
  queue->failure = ferry_status_first(queue->failure, status);
}

static bool reach(struct ferry_queue *queue, uint64_t position, bool block) {
  bool program_waits = block && queue->done < position && !commands_in_progress;
  if (program_waits)
    waiting_threads++;
  while (block && queue->done < position)
    if (queue->running)
      wait_for_progress(queue);
    else
      run_next(queue);
  if (program_waits)
    waiting_threads--;
  if (queue->done < position && !queue->running)
    pthread_cond_signal(&queue->has_work);
  return queue->done >= position;
}

static void doze(struct ferry_queue *queue) {
  uint64_t until = ferry_clock_ns() + DOZE_NS;
  struct timespec moment = {(time_t)(until / 1000000000), (long)(until % 1000000000)};
  pthread_cond_timedwait(&queue->has_work, &queue->lock, &moment);
}

static void *serve(void *argument) {
  struct ferry_queue *queue = argument;
  pthread_mutex_lock(&queue->lock);
  uint64_t seen = 0;
  for (unsigned dozes = 0; !queue->closing;) {
    if (queue->added != seen)
      dozes = 0;
    seen = queue->added;
    if (queue->first && !queue->running) {
      run_next(queue);
    } else if (dozes++ < DOZES_BEFORE_SLEEP) {
      doze(queue);
    } else {
      queue->thread_asleep = true;
      pthread_cond_wait(&queue->has_work, &queue->lock);
      queue->thread_asleep = false;
    }
  }
  pthread_mutex_unlock(&queue->lock);
  return NULL;
}

/* A GPU starts such a transfer at once, and programs come to rely on that: they clear a buffer in
 * one stream and use it in another, with no event between. Doing it costs less than keeping it. */
static bool is_small_transfer(const struct ferry_queue *queue, const struct rt_command *command) {
  if (command->kind != RT_FILL && command->kind != RT_COPY)
    return false;
  /* The checker wants to see the program go on while the transfer is pending. */
  if (!rt_has(queue->device, FERRY_CAP_BITCODE) || command->foreign || command->order)
    return false;
  size_t row = command->kind == RT_FILL ? command->fill.size : command->copy.size;
  return row * command->box.rows * command->box.slices <= SMALL_TRANSFER;
}

static bool may_run_at_once(const struct ferry_queue *queue, const struct rt_command *command) {
  if (queue->first || queue->running)
    return false;
  if (queue->flags & FERRY_QUEUE_EAGER || command->kind == RT_RECORD ||
      is_small_transfer(queue, command))
    return true;
  /* A traced command is timed by waiting for it. */
  return command->native && !ferry_trace_on();
}

/* With the lock held. */
static void set_listed(struct ferry_queue *queue, bool listed) {
  struct ferry_device *device = queue->device;
  if (queue->listed == listed || queue->flags & RT_QUEUE_OF_HOST)
    return;
  queue->listed = listed;
  pthread_mutex_lock(&device->lock);
  if (listed)
    FERRY_PUSH(&device->busy_queues, queue);
  else
    RT_REMOVE(&device->busy_queues, queue);
  pthread_mutex_unlock(&device->lock);
}

void rt_queue_unlist_if_idle(struct ferry_queue *queue) {
  uint64_t added = queue->added;
  if (added != queue->added_when_visited) {
    atomic_store_explicit(&queue->added_when_visited, added, memory_order_relaxed);
    return;
  }
  pthread_mutex_lock(&queue->lock);
  if (queue->done == queue->added && !queue->running && !queue->stream_busy && !queue->failure)
    set_listed(queue, false);
  pthread_mutex_unlock(&queue->lock);
}

ferry_status rt_queue_submit(struct ferry_queue *queue, struct rt_command *command,
                             uint64_t *out_position) {
  FERRY_TRY(ferry_process_abandoned());
  pthread_mutex_lock(&queue->lock);
  /* Only ferry_device_tidy can meet a queue that another thread is destroying. */
  if (queue->destroyed) {
    pthread_mutex_unlock(&queue->lock);
    command->function(command->argument);
    return NULL;
  }
  set_listed(queue, true);
  if (queue->added - queue->done >= MAX_PENDING && !commands_in_progress)
    reach(queue, queue->added - MAX_PENDING / 2, true);
  bool at_once = may_run_at_once(queue, command);
  if (!at_once && !queue->has_thread) {
    ferry_status status = ferry_thread_start("ferry-queue", serve, queue, &queue->thread);
    /* Work is not lost without the thread: it runs when somebody waits. */
    if (status)
      ferry_warn("%s", ferry_status_message(status));
    queue->has_thread = !status;
    ferry_status_free(status);
  }
  count_one(&queue->added);
  rt_order_add(queue, command);
  if (out_position)
    *out_position = queue->added;
  ferry_status status = NULL;
  if (at_once) {
    begin_running(queue);
    bool waits_for_kernel = command->kind == RT_LAUNCH;
    if (waits_for_kernel)
      waiting_threads++;
    status = run_counted(queue, command);
    if (waits_for_kernel)
      waiting_threads--;
    end_running(queue);
    count_one(&queue->done);
  } else {
    *queue->last = rt_command_keep(command);
    queue->last = &(*queue->last)->next;
    if (queue->thread_asleep && !queue->running)
      pthread_cond_signal(&queue->has_work);
    uint64_t position = queue->added;
    if (command->order && command->kind != RT_CALL && !commands_in_progress &&
        queue->done >= queue->given_up_on && !rt_observe_queued(queue, position))
      queue->given_up_on = position;
  }
  pthread_mutex_unlock(&queue->lock);
  return status;
}

bool rt_queue_reach(struct ferry_queue *queue, uint64_t position, bool block) {
  pthread_mutex_lock(&queue->lock);
  bool reached = reach(queue, position, block);
  pthread_mutex_unlock(&queue->lock);
  return reached;
}

ferry_status rt_queue_failure(struct ferry_queue *queue) {
  pthread_mutex_lock(&queue->lock);
  ferry_status failure = ferry_status_copy(queue->failure);
  pthread_mutex_unlock(&queue->lock);
  return failure;
}

/* With the lock held: waits for or polls the back end's stream. */
static bool drain_stream(struct ferry_queue *queue, bool block) {
  if (!rt_has(queue->device, FERRY_CAP_ASYNC))
    return true;
  while (block && queue->running)
    wait_for_progress(queue);
  if (queue->running)
    return false;
  bool done;
  begin_running(queue);
  ferry_status status = rt_stream_finish(queue, block, &done);
  end_running(queue);
  queue->failure = ferry_status_first(queue->failure, status);
  return done;
}

void rt_queue_settle(struct ferry_queue *queue) {
  pthread_mutex_lock(&queue->lock);
  if (!queue->running && queue->busy_channels.count)
    drain_stream(queue, false);
  pthread_mutex_unlock(&queue->lock);
}

bool rt_queue_has_finished(struct ferry_queue *queue, uint64_t position) {
  pthread_mutex_lock(&queue->lock);
  bool finished = reach(queue, position, false) && drain_stream(queue, false);
  pthread_mutex_unlock(&queue->lock);
  return finished;
}

bool ferry_queue_is_idle(struct ferry_queue *queue) {
  return rt_queue_has_finished(queue, queue->added);
}

/* With the lock held. A kernel's call does not tell which queue it comes from, so any counts that
 * has work in hand. */
static ferry_status check_wait(const struct ferry_queue *queue) {
  bool calls = queue->running && pthread_equal(queue->runner, pthread_self());
  bool may_call = (queue->running || queue->has_kernels) && ferry_rpc_in_host_function();
  if (calls || may_call)
    return ferry_fail(FERRY_INVALID,
                      "a host function would wait for the stream that is calling it; "
                      "wait or free memory after it has returned");
  return NULL;
}

ferry_status rt_queue_check_wait(struct ferry_queue *queue) {
  pthread_mutex_lock(&queue->lock);
  ferry_status status = check_wait(queue);
  pthread_mutex_unlock(&queue->lock);
  return status;
}

static ferry_status finish(struct ferry_queue *queue, bool block, bool *out_done) {
  *out_done = true;
  FERRY_TRY(ferry_process_abandoned());
  pthread_mutex_lock(&queue->lock);
  ferry_status refusal = block ? check_wait(queue) : NULL;
  if (refusal) {
    pthread_mutex_unlock(&queue->lock);
    return refusal;
  }
  FERRY_AUTO_FREE struct ferry_order *order = rt_order_of_queue(queue);
  *out_done = reach(queue, queue->added, block) && drain_stream(queue, block);
  ferry_status status = queue->failure;
  queue->failure = NULL;
  pthread_mutex_unlock(&queue->lock);
  if (*out_done)
    rt_order_waited(order);
  return status ?: ferry_device_fault(queue->device);
}

ferry_status ferry_queue_finish(struct ferry_queue *queue) {
  bool done;
  return finish(queue, true, &done);
}

ferry_status ferry_queue_poll(struct ferry_queue *queue, bool *out_done) {
  return finish(queue, false, out_done);
}

/* A wait with a time limit then does not depend on the time of day. */
static void init_with_steady_clock(pthread_cond_t *condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(condition, &attributes);
  pthread_condattr_destroy(&attributes);
}

void rt_queue_forget_thread(struct ferry_queue *queue) {
  queue->has_thread = queue->thread_asleep = false;
  pthread_mutex_init(&queue->lock, NULL);
  init_with_steady_clock(&queue->has_work);
}

ferry_status rt_queue_open(struct ferry_device *device, unsigned flags,
                           struct ferry_queue **out_queue) {
  void *stream = NULL;
  if (rt_has(device, FERRY_CAP_ASYNC))
    FERRY_TRY(rt_device_observe(device, device->backend->stream_create(device->handle, &stream)));
  struct ferry_queue *queue = ferry_alloc(1, sizeof *queue);
  *queue = (struct ferry_queue){
      .device = device, .flags = flags, .references = 1, .stream = stream, .last = &queue->first};
  init_with_steady_clock(&queue->progressed);
  rt_queue_forget_thread(queue);
  rt_order_open(queue);
  *out_queue = queue;
  return NULL;
}

void rt_queue_close(struct ferry_queue *queue) {
  pthread_mutex_lock(&queue->lock);
  while (queue->running)
    wait_for_progress(queue);
  queue->closing = true;
  pthread_cond_signal(&queue->has_work);
  pthread_mutex_unlock(&queue->lock);
  if (queue->has_thread)
    pthread_join(queue->thread, NULL);
  if (rt_has(queue->device, FERRY_CAP_ASYNC))
    queue->device->backend->stream_destroy(queue->device->handle, queue->stream);
  rt_order_close(queue);
  rt_queue_release(queue);
}

bool ferry_queue_vendor_handles(const struct ferry_queue *queue,
                                struct ferry_vendor_handles *out_handles) {
  const struct ferry_backend *backend = queue->device->backend;
  if (backend->vendor_handles)
    backend->vendor_handles(queue->device->handle, queue->stream, out_handles);
  return backend->vendor_handles != NULL;
}

ferry_status ferry_queue_create(struct ferry_device *device, unsigned flags,
                                struct ferry_queue **out_queue) {
  FERRY_TRY(rt_device_acquire(device));
  ferry_status status = rt_queue_open(device, flags, out_queue);
  pthread_mutex_lock(&device->lock);
  if (status)
    device->users--;
  else
    FERRY_PUSH(&device->queues, *out_queue);
  pthread_mutex_unlock(&device->lock);
  return status;
}

ferry_status ferry_queue_destroy(struct ferry_queue *queue) {
  struct ferry_device *device = queue->device;
  if (rt_abandoned())
    return NULL;
  ferry_status status = ferry_queue_finish(queue);
  for (size_t i = 0; i < queue->sides.count; i++)
    status = ferry_status_first(status, ferry_queue_destroy(queue->sides.items[i]));
  free(queue->sides.items);
  pthread_mutex_lock(&queue->lock);
  queue->destroyed = true;
  reach(queue, queue->added, true);
  set_listed(queue, false);
  pthread_mutex_unlock(&queue->lock);
  pthread_mutex_lock(&device->lock);
  RT_REMOVE(&device->queues, queue);
  pthread_mutex_unlock(&device->lock);
  if (queue->grid_barrier)
    status = ferry_status_first(status, ferry_memory_free(queue->grid_barrier, NULL));
  rt_queue_close(queue);
  rt_device_release(device);
  return status;
}
