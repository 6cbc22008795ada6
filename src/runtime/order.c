/* The vector clocks that tell the checker which operations are ordered (see struct ferry_order).
 *
 * Order comes from what the program asked for, never from what happened to run first. So a clock
 * changes only when a command is added and when the host waits. */
#include "runtime/observe.h"
#include "runtime/queue.h"

#include <string.h>

enum { HOST = 0 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rt_clock host;
static uint32_t last_number;
static FERRY_LIST(uint32_t) free_numbers;

struct ferry_task {
  rt_clock clock;
};

/* The operations of tasks have no queue's number. Each continues a chain whose last operation it
 * follows, so that clocks grow only with the number of tasks that are unordered at one time. */
enum { CHAIN_LIMIT = 256 };
static FERRY_LIST(struct chain {
  uint32_t number;
  uint64_t count;
}) chains;
static _Thread_local struct ferry_task *current_task;

static bool is_checked(const struct ferry_queue *queue) {
  return rt_has(queue->device, FERRY_CAP_CHECKED);
}

static void extend(rt_clock *clock, size_t count) {
  while (clock->count < count)
    FERRY_PUSH(clock, 0);
}

static void join(rt_clock *clock, const uint64_t *counts, size_t count) {
  extend(clock, count);
  for (size_t i = 0; i < count; i++)
    clock->items[i] = FERRY_MAX(clock->items[i], counts[i]);
}

static struct ferry_order *snapshot(rt_clock *clock, uint32_t number) {
  extend(clock, number + 1);
  size_t size = clock->count * sizeof *clock->items;
  struct ferry_order *order = ferry_alloc(1, sizeof *order + size);
  order->queue = number;
  order->queue_count = clock->count;
  order->counts = memcpy(order + 1, clock->items, size);
  return order;
}

static struct ferry_order *tick(rt_clock *clock, uint32_t number) {
  extend(clock, number + 1);
  clock->items[number]++;
  return snapshot(clock, number);
}

static struct chain *choose_chain(rt_clock *clock) {
  extend(clock, last_number + 2);
  for (size_t i = 0; i < chains.count; i++)
    if (clock->items[chains.items[i].number] == chains.items[i].count)
      return &chains.items[i];
  /* The operation then seems to follow one that it does not, which can only hide a race. */
  static size_t shared_turns;
  if (chains.count == CHAIN_LIMIT)
    return &chains.items[shared_turns++ % CHAIN_LIMIT];
  FERRY_PUSH(&chains, (struct chain){.number = ++last_number});
  return &chains.items[chains.count - 1];
}

static struct ferry_order *tick_task(struct ferry_task *task) {
  struct chain *chain = choose_chain(&task->clock);
  task->clock.items[chain->number] = ++chain->count;
  return snapshot(&task->clock, chain->number);
}

void rt_order_open(struct ferry_queue *queue) {
  if (!is_checked(queue) || queue->flags & RT_QUEUE_OF_HOST)
    return;
  pthread_mutex_lock(&lock);
  if (free_numbers.count)
    queue->number = free_numbers.items[--free_numbers.count];
  else
    queue->number = ++last_number;
  pthread_mutex_unlock(&lock);
}

/* The host has waited for the queue, so the next one with its number learns the count from there.
 */
void rt_order_close(struct ferry_queue *queue) {
  if (queue->number == HOST)
    return;
  pthread_mutex_lock(&lock);
  FERRY_PUSH(&free_numbers, queue->number);
  pthread_mutex_unlock(&lock);
}

void rt_order_add(struct ferry_queue *queue, struct rt_command *command) {
  if (!is_checked(queue))
    return;
  pthread_mutex_lock(&lock);
  rt_clock *clock = queue->number == HOST ? &host : &queue->clock;
  join(clock, host.items, host.count);
  if (command->kind == RT_RECORD) {
    command->event->order = snapshot(clock, queue->number);
  } else if (command->kind == RT_AWAIT) {
    const struct ferry_order *awaited = command->event->order;
    if (awaited)
      join(clock, awaited->counts, awaited->queue_count);
  } else if (command->kind == RT_CALL) {
    command->order = snapshot(clock, queue->number);
  } else {
    command->order = current_task ? tick_task(current_task) : tick(clock, queue->number);
  }
  pthread_mutex_unlock(&lock);
  if (command->order && command->kind != RT_CALL && ferry_process_observer())
    ferry_process_observer()->queued(command->order);
}

struct ferry_order *rt_order_of_queue(struct ferry_queue *queue) {
  if (queue->number == HOST)
    return NULL;
  pthread_mutex_lock(&lock);
  struct ferry_order *order = snapshot(&queue->clock, queue->number);
  pthread_mutex_unlock(&lock);
  return order;
}

/* Unlocks. */
static void announce_host(void) {
  FERRY_AUTO_FREE struct ferry_order *now = snapshot(&host, HOST);
  pthread_mutex_unlock(&lock);
  if (ferry_process_observer())
    ferry_process_observer()->waited(now);
}

void rt_order_waited(const struct ferry_order *order) {
  if (!order)
    return;
  pthread_mutex_lock(&lock);
  join(&host, order->counts, order->queue_count);
  announce_host();
}

struct ferry_task *ferry_process_task_create(void) {
  return ferry_alloc(1, sizeof(struct ferry_task));
}

void ferry_process_task_destroy(struct ferry_task *task) {
  free(task->clock.items);
  free(task);
}

void ferry_process_task_follow(struct ferry_task *task, const struct ferry_task *other) {
  const rt_clock *from = other ? &other->clock : &host;
  pthread_mutex_lock(&lock);
  join(task ? &task->clock : &host, from->items, from->count);
  if (!task && from->count)
    announce_host();
  else
    pthread_mutex_unlock(&lock);
}

void ferry_process_task_enter(struct ferry_task *task) { current_task = task; }
