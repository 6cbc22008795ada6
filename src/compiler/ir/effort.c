#include "compiler/ir/effort.h"

#include "compiler/ir/module.h"
#include "support/table.h"

#define CUT_LIST "ferry.cuts"

/* All in instructions, but the last. */
enum { LONG_BLOCK = 2000, CUT_LENGTH = 500, HUGE_FUNCTION = 40000, HUGE_LOOP_COUNT = 400 };

/* The instructions that a block should be cut before. Allocas must stay in the entry block. */
static void find_cuts(LLVMBasicBlockRef block, ferry_value_list *out_cuts) {
  size_t length = 0;
  out_cuts->count = 0;
  FERRY_EACH (instruction, ferry_first_after_phis(block), LLVMGetNextInstruction) {
    if (LLVMIsAAllocaInst(instruction))
      length = out_cuts->count = 0;
    else if (++length % CUT_LENGTH == 0)
      FERRY_PUSH(out_cuts, instruction);
  }
  if (length <= LONG_BLOCK)
    out_cuts->count = 0;
}

/* LLVM never joins a block to the one before it while its address is in use. */
static void cut_function(LLVMBuilderRef builder, LLVMValueRef function,
                         ferry_value_list *out_addresses) {
  ferry_value_list cuts = {0};
  FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
    find_cuts(block, &cuts);
    for (size_t i = 0; i < cuts.count; i++) {
      LLVMBasicBlockRef head = ferry_builder_split(builder, cuts.items[i]);
      LLVMBuildBr(builder, block);
      if (i > 0)
        FERRY_PUSH(out_addresses, LLVMBlockAddress(function, head));
    }
    if (cuts.count)
      FERRY_PUSH(out_addresses, LLVMBlockAddress(function, block));
  }
  free((void *)cuts.items);
}

ferry_status ferry_effort_cut_blocks(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  ferry_value_list addresses = {0};
  FERRY_EACH_FUNCTION (function, module)
    /* One whose blocks have addresses cannot be inlined. */
    if (!ferry_attribute_get(function, LLVMAttributeFunctionIndex, "alwaysinline"))
      cut_function(builder, function, &addresses);
  if (addresses.count) {
    LLVMValueRef value = LLVMConstStructInContext(context, addresses.items, addresses.count, false);
    LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(value), CUT_LIST), value);
  }
  free((void *)addresses.items);
  LLVMDisposeBuilder(builder);
  return NULL;
}

void ferry_effort_forget_cuts(LLVMModuleRef module) {
  LLVMValueRef list = LLVMGetNamedGlobal(module, CUT_LIST);
  if (list)
    LLVMDeleteGlobal(list);
}

/* Blocks are laid out nearly in order, so a branch backwards is a good sign of a loop. */
size_t ferry_count_loops(LLVMValueRef function) {
  struct ferry_table seen = {0}, headers = {0};
  FERRY_EACH (block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) {
    ferry_table_put(&seen, (void *)&block, sizeof block, block);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
      LLVMBasicBlockRef next = LLVMGetSuccessor(branch, i);
      if (ferry_table_get(&seen, (void *)&next, sizeof next))
        ferry_table_put(&headers, (void *)&next, sizeof next, next);
    }
  }
  size_t count = headers.count;
  ferry_table_free(&seen);
  ferry_table_free(&headers);
  return count;
}

static bool has_too_many_loops(LLVMValueRef function) {
  return LLVMCountBasicBlocks(function) > HUGE_LOOP_COUNT &&
         ferry_count_loops(function) > HUGE_LOOP_COUNT;
}

bool ferry_effort_is_huge(LLVMValueRef function) {
  return ferry_function_size(function) > HUGE_FUNCTION || has_too_many_loops(function);
}

bool ferry_effort_spare(LLVMValueRef function) {
  static const char *const conflicting[] = {"alwaysinline", "minsize", "optsize"};
  if (ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone"))
    return false;
  for (size_t i = 0; i < FERRY_COUNT(conflicting); i++)
    ferry_attribute_remove(function, conflicting[i]);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "noinline");
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
  return true;
}

ferry_status ferry_effort_limit_code_generator(LLVMModuleRef module) {
  /* A code generator respects the cuts even when nothing uses the addresses. */
  FERRY_TRY(ferry_effort_cut_blocks(module));
  ferry_effort_forget_cuts(module);
  bool many_loops = false, any_huge = false;
  FERRY_EACH_FUNCTION (function, module) {
    many_loops |= has_too_many_loops(function);
    any_huge |= ferry_effort_is_huge(function);
  }
  /* Loop strength reduction analyses even the functions that it then skips. */
  if (many_loops)
    ferry_llvm_configure("-disable-lsr");
  /* To split one value's live range, the register allocator would look at thousands of blocks. */
  if (any_huge)
    ferry_llvm_configure("-grow-region-complexity-budget=50");
  return NULL;
}
