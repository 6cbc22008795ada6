#include "compiler/ir/elements.h"

#include "support/alloc.h"

LLVMTypeKind ferry_element_kind(LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    type = LLVMGetElementType(type);
  return LLVMGetTypeKind(type);
}

LLVMTypeRef ferry_shaped_like(LLVMValueRef model, LLVMTypeRef element) {
  LLVMTypeRef type = LLVMTypeOf(model);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
    return element;
  return LLVMVectorType(element, LLVMGetVectorSize(type));
}

LLVMValueRef ferry_number_like(LLVMValueRef model, long long value) {
  LLVMTypeRef type = LLVMTypeOf(model);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
    return LLVMConstInt(type, value, true);
  unsigned count = LLVMGetVectorSize(type);
  FERRY_AUTO_FREE LLVMValueRef *items = ferry_alloc(count, sizeof *items);
  for (unsigned i = 0; i < count; i++)
    items[i] = LLVMConstInt(LLVMGetElementType(type), value, true);
  return LLVMConstVector(items, count);
}

LLVMValueRef ferry_source_of_bits(LLVMValueRef value) {
  while (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
    value = LLVMGetOperand(value, 0);
  return value;
}
