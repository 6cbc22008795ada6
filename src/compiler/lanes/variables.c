/* Turns variables that live through only a few blocks into values. LLVM's mem2reg walks most of the
 * function for each variable, so on a long kernel with many branches its time grows with the
 * square. This walks back from each load instead, and leaves the few long-lived variables to
 * mem2reg. */
#include "compiler/ir/blocks.h"
#include "compiler/lanes/emitter.h"

enum { SMALL_FUNCTION_BLOCKS = 512, MOST_LIVE_BLOCKS = 64 };

/* For the variable at hand. */
struct block_facts {
  LLVMValueRef variable; /* the rest holds only if this is the one at hand */
  LLVMValueRef last_stored, phi;
  bool is_live_in;
};

struct access {
  LLVMValueRef ir;
  size_t block;
};

typedef FERRY_LIST(struct access) access_list;

struct promotion {
  LLVMBuilderRef builder;
  struct ferry_blocks blocks;
  struct block_facts *facts; /* by block */
  LLVMValueRef variable;
  ferry_index_list live_in; /* blocks */
};

static struct block_facts *facts_of(struct promotion *promotion, size_t block) {
  struct block_facts *facts = &promotion->facts[block];
  if (facts->variable != promotion->variable)
    *facts = (struct block_facts){.variable = promotion->variable};
  return facts;
}

static void mark_live_in(struct promotion *promotion, size_t block) {
  if (!facts_of(promotion, block)->is_live_in)
    FERRY_PUSH(&promotion->live_in, block);
  facts_of(promotion, block)->is_live_in = true;
}

/* Returns false if the variable is live in too many blocks. */
static bool find_live_blocks(struct promotion *promotion, const access_list *accesses) {
  promotion->live_in.count = 0;
  for (const struct access *access = accesses->items; access < accesses->items + accesses->count;
       access++) {
    struct block_facts *facts = facts_of(promotion, access->block);
    if (LLVMIsAStoreInst(access->ir))
      facts->last_stored = access->ir;
    else if (!facts->last_stored)
      mark_live_in(promotion, access->block);
  }
  for (size_t i = 0; i < promotion->live_in.count && i <= MOST_LIVE_BLOCKS; i++) {
    const ferry_index_list *before = &promotion->blocks.predecessors[promotion->live_in.items[i]];
    for (size_t j = 0; j < before->count; j++)
      if (!facts_of(promotion, before->items[j])->last_stored)
        mark_live_in(promotion, before->items[j]);
  }
  return promotion->live_in.count <= MOST_LIVE_BLOCKS;
}

/* Every block where the variable is live gets a phi. Most are needless, which LLVM sees later. */
static void add_phis(struct promotion *promotion) {
  const struct ferry_blocks *blocks = &promotion->blocks;
  LLVMTypeRef type = LLVMGetAllocatedType(promotion->variable);
  for (size_t i = 0; i < promotion->live_in.count; i++) {
    size_t block = promotion->live_in.items[i];
    LLVMPositionBuilderBefore(promotion->builder, LLVMGetFirstInstruction(blocks->items[block]));
    facts_of(promotion, block)->phi = blocks->predecessors[block].count
                                          ? LLVMBuildPhi(promotion->builder, type, "")
                                          : LLVMGetUndef(type);
  }
  for (size_t i = 0; i < promotion->live_in.count; i++) {
    size_t block = promotion->live_in.items[i];
    for (size_t j = 0; j < blocks->predecessors[block].count; j++) {
      size_t before = blocks->predecessors[block].items[j];
      const struct block_facts *facts = facts_of(promotion, before);
      LLVMValueRef value = facts->last_stored ? LLVMGetOperand(facts->last_stored, 0) : facts->phi;
      LLVMAddIncoming(facts_of(promotion, block)->phi, &value, &blocks->items[before], 1);
    }
  }
}

static void replace_accesses(struct promotion *promotion, const access_list *accesses) {
  LLVMValueRef store = NULL;
  for (size_t i = 0; i < accesses->count; i++) {
    const struct access *access = &accesses->items[i];
    if (i == 0 || access->block != access[-1].block)
      store = NULL;
    if (LLVMIsAStoreInst(access->ir))
      store = access->ir;
    else
      LLVMReplaceAllUsesWith(access->ir, store ? LLVMGetOperand(store, 0)
                                               : facts_of(promotion, access->block)->phi);
  }
  for (size_t i = 0; i < accesses->count; i++)
    LLVMInstructionEraseFromParent(accesses->items[i].ir);
}

static bool is_plain_variable(LLVMValueRef alloca) {
  FERRY_EACH_USE (use, alloca) {
    LLVMValueRef user = LLVMGetUser(use);
    LLVMValueRef moved = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
    if (!moved || moved == alloca || LLVMGetVolatile(user) ||
        LLVMTypeOf(moved) != LLVMGetAllocatedType(alloca))
      return false;
  }
  return true;
}

void lanes_promote_variables(LLVMBuilderRef builder, LLVMValueRef function) {
  if (LLVMCountBasicBlocks(function) <= SMALL_FUNCTION_BLOCKS)
    return;
  ferry_value_list variables = {0};
  LANES_EACH_INSTRUCTION(ir, LLVMGetEntryBasicBlock(function)) {
    if (LLVMIsAAllocaInst(ir) && is_plain_variable(ir))
      FERRY_PUSH(&variables, ir);
  }
  FERRY_AUTO_FREE access_list *accesses = ferry_alloc(variables.count + 1, sizeof *accesses);
  struct ferry_table by_variable = {0};
  for (size_t i = 0; i < variables.count; i++)
    ferry_table_put(&by_variable, (void *)&variables.items[i], sizeof(LLVMValueRef), &accesses[i]);
  struct promotion promotion = {.builder = builder, .blocks = ferry_blocks_build(function)};
  for (size_t block = 0; block < promotion.blocks.count; block++) {
    LANES_EACH_INSTRUCTION(ir, promotion.blocks.items[block]) {
      LLVMValueRef pointer = ferry_pointer_of(ir);
      access_list *list = ferry_table_get(&by_variable, (void *)&pointer, sizeof pointer);
      if (list)
        FERRY_PUSH(list, (struct access){ir, block});
    }
  }

  promotion.facts = ferry_alloc(promotion.blocks.count, sizeof *promotion.facts);
  LLVMSetCurrentDebugLocation2(builder, NULL);
  for (size_t i = 0; i < variables.count; i++) {
    promotion.variable = variables.items[i];
    if (find_live_blocks(&promotion, &accesses[i])) {
      add_phis(&promotion);
      replace_accesses(&promotion, &accesses[i]);
    }
    free(accesses[i].items);
  }
  free(promotion.facts);
  free(promotion.live_in.items);
  free((void *)variables.items);
  ferry_table_free(&by_variable);
  ferry_blocks_free(&promotion.blocks);
}
