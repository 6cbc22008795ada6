/* Completes the va_arg of device/libc/include/stdarg.h. In a call of
 * `__ferry_va_record(&list, &record, size, fields...)`, the fields have the types that a variadic
 * call passes for that record. NVPTX gives each argument its type's own alignment and size. */
#include "compiler/lto/link.h"

#include <llvm-c/Target.h>
#include <stdlib.h>

enum { LIST, RECORD, SIZE, FIRST_FIELD };

static LLVMValueRef align_pointer(LLVMBuilderRef builder, LLVMValueRef pointer, unsigned bytes) {
  LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetBuilderContext(builder));
  LLVMValueRef mask = LLVMConstInt(word, -(uint64_t)bytes, false);
  return ferry_build_intrinsic(builder, "llvm.ptrmask", LLVMTypeOf(pointer), word,
                               FERRY_VALUES(ferry_build_offset(builder, pointer, bytes - 1), mask));
}

/* Clang spells out padding as fields wherever alignment alone would not leave it. */
static bool is_packed(LLVMTargetDataRef layout, LLVMValueRef call) {
  uint64_t size = 0;
  for (unsigned i = FIRST_FIELD; i < LLVMGetNumArgOperands(call); i++)
    size += LLVMABISizeOfType(layout, LLVMTypeOf(LLVMGetOperand(call, i)));
  return size == LLVMConstIntGetZExtValue(LLVMGetOperand(call, SIZE));
}

static void read_fields(struct ferry_device_link *link, LLVMValueRef call) {
  LLVMBuilderRef builder = link->builder;
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(link->module);
  LLVMValueRef list = LLVMGetOperand(call, LIST), record = LLVMGetOperand(call, RECORD);
  bool packed = is_packed(layout, call);
  ferry_builder_place(builder, call);
  LLVMValueRef next = LLVMBuildLoad2(builder, LLVMTypeOf(list), list, "");
  uint64_t offset = 0;
  for (unsigned i = FIRST_FIELD; i < LLVMGetNumArgOperands(call); i++) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
    unsigned alignment = LLVMABIAlignmentOfType(layout, type);
    uint64_t size = LLVMABISizeOfType(layout, type);
    next = align_pointer(builder, next, alignment);
    offset = packed ? offset : ferry_round_up(offset, alignment);
    LLVMBuildMemCpy(builder, ferry_build_offset(builder, record, (int64_t)offset), 1, next,
                    alignment, LLVMConstInt(LLVMInt64TypeInContext(link->context), size, false));
    next = ferry_build_offset(builder, next, (int64_t)size);
    offset += size;
  }
  LLVMBuildStore(builder, next, list);
  LLVMInstructionEraseFromParent(call);
}

void ferry_records_read_variadic(struct ferry_device_link *link) {
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(link->module, "__ferry_va_record"));
  for (size_t i = 0; i < calls.count; i++)
    read_fields(link, calls.items[i]);
  free((void *)calls.items);
}
