/* On AVX-512, LLVM 22 folds a truncation into the masked store of its result. If the mask has one
 * lane, it then stores that lane at the width that it had before. It folds only a value with one
 * use, so this gives each a second use, which makes no code. That goes for any value, since
 * LLVM makes truncations of its own. */
#include "compiler/simt/masked_stores.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/elements.h"
#include "support/text.h"

static bool is_vector(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static void hold(LLVMBuilderRef builder, LLVMValueRef store, LLVMValueRef value) {
  value = ferry_source_of_bits(value);
  if (!LLVMIsAInstruction(value) || LLVMIsALoadInst(value) || !is_vector(value))
    return;
  LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(value));
  if (LLVMGetTypeKind(element) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(element) < 8 ||
      LLVMGetIntTypeWidth(element) > 32)
    return;
  ferry_builder_place(builder, LLVMGetNextInstruction(store));
  ferry_build_intrinsic(builder, "llvm.fake.use", NULL, NULL, &value, 1);
}

/* LLVM makes a masked store of one that writes back a part of what was loaded. */
static void hold_blended(LLVMBuilderRef builder, LLVMValueRef store) {
  LLVMValueRef blend = ferry_source_of_bits(LLVMGetOperand(store, 0));
  if (!is_vector(blend) || !(LLVMIsASelectInst(blend) || LLVMIsAShuffleVectorInst(blend)))
    return;
  unsigned first = LLVMIsASelectInst(blend) ? 1 : 0;
  for (unsigned side = 0; side < 2; side++)
    if (LLVMIsALoadInst(ferry_source_of_bits(LLVMGetOperand(blend, first + side))))
      hold(builder, store, LLVMGetOperand(blend, first + !side));
}

ferry_status ferry_hold_masked_values(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function) {
      LLVMValueRef callee = ferry_callee_of(instruction);
      if (callee && ferry_after_prefix(ferry_name_of(callee), "llvm.masked.store."))
        hold(builder, instruction, LLVMGetOperand(instruction, 0));
      else if (LLVMIsAStoreInst(instruction))
        hold_blended(builder, instruction);
    }
  LLVMDisposeBuilder(builder);
  return NULL;
}
