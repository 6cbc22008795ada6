#include "compiler/lanes/schedule.h"

#include <stdlib.h>
#include <string.h>

static const struct lanes_set nobody;

/* Where the node is, or would go. */
static unsigned place_in(const struct lanes_set *set, int node) {
  unsigned place = set->count;
  while (place && set->nodes[place - 1] <= node)
    place--;
  return place;
}

bool lanes_set_has(const struct lanes_set *set, int node) {
  unsigned place = place_in(set, node);
  return place < set->count && set->nodes[place] == node;
}

void lanes_set_add(struct lanes_set *set, int node) {
  if (lanes_set_has(set, node) || set->count == FERRY_COUNT(set->nodes))
    return;
  unsigned place = place_in(set, node);
  memmove(&set->nodes[place + 1], &set->nodes[place], (set->count - place) * sizeof *set->nodes);
  set->nodes[place] = node;
  set->count++;
}

int lanes_set_first(const struct lanes_set *set) {
  return set->count ? set->nodes[set->count - 1] : LANES_NONE;
}

int lanes_set_take(struct lanes_set *set) {
  return set->count ? set->nodes[--set->count] : LANES_NONE;
}

/* Returns whether `set` grew. */
static bool add_all(struct lanes_set *set, const struct lanes_set *more) {
  struct lanes_set both;
  unsigned i = 0, j = 0, before = set->count;
  both.count = 0;
  while ((i < set->count || j < more->count) && both.count < FERRY_COUNT(both.nodes)) {
    int own = i < set->count ? set->nodes[i] : LANES_NONE;
    int other = j < more->count ? more->nodes[j] : LANES_NONE;
    both.nodes[both.count++] = FERRY_MAX(own, other);
    i += own >= other;
    j += other >= own;
  }
  if (both.count > before)
    *set = both;
  return both.count > before;
}

struct lanes_exit lanes_schedule_exit(const struct lanes_schedule *schedule, int node) {
  const struct lanes_kernel *kernel = schedule->kernel;
  const struct lanes_node *from = &kernel->nodes[node];
  if (from->barrier && schedule->region)
    return (struct lanes_exit){.targets = {kernel->node_count}, .count = 1};
  struct lanes_exit exit = {.targets = {from->successors[0], from->successors[1]},
                            .count = from->successor_count};
  if (exit.count < 2)
    return exit;
  struct lanes_shape shape = lanes_shape_of(kernel, lanes_condition(from));
  bool one_gang = schedule->region || kernel->by_warps;
  if (shape.kind == LANES_UNIFORM || (one_gang && lanes_is_flat(shape) && shape.whole))
    return exit;
  exit.kind = LANES_SPLIT;
  exit.outcomes = schedule->region ? lanes_outcomes(kernel, lanes_condition(from))
                                   : LANES_ALL_TRUE | LANES_ALL_FALSE | LANES_MIXED;
  /* The masked code serves any gang, and a second copy of a large kernel takes long to compile. */
  if (schedule->region && lanes_is_large(kernel) &&
      !lanes_value_of(kernel, lanes_condition(from))->table)
    exit.outcomes = LANES_MIXED;
  for (int i = 0; i < 2; i++)
    if (!from->doomed && kernel->nodes[exit.targets[i]].doomed) {
      exit.kind = LANES_FATALLY;
      exit.fatal = i;
    }
  return exit;
}

bool lanes_schedule_may_rejoin(const struct lanes_schedule *schedule,
                               const struct lanes_set *rest) {
  bool may_lack_lanes = schedule->partial || schedule->splits;
  return may_lack_lanes && lanes_set_first(rest) == schedule->kernel->node_count;
}

bool lanes_schedule_has_others(const struct lanes_schedule *schedule, int node) {
  const struct lanes_visit *visit = &schedule->visits[node];
  if (!visit->apart)
    return false;
  return lanes_is_gang_function(schedule->kernel) ||
         lanes_set_first(visit->waiting) < schedule->kernel->node_count;
}

static bool raise_flag(bool *flag) {
  bool changed = !*flag;
  *flag = true;
  return changed;
}

/* The functions below return whether they changed the schedule. They mirror branches.c. */
static bool arrive(struct lanes_schedule *schedule, int node, const struct lanes_set *rest) {
  if (node == schedule->kernel->node_count)
    return false;
  struct lanes_visit *visit = &schedule->visits[node];
  schedule->first = FERRY_MIN(schedule->first, node);
  schedule->last = FERRY_MAX(schedule->last, node);
  if (!rest->count)
    return raise_flag(&visit->together);
  if (raise_flag(&visit->apart))
    visit->waiting = ferry_alloc(1, sizeof *visit->waiting);
  return add_all(visit->waiting, rest);
}

