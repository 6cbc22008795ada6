/* Numbers a kernel's blocks and instructions, and finds its loops. */
#include "compiler/lanes/kernel.h"

#include <stdlib.h>

static void *find(const struct lanes_kernel *kernel, const void *key) {
  return ferry_table_get(&kernel->index, &key, sizeof key);
}

static void remember(struct lanes_kernel *kernel, const void *key, void *value) {
  ferry_table_put(&kernel->index, &key, sizeof key, value);
}

struct lanes_value *lanes_value_of(const struct lanes_kernel *kernel, LLVMValueRef value) {
  return LLVMIsAInstruction(value) ? find(kernel, value) : NULL;
}

int lanes_node_of(const struct lanes_kernel *kernel, LLVMBasicBlockRef block) {
  return (struct lanes_node *)find(kernel, block) - kernel->nodes;
}

const struct lanes_kernel *lanes_kernel_of_callee(const struct lanes_kernel *kernel,
                                                  LLVMValueRef call) {
  const struct lanes_kernel *callee = kernel->all;
  while (callee->function != ferry_callee_of(call))
    callee++;
  return callee;
}

bool lanes_loop_contains(const struct lanes_kernel *kernel, int header, int node) {
  return node >= header && node <= kernel->nodes[header].latch;
}

LLVMValueRef lanes_condition(const struct lanes_node *node) {
  return node->successor_count == 2 ? LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block))
                                    : NULL;
}

void lanes_kernel_forget(struct lanes_kernel *kernel) {
  for (int i = 0; i < kernel->node_count; i++) {
    free(kernel->nodes[i].predecessors.items);
    free(kernel->nodes[i].live.items);
  }
  for (size_t i = 0; i < kernel->value_count; i++)
    free(kernel->values[i].table);
  free(kernel->nodes);
  free(kernel->values);
  ferry_table_free(&kernel->index);
  kernel->nodes = NULL;
  kernel->values = NULL;
  kernel->node_count = 0;
  kernel->value_count = 0;
}

typedef FERRY_LIST(LLVMBasicBlockRef) block_list;

struct visit {
  LLVMBasicBlockRef block;
  unsigned edges_left;
};

static struct visit start_visit(struct lanes_kernel *kernel, LLVMBasicBlockRef block) {
  remember(kernel, block, kernel);
  return (struct visit){block, LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block))};
}

static block_list reverse_postorder(struct lanes_kernel *kernel) {
  FERRY_LIST(struct visit) open = {0};
  block_list order = {0};
  FERRY_PUSH(&open, start_visit(kernel, LLVMGetEntryBasicBlock(kernel->function)));
  while (open.count) {
    struct visit *visit = &open.items[open.count - 1];
    if (!visit->edges_left) {
      FERRY_PUSH(&order, open.items[--open.count].block);
      continue;
    }
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(visit->block);
    LLVMBasicBlockRef next = LLVMGetSuccessor(branch, --visit->edges_left);
    if (!find(kernel, next))
      FERRY_PUSH(&open, start_visit(kernel, next));
  }
  free(open.items);
  for (size_t low = 0; low < order.count / 2; low++) {
    size_t high = order.count - 1 - low;
    LLVMBasicBlockRef block = order.items[low];
    order.items[low] = order.items[high];
    order.items[high] = block;
  }
  return order;
}

/* Returns false if the loop has a second way in. Inner loops are marked after outer ones. */
static bool mark_loop(struct lanes_kernel *kernel, int header) {
  FERRY_LIST(int) open = {0};
  FERRY_PUSH(&open, kernel->nodes[header].latch);
  bool natural = true;
  while (open.count && natural) {
    int index = open.items[--open.count];
    struct lanes_node *node = &kernel->nodes[index];
    natural = index >= header;
    if (node->loop == header)
      continue;
    node->loop = header;
    for (size_t i = 0; i < node->predecessors.count; i++)
      FERRY_PUSH(&open, node->predecessors.items[i]);
  }
  free(open.items);
  return natural;
}

static bool find_loops(struct lanes_kernel *kernel) {
  for (int i = 0; i < kernel->node_count; i++) {
    struct lanes_node *node = &kernel->nodes[i];
    for (size_t j = 0; j < node->predecessors.count; j++) {
      if (node->predecessors.items[j] < i)
        continue;
      if (node->latch != LANES_NONE)
        return false;
      node->latch = node->predecessors.items[j];
      node->outer = node->loop;
      node->loop = i;
      if (!mark_loop(kernel, i))
        return false;
    }
  }
  return true;
}

static bool make_nodes(struct lanes_kernel *kernel, const block_list *order) {
  lanes_kernel_forget(kernel);
  kernel->node_count = order->count;
  kernel->nodes = ferry_alloc(order->count, sizeof *kernel->nodes);
  for (int i = 0; i < kernel->node_count; i++) {
    kernel->nodes[i] = (struct lanes_node){
        .block = order->items[i], .loop = LANES_NONE, .outer = LANES_NONE, .latch = LANES_NONE};
    remember(kernel, order->items[i], &kernel->nodes[i]);
  }
  for (int i = 0; i < kernel->node_count; i++) {
    struct lanes_node *node = &kernel->nodes[i];
    LLVMValueRef end = LLVMGetBasicBlockTerminator(node->block);
    LLVMValueRef first = LLVMGetFirstInstruction(node->block);
    node->barrier = !kernel->by_warps && (lanes_is_barrier(first) || lanes_vector_callee(first));
    if (LLVMIsAReturnInst(end))
      node->successors[node->successor_count++] = kernel->node_count;
    for (unsigned j = 0; j < LLVMGetNumSuccessors(end); j++) {
      int successor = lanes_node_of(kernel, LLVMGetSuccessor(end, j));
      if (j == 1 && successor == node->successors[0])
        break;
      node->successors[node->successor_count++] = successor;
      FERRY_PUSH(&kernel->nodes[successor].predecessors, i);
    }
  }
  return find_loops(kernel);
}

