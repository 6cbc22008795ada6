/* Atomic read-modify-write operations for NVIDIA. The code generator drops their ordering and their
 * scope, and makes a compare-and-swap loop of every one on a vector. */
#include "compiler/native/native.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { GLOBAL_SPACE = 1, SYSTEM_SCOPE = 1 };

static bool is_ordered_update(LLVMValueRef instruction) {
  return LLVMIsAAtomicRMWInst(instruction) &&
         LLVMGetOrdering(instruction) != LLVMAtomicOrderingMonotonic;
}

/* A fence keeps its ordering, so fences round the operation give it its own back. */
ferry_status ferry_native_fence_updates(LLVMModuleRef module) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  ferry_value_list updates = {0};
  ferry_values_collect(module, is_ordered_update, &updates);
  for (size_t i = 0; i < updates.count; i++) {
    LLVMValueRef update = updates.items[i];
    LLVMAtomicOrdering ordering = LLVMGetOrdering(update);
    unsigned scope = LLVMGetAtomicSyncScopeID(update);
    if (LLVMIsAtomicSingleThread(update))
      continue;
    ferry_builder_place(builder, update);
    if (ordering != LLVMAtomicOrderingAcquire)
      LLVMBuildFenceSyncScope(builder, ordering, scope, "");
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(update));
    if (ordering != LLVMAtomicOrderingRelease)
      LLVMBuildFenceSyncScope(builder, LLVMAtomicOrderingAcquire, scope, "");
    LLVMSetOrdering(update, LLVMAtomicOrderingMonotonic);
  }
  free((void *)updates.items);
  LLVMDisposeBuilder(builder);
  return NULL;
}

static bool is_update(LLVMValueRef instruction) { return LLVMIsAAtomicRMWInst(instruction); }

static unsigned sm_of(LLVMValueRef instruction) {
  const char *processor = ferry_attribute_text(ferry_function_of(instruction), "target-cpu");
  const char *number = ferry_after_prefix(processor ?: "", "sm_");
  return number ? strtoul(number, NULL, 10) : 0;
}

/* PTX's name for adding values of the update's type, or null if this GPU cannot. */
static const char *real_addition(LLVMValueRef update) {
  LLVMTypeRef type = LLVMTypeOf(update);
  bool is_pair = LLVMGetTypeKind(type) == LLVMVectorTypeKind && LLVMGetVectorSize(type) == 2;
  switch (LLVMGetTypeKind(is_pair ? LLVMGetElementType(type) : type)) {
  case LLVMHalfTypeKind:
    return is_pair ? "add.noftz.f16x2" : "add.noftz.f16";
  case LLVMBFloatTypeKind:
    if (sm_of(update) < 90)
      return NULL;
    return is_pair ? "add.noftz.bf16x2" : "add.noftz.bf16";
  case LLVMFloatTypeKind:
    return is_pair ? NULL : "add.f32";
  case LLVMDoubleTypeKind:
    return is_pair ? NULL : "add.f64";
  default:
    return NULL;
  }
}

/* PTX's name for the operation and its type, or null. The code generator makes a compare-and-swap
 * loop of the others, and that keeps its scope. */
static const char *operation_of(LLVMValueRef update, unsigned bits) {
  static const struct {
    LLVMAtomicRMWBinOp operation;
    const char *narrow, *wide;
  } names[] = {
      {LLVMAtomicRMWBinOpXchg, "exch.b32", "exch.b64"},
      {LLVMAtomicRMWBinOpAdd, "add.u32", "add.u64"},
      {LLVMAtomicRMWBinOpSub, "add.u32", "add.u64"},
      {LLVMAtomicRMWBinOpAnd, "and.b32", "and.b64"},
      {LLVMAtomicRMWBinOpOr, "or.b32", "or.b64"},
      {LLVMAtomicRMWBinOpXor, "xor.b32", "xor.b64"},
      {LLVMAtomicRMWBinOpMax, "max.s32", "max.s64"},
      {LLVMAtomicRMWBinOpMin, "min.s32", "min.s64"},
      {LLVMAtomicRMWBinOpUMax, "max.u32", "max.u64"},
      {LLVMAtomicRMWBinOpUMin, "min.u32", "min.u64"},
      {LLVMAtomicRMWBinOpUIncWrap, "inc.u32", NULL},
      {LLVMAtomicRMWBinOpUDecWrap, "dec.u32", NULL},
  };
  if (LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpFAdd)
    return real_addition(update);
  for (size_t i = 0; i < FERRY_COUNT(names) && (bits == 32 || bits == 64); i++)
    if (names[i].operation == LLVMGetAtomicRMWBinOp(update))
      return bits == 32 ? names[i].narrow : names[i].wide;
  return NULL;
}