/* Some lane goes to `one` or `other`, so the search for the next node stops at the later. */
static bool proceed(struct lanes_schedule *schedule, const struct lanes_set *waiting, int one,
                    int other) {
  struct lanes_set rest = *waiting;
  lanes_set_add(&rest, one);
  lanes_set_add(&rest, other);
  if (rest.count > LANES_MAX_WAITING) {
    schedule->overflows = true;
    return false;
  }
  bool changed = false;
  for (int node = LANES_NONE; node != FERRY_MAX(one, other);) {
    node = lanes_set_take(&rest);
    changed |= arrive(schedule, node, &rest);
    if (lanes_set_has(waiting, node) && lanes_schedule_may_rejoin(schedule, &rest))
      changed |= raise_flag(&schedule->visits[node].together);
  }
  return changed;
}

/* After a call, some of the lanes or all of them may be missing. */
static bool return_in_part(struct lanes_schedule *schedule, int node,
                           const struct lanes_set *waiting) {
  const struct lanes_kernel *kernel = schedule->kernel;
  if (!kernel->nodes[node].calls || !schedule->region)
    return false;
  return proceed(schedule, waiting, kernel->nodes[node].successors[0], kernel->node_count);
}

/* At a pause, either the active lanes or all the others may go missing. */
static bool pause(struct lanes_schedule *schedule, int index) {
  const struct lanes_node *node = &schedule->kernel->nodes[index];
  bool pauses = node->pauses || node->calls || (schedule->splits && node->meets);
  if (!pauses || !lanes_schedule_has_others(schedule, index))
    return false;
  struct lanes_set *waiting = schedule->visits[index].waiting;
  /* In the block, no thread goes missing. But those that wait after an endless loop do run. */
  if (!schedule->region)
    return proceed(schedule, waiting, waiting->nodes[0], waiting->nodes[0]);
  int end = schedule->kernel->node_count;
  bool changed = raise_flag(&schedule->splits);
  changed |= !lanes_set_has(waiting, end);
  lanes_set_add(waiting, end);
  changed |= proceed(schedule, waiting, end, end);
  return changed;
}

static bool leave(struct lanes_schedule *schedule, int node, const struct lanes_set *waiting) {
  struct lanes_exit exit = lanes_schedule_exit(schedule, node);
  bool changed = return_in_part(schedule, node, waiting);
  if (exit.kind == LANES_SPLIT) {
    bool together = lanes_set_first(waiting) == LANES_NONE;
    if (!together || exit.outcomes & LANES_MIXED)
      changed |= proceed(schedule, waiting, exit.targets[0], exit.targets[1]);
    for (int i = 0; i < 2 && together; i++)
      if (exit.outcomes & LANES_ALL_TRUE << i)
        changed |= arrive(schedule, exit.targets[i], waiting);
    return changed;
  }
  struct lanes_set finished = {0};
  lanes_set_add(&finished, schedule->kernel->node_count);
  for (int i = 0; i < exit.count; i++) {
    if (exit.kind == LANES_FATALLY && i == exit.fatal)
      changed |= arrive(schedule, exit.targets[i], &finished);
    else
      changed |= proceed(schedule, waiting, exit.targets[i], exit.targets[i]);
  }
  return changed;
}

static struct lanes_schedule solve(struct lanes_schedule schedule) {
  int count = schedule.kernel->node_count;
  schedule.visits = ferry_alloc(count, sizeof *schedule.visits);
  schedule.first = schedule.last = schedule.start;
  struct lanes_set finished = {0};
  lanes_set_add(&finished, count);
  arrive(&schedule, schedule.start, &nobody);
  if (schedule.partial)
    arrive(&schedule, schedule.start, &finished);
  for (bool changed = true; changed && !schedule.overflows;) {
    changed = false;
    LANES_EACH_RUNNING_NODE(node, &schedule) {
      const struct lanes_visit *visit = &schedule.visits[node];
      if (visit->together)
        changed |= leave(&schedule, node, &nobody);
      if (visit->apart) {
        changed |= pause(&schedule, node);
        changed |= leave(&schedule, node, visit->waiting);
      }
    }
  }
  return schedule;
}

void lanes_schedule_free(struct lanes_schedule *schedule) {
  LANES_EACH_RUNNING_NODE(node, schedule) { free(schedule->visits[node].waiting); }
  free(schedule->visits);
}

static bool starts_partial(const struct lanes_kernel *kernel) {
  return !kernel->is_routine &&
         (lanes_is_gang_function(kernel) || kernel->threads % kernel->gang_size != 0);
}

struct lanes_schedule lanes_schedule_region(const struct lanes_kernel *kernel, int barrier) {
  struct lanes_schedule schedule = {.kernel = kernel,
                                    .region = true,
                                    .partial = starts_partial(kernel),
                                    .splits = kernel->has_vector_calls && kernel->by_warps &&
                                              !kernel->is_routine};
  if (barrier != LANES_NONE) {
    schedule.start = kernel->nodes[barrier].successors[0];
    schedule.partial = kernel->nodes[barrier].partial;
  }
  return solve(schedule);
}

struct lanes_schedule lanes_schedule_block(const struct lanes_kernel *kernel) {
  return solve((struct lanes_schedule){.kernel = kernel, .partial = starts_partial(kernel)});
}
