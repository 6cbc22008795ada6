/* Chooses how many threads run at once, and in vectors of what width. */
#include "compiler/lanes/kernel.h"

#include <stdlib.h>

/* A gang has several parts so that the CPU has independent work while results are on their way.
 * Past this many instructions for all parts, the time to compile them matters more. */
enum { PREFERRED_PARTS = 4, GANG_BUDGET = 3000 };

/* Twice as many parts may need this many registers in all. */
enum { LOW_PRESSURE = 32 };

/* With a chain of this many operations, the CPU cannot see as far as the next gang's work. */
enum { LONG_CHAIN = 32 };

/* The rough cost in instructions of one lane's share of a gather or of a call, and the iterations
 * that a loop is taken to have. */
enum { SERIAL_COST = 4, LOOP_WEIGHT = 16 };

/* In 32-bit lanes. LLVM can make code for any width on any CPU, which tests make use of. */
static unsigned native_width(const struct ferry_lowering *lowering) {
  if (lowering->lane_width)
    return lowering->lane_width;
  if (ferry_lower_has_feature(lowering, "+avx512bw") &&
      ferry_lower_has_feature(lowering, "+avx512vl"))
    return 16;
  return ferry_lower_has_feature(lowering, "+avx2") ? 8 : 4;
}

/* Older code relies on a warp's lock step wherever shared memory is volatile. */
static bool needs_whole_warps(const struct lanes_kernel *kernel) {
  for (size_t i = 0; i < kernel->value_count; i++) {
    LLVMValueRef ir = kernel->values[i].ir;
    if (lanes_is_warp_operation(ir) ||
        (LLVMIsALoadInst(ir) && LLVMGetVolatile(ir) && !lanes_is_private(ferry_pointer_of(ir))))
      return true;
  }
  return false;
}

void lanes_set_gang(struct lanes_kernel *kernel, unsigned width, unsigned parts) {
  kernel->width = width;
  kernel->parts = parts;
  kernel->gang_size = parts * width;
  kernel->gang_count = (kernel->threads + kernel->gang_size - 1) / kernel->gang_size;
}

void lanes_choose_gang(struct lanes_kernel *kernel) {
  const struct ferry_lowering *lowering = kernel->lowering;
  unsigned width = native_width(lowering), parts = PREFERRED_PARTS;
  kernel->mask_registers = width == 16;
  /* A part should not cross the end of a row. */
  unsigned row = lowering->block[0] > 1 ? lowering->block[0] : lowering->block[1];
  if (row < kernel->threads && row % 4 == 0)
    width = FERRY_MIN(width, row & -row);
  while (parts > 1 &&
         (kernel->threads % (parts * width) || kernel->value_count * parts > GANG_BUDGET))
    parts /= 2;
  /* The scheduler keeps a gang that has paused among the lanes of one warp. */
  if (kernel->has_pauses)
    parts = FERRY_MIN(parts, lowering->warp_size / width);
  kernel->whole_warps = kernel->by_warps || kernel->has_vector_calls || kernel->has_routines ||
                        needs_whole_warps(kernel);
  lanes_set_gang(kernel, width, kernel->whole_warps ? lowering->warp_size / width : parts);
}

/* For one part's threads. */
struct costs {
  double scalar, vector, gathers;
};

static bool is_scattered(const struct lanes_kernel *kernel, LLVMValueRef access) {
  LLVMValueRef pointer = ferry_pointer_of(access);
  LLVMTypeRef type = LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
  int64_t size = LLVMABISizeOfType(kernel->layout, type);
  struct lanes_shape shape = lanes_shape_of(kernel, pointer);
  if (shape.kind == LANES_VARYING)
    return !lanes_is_likely_stride(kernel, pointer, size);
  return shape.stride > 4 * size || shape.stride < -4 * size;
}

/* Whether a node is a loop in which each thread writes a row of its own, from rows that it reads.
 * If threads run one at a time, such a loop becomes vector code along the row. */
