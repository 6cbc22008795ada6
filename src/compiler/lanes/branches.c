/* Takes a gang from one node to the next, as schedule.h describes. */
#include "compiler/lanes/emitter.h"

#include <stdlib.h>

static const struct lanes_set nobody;

static int end_of(const struct lanes_emitter *emitter) { return emitter->kernel->node_count; }

static LLVMValueRef mask_variable(struct lanes_emitter *emitter, int node, unsigned part) {
  LLVMValueRef *variable = &emitter->places[node].mask.at[part];
  if (!*variable)
    *variable = LLVMBuildAlloca(emitter->alloca_builder, emitter->mask_type, "");
  return *variable;
}

struct lanes_parts lanes_waiting_mask(struct lanes_emitter *emitter, int node) {
  struct lanes_parts mask = {0};
  LANES_EACH_PART(part, emitter) {
    mask.at[part] = LLVMBuildLoad2(emitter->builder, emitter->mask_type,
                                   mask_variable(emitter, node, part), "");
  }
  return mask;
}

/* `mask` is null for no lane. */
static void set_mask(struct lanes_emitter *emitter, int node, const struct lanes_parts *mask) {
  if (node != end_of(emitter))
    LANES_EACH_PART(part, emitter) {
      LLVMBuildStore(emitter->builder, mask ? mask->at[part] : LLVMConstNull(emitter->mask_type),
                     mask_variable(emitter, node, part));
    }
}

/* Phis take their values all at once, so every new value is worked out before any is stored. */
struct assignment {
  const struct lanes_value *phi;
  unsigned form;
  LLVMValueRef value;
};

struct assignments {
  struct assignment *items;
  size_t count, capacity;
};

/* `blend` is set where other lanes may already wait at the target. */
static void plan_phis(struct lanes_emitter *emitter, int target, const struct lanes_parts *blend,
                      struct assignments *plan) {
  if (target == end_of(emitter))
    return;
  LANES_EACH_PHI(ir, emitter->kernel->nodes[target].block) {
    const struct lanes_value *phi = lanes_value_of(emitter->kernel, ir);
    LLVMValueRef source = ferry_incoming_from(ir, emitter->kernel->nodes[emitter->node].block);
    LANES_EACH_FORM(form, emitter, phi) {
      LLVMValueRef value = lanes_form(emitter, source, form);
      if (blend && form >= LANES_FIRST_VECTOR)
        value = lanes_choose(emitter, blend->at[form - LANES_FIRST_VECTOR], value,
                             lanes_form(emitter, ir, form));
      FERRY_PUSH(plan, (struct assignment){phi, form, value});
    }
  }
}

static void assign(struct lanes_emitter *emitter, struct assignments *plan) {
  for (size_t i = 0; i < plan->count; i++)
    lanes_define(emitter, plan->items[i].phi, plan->items[i].form, plan->items[i].value);
  free(plan->items);
}

/* Makes the lanes in `mask` wait at `target`. */
static void send(struct lanes_emitter *emitter, const struct lanes_set *waiting, int target,
                 struct lanes_parts mask, struct assignments *plan) {
  bool joins = target != end_of(emitter) && lanes_set_has(waiting, target);
  plan_phis(emitter, target, joins ? &mask : NULL, plan);
  if (joins) {
    struct lanes_parts earlier = lanes_waiting_mask(emitter, target);
    LANES_EACH_PART(part, emitter) {
      mask.at[part] = LLVMBuildOr(emitter->builder, mask.at[part], earlier.at[part], "");
    }
  }
  set_mask(emitter, target, &mask);
}

/* Jumps to `node`, where some lane waits. The others wait in `rest`. */
static void arrive(struct lanes_emitter *emitter, int node, const struct lanes_set *rest) {
  if (node == end_of(emitter) || lanes_set_first(rest) == LANES_NONE) {
    LLVMBuildBr(emitter->builder, emitter->places[node].together);
    return;
  }
  struct lanes_set expected = *emitter->schedule.visits[node].waiting;
  for (int other; (other = lanes_set_take(&expected)) != LANES_NONE;)
    if (!lanes_set_has(rest, other))
      set_mask(emitter, other, NULL);
  LLVMBuildBr(emitter->builder, emitter->places[node].apart);
}