/* Adds the nodes of a loop, with each inner loop in one piece. */
static void add_loop(const struct lanes_kernel *kernel, int header, block_list *order) {
  int last = header == LANES_NONE ? kernel->node_count - 1 : kernel->nodes[header].latch;
  for (int i = FERRY_MAX(header, 0); i <= last; i++) {
    const struct lanes_node *node = &kernel->nodes[i];
    if (node->loop == header)
      FERRY_PUSH(order, node->block);
    else if (node->loop == i && node->outer == header)
      add_loop(kernel, i, order);
  }
}

static void describe_node(struct lanes_node *node) {
  node->reaches_barrier = node->barrier;
  node->doomed = !LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(node->block));
  LANES_EACH_INSTRUCTION(ir, node->block) {
    node->meets |= lanes_is_warp_operation(ir);
    node->calls |= lanes_vector_callee(ir) && !node->barrier;
    /* Lanes that wait need the gang's others to live on. */
    if (lanes_is_barrier(ir) || lanes_is_named_barrier(ir) || lanes_vector_callee(ir) ||
        ferry_simt_op_of(ir) == FERRY_SIMT_WAIT)
      node->doomed = false;
  }
}

static void find_outcomes(struct lanes_kernel *kernel) {
  kernel->has_barriers = false;
  for (int i = 0; i < kernel->node_count; i++) {
    describe_node(&kernel->nodes[i]);
    kernel->has_barriers |= kernel->nodes[i].barrier;
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = kernel->node_count; i--;) {
      const struct lanes_node *node = &kernel->nodes[i];
      for (size_t j = 0; j < node->predecessors.count; j++) {
        struct lanes_node *before = &kernel->nodes[node->predecessors.items[j]];
        changed |= node->reaches_barrier > before->reaches_barrier || node->doomed < before->doomed;
        before->reaches_barrier |= node->reaches_barrier;
        before->doomed &= node->doomed;
      }
    }
  }
}

static void make_values(struct lanes_kernel *kernel) {
  size_t count = 0;
  for (int i = 0; i < kernel->node_count; i++) {
    LANES_EACH_INSTRUCTION(instruction, kernel->nodes[i].block) { count++; }
  }
  kernel->values = ferry_alloc(count, sizeof *kernel->values);
  for (int i = 0; i < kernel->node_count; i++) {
    kernel->nodes[i].first_value = kernel->value_count;
    LANES_EACH_INSTRUCTION(instruction, kernel->nodes[i].block) {
      struct lanes_value *value = &kernel->values[kernel->value_count++];
      *value = (struct lanes_value){.ir = instruction, .node = i};
      remember(kernel, instruction, value);
    }
    kernel->nodes[i].value_end = kernel->value_count;
  }
}

bool lanes_pauses(const struct lanes_kernel *kernel, LLVMValueRef instruction) {
  if (ferry_simt_op_of(instruction) == FERRY_SIMT_WAIT)
    return kernel->by_warps || !(lanes_waits_of(instruction) & FERRY_WAIT_AS_BLOCK);
  return kernel->by_warps && (lanes_is_barrier(instruction) || lanes_is_named_barrier(instruction));
}

void lanes_find_pauses(struct lanes_kernel *kernel) {
  kernel->has_pauses = false;
  for (struct lanes_node *node = kernel->nodes; node < kernel->nodes + kernel->node_count; node++) {
    node->pauses = node->crosses;
    for (size_t i = node->first_value; i < node->value_end; i++) {
      LLVMValueRef ir = kernel->values[i].ir;
      if (!lanes_pauses(kernel, ir))
        continue;
      node->pauses = true;
      node->after_wait |= (lanes_waits_of(ir) & FERRY_WAIT_ORDERED) != 0;
    }
    node->after_pause = node->pauses;
    kernel->has_pauses |= node->pauses;
  }
  for (bool changed = kernel->has_pauses; changed;) {
    changed = false;
    for (int i = 0; i < kernel->node_count; i++) {
      struct lanes_node *node = &kernel->nodes[i];
      for (size_t j = 0; j < node->predecessors.count && !node->barrier; j++) {
        const struct lanes_node *before = &kernel->nodes[node->predecessors.items[j]];
        changed |= before->after_pause > node->after_pause || before->after_wait > node->after_wait;
        node->after_pause |= before->after_pause;
        node->after_wait |= before->after_wait;
      }
    }
  }
}

const char *lanes_kernel_index(struct lanes_kernel *kernel) {
  lanes_kernel_forget(kernel);
  if (LLVMCountBasicBlocks(kernel->function) > LANES_MAX_NODES)
    return "it has too many branches";
  block_list order = reverse_postorder(kernel);
  bool has_simple_loops = make_nodes(kernel, &order);
  if (has_simple_loops) {
    order.count = 0;
    add_loop(kernel, LANES_NONE, &order);
    make_nodes(kernel, &order);
    find_outcomes(kernel);
    make_values(kernel);
    lanes_find_pauses(kernel);
  }
  free((void *)order.items);
  return has_simple_loops ? NULL : "it has a loop with two ways in";
}
