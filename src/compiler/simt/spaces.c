/* Moves everything into address space 0, and marks the shared variables.
 *
 * A value's type cannot change in place. So each instruction that gives a pointer in another space
 * gets a twin in space 0, and is replaced by a cast of the twin. Those casts cancel against the
 * ones that its users make.
 *
 * Shared and private pointers may be held in 32 bits. Here those are the low bits of the address,
 * and the rest comes from an address nearby. */
#include "compiler/simt/lowering.h"
#include "support/text.h"

#include <stdlib.h>

enum { DYNAMIC_ALIGNMENT = 64 };

static bool is_narrow(const struct ferry_lowering *lowering, LLVMValueRef value) {
  return ferry_value_space(value) &&
         LLVMPointerSizeForAS(lowering->gpu_layout, ferry_value_space(value)) == 4;
}

/* Whether the GPU and the host lay the type out alike. */
static bool same_layout(const struct ferry_lowering *lowering, LLVMTypeRef type) {
  if (!LLVMTypeIsSized(type))
    return true;
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return same_layout(lowering, LLVMGetElementType(type));
  unsigned fields =
      LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : 0;
  for (unsigned i = 0; i < fields; i++)
    if (LLVMOffsetOfElement(lowering->gpu_layout, type, i) !=
            LLVMOffsetOfElement(lowering->layout, type, i) ||
        !same_layout(lowering, LLVMStructGetTypeAtIndex(type, i)))
      return false;
  return LLVMABISizeOfType(lowering->gpu_layout, type) == LLVMABISizeOfType(lowering->layout, type);
}

static LLVMValueRef new_shared(struct ferry_lowering *lowering, LLVMTypeRef type, const char *name,
                               unsigned alignment) {
  LLVMValueRef variable = LLVMAddGlobal(lowering->module, type, name);
  LLVMSetSection(variable, FERRY_SHARED_SECTION);
  LLVMSetAlignment(variable, alignment);
  return variable;
}

static void copy_debug_information(LLVMValueRef to, LLVMValueRef from) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
  for (unsigned i = 0; i < count; i++)
    if (LLVMValueMetadataEntriesGetKind(entries, i) == ferry_metadata_kind(from, "dbg"))
      LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                            LLVMValueMetadataEntriesGetMetadata(entries, i));
  LLVMDisposeValueMetadataEntries(entries);
}

static ferry_status move_variable(struct ferry_lowering *lowering, LLVMValueRef variable) {
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  FERRY_AUTO_FREE char *name = ferry_strdup(ferry_name_of(variable));
  LLVMValueRef initial = LLVMGetInitializer(variable);
  if (initial && !LLVMIsNull(initial) && !LLVMIsUndef(initial) && !same_layout(lowering, type))
    return ferry_fail(FERRY_UNSUPPORTED,
                      "the initial value of %s has 32-bit pointers, which the virtual GPU does "
                      "not support there; use generic pointers",
                      name);
  if (!ferry_simt_is_shared(variable))
    LLVMSetSection(variable, "");
  if (!ferry_value_space(variable))
    return NULL;

  /* Where none is stated, the optimiser has counted on the one that a code generator would give. */
  unsigned alignment = LLVMGetAlignment(variable);
  if (!alignment && LLVMTypeIsSized(type))
    alignment = LLVMPreferredAlignmentOfGlobal(lowering->gpu_layout, variable);
  ferry_rename(variable, "");
  LLVMValueRef moved;
  if (ferry_value_space(variable) != FERRY_SHARED_SPACE) {
    moved = LLVMAddGlobal(lowering->module, type, name);
    LLVMSetAlignment(moved, alignment);
    LLVMSetInitializer(moved, initial);
    LLVMSetLinkage(moved, LLVMGetLinkage(variable));
    LLVMSetGlobalConstant(moved, LLVMIsGlobalConstant(variable));
    LLVMSetExternallyInitialized(moved, LLVMIsExternallyInitialized(variable));
    LLVMSetUnnamedAddress(moved, LLVMGetUnnamedAddress(variable));
    copy_debug_information(moved, variable);
  } else if (initial) {
    moved = new_shared(lowering, type, name, alignment);
    if (lowering->observer)
      copy_debug_information(moved, variable);
  } else if (!(moved = LLVMGetNamedGlobal(lowering->module, FERRY_DYNAMIC_SHARED))) {
    moved = new_shared(lowering, LLVMArrayType2(lowering->i8, 0), FERRY_DYNAMIC_SHARED,
                       DYNAMIC_ALIGNMENT);
  }
  LLVMReplaceAllUsesWith(variable, LLVMConstAddrSpaceCast(moved, LLVMTypeOf(variable)));
  LLVMDeleteGlobal(variable);
  return NULL;
}

