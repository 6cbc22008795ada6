/* Puts the hooks around one instruction. */
#include "compiler/instrument/check/pass.h"
#include "compiler/ptx/ptx.h"

#include <string.h>

/* A GPU needs no more for any access; a larger figure is only what the optimiser has inferred. */
enum { ALIGNMENT_LIMIT = 16 };

static unsigned needed_alignment(unsigned stated) { return FERRY_MIN(stated, ALIGNMENT_LIMIT); }

static LLVMTypeRef load_result(const struct pass *pass) {
  return LLVMStructTypeInContext(pass->context, (LLVMTypeRef[]){pass->pointer, pass->i64}, 2,
                                 false);
}

/* The bytes of `value` in an i64, or null. */
static LLVMValueRef as_word(struct pass *pass, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  unsigned bits = LLVMSizeOfTypeInBits(pass->layout, type);
  if (bits > 64 || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind ||
      (kind == LLVMVectorTypeKind &&
       LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMPointerTypeKind))
    return NULL;
  if (kind == LLVMPointerTypeKind)
    return LLVMBuildPtrToInt(pass->builder, value, pass->i64, "");
  value = LLVMBuildBitCast(pass->builder, value, LLVMIntTypeInContext(pass->context, bits), "");
  return LLVMBuildZExtOrBitCast(pass->builder, value, pass->i64, "");
}

static uint32_t marked_flags(LLVMValueRef access) {
  static const struct {
    const char *mark;
    uint32_t flag;
  } marks[] = {{MARK_SCALAR, FERRY_SITE_SCALAR},
               {FERRY_ASYNC_METADATA, FERRY_SITE_ASYNC},
               {FERRY_MBARRIER_METADATA, FERRY_SITE_MBARRIER},
               {FERRY_MBARRIER_COPIES_METADATA, FERRY_SITE_MBARRIER_COPIES},
               {FERRY_MBARRIER_INIT_METADATA, FERRY_SITE_MBARRIER_INIT},
               {FERRY_MBARRIER_INVAL_METADATA, FERRY_SITE_MBARRIER_INVALIDATE}};
  uint32_t flags = 0;
  for (size_t i = 0; i < FERRY_COUNT(marks); i++)
    if (ferry_is_marked(access, marks[i].mark))
      flags |= marks[i].flag;
  return flags;
}

uint32_t ferry_check_flags_of(const struct pass *pass, LLVMValueRef instruction) {
  if (LLVMIsAFenceInst(instruction))
    return ferry_check_order_flags(pass, instruction);
  if (!ferry_pointer_of(instruction))
    return 0;
  uint32_t flags = marked_flags(instruction) | ferry_check_order_flags(pass, instruction);
  if (LLVMIsAStoreInst(instruction))
    return flags | FERRY_SITE_WRITES;
  flags |= FERRY_SITE_READS;
  if (LLVMIsALoadInst(instruction))
    return flags | (ferry_check_is_tentative(pass, instruction) ? FERRY_SITE_TENTATIVE : 0);
  bool ignores_old = LLVMIsAAtomicRMWInst(instruction) && !LLVMGetFirstUse(instruction) &&
                     LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
  return flags | FERRY_SITE_WRITES | (ignores_old ? 0 : FERRY_SITE_SCALAR);
}

/* A stack has no map of defined bytes, so what is computed must be defined before it goes there. */
static void test_stored_value(struct pass *pass, LLVMValueRef site, LLVMValueRef taint) {
  LLVMBuilderRef builder = pass->builder;
  if (LLVMIsConstant(taint))
    return;
  LLVMValueRef kind =
      LLVMBuildAnd(builder, taint, NUMBER(pass, i64, FERRY_TAINT_VALUE | FERRY_TAINT_ABSENT), "");
  LLVMValueRef used =
      LLVMBuildICmp(builder, LLVMIntEQ, kind, NUMBER(pass, i64, FERRY_TAINT_VALUE), "");
  ferry_check_build_use(pass, site,
                        LLVMBuildSelect(builder, used, taint, NUMBER(pass, i64, 0), ""));
}

