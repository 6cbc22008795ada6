/* Finds the warp operations in which lanes may meet from both sides of a branch. Lock step would
 * run one side after the other, so the gang may have to be split there. */
#include "compiler/lanes/schedule.h"

#include <stdlib.h>

struct search {
  const struct lanes_kernel *kernel;
  unsigned *kinds; /* by node: its warp operations that name their lanes, as bits */
  int *reached;    /* by node: the number of the last search that came here */
  int count;       /* of searches */
  FERRY_LIST(int) open;
};

static unsigned named_operations(const struct lanes_node *node) {
  unsigned kinds = 0;
  LANES_EACH_INSTRUCTION(ir, node->block) {
    if (lanes_vector_callee(ir))
      return ~0u;
    if (lanes_is_warp_operation(ir) && !lanes_converges(ir))
      kinds |= 1u << (ferry_simt_op_of(ir) - FERRY_SIMT_WARP_SYNC);
  }
  return kinds;
}

/* The kinds of operation that lanes at `start` can get to without a back edge or a barrier, leaving
 * out the nodes that have `mark` already. Nodes past `last` are not looked at. */
static unsigned reach(struct search *search, int start, int mark, int last) {
  unsigned kinds = 0;
  FERRY_PUSH(&search->open, start);
  while (search->open.count) {
    int index = search->open.items[--search->open.count];
    if (index > last || search->reached[index] == mark || search->kernel->nodes[index].barrier)
      continue;
    search->reached[index] = mark;
    kinds |= search->kinds[index];
    const struct lanes_node *node = &search->kernel->nodes[index];
    for (int i = 0; i < node->successor_count; i++)
      if (node->successors[i] > index)
        FERRY_PUSH(&search->open, node->successors[i]);
  }
  return kinds;
}

/* The first node from which the lanes of `node` and those that wait elsewhere share all their way,
 * or the last node of all. */
static int find_rejoining(const struct lanes_schedule *schedule, int node) {
  const struct lanes_kernel *kernel = schedule->kernel;
  const struct lanes_set *waiting = schedule->visits[node].waiting;
  int furthest = waiting->nodes[waiting->nodes[0] == kernel->node_count];
  for (; node < furthest && node < kernel->node_count - 1; node++)
    for (int i = 0; i < kernel->nodes[node].successor_count; i++)
      furthest = FERRY_MAX(furthest, kernel->nodes[node].successors[i]);
  return node;
}

/* Whether lanes that wait elsewhere in a loop can get to `node` in a later turn, with no barrier
 * between. Compilers give that shape to two nested loops, by making one of them. */
static bool comes_round(struct search *search, const struct lanes_set *waiting, int node) {
  const struct lanes_kernel *kernel = search->kernel;
  if (kernel->nodes[node].loop == LANES_NONE)
    return false;
  int mark = ++search->count;
  for (unsigned i = 0; i < waiting->count; i++)
    FERRY_PUSH(&search->open, waiting->nodes[i]);
  while (search->open.count) {
    int index = search->open.items[--search->open.count];
    if (index == kernel->node_count || search->reached[index] == mark ||
        kernel->nodes[index].barrier)
      continue;
    search->reached[index] = mark;
    for (int i = 0; i < kernel->nodes[index].successor_count; i++)
      FERRY_PUSH(&search->open, kernel->nodes[index].successors[i]);
  }
  return search->reached[node] == mark;
}

static bool meets_across_paths(struct search *search, const struct lanes_schedule *schedule,
                               int node) {
  /* The other side may be in a caller. */
  if (lanes_is_gang_function(search->kernel))
    return true;
  const struct lanes_set *waiting = schedule->visits[node].waiting;
  int last = find_rejoining(schedule, node), mark = ++search->count;
  reach(search, node, mark, last);
  unsigned theirs = 0;
  for (unsigned i = 0; i < waiting->count; i++)
    theirs |= reach(search, waiting->nodes[i], mark, last);
  return (theirs & search->kinds[node]) || comes_round(search, waiting, node);
}

void lanes_find_crossings(struct lanes_kernel *kernel) {
  if (!kernel->whole_warps)
    return;
  FERRY_AUTO_FREE unsigned *kinds = ferry_alloc(kernel->node_count, sizeof *kinds);
  FERRY_AUTO_FREE int *reached = ferry_alloc(kernel->node_count, sizeof *reached);
  for (int i = 0; i < kernel->node_count; i++)
    kinds[i] = named_operations(&kernel->nodes[i]);
  struct search search = {.kernel = kernel, .kinds = kinds, .reached = reached};
  for (int start = LANES_NONE; start < kernel->node_count; start++) {
    if (start != LANES_NONE && !kernel->nodes[start].barrier)
      continue;
    struct lanes_schedule schedule = lanes_schedule_region(kernel, start);
    LANES_EACH_RUNNING_NODE(node, &schedule) {
      if (kinds[node] && lanes_schedule_has_others(&schedule, node))
        kernel->nodes[node].crosses |= meets_across_paths(&search, &schedule, node);
    }
    lanes_schedule_free(&schedule);
  }
  free(search.open.items);
  lanes_find_pauses(kernel);
}
