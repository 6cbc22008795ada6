/* Finds the code that a thread reaches by going round a barrier or a warp operation: it comes after
 * the meeting, cannot lead back to it, and can be reached without it. That tells
 * `if (c) barrier(); work();` from an early return, which is harmless. */
#include "compiler/instrument/check/pass.h"

#include <llvm-c/DebugInfo.h>

enum { MEETING_LIMIT = 64 };
enum mark { AFTER = 1 << 0, BEFORE = 1 << 1, AROUND = 1 << 2 };

struct node {
  unsigned marks;
  uint64_t follows;
};

struct cfg {
  const struct ferry_blocks *blocks;
  struct node *nodes;
};

static size_t block_of(const struct cfg *cfg, LLVMValueRef instruction) {
  return ferry_blocks_index(cfg->blocks, LLVMGetInstructionParent(instruction));
}

/* Marks all that `start` leads to, or for BEFORE all that leads to it, without passing `avoided`.
 */
static void spread(struct cfg *cfg, size_t start, enum mark mark, size_t avoided) {
  ferry_index_list pending = {0};
  FERRY_PUSH(&pending, start);
  while (pending.count) {
    size_t index = pending.items[--pending.count];
    struct node *node = &cfg->nodes[index];
    if (node->marks & mark || index == avoided)
      continue;
    node->marks |= mark;
    const ferry_index_list *next =
        mark == BEFORE ? &cfg->blocks->predecessors[index] : &cfg->blocks->successors[index];
    for (size_t i = 0; i < next->count; i++)
      FERRY_PUSH(&pending, next->items[i]);
  }
  free(pending.items);
}

static void add_meeting(struct cfg *cfg, size_t index, uint64_t bit) {
  spread(cfg, index, AFTER, SIZE_MAX);
  spread(cfg, index, BEFORE, SIZE_MAX);
  spread(cfg, 0, AROUND, index);
  for (size_t i = 0; i < cfg->blocks->count; i++) {
    cfg->nodes[i].follows |= cfg->nodes[i].marks == (AFTER | AROUND) ? bit : 0;
    cfg->nodes[i].marks = 0;
  }
}

static bool is_meeting(const struct pass *pass, LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  const struct ferry_graph_node *node = callee ? ferry_graph_node(&pass->graph, callee) : NULL;
  return LLVMIsACallInst(instruction) && !(node && node->library) &&
         ferry_graph_effects(&pass->graph, instruction) & FERRY_MEETS;
}

/* The optimiser makes one store of those that end two paths, so an early return can come to look
 * like a way round. */
static bool may_be_merged(const struct pass *pass, LLVMValueRef instruction) {
  if (pass->is_as_written)
    return false;
  if (LLVMGetSubprogram(pass->function))
    return !LLVMGetDebugLocLine(instruction);
  LLVMValueRef value = LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  return value && LLVMIsAPHINode(value) &&
         LLVMGetInstructionParent(value) == LLVMGetInstructionParent(instruction);
}

static struct flow *flow_of(struct pass *pass, LLVMValueRef instruction) {
  struct flow *flow = ferry_table_get(&pass->flows, &instruction, sizeof instruction);
  if (!flow)
    ferry_table_put(&pass->flows, &instruction, sizeof instruction,
                    flow = ferry_alloc(1, sizeof *flow));
  return flow;
}

void ferry_check_find_flows(struct pass *pass) {
  if (pass->is_library || !(ferry_graph_node(&pass->graph, pass->function)->effects & FERRY_MEETS))
    return;
  struct cfg cfg = {.blocks = &pass->loops.blocks};
  cfg.nodes = ferry_alloc(cfg.blocks->count, sizeof *cfg.nodes);
  const ferry_value_list *all = &pass->instructions;
  for (size_t i = 0, count = 0; i < all->count && count < MEETING_LIMIT; i++)
    if (is_meeting(pass, all->items[i]))
      add_meeting(&cfg, block_of(&cfg, all->items[i]),
                  flow_of(pass, all->items[i])->meeting = UINT64_C(1) << count++);
  for (size_t i = 0; i < all->count; i++) {
    uint64_t follows = cfg.nodes[block_of(&cfg, all->items[i])].follows;
    if (follows && !may_be_merged(pass, all->items[i]))
      flow_of(pass, all->items[i])->follows = follows;
  }
  free(cfg.nodes);
}
