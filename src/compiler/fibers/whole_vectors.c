/* A GPU moves an aligned vector of 16 bytes in one piece, and CUB's scans rely on that: they
 * publish a value and its status together. A CPU promises it only for an atomic access. */
#include "compiler/fibers/whole_vectors.h"

enum { WIDEST_BYTES = 16 };

static bool needs_to_be_atomic(const struct ferry_lowering *lowering, LLVMValueRef ir) {
  if ((!LLVMIsALoadInst(ir) && !LLVMIsAStoreInst(ir)) || !LLVMGetVolatile(ir) || LLVMIsAtomic(ir) ||
      LLVMGetAlignment(ir) < WIDEST_BYTES || LLVMIsAAllocaInst(ferry_pointer_of(ir)))
    return false;
  LLVMTypeRef type = LLVMTypeOf(LLVMIsAStoreInst(ir) ? LLVMGetOperand(ir, 0) : ir);
  LLVMTypeRef element =
      LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
  LLVMTypeKind kind = LLVMGetTypeKind(element);
  return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMPointerTypeKind &&
         LLVMSizeOfTypeInBits(lowering->layout, type) == 8ull * WIDEST_BYTES;
}

static void make_atomic(struct ferry_lowering *lowering, LLVMValueRef ir) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMTypeRef bits = LLVMInt128TypeInContext(lowering->context);
  ferry_builder_place(builder, ir);
  if (LLVMIsAStoreInst(ir)) {
    LLVMSetOperand(ir, 0, LLVMBuildBitCast(builder, LLVMGetOperand(ir, 0), bits, ""));
    LLVMSetOrdering(ir, LLVMAtomicOrderingMonotonic);
    return;
  }
  LLVMValueRef load = LLVMBuildLoad2(builder, bits, ferry_pointer_of(ir), "");
  LLVMSetAlignment(load, WIDEST_BYTES);
  LLVMSetVolatile(load, true);
  LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
  ferry_replace(ir, LLVMBuildBitCast(builder, load, LLVMTypeOf(ir), ""));
}

ferry_status ferry_lower_keep_vectors_whole(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (needs_to_be_atomic(lowering, instruction))
        make_atomic(lowering, instruction);
  return NULL;
}
