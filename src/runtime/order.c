/* The vector clocks that tell the checker which operations are ordered (see struct ferry_order).
 *
 * Order comes from what the program asked for, never from what happened to run first. So a clock
 * changes only when a command is added and when the host waits. */
#include "runtime/queue.h"

#include <string.h>

enum { HOST = 0 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rt_clock host;
static uint32_t last_number;
static FERRY_LIST(uint32_t) free_numbers;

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
    command->order = tick(clock, queue->number);
  }
  pthread_mutex_unlock(&lock);
}

struct ferry_order *rt_order_of_queue(struct ferry_queue *queue) {
  if (queue->number == HOST)
    return NULL;
  pthread_mutex_lock(&lock);
  struct ferry_order *order = snapshot(&queue->clock, queue->number);
  pthread_mutex_unlock(&lock);
  return order;
}

void rt_order_waited(struct ferry_device *device, const struct ferry_order *order) {
  if (!order)
    return;
  pthread_mutex_lock(&lock);
  join(&host, order->counts, order->queue_count);
  FERRY_AUTO_FREE struct ferry_order *now = snapshot(&host, HOST);
  pthread_mutex_unlock(&lock);
  /* An event may outlive all other use of its device, which a reset then closes. */
  pthread_mutex_lock(&device->lock);
  if (device->open && device->backend->host_waited)
    device->backend->host_waited(device->handle, now);
  pthread_mutex_unlock(&device->lock);
}
