/* The order in which a gang runs its nodes.
 *
 * While its lanes are together, a gang follows the kernel's own branches and needs no mask. When a
 * branch splits them, each group waits at its next node, and the first such node in the kernel's
 * order runs, under a mask, until all lanes wait at the same one. A loop's latch is its last node,
 * so all lanes in a loop are in the same iteration. The schedule says, for each node, where other
 * lanes may be waiting while it runs. The same facts tell which phis differ between threads.
 *
 * Where the active lanes must wait for another thread, that could be one of the gang's own. So the
 * gang pauses, and the scheduler may then split it: one fiber goes on with the active lanes, and
 * another with the rest. To each, it looks as if the lanes that it lacks had finished. */
#pragma once

#include "compiler/lanes/kernel.h"

enum { LANES_MAX_WAITING = 254 };

/* Nodes, the last first. The end is a member where some lanes have finished. */
struct lanes_set {
  uint16_t count, nodes[LANES_MAX_WAITING + 1];
};

struct lanes_visit {
  bool together, apart;      /* whether the node runs without a mask, and with one */
  struct lanes_set *waiting; /* in the second case */
};

struct lanes_schedule {
  const struct lanes_kernel *kernel;
  /* A region's schedule is for one gang and ends at barriers. The other kind treats the block as
   * one gang, from the kernel's start to its end. */
  bool region;
  int start;
  int first, last; /* the nodes that run lie between these two, inclusive */
  bool partial;    /* some lanes may be missing at the start */
  bool splits;     /* the gang may be split */
  bool overflows;  /* a set is full, so the schedule is of no use */
  struct lanes_visit *visits;
};

/* How lanes leave a node. */
struct lanes_exit {
  enum {
    LANES_AS_ONE,  /* by none, one, or either of two edges */
    LANES_SPLIT,   /* by two edges at once */
    LANES_FATALLY, /* if any lane takes edge `fatal`, the others no longer matter */
  } kind;
  int targets[2], count, fatal;
  unsigned outcomes; /* of a split: those that get code of their own when a gang is together */
};

/* A full set stays as it is. */
void lanes_set_add(struct lanes_set *set, int node);
bool lanes_set_has(const struct lanes_set *set, int node);
/* LANES_NONE if it is empty. */
int lanes_set_first(const struct lanes_set *set);
/* Removes and returns the first member. */
int lanes_set_take(struct lanes_set *set);

/* `barrier` is the node after which the region starts, or LANES_NONE. */
struct lanes_schedule lanes_schedule_region(const struct lanes_kernel *kernel, int barrier);
struct lanes_schedule lanes_schedule_block(const struct lanes_kernel *kernel);
void lanes_schedule_free(struct lanes_schedule *schedule);
struct lanes_exit lanes_schedule_exit(const struct lanes_schedule *schedule, int node);
/* Whether a gang that resumes a node, with only `rest` left, should look if it is complete. */
bool lanes_schedule_may_rejoin(const struct lanes_schedule *schedule, const struct lanes_set *rest);
/* Whether any lane that has not finished may be elsewhere while a node runs under a mask. */
bool lanes_schedule_has_others(const struct lanes_schedule *schedule, int node);

static inline bool lanes_schedule_runs(const struct lanes_schedule *schedule, int node) {
  return schedule->visits[node].together || schedule->visits[node].apart;
}

#define LANES_EACH_RUNNING_NODE(name, schedule)                                                    \
  for (int name = (schedule)->first; name <= (schedule)->last; name++)                             \
    if (lanes_schedule_runs(schedule, name))
