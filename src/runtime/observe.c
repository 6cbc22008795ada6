/* Under the checker the program goes on only when the operation that it has queued is done.
 * Operations then run in the order in which they were queued, so reports are the same in each run.
 * And the checker knows which memory an operation has used before the host can touch that.
 *
 * An operation may be waiting for what the program does next, so this wait must be able to give up.
 */
#include "runtime/observe.h"

#include "runtime/queue.h"

#include <time.h>

/* In ticks: how long an operation may take to start, and to end. */
enum { TICK_NS = 1000 * 1000, START_LIMIT = 250, END_LIMIT = 30 * 1000 };

const struct ferry_host_observer *ferry_process_observer(void) {
  const struct ferry_observer *observer = ferry_observer();
  return observer ? observer->host : NULL;
}

static void wait_for_tick(struct ferry_queue *queue) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += TICK_NS;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  queue->waiters++;
  pthread_cond_clockwait(&queue->progressed, &queue->lock, CLOCK_MONOTONIC, &until);
  queue->waiters--;
}

bool rt_observe_queued(struct ferry_queue *queue, uint64_t position) {
  const struct ferry_host_observer *observer = ferry_process_observer();
  if (!observer)
    return false;
  pthread_cond_signal(&queue->has_work);
  for (unsigned ticks = 0, idle_ticks = 0; queue->done < position; ticks++) {
    enum ferry_activity activity = observer->activity();
    idle_ticks = activity == FERRY_IDLE ? idle_ticks + 1 : 0;
    if (activity == FERRY_STALLED || idle_ticks > START_LIMIT || ticks > END_LIMIT)
      return false;
    wait_for_tick(queue);
  }
  return true;
}
