/* What exit, fork and a signal do to a process whose kernels are still running. */
#include "runtime/queue.h"
#include "runtime/rpc/flush.h"
#include "runtime/rpc/server.h"
#include "support/clock.h"

#include <stdio.h>
#include <unistd.h>

/* At exit, work that makes no progress for this long is given up. */
enum { PATIENCE_SECONDS = 2, EXIT_POLL_US = 500 };
enum { WATCH_US = 100 * 1000 };

static _Atomic(const char *) abandoned;
static atomic_uint threads_in_calls;
static RT_THREAD_LOCAL unsigned own_calls;
atomic_uint rt_compilations;

bool ferry_process_enter(void) {
  if (abandoned)
    return false;
  if (!own_calls++)
    threads_in_calls++;
  return true;
}

void ferry_process_leave(void) {
  if (!--own_calls)
    threads_in_calls--;
}

bool rt_abandoned(void) { return abandoned; }

ferry_status ferry_process_abandoned(void) {
  return abandoned ? ferry_fail(FERRY_UNAVAILABLE, "%s", abandoned) : NULL;
}

/* --- Exit. Front doors wait for the device when they unload their programs, so this comes first.
 */

struct last_work {
  struct ferry_queue *queue;
  uint64_t position;
};
typedef FERRY_LIST(struct last_work) last_work_list;

static void collect_last_work(last_work_list *out_work) {
  for (struct ferry_device *device = rt_devices(); device; device = device->next) {
    rt_queue_list queues = rt_device_busy_queues(device);
    for (size_t i = 0; i < queues.count; i++)
      FERRY_PUSH(out_work, (struct last_work){queues.items[i], queues.items[i]->added});
    free(queues.items);
  }
}

static bool finishes(const last_work_list *work) {
  uint64_t last_done = 0, last_progress_ns = ferry_clock_ns();
  for (;;) {
    uint64_t done = 0;
    bool finished = true;
    for (size_t i = 0; i < work->count; i++) {
      finished &= rt_queue_has_finished(work->items[i].queue, work->items[i].position);
      done += FERRY_MIN(work->items[i].queue->done, work->items[i].position);
    }
    if (finished)
      return true;
    if (done != last_done || rt_compilations)
      last_progress_ns = ferry_clock_ns();
    last_done = done;
    if (ferry_clock_ns() - last_progress_ns > PATIENCE_SECONDS * UINT64_C(1000000000))
      return false;
    usleep(EXIT_POLL_US);
  }
}

static void finish_or_abandon(int exit_status, void *unused) {
  (void)exit_status, (void)unused;
  static const char reason[] = "the program is exiting, and left work on a device unfinished";
  if (abandoned)
    return;
  /* A host function or a signal handler has called exit, and what it interrupted will never end. */
  if (own_calls) {
    abandoned = reason;
    return;
  }
  last_work_list work = {0};
  collect_last_work(&work);
  if (!finishes(&work)) {
    abandoned = reason;
    fflush(stdout);
    ferry_warn("exiting while a device is still at work, after %d seconds without progress; wait "
               "for the device first if that work matters",
               PATIENCE_SECONDS);
  }
  for (size_t i = 0; i < work.count; i++)
    rt_queue_release(work.items[i].queue);
  free(work.items);
}

/* --- Output. This thread flushes it for kernels that keep no RPC server awake. */

static struct {
  _Atomic uint64_t began, ended;
  _Atomic uint32_t asleep;
  atomic_bool started;
} watch;

static void *watch_kernels(void *unused) {
  (void)unused;
  for (;;) {
    uint64_t ended = watch.ended;
    usleep(WATCH_US);
    if (watch.ended != ended)
      continue;
    watch.asleep = true;
    if (watch.began == ended)
      ferry_word_wait(&watch.asleep, true, 0);
    else
      ferry_flush_in_background();
    watch.asleep = false;
  }
  return NULL;
}

void rt_process_kernels_began(void) {
  watch.began++;
  if (watch.asleep && atomic_exchange(&watch.asleep, false))
    ferry_word_wake(&watch.asleep, 1);
  if (watch.started || atomic_exchange(&watch.started, true))
    return;
  pthread_t thread;
  ferry_status status = ferry_thread_start("ferry-output", watch_kernels, NULL, &thread);
  if (status)
    ferry_warn("%s", ferry_status_message(status));
  else
    pthread_detach(thread);
  ferry_status_free(status);
}

void rt_process_kernels_ended(void) { watch.ended++; }

/* --- Fork. The child has none of the other threads. */

static const char *why_child_cannot_go_on(void) {
  if (threads_in_calls)
    return "this process was forked while its parent was using a device; wait for the device "
           "before fork";
  for (struct ferry_device *device = rt_devices(); device; device = device->next) {
    if (device->open && !rt_has(device, FERRY_CAP_CPU))
      return "this process was forked after its parent opened a GPU, which no driver allows; fork "
             "before the first use of a GPU, or exec";
    for (size_t i = 0; i < device->busy_queues.count; i++)
      if (device->busy_queues.items[i]->done != device->busy_queues.items[i]->added)
        return "this process was forked while work was pending on a device; wait for the device "
               "before fork";
  }
  return NULL;
}

static void after_fork_in_child(void) {
  ferry_flush_after_fork();
  if (!abandoned)
    abandoned = why_child_cannot_go_on();
  if (abandoned)
    return;
  watch.started = watch.asleep = false;
  ferry_rpc_after_fork();
  for (struct ferry_device *device = rt_devices(); device; device = device->next)
    for (size_t i = 0; i < device->queues.count; i++)
      rt_queue_forget_thread(device->queues.items[i]);
}

__attribute__((constructor)) static void handle_forks(void) {
  pthread_atfork(NULL, NULL, after_fork_in_child);
}

void rt_process_handle_exit(void) { on_exit(finish_or_abandon, NULL); }