static bool is_row_loop(const struct lanes_kernel *kernel, int index) {
  const struct lanes_node *node = &kernel->nodes[index];
  bool writes = false;
  if (node->latch != index)
    return false;
  LANES_EACH_INSTRUCTION(ir, node->block) {
    bool accesses = (LLVMIsALoadInst(ir) || LLVMIsAStoreInst(ir)) && !lanes_is_ordered(ir);
    if (accesses && lanes_is_walk(kernel, ir))
      writes |= LLVMIsAStoreInst(ir) && is_scattered(kernel, ir);
    else if (accesses ? LLVMIsAStoreInst(ir) || is_scattered(kernel, ir) : !lanes_is_pure(ir))
      return false;
    /* A sum of floats cannot be reordered. */
    if (LLVMIsAPHINode(ir) && !lanes_bits(LLVMTypeOf(ir)))
      return false;
  }
  return writes;
}

static void add_costs(const struct lanes_kernel *kernel, const struct lanes_value *value,
                      bool in_row_loop, struct costs *costs) {
  LLVMValueRef ir = value->ir;
  if (LLVMIsAPHINode(ir) || LLVMIsAGetElementPtrInst(ir) || LLVMIsASExtInst(ir) ||
      LLVMIsAZExtInst(ir) || ferry_simt_op_of(ir) == FERRY_SIMT_WAIT)
    return;
  double weight = 1, idle = 1;
  for (int loop = kernel->nodes[value->node].loop; loop != LANES_NONE;
       loop = kernel->nodes[loop].outer) {
    weight *= LOOP_WEIGHT;
    /* Where the trip count comes from data, about half of the lanes wait for the others. */
    LLVMValueRef again = lanes_condition(&kernel->nodes[kernel->nodes[loop].latch]);
    if (again && LLVMIsAICmpInst(again) &&
        (lanes_shape_of(kernel, LLVMGetOperand(again, 0)).kind == LANES_VARYING ||
         lanes_shape_of(kernel, LLVMGetOperand(again, 1)).kind == LANES_VARYING))
      idle = 2;
  }
  double cost = 1;
  if (LLVMIsALoadInst(ir) || LLVMIsAStoreInst(ir)) {
    cost = is_scattered(kernel, ir) ? SERIAL_COST * kernel->width : 1;
    if (cost > 1 && !lanes_shape_of(kernel, ferry_pointer_of(ir)).local)
      costs->gathers += weight * idle * cost;
  } else if (!lanes_is_pure(ir) && !lanes_is_barrier(ir) && !LLVMIsAAllocaInst(ir)) {
    cost = SERIAL_COST * kernel->width;
    costs->scalar += weight * cost;
  }
  costs->scalar += in_row_loop ? weight * 2 : weight * kernel->width;
  costs->vector += weight * idle * cost;
}

/* The most vector registers that one part needs at once. A value is taken to live from its place
 * in the kernel's order to that of its last use. */
static int register_pressure(const struct lanes_kernel *kernel) {
  FERRY_AUTO_FREE int *changes = ferry_alloc(kernel->value_count + 1, sizeof *changes);
  for (const struct lanes_value *value = kernel->values;
       value < kernel->values + kernel->value_count; value++) {
    LLVMTypeRef type = LLVMTypeOf(value->ir);
    if (value->shape.kind != LANES_VARYING || value->table || !lanes_is_plain(type) ||
        LLVMIsAGetElementPtrInst(value->ir))
      continue;
    const struct lanes_value *last = value;
    FERRY_EACH_USE (use, value->ir) {
      const struct lanes_value *user = lanes_value_of(kernel, LLVMGetUser(use));
      /* What goes round a loop is needed to its end. */
      int latch = user <= value ? kernel->nodes[user->node].latch : LANES_NONE;
      if (latch != LANES_NONE)
        user = &kernel->values[kernel->nodes[latch].value_end - 1];
      last = FERRY_MAX(last, user);
    }
    int registers = LLVMABISizeOfType(kernel->layout, type) > 4 ? 2 : 1;
    changes[value - kernel->values] += registers;
    changes[last - kernel->values] -= registers;
  }
  int live = 0, most = 0;
  for (size_t i = 0; i < kernel->value_count; i++) {
    live += changes[i];
    most = FERRY_MAX(most, live);
  }
  return most;
}