static void instrument_access(struct pass *pass, LLVMValueRef access, uint32_t flags) {
  LLVMBuilderRef builder = pass->builder;
  bool store = LLVMIsAStoreInst(access), load = LLVMIsALoadInst(access);
  LLVMValueRef pointer = LLVMGetOperand(access, store);
  LLVMValueRef value = load ? access : LLVMGetOperand(access, !store);
  LLVMValueRef base = ferry_check_target(pass, pointer).base;
  uint64_t size = LLVMStoreSizeOfType(pass->layout, LLVMTypeOf(value));
  bool is_private = ferry_check_is_private(pass, base);
  if (!size || (LLVMIsAAllocaInst(base) && ferry_is_marked(base, MARK_SHOWN)) ||
      (is_private && !LLVMIsAAllocaInst(base) && !LLVMIsAGlobalVariable(base)))
    return;

  LLVMValueRef taint = store ? ferry_check_taint_of(pass, value) : NULL;
  ferry_builder_place(pass->builder, access);
  unsigned alignment = needed_alignment(LLVMGetAlignment(access));
  LLVMValueRef site = ferry_check_site(pass, access, size, alignment, flags);
  LLVMTypeRef pointer_type = LLVMTypeOf(pointer);
  pointer = LLVMBuildPointerCast(builder, pointer, pass->pointer, "");
  pointer = ferry_check_confine(pass, site, pointer, NUMBER(pass, i64, size), alignment);
  bool atomic = LLVMIsAtomic(access) || LLVMGetVolatile(access) ||
                flags & (FERRY_SITE_MBARRIER_INIT | FERRY_SITE_MBARRIER_INVALIDATE);
  if (store && (is_private || atomic))
    test_stored_value(pass, site, taint);
  if (!is_private && store && !atomic) {
    LLVMValueRef word = as_word(pass, value);
    pointer = HOOK(pass, pass->pointer, store,
                   FERRY_VALUES(site, pointer, word ? word : NUMBER(pass, i64, 0), taint));
  } else if (!is_private) {
    LLVMValueRef found = atomic ? HOOK(pass, load_result(pass), atomic, FERRY_VALUES(site, pointer))
                                : HOOK(pass, load_result(pass), load, FERRY_VALUES(site, pointer));
    pointer = LLVMBuildExtractValue(builder, found, 0, "");
    if (load)
      ferry_check_set_taint(pass, access, LLVMBuildExtractValue(builder, found, 1, ""));
  }
  LLVMSetOperand(access, store, LLVMBuildPointerCast(builder, pointer, pointer_type, ""));
  if (!is_private)
    LLVMSetAlignment(access, atomic ? LLVMGetAlignment(access) : alignment);
  if (!is_private && atomic) {
    ferry_builder_place_after(pass->builder, access);
    HOOK(pass, pass->nothing, atomic_done, NULL, 0);
  }
}