/* Goes to the first node where a lane waits. Some do at `one` or `other`. */
static void proceed(struct lanes_emitter *emitter, const struct lanes_set *waiting, int one,
                    int other) {
  struct lanes_set rest = *waiting;
  lanes_set_add(&rest, one);
  lanes_set_add(&rest, other);
  for (LLVMBasicBlockRef next;; LLVMPositionBuilderAtEnd(emitter->builder, next)) {
    int node = lanes_set_take(&rest);
    bool last = node == FERRY_MAX(one, other);
    bool rejoins =
        lanes_set_has(waiting, node) && lanes_schedule_may_rejoin(&emitter->schedule, &rest);
    struct lanes_parts mask = {0};
    if (!last || rejoins)
      mask = lanes_waiting_mask(emitter, node);
    if (rejoins)
      lanes_leave_if(emitter, lanes_all(emitter, &mask), true, emitter->places[node].together);
    if (last) {
      arrive(emitter, node, &rest);
      return;
    }
    next = lanes_block(emitter, "");
    lanes_leave_if(emitter, lanes_any(emitter, &mask), false, next);
    arrive(emitter, node, &rest);
    emitter->work += emitter->kernel->parts;
  }
}

/* All active lanes go to `target`. */
static void move(struct lanes_emitter *emitter, const struct lanes_set *waiting, int target) {
  struct assignments plan = {0};
  if (emitter->masked)
    send(emitter, waiting, target, emitter->mask, &plan);
  else
    plan_phis(emitter, target, NULL, &plan);
  assign(emitter, &plan);
  proceed(emitter, waiting, target, target);
}

static void split(struct lanes_emitter *emitter, const struct lanes_set *waiting,
                  const struct lanes_exit *exit, LLVMValueRef condition) {
  /* The earlier node is the next iteration or the guarded code, and the likelier way. */
  int likely = exit->targets[1] < exit->targets[0];
  unsigned left = emitter->masked ? LANES_MIXED : exit->outcomes;
  for (int i = 0; i < 2; i++) {
    int edge = likely ^ i;
    if (!(left & LANES_ALL_TRUE << edge))
      continue;
    left &= ~(LANES_ALL_TRUE << edge);
    LLVMBasicBlockRef otherwise = left ? lanes_block(emitter, "") : NULL;
    if (otherwise) {
      lanes_leave_if(emitter, lanes_unanimous(emitter, condition, edge == 0), false, otherwise);
      bool repeats = exit->targets[edge] <= emitter->node;
      if (repeats || (left == LANES_MIXED && !lanes_value_of(emitter->kernel, condition)->table))
        lanes_favour_staying(emitter); /* so that the code without masks gets the registers */
    }
    if (lanes_ends_region(emitter, edge))
      LLVMBuildStore(emitter->builder, lanes_number(emitter->i32, 0), emitter->gang_limit);
    move(emitter, &nobody, exit->targets[edge]);
    if (!otherwise)
      return;
    LLVMPositionBuilderAtEnd(emitter->builder, otherwise);
  }
  struct assignments plan = {0};
  for (int edge = 0; edge < 2; edge++) {
    int target = exit->targets[edge];
    struct lanes_parts mask = lanes_where(emitter, condition, edge == 0);
    if (!emitter->masked && lanes_fixed_mask(emitter, condition, edge == 0, &mask) &&
        !emitter->schedule.visits[emitter->node].apart &&
        emitter->kernel->nodes[target].predecessors.count == 1)
      emitter->places[target].fixed = mask;
    send(emitter, waiting, target, mask, &plan);
  }
  assign(emitter, &plan);
  proceed(emitter, waiting, exit->targets[0], exit->targets[1]);
}

/* Starts `node` with the lanes in `mask` alone. */
static void start_with(struct lanes_emitter *emitter, int node, const struct lanes_parts *mask) {
  struct lanes_set finished = {0};
  lanes_set_add(&finished, end_of(emitter));
  set_mask(emitter, node, mask);
  arrive(emitter, node, &finished);
}

