/* In OpenMP, clang takes a local variable that other threads may see from __kmpc_alloc_shared. That
 * aligns to 16 bytes, whatever the variable asks for. This takes more, and aligns within it. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"
#include "support/text.h"

#include <stdlib.h>

enum { GIVEN_ALIGNMENT = 16 };

/* 0 if the instruction is no note from the plugin. */
static uint64_t noted_alignment(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  if (!callee || !ferry_after_prefix(ferry_name_of(callee), "llvm.var.annotation"))
    return 0;
  LLVMValueRef text = LLVMGetInitializer(LLVMGetOperand(instruction, 1));
  const char *digits =
      ferry_after_prefix(LLVMGetAsString(text, &(size_t){0}), FERRY_ALIGNMENT_NOTE);
  return digits ? strtoull(digits, NULL, 10) : 0;
}

/* The most that an instruction assumes of the addresses that it uses. */
static uint64_t assumed_alignment(LLVMValueRef instruction) {
  if (noted_alignment(instruction))
    return noted_alignment(instruction);
  if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
    return LLVMGetAlignment(instruction);
  uint64_t most = 0;
  for (unsigned i = 0; LLVMIsACallInst(instruction) && i < LLVMGetNumArgOperands(instruction);
       i++) {
    LLVMAttributeRef alignment = ferry_attribute_get(instruction, i + 1, "align");
    if (alignment)
      most = FERRY_MAX(most, LLVMGetEnumAttributeValue(alignment));
  }
  return most;
}

/* The IR does not give the variable's alignment. It shows where the variable is used, or else it
 * divides the size and shows somewhere in the file, so that it is at most `file_most`. */
static uint64_t needed_alignment(LLVMValueRef allocation, uint64_t file_most) {
  LLVMValueRef size = LLVMGetOperand(allocation, 0);
  uint64_t bytes = LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 0;
  uint64_t needed = bytes ? FERRY_MIN(bytes & -bytes, file_most) : file_most;
  FERRY_EACH_USE (use, allocation)
    needed = FERRY_MAX(needed, assumed_alignment(LLVMGetUser(use)));
  return needed;
}

static void realign(LLVMBuilderRef builder, LLVMValueRef allocation, uint64_t alignment) {
  LLVMModuleRef module = LLVMGetGlobalParent(ferry_function_of(allocation));
  LLVMValueRef release = LLVMGetNamedFunction(module, "__kmpc_free_shared");
  LLVMTypeRef word = LLVMTypeOf(LLVMGetOperand(allocation, 0));
  ferry_builder_place(builder, allocation);
  LLVMValueRef size = LLVMBuildAdd(builder, LLVMGetOperand(allocation, 0),
                                   LLVMConstInt(word, alignment, false), "");
  LLVMValueRef larger = LLVMInstructionClone(allocation);
  LLVMSetOperand(larger, 0, size);
  ferry_attribute_remove_at(larger, LLVMAttributeReturnIndex, "align");
  LLVMInsertIntoBuilder(builder, larger);
  FERRY_EACH_USE (use, allocation) {
    LLVMValueRef user = LLVMGetUser(use);
    if (release && ferry_callee_of(user) == release) {
      LLVMSetOperand(user, 0, larger);
      LLVMSetOperand(user, 1, size);
    }
  }
  LLVMValueRef negated = LLVMBuildNeg(builder, LLVMBuildPtrToInt(builder, larger, word, ""), "");
  LLVMValueRef skipped =
      LLVMBuildAnd(builder, negated, LLVMConstInt(word, alignment - 1, false), "");
  LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(module));
  ferry_replace(allocation, LLVMBuildGEP2(builder, byte, larger, &skipped, 1, ""));
}

static void realign_all(LLVMModuleRef module) {
  ferry_value_list allocations =
      ferry_calls_of(LLVMGetNamedFunction(module, "__kmpc_alloc_shared"));
  if (!allocations.count)
    return;
  uint64_t file_most = 0;
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      file_most = FERRY_MAX(file_most, assumed_alignment(instruction));

  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (size_t i = 0; i < allocations.count; i++) {
    uint64_t alignment = needed_alignment(allocations.items[i], file_most);
    if (alignment > GIVEN_ALIGNMENT)
      realign(builder, allocations.items[i], alignment);
  }
  LLVMDisposeBuilder(builder);
  free((void *)allocations.items);
}

ferry_status ferry_fix_shared_alignment(LLVMModuleRef module) {
  realign_all(module);
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (noted_alignment(instruction))
        LLVMInstructionEraseFromParent(instruction);
  return NULL;
}