static void spell(LLVMBuilderRef builder, LLVMValueRef update, const char *operation,
                  unsigned bits) {
  LLVMTypeRef type = LLVMTypeOf(update);
  LLVMContextRef context = LLVMGetTypeContext(type);
  LLVMTypeRef word = LLVMIntTypeInContext(context, bits);
  bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
  bool is_global = ferry_native_areas_of(LLVMGetOperand(update, 0)) == FERRY_AREA_GLOBAL;

  ferry_builder_place(builder, update);
  LLVMTypeRef address_type = LLVMPointerTypeInContext(context, is_global ? GLOBAL_SPACE : 0);
  LLVMValueRef address = LLVMBuildPointerCast(builder, LLVMGetOperand(update, 0), address_type, "");
  LLVMValueRef value = LLVMBuildCast(builder, is_pointer ? LLVMPtrToInt : LLVMBitCast,
                                     LLVMGetOperand(update, 1), word, "");
  if (LLVMGetAtomicRMWBinOp(update) == LLVMAtomicRMWBinOpSub)
    value = LLVMBuildNeg(builder, value, "");

  static const char registers[] = {[16] = 'h', [32] = 'r', [64] = 'l'};
  bool for_system = LLVMGetAtomicSyncScopeID(update) == SYSTEM_SCOPE;
  FERRY_AUTO_FREE char *text =
      ferry_format("atom.relaxed.%s%s.%s $0, [$1], $2;", for_system ? "sys" : "gpu",
                   is_global ? ".global" : "", operation);
  FERRY_AUTO_FREE char *constraints =
      ferry_format("=%c,l,%c,~{memory}", registers[bits], registers[bits]);
  LLVMTypeRef signature = ferry_call_type(word, FERRY_VALUES(address, value));
  LLVMValueRef code =
      LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints), true, false,
                       LLVMInlineAsmDialectATT, false);
  LLVMValueRef old = LLVMBuildCall2(builder, signature, code, FERRY_VALUES(address, value), "");
  ferry_replace(update,
                LLVMBuildCast(builder, is_pointer ? LLVMIntToPtr : LLVMBitCast, old, type, ""));
}

/* Lanes leave a compare-and-swap loop one by one, and the hardware may leave them apart. The source
 * has no loop here, so a warp operation without a mask that follows would miss lanes. */
static void rejoin_after(LLVMBuilderRef builder, LLVMValueRef update) {
  ferry_builder_place(builder, update);
  LLVMValueRef lanes = ferry_build_intrinsic(builder, "llvm.nvvm.activemask", NULL, NULL, NULL, 0);
  LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(update));
  ferry_build_intrinsic(builder, "llvm.nvvm.bar.warp.sync", NULL, NULL, &lanes, 1);
}

/* Writes as PTX the updates that the code generator would give too narrow a scope, or a loop. */
ferry_status ferry_native_spell_updates(LLVMModuleRef module) {
  ferry_value_list updates = {0};
  ferry_values_collect(module, is_update, &updates);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (size_t i = 0; i < updates.count; i++) {
    LLVMValueRef update = updates.items[i];
    LLVMTypeRef type = LLVMTypeOf(update);
    bool loses_scope = LLVMGetAtomicSyncScopeID(update) == SYSTEM_SCOPE &&
                       ferry_native_areas_of(LLVMGetOperand(update, 0)) != FERRY_AREA_SHARED;
    unsigned bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), type);
    const char *operation = operation_of(update, bits);
    if (!operation)
      rejoin_after(builder, update);
    else if (loses_scope || LLVMGetTypeKind(type) == LLVMVectorTypeKind)
      spell(builder, update, operation, bits);
  }
  LLVMDisposeBuilder(builder);
  free((void *)updates.items);
  return NULL;
}