void lanes_emit_partial_start(struct lanes_emitter *emitter, LLVMValueRef bits) {
  struct lanes_parts mask = lanes_bits_to_mask(emitter, bits);
  start_with(emitter, emitter->schedule.start, &mask);
}

static const struct lanes_set *waiting_now(const struct lanes_emitter *emitter) {
  return emitter->masked ? emitter->schedule.visits[emitter->node].waiting : &nobody;
}

bool lanes_has_others(const struct lanes_emitter *emitter) {
  return emitter->masked && lanes_schedule_has_others(&emitter->schedule, emitter->node);
}

void lanes_drop_active_unless(struct lanes_emitter *emitter, LLVMValueRef kept) {
  LLVMBasicBlockRef after = lanes_block(emitter, "");
  lanes_leave_if(emitter, kept, true, after);
  proceed(emitter, waiting_now(emitter), end_of(emitter), end_of(emitter));
  LLVMPositionBuilderAtEnd(emitter->builder, after);
}

void lanes_drop_others_unless(struct lanes_emitter *emitter, LLVMValueRef kept) {
  LLVMBasicBlockRef after = lanes_block(emitter, "");
  lanes_leave_if(emitter, kept, true, after);
  const struct lanes_set *waiting = waiting_now(emitter);
  for (unsigned i = 0; i < waiting->count; i++)
    set_mask(emitter, waiting->nodes[i], NULL);
  if (lanes_is_gang_function(emitter->kernel)) {
    LLVMBuildStore(emitter->builder, lanes_number(emitter->i64, 0), emitter->outer_lanes);
    LLVMBuildStore(emitter->builder, lanes_number(emitter->i64, 0), emitter->returned_lanes);
  }
  LLVMBuildBr(emitter->builder, after);
  LLVMPositionBuilderAtEnd(emitter->builder, after);
}

void lanes_go_on_with(struct lanes_emitter *emitter, LLVMValueRef bits, LLVMValueRef active) {
  LLVMBasicBlockRef with_all = lanes_block(emitter, "");
  lanes_leave_if(emitter, LLVMBuildICmp(emitter->builder, LLVMIntEQ, bits, active, ""), true,
                 with_all);
  int next = emitter->kernel->nodes[emitter->node].successors[0];
  struct lanes_parts mask = lanes_bits_to_mask(emitter, bits);
  set_mask(emitter, next, &mask);
  proceed(emitter, waiting_now(emitter), next, end_of(emitter));
  LLVMPositionBuilderAtEnd(emitter->builder, with_all);
}

void lanes_emit_exit(struct lanes_emitter *emitter) {
  struct lanes_exit exit = lanes_schedule_exit(&emitter->schedule, emitter->node);
  const struct lanes_set *waiting = waiting_now(emitter);
  LLVMValueRef condition = lanes_condition(&emitter->kernel->nodes[emitter->node]);
  if (exit.count == 0) {
    ferry_builder_trap(emitter->builder);
    return;
  }
  if (exit.kind == LANES_SPLIT) {
    split(emitter, waiting, &exit, condition);
    return;
  }
  int edge = 0;
  if (exit.count == 2) {
    LLVMBasicBlockRef otherwise = lanes_block(emitter, "");
    if (exit.kind == LANES_FATALLY) {
      struct lanes_parts mask = lanes_where(emitter, condition, exit.fatal == 0);
      lanes_leave_if(emitter, lanes_any(emitter, &mask), false, otherwise);
      struct assignments plan = {0};
      plan_phis(emitter, exit.targets[exit.fatal], NULL, &plan);
      assign(emitter, &plan);
      start_with(emitter, exit.targets[exit.fatal], &mask);
    } else {
      lanes_leave_if(emitter, lanes_scalar(emitter, condition, 0), false, otherwise);
      move(emitter, waiting, exit.targets[0]);
    }
    LLVMPositionBuilderAtEnd(emitter->builder, otherwise);
    edge = !exit.fatal;
  }
  move(emitter, waiting, exit.targets[edge]);
}