static unsigned stated_alignment(LLVMValueRef call, unsigned index) {
  LLVMAttributeRef attribute = ferry_attribute_get(call, index + 1, "align");
  return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static void instrument_bulk(struct pass *pass, LLVMValueRef call) {
  LLVMBuilderRef builder = pass->builder;
  bool fills = LLVMIsAMemSetInst(call);
  ferry_builder_place(pass->builder, call);
  LLVMValueRef size = LLVMBuildIntCast2(builder, LLVMGetOperand(call, 2), pass->i64, false, "");
  LLVMValueRef sites[2], pointers[2];
  bool all_private = true;
  for (unsigned i = 0; i < 2u - fills; i++) {
    LLVMValueRef pointer =
        LLVMBuildPointerCast(builder, LLVMGetOperand(call, i), pass->pointer, "");
    unsigned alignment = LLVMIsAConstantInt(size) ? needed_alignment(stated_alignment(call, i)) : 1;
    uint32_t flags = i ? FERRY_SITE_READS : FERRY_SITE_WRITES | marked_flags(call);
    sites[i] = ferry_check_site(pass, call, 0, alignment, flags);
    pointers[i] = ferry_check_confine(pass, sites[i], pointer, size, alignment);
    all_private &= pointers[i] == pointer &&
                   ferry_check_is_private(pass, ferry_check_target(pass, pointer).base);
  }
  if (all_private)
    return;
  if (fills)
    HOOK(pass, pass->nothing, fill,
         FERRY_VALUES(sites[0], pointers[0],
                      LLVMBuildZExt(builder, LLVMGetOperand(call, 1), pass->i32, ""), size));
  else
    HOOK(pass, pass->nothing, copy,
         FERRY_VALUES(sites[0], pointers[0], sites[1], pointers[1], size));
  LLVMInstructionEraseFromParent(call);
}

/* The code generator copies such an argument itself, from the address that it is given. */
static void instrument_by_value(struct pass *pass, LLVMValueRef call, unsigned index) {
  LLVMAttributeRef attribute = ferry_attribute_get(call, index + 1, "byval");
  LLVMValueRef pointer = LLVMGetOperand(call, index);
  if (!attribute || ferry_check_is_private(pass, ferry_check_target(pass, pointer).base))
    return;
  LLVMBuilderRef builder = pass->builder;
  uint64_t size = LLVMStoreSizeOfType(pass->layout, LLVMGetTypeAttributeValue(attribute));
  LLVMValueRef found =
      HOOK(pass, load_result(pass), load,
           FERRY_VALUES(ferry_check_site(pass, call, size, 1, FERRY_SITE_READS),
                        LLVMBuildPointerCast(builder, pointer, pass->pointer, "")));
  LLVMSetOperand(call, index,
                 LLVMBuildPointerCast(builder, LLVMBuildExtractValue(builder, found, 0, ""),
                                      LLVMTypeOf(pointer), ""));
}

static bool needs_place(const struct pass *pass, LLVMValueRef call) {
  LLVMValueRef callee = ferry_callee_of(call);
  if (ferry_simt_op_of(call))
    return ferry_graph_effects(&pass->graph, call);
  return !callee || !ferry_check_skips(callee) ||
         ferry_after_prefix(ferry_name_of(callee), WRAPPER_PREFIX);
}

/* Returns whether the call was a placeholder for a hook. */
static bool fill_placeholder(struct pass *pass, LLVMValueRef call) {
  const char *name = ferry_callee_of(call) ? ferry_name_of(ferry_callee_of(call)) : "";
  ferry_builder_place(pass->builder, call);
  if (strcmp(name, COMMIT_CALL) == 0)
    HOOK(pass, pass->nothing, commit, NULL, 0);
  else if (strcmp(name, AWAIT_CALL) == 0)
    HOOK(pass, pass->nothing, await, FERRY_VALUES(LLVMGetOperand(call, 0)));
  else
    return false;
  LLVMInstructionEraseFromParent(call);
  return true;
}

static void instrument_call(struct pass *pass, LLVMValueRef call) {
  if (fill_placeholder(pass, call) || !needs_place(pass, call))
    return;
  ferry_builder_place(pass->builder, call);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    instrument_by_value(pass, call, i);
  LLVMValueRef from =
      HOOK(pass, pass->i32, enter, FERRY_VALUES(ferry_check_site(pass, call, 0, 1, 0)));
  LLVMSetTailCallKind(call, LLVMTailCallKindNone);
  ferry_attribute_remove(call, "memory");
  ferry_builder_place_after(pass->builder, call);
  HOOK(pass, pass->nothing, leave, &from, 1);
}

void ferry_check_instrument_instruction(struct pass *pass, LLVMValueRef instruction,
                                        uint32_t flags) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad:
  case LLVMStore:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    instrument_access(pass, instruction, flags);
    break;
  case LLVMFence:
    ferry_builder_place(pass->builder, instruction);
    HOOK(pass, pass->nothing, fence, FERRY_VALUES(NUMBER(pass, i32, flags)));
    break;
  case LLVMCall:
    if (LLVMIsAMemIntrinsic(instruction))
      instrument_bulk(pass, instruction);
    else
      instrument_call(pass, instruction);
    break;
  case LLVMGetElementPtr:
    /* An address outside its variable must be an address still, and not poison. */
    LLVMGEPSetNoWrapFlags(instruction, 0);
    break;
  default:
    break;
  }
}