/* Some spilling costs less than waiting for results does. */
static unsigned register_room(const struct lanes_kernel *kernel) {
  return kernel->mask_registers ? 60 : 30;
}

bool lanes_is_crowded(const struct lanes_kernel *kernel) {
  return kernel->parts > 1 && kernel->parts * register_pressure(kernel) > register_room(kernel);
}

/* The most operations on vectors of which each needs the one before, within a node. */
static unsigned longest_chain(const struct lanes_kernel *kernel) {
  FERRY_AUTO_FREE unsigned *lengths = ferry_alloc(kernel->value_count, sizeof *lengths);
  unsigned longest = 0;
  for (size_t i = 0; i < kernel->value_count; i++) {
    const struct lanes_value *value = &kernel->values[i];
    if (value->shape.kind != LANES_VARYING || LLVMIsAPHINode(value->ir))
      continue;
    for (unsigned j = 0; j < lanes_input_count(value->ir); j++) {
      const struct lanes_value *input = lanes_value_of(kernel, LLVMGetOperand(value->ir, j));
      if (input && input->node == value->node)
        lengths[i] = FERRY_MAX(lengths[i], lengths[input - kernel->values]);
    }
    lengths[i]++;
    longest = FERRY_MAX(longest, lengths[i]);
  }
  return longest;
}

static bool has_barrier_in_loop(const struct lanes_kernel *kernel, int header) {
  for (int i = header; i <= kernel->nodes[header].latch; i++)
    if (kernel->nodes[i].barrier)
      return true;
  return false;
}

/* Whether the lanes never part in a loop, and the kernel carries a result of theirs from turn to
 * turn or through a long chain. Such code waits for that result, unless many parts are in flight.
 */
static bool is_one_long_chain(const struct lanes_kernel *kernel) {
  bool carries = false;
  for (int i = 0; i < kernel->node_count; i++) {
    const struct lanes_node *node = &kernel->nodes[i];
    const struct lanes_value *first = &kernel->values[node->first_value];
    LLVMValueRef condition = lanes_condition(node);
    if (node->loop != LANES_NONE && condition &&
        lanes_shape_of(kernel, condition).kind != LANES_UNIFORM)
      return false;
    /* Between barriers the gangs take turns, and so keep the CPU busy. */
    for (; node->loop == i && LLVMIsAPHINode(first->ir); first++)
      carries |= first->shape.kind == LANES_VARYING && !has_barrier_in_loop(kernel, i);
  }
  return carries || longest_chain(kernel) >= LONG_CHAIN;
}

static bool can_double(const struct lanes_kernel *kernel, unsigned pressure) {
  unsigned parts = 2 * kernel->parts, gang_size = parts * kernel->width;
  /* Less is known about the thread ids of a gang that spans several rows. */
  bool is_one_row = kernel->lowering->block[0] == kernel->gang_size;
  return kernel->parts == PREFERRED_PARTS && !is_one_row && kernel->threads % gang_size == 0 &&
         parts * pressure <= LOW_PRESSURE && kernel->value_count * parts <= GANG_BUDGET &&
         !kernel->has_pauses && is_one_long_chain(kernel);
}

bool lanes_revise_gang(struct lanes_kernel *kernel) {
  if (kernel->whole_warps)
    return false;
  struct costs costs = {0};
  for (int node = 0; node < kernel->node_count; node++) {
    bool in_row_loop = is_row_loop(kernel, node);
    for (size_t i = kernel->nodes[node].first_value; i < kernel->nodes[node].value_end; i++)
      add_costs(kernel, &kernel->values[i], in_row_loop, &costs);
  }
  unsigned width = kernel->width, parts = kernel->parts, before = kernel->gang_size;
  unsigned pressure = register_pressure(kernel);
  while (parts > 1 && parts * pressure > register_room(kernel))
    parts /= 2;
  if (can_double(kernel, pressure))
    parts *= 2;
  /* Each lane of a gather may be a stream through memory, and caches keep few apart. */
  if (costs.gathers > costs.vector / 2) {
    parts = 1;
    width = costs.vector > 1.5 * costs.scalar ? 1 : width;
  }
  lanes_set_gang(kernel, width, parts);
  return kernel->gang_size != before;
}