static LLVMValueRef widen(struct ferry_lowering *lowering, LLVMValueRef integer, unsigned space) {
  LLVMBuilderRef builder = lowering->builder;
  LLVMValueRef nearby =
      space == FERRY_SHARED_SPACE
          ? ferry_simt_call(builder, FERRY_SIMT_SHARED_BASE, NULL)
          : ferry_build_intrinsic(builder, "llvm.stacksave", lowering->pointer, NULL, NULL, 0);
  LLVMValueRef start = LLVMBuildPtrToInt(builder, nearby, lowering->i64, "");
  LLVMValueRef distance =
      LLVMBuildSub(builder, LLVMBuildIntCast2(builder, integer, lowering->i32, false, ""),
                   LLVMBuildTrunc(builder, start, lowering->i32, ""), "");
  distance = LLVMBuildSExt(builder, distance, lowering->i64, "");
  /* This form shows the lane tier that no other core can reach the memory. */
  if (space == FERRY_SHARED_SPACE && !lowering->observer)
    return LLVMBuildGEP2(builder, lowering->i8, nearby, &distance, 1, "");
  LLVMValueRef address = LLVMBuildAdd(builder, start, distance, "");
  return LLVMBuildIntToPtr(builder, address, lowering->pointer, "");
}

/* The address that a GEP gives under the GPU's data layout. */
static LLVMValueRef step_in_bytes(struct ferry_lowering *lowering, LLVMValueRef gep,
                                  LLVMValueRef address) {
  LLVMBuilderRef builder = lowering->builder;
  for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    int64_t field = 0, scale = ferry_index_scale(lowering->gpu_layout, gep, i, &field);
    address =
        scale ? LLVMBuildGEP2(builder, LLVMArrayType2(lowering->i8, scale), address, &index, 1, "")
              : ferry_build_offset(builder, address, field);
  }
  return address;
}

static LLVMValueRef flat(struct ferry_lowering *lowering, LLVMValueRef value);

/* For an instruction or a constant expression. */
static LLVMValueRef flat_gep(struct ferry_lowering *lowering, LLVMValueRef gep) {
  LLVMValueRef base = flat(lowering, LLVMGetOperand(gep, 0));
  LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
  if (!same_layout(lowering, type))
    return step_in_bytes(lowering, gep, base);
  unsigned count = LLVMGetNumOperands(gep) - 1;
  FERRY_AUTO_FREE LLVMValueRef *indices = ferry_alloc(count + 1, sizeof *indices);
  for (unsigned i = 0; i < count; i++)
    indices[i] = LLVMGetOperand(gep, i + 1);
  /* A promise about 32-bit wrapping says nothing of 64 bits. */
  LLVMGEPNoWrapFlags flags = LLVMGEPGetNoWrapFlags(gep);
  if (is_narrow(lowering, gep))
    flags &= ~LLVMGEPFlagNUW;
  return LLVMBuildGEPWithNoWrapFlags(lowering->builder, type, base, indices, count, "", flags);
}

