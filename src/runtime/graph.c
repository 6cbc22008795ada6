/* Runs a graph on a queue and its side queues. The steps are dealt into chains, one for each queue,
 * and events stand for the edges between chains. */
#include "runtime/queue.h"

/* The checker gets many chains because it sees no race between steps that share one. */
enum { CHAINS_ON_GPU = 8, CHAINS_WHEN_CHECKED = 64 };

struct placed_step {
  size_t chain;
  bool is_awaited; /* by a step of another chain */
  struct ferry_event *end;
};

struct run {
  const struct ferry_graph *graph;
  struct placed_step *steps;
  struct ferry_queue *queues[CHAINS_WHEN_CHECKED];
  size_t chain_count;
};

static size_t most_chains(const struct ferry_device *device) {
  if (rt_has(device, FERRY_CAP_CHECKED))
    return CHAINS_WHEN_CHECKED;
  /* One kernel keeps all cores of a CPU busy. */
  return rt_has(device, FERRY_CAP_CPU) ? 1 : CHAINS_ON_GPU;
}

/* A step goes on the chain that ends in one of its predecessors, or else starts one. */
static void deal_steps(struct run *run, size_t limit) {
  size_t last_steps[CHAINS_WHEN_CHECKED], started = 0;
  for (size_t index = 0; index < run->graph->count; index++) {
    const struct ferry_graph_step *step = &run->graph->steps[index];
    size_t chain = limit;
    for (size_t i = 0; i < step->after_count; i++) {
      size_t candidate = run->steps[step->after[i]].chain;
      if (last_steps[candidate] == step->after[i])
        chain = FERRY_MIN(chain, candidate);
    }
    if (chain == limit)
      chain = started++ % limit;
    last_steps[chain] = index;
    run->steps[index].chain = chain;
    for (size_t i = 0; i < step->after_count; i++)
      run->steps[step->after[i]].is_awaited |= run->steps[step->after[i]].chain != chain;
  }
  run->chain_count = FERRY_MIN(started, limit);
}

static ferry_status find_queues(struct run *run, struct ferry_queue *queue) {
  ferry_status status = NULL;
  run->queues[0] = queue;
  pthread_mutex_lock(&queue->lock);
  for (size_t chain = 1; chain < run->chain_count && !status; chain++) {
    if (chain <= queue->sides.count) {
      run->queues[chain] = queue->sides.items[chain - 1];
      continue;
    }
    status = ferry_queue_create(queue->device, 0, &run->queues[chain]);
    if (!status)
      FERRY_PUSH(&queue->sides, run->queues[chain]);
  }
  pthread_mutex_unlock(&queue->lock);
  return status;
}

static ferry_status add_steps(struct run *run, ferry_graph_adder *add, void *data) {
  for (size_t chain = 1; chain < run->chain_count; chain++)
    FERRY_TRY(ferry_queue_follow(run->queues[chain], run->queues[0]));
  for (size_t index = 0; index < run->graph->count; index++) {
    const struct ferry_graph_step *step = &run->graph->steps[index];
    struct placed_step *placed = &run->steps[index];
    struct ferry_queue *queue = run->queues[placed->chain];
    for (size_t i = 0; i < step->after_count; i++)
      if (run->steps[step->after[i]].chain != placed->chain)
        FERRY_TRY(ferry_queue_await(queue, run->steps[step->after[i]].end));
    FERRY_TRY(add(queue, index, data));
    if (placed->is_awaited)
      FERRY_TRY(ferry_queue_record(queue, &placed->end));
  }
  return NULL;
}

ferry_status ferry_queue_graph(struct ferry_queue *queue, const struct ferry_graph *graph,
                               ferry_graph_adder *add, void *data) {
  FERRY_AUTO_FREE struct placed_step *steps = ferry_alloc(graph->count, sizeof *steps);
  struct run run = {.graph = graph, .steps = steps};
  deal_steps(&run, most_chains(queue->device));
  FERRY_TRY(find_queues(&run, queue));
  ferry_status status = add_steps(&run, add, data);
  /* Also after a failure, so that waiting for the queue covers what was added. */
  for (size_t chain = 1; chain < run.chain_count; chain++)
    status = ferry_status_first(status, ferry_queue_follow(queue, run.queues[chain]));
  for (size_t index = 0; index < graph->count; index++)
    if (steps[index].end)
      ferry_event_release(steps[index].end);
  return status;
}
