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

static FERRY_LIST(uint64_t) awaited;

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