/* `value` in space 0. Any cast goes where the builder is. */
static LLVMValueRef flat(struct ferry_lowering *lowering, LLVMValueRef value) {
  LLVMOpcode opcode = LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : 0;
  if (opcode == LLVMAddrSpaceCast)
    return flat(lowering, LLVMGetOperand(value, 0));
  if (opcode == LLVMIntToPtr && ferry_value_space(value) == FERRY_SHARED_SPACE)
    return widen(lowering, LLVMGetOperand(value, 0), FERRY_SHARED_SPACE);
  if (opcode == LLVMGetElementPtr && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
    return flat_gep(lowering, value);
  if (!ferry_value_space(value))
    return value;
  if (LLVMIsAConstantPointerNull(value))
    return LLVMConstNull(lowering->pointer);
  if (LLVMIsAAddrSpaceCastInst(value) && !ferry_value_space(LLVMGetOperand(value, 0)))
    return LLVMGetOperand(value, 0);
  return LLVMBuildAddrSpaceCast(lowering->builder, value, lowering->pointer, "");
}

static void flatten_operand(struct ferry_lowering *lowering, LLVMValueRef user, unsigned index) {
  LLVMSetOperand(user, index, flat(lowering, LLVMGetOperand(user, index)));
}

static LLVMValueRef flat_phi(struct ferry_lowering *lowering, LLVMValueRef phi) {
  LLVMValueRef twin = LLVMBuildPhi(lowering->builder, lowering->pointer, "");
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
    unsigned first = ferry_incoming_index(phi, block);
    LLVMPositionBuilderBefore(lowering->builder, LLVMGetBasicBlockTerminator(block));
    LLVMValueRef value = first < i ? LLVMGetIncomingValue(twin, first)
                                   : flat(lowering, LLVMGetIncomingValue(phi, i));
    LLVMAddIncoming(twin, &value, &block, 1);
  }
  LLVMPositionBuilderBefore(lowering->builder,
                            ferry_first_after_phis(LLVMGetInstructionParent(phi)));
  return twin;
}

static LLVMValueRef flat_load(struct ferry_lowering *lowering, LLVMValueRef load) {
  bool narrow = is_narrow(lowering, load);
  LLVMValueRef twin = LLVMBuildLoad2(lowering->builder, narrow ? lowering->i32 : lowering->pointer,
                                     LLVMGetOperand(load, 0), "");
  LLVMSetAlignment(twin, LLVMGetAlignment(load));
  LLVMSetVolatile(twin, LLVMGetVolatile(load));
  LLVMSetOrdering(twin, LLVMGetOrdering(load));
  if (!narrow)
    return twin;
  return LLVMBuildSelect(lowering->builder, LLVMBuildIsNull(lowering->builder, twin, ""),
                         LLVMConstNull(lowering->pointer),
                         widen(lowering, twin, ferry_value_space(load)), "");
}

static void copy_marks(LLVMValueRef to, LLVMValueRef from) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(from, &count);
  for (size_t i = 0; i < count; i++) {
    unsigned kind = LLVMValueMetadataEntriesGetKind(entries, i);
    LLVMSetMetadata(to, kind, LLVMGetMetadata(from, kind));
  }
  LLVMDisposeValueMetadataEntries(entries);
}

/* Intrinsics are declared anew for their new pointer types. */
static LLVMValueRef flat_intrinsic(struct ferry_lowering *lowering, LLVMValueRef call) {
  static const struct {
    const char *prefix;
    unsigned overloads; /* the leading pointers, and then this many more: */
    int last;           /* the index of an integer argument, or -1 */
  } kinds[] = {{"llvm.memcpy.", 2, 2},       {"llvm.memmove.", 2, 2},    {"llvm.memset.", 1, 2},
               {"llvm.lifetime.", 1, -1},    {"llvm.stacksave.", 1, -1}, {"llvm.prefetch.", 1, -1},
               {"llvm.stackrestore.", 1, -1}};
  LLVMValueRef callee = ferry_callee_of(call);
  for (size_t i = 0; callee && LLVMGetIntrinsicID(callee) && i < FERRY_COUNT(kinds); i++) {
    if (!ferry_after_prefix(ferry_name_of(callee), kinds[i].prefix))
      continue;
    LLVMValueRef arguments[4] = {0};
    unsigned count = LLVMGetNumArgOperands(call), overloads = kinds[i].overloads;
    for (unsigned j = 0; j < count; j++)
      arguments[j] = flat(lowering, LLVMGetOperand(call, j));
    LLVMTypeRef types[] = {lowering->pointer, lowering->pointer, NULL};
    if (kinds[i].last >= 0)
      types[overloads++] = LLVMTypeOf(arguments[kinds[i].last]);
    callee =
        LLVMGetIntrinsicDeclaration(lowering->module, LLVMGetIntrinsicID(callee), types, overloads);
    LLVMValueRef twin = LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(callee), callee,
                                       arguments, count, "");
    /* The checker wants to know; other code is safer without. */
    for (unsigned j = 1; j <= count && lowering->observer & FERRY_CHECKER; j++)
      if (ferry_attribute_get(call, j, "align"))
        LLVMAddCallSiteAttribute(twin, j, ferry_attribute_get(call, j, "align"));
    if (lowering->observer & FERRY_CHECKER)
      copy_marks(twin, call);
    return twin;
  }
  return NULL;
}

