/* The operations of history.h, and which of them the host has waited for. */
#include "observers/check/history.h"
#include "observers/check/lock.h"

/* An operation runs on another thread than the one that queued it, so its stack waits here. One
 * that has been pushed out goes without. */
enum { WAITING_STACKS = 1 << 12 };
static struct waiting_stack {
  uint32_t queue;
  uint64_t position;
  const struct callers *callers;
} *waiting_stacks;

/* Under the checker's lock. The lists are by queue. */
static uint64_t operation_count, first_untold;
static FERRY_LIST(uint64_t) awaited;
static FERRY_LIST(struct waiter {
  uint64_t position;    /* of the queue's first launch that has waited through memory */
  uint64_t last_serial; /* of the operations that had begun when the last such launch ended */
}) waiters;

/* The caller holds the records' lock. */
static struct waiting_stack *slot_of(const struct ferry_order *order) {
  if (!waiting_stacks)
    waiting_stacks = ferry_alloc(WAITING_STACKS, sizeof *waiting_stacks);
  return &waiting_stacks[(order->counts[order->queue] + order->queue * 257) % WAITING_STACKS];
}

void ferry_operation_queued(const struct ferry_order *order) {
  struct waiting_stack stack = {order->queue, order->counts[order->queue], ferry_callers_here()};
  ferry_records_lock();
  *slot_of(order) = stack;
  ferry_records_unlock();
}

struct operation *ferry_operation_begin(const struct ferry_origin *origin,
                                        const struct ferry_order *order) {
  struct operation *operation = ferry_alloc(1, sizeof *operation);
  operation->references = 1;
  operation->serial = ++operation_count;
  operation->trail = ferry_trail_of(origin, NULL);
  if (!order)
    return operation;
  operation->order = order;
  operation->queue = order->queue;
  operation->position = order->counts[order->queue];
  ferry_records_lock();
  const struct waiting_stack *stack = slot_of(order);
  if (stack->queue == operation->queue && stack->position == operation->position)
    operation->trail.callers = stack->callers;
  ferry_records_unlock();
  return operation;
}

struct operation *ferry_operation_retain(struct operation *operation) {
  operation->references++;
  return operation;
}

void ferry_operation_release(struct operation *operation) {
  if (--operation->references == 0)
    free(operation);
}

void ferry_operation_end(struct operation *operation) {
  operation->order = NULL;
  ferry_operation_release(operation);
}

uint64_t ferry_operation_count(void) { return operation_count; }

void ferry_operation_has_waited(struct operation *operation) {
  operation->waits = true;
  while (waiters.count <= operation->queue)
    FERRY_PUSH(&waiters, (struct waiter){0});
  struct waiter *waiter = &waiters.items[operation->queue];
  *waiter = (struct waiter){waiter->position ?: operation->position, operation_count};
}

bool ferry_operation_follows_waiter(const struct operation *later,
                                    const struct operation *earlier) {
  for (uint32_t queue = 0; queue < waiters.count; queue++)
    if (earlier->serial <= waiters.items[queue].last_serial &&
        ferry_order_follows(later->order, queue, waiters.items[queue].position))
      return true;
  return false;
}

void ferry_history_host_told(uint64_t serial) { first_untold = FERRY_MAX(first_untold, serial); }

bool ferry_operation_may_be_known_done(const struct operation *operation) {
  return operation->serial < first_untold || ferry_operation_is_awaited(operation);
}

void ferry_history_host_waited(const struct ferry_order *order) {
  while (awaited.count < order->queue_count)
    FERRY_PUSH(&awaited, 0);
  for (size_t i = 0; i < order->queue_count; i++)
    awaited.items[i] = FERRY_MAX(awaited.items[i], order->counts[i]);
}

/* Queue 0 is the host's own. */
bool ferry_operation_is_awaited(const struct operation *operation) {
  return operation->queue == 0 || (operation->queue < awaited.count &&
                                   operation->position <= awaited.items[operation->queue]);
}