/* Flattens the operands of `instruction`, and returns its twin if it needs one. */
static LLVMValueRef flatten(struct ferry_lowering *lowering, LLVMValueRef instruction) {
  LLVMBuilderRef builder = lowering->builder;
  unsigned space = ferry_value_space(instruction);
  LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMAlloca: {
    if (!space)
      return NULL;
    LLVMValueRef twin = LLVMBuildArrayAlloca(builder, LLVMGetAllocatedType(instruction), first, "");
    LLVMSetAlignment(twin, LLVMGetAlignment(instruction));
    return twin;
  }
  case LLVMGetElementPtr:
    if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMPointerTypeKind)
      return NULL;
    return flat_gep(lowering, instruction);
  case LLVMAddrSpaceCast:
    return space || ferry_value_space(first) ? flat(lowering, first) : NULL;
  case LLVMIntToPtr:
    if (space == FERRY_SHARED_SPACE ||
        (space == FERRY_PRIVATE_SPACE && is_narrow(lowering, instruction)))
      return widen(lowering, first, space);
    return space ? LLVMBuildIntToPtr(builder, first, lowering->pointer, "") : NULL;
  case LLVMPHI:
    return space ? flat_phi(lowering, instruction) : NULL;
  case LLVMSelect:
    return space ? LLVMBuildSelect(builder, first, flat(lowering, LLVMGetOperand(instruction, 1)),
                                   flat(lowering, LLVMGetOperand(instruction, 2)), "")
                 : NULL;
  case LLVMFreeze:
    return space ? LLVMBuildFreeze(builder, flat(lowering, first), "") : NULL;
  case LLVMLoad:
    flatten_operand(lowering, instruction, 0);
    return space ? flat_load(lowering, instruction) : NULL;
  case LLVMStore:
    if (is_narrow(lowering, first))
      LLVMSetOperand(instruction, 0,
                     LLVMBuildPtrToInt(builder, flat(lowering, first), lowering->i32, ""));
    __attribute__((fallthrough));
  case LLVMICmp:
    flatten_operand(lowering, instruction, 1);
    __attribute__((fallthrough));
  case LLVMPtrToInt:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    flatten_operand(lowering, instruction, 0);
    return NULL;
  case LLVMCall:
    return flat_intrinsic(lowering, instruction);
  default:
    return NULL;
  }
}

static void flatten_function(struct ferry_lowering *lowering, LLVMValueRef function) {
  LLVMBuilderRef builder = lowering->builder;
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMValueRef twin = flatten(lowering, instruction);
    if (twin && ferry_value_space(instruction))
      twin = LLVMBuildAddrSpaceCast(builder, twin, LLVMTypeOf(instruction), "");
    if (twin)
      ferry_replace(instruction, twin);
  }
  FERRY_EACH_INSTRUCTION (cast, function) {
    if (!LLVMIsAAddrSpaceCastInst(cast) || ferry_value_space(cast) ||
        !ferry_value_space(LLVMGetOperand(cast, 0)))
      continue;
    LLVMPositionBuilderBefore(builder, cast);
    ferry_replace(cast, flat(lowering, LLVMGetOperand(cast, 0)));
  }
  /* Debug records still name these casts, and move on to what was cast. */
  FERRY_EACH_INSTRUCTION (cast, function)
    if (LLVMIsAAddrSpaceCastInst(cast) && !LLVMGetFirstUse(cast))
      ferry_replace(cast, LLVMGetOperand(cast, 0));
}

ferry_status ferry_lower_address_spaces(struct ferry_lowering *lowering) {
  FERRY_EACH_VARIABLE (variable, lowering->module)
    FERRY_TRY(move_variable(lowering, variable));
  FERRY_EACH_FUNCTION (function, lowering->module)
    flatten_function(lowering, function);
  return NULL;
}
