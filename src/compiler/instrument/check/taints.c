/* Follows undefined values from the load that finds them to where they matter: a branch, an
 * address, a call into a library, or the store of something computed from them. A value that is
 * only copied, as padding is, or that is thrown away, is not used. Where the rules below are not
 * exact they err towards "defined". */
#include "compiler/instrument/check/pass.h"
#include "support/text.h"

/* Taints pass between the user's functions in the host thread's channel. No other GPU thread runs
 * between the store and the load. */
enum { RESULT_SLOT = 0, ARGUMENT_SLOTS = FERRY_CHANNEL_SLOTS - 1 };

static bool is_tracked(const struct pass *pass, LLVMValueRef value) {
  return ferry_table_get(&pass->taints, &value, sizeof value);
}

/* In the table, a value stands for itself until its taint is built. */
static void put(struct pass *pass, LLVMValueRef value, LLVMValueRef taint) {
  ferry_table_put(&pass->taints, &value, sizeof value, taint);
}

static LLVMValueRef channel(struct pass *pass, unsigned slot) {
  LLVMBuilderRef builder = pass->builder;
  LLVMValueRef field =
      ferry_build_offset(builder, pass->hooks, offsetof(struct ferry_check_hooks, channel));
  LLVMValueRef offset = LLVMBuildLoad2(builder, pass->i64, field, "");
  LLVMValueRef base =
      ferry_build_intrinsic(builder, "llvm.thread.pointer", pass->pointer, NULL, NULL, 0);
  LLVMValueRef first = LLVMBuildGEP2(builder, pass->i8, base, &offset, 1, "");
  return ferry_build_offset(builder, first, slot * sizeof(ferry_taint));
}

static bool uses_channel(LLVMValueRef function) {
  return function && !ferry_check_skips(function) && !ferry_is_marked(function, FERRY_MARK_LIBRARY);
}

static bool is_pure_call(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  if (!callee || ferry_simt_op_of(instruction) || LLVMIsAMemIntrinsic(instruction))
    return false;
  return LLVMGetIntrinsicID(callee) || ferry_check_is_tag(instruction) ||
         (ferry_check_skips(callee) && !ferry_after_prefix(ferry_name_of(callee), "ferry.check."));
}

static bool propagates(LLVMValueRef instruction) {
  if (LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind)
    return false;
  return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
         LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
         LLVMIsAGetElementPtrInst(instruction) || LLVMIsAPHINode(instruction) ||
         LLVMIsASelectInst(instruction) || LLVMIsAFreezeInst(instruction) ||
         LLVMIsAExtractValueInst(instruction) || LLVMIsAExtractElementInst(instruction) ||
         is_pure_call(instruction);
}

/* --- The rules. */

static LLVMValueRef clean(const struct pass *pass) { return NUMBER(pass, i64, 0); }

static uint64_t bytes_of(const struct pass *pass, LLVMValueRef value) {
  uint64_t size = LLVMStoreSizeOfType(pass->layout, LLVMTypeOf(value));
  return size >= FERRY_TAINTED_SIZE_LIMIT ? FERRY_TAINT_BYTES : (UINT64_C(1) << size) - 1;
}

static LLVMValueRef choose(struct pass *pass, LLVMValueRef condition, LLVMValueRef yes,
                           LLVMValueRef no) {
  return LLVMBuildSelect(pass->builder, LLVMBuildFreeze(pass->builder, condition, ""), yes, no, "");
}

static LLVMValueRef either(struct pass *pass, LLVMValueRef a, LLVMValueRef b) {
  if (LLVMIsConstant(a) || LLVMIsConstant(b))
    return LLVMIsConstant(a) ? b : a;
  return ferry_build_intrinsic(pass->builder, "llvm.umax", pass->i64, NULL, FERRY_VALUES(a, b));
}

/* Moves the bytes' bits down by `shift`, and keeps those in `kept`. */
static LLVMValueRef slice(struct pass *pass, LLVMValueRef taint, int64_t shift, uint64_t kept) {
  LLVMBuilderRef builder = pass->builder;
  if (shift >= FERRY_TAINTED_SIZE_LIMIT || shift <= -FERRY_TAINTED_SIZE_LIMIT)
    return clean(pass);
  LLVMValueRef bytes = LLVMBuildAnd(builder, taint, NUMBER(pass, i64, FERRY_TAINT_BYTES), "");
  bytes = shift >= 0 ? LLVMBuildLShr(builder, bytes, NUMBER(pass, i64, shift), "")
                     : LLVMBuildShl(builder, bytes, NUMBER(pass, i64, -shift), "");
  bytes = LLVMBuildAnd(builder, bytes, NUMBER(pass, i64, kept), "");
  LLVMValueRef rest = LLVMBuildAnd(builder, taint, NUMBER(pass, i64, ~FERRY_TAINT_BYTES), "");
  return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, bytes, ""), clean(pass),
                         LLVMBuildOr(builder, rest, bytes, ""), "");
}

static LLVMValueRef computed(struct pass *pass, LLVMValueRef taint) {
  LLVMBuilderRef builder = pass->builder;
  LLVMValueRef all = NUMBER(pass, i64, FERRY_TAINT_VALUE | FERRY_TAINT_BYTES);
  return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, taint, ""), clean(pass),
                         LLVMBuildOr(builder, taint, all, ""), "");
}

static LLVMValueRef operand_taint(struct pass *pass, LLVMValueRef instruction, unsigned index) {
  return ferry_check_taint_of(pass, LLVMGetOperand(instruction, index));
}

static bool get_constant(LLVMValueRef value, uint64_t *out_number) {
  if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
    return false;
  *out_number = LLVMConstIntGetZExtValue(value);
  return true;
}

/* The length of a shift is small, also where its type has more than 64 bits. */
static bool get_place(const struct pass *pass, LLVMValueRef value, uint64_t *out_number) {
  if (LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
    value = LLVMConstTrunc(value, pass->i64);
  return get_constant(value, out_number);
}

/* Setting a bit-field reads its neighbours, so the bytes that it touches count as defined. */
static uint64_t bytes_left_by_mask(LLVMValueRef instruction, uint64_t mask) {
  bool is_or = LLVMGetInstructionOpcode(instruction) == LLVMOr;
  LLVMUseRef use = LLVMGetFirstUse(instruction);
  LLVMOpcode next = use ? LLVMGetInstructionOpcode(LLVMGetUser(use)) : LLVMRet;
  bool updates = next == LLVMOr || next == LLVMStore;
  uint64_t kept = 0;
  for (unsigned i = 0; i < sizeof mask; i++) {
    uint8_t byte = mask >> 8 * i;
    bool left = byte != 0;
    if (is_or)
      left = byte == 0;
    else if (updates)
      left = byte == 0xff;
    kept |= (uint64_t)left << i;
  }
  return kept;
}

static LLVMValueRef logic_taint(struct pass *pass, LLVMValueRef instruction) {
  LLVMValueRef left = LLVMGetOperand(instruction, 0), right = LLVMGetOperand(instruction, 1);
  LLVMValueRef a = ferry_check_taint_of(pass, left), b = ferry_check_taint_of(pass, right);
  bool is_or = LLVMGetInstructionOpcode(instruction) == LLVMOr;
  uint64_t mask;
  if (get_constant(right, &mask))
    return slice(pass, a, 0, bytes_left_by_mask(instruction, mask));
  if (LLVMTypeOf(instruction) != pass->i1)
    return either(pass, a, b);
  /* One side may settle the result alone. */
  return is_or
             ? either(pass, choose(pass, right, clean(pass), a), choose(pass, left, clean(pass), b))
             : either(pass, choose(pass, right, a, clean(pass)),
                      choose(pass, left, b, clean(pass)));
}

static uint64_t offset_of_member(const struct pass *pass, LLVMValueRef extract) {
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(extract, 0));
  uint64_t offset = 0;
  for (unsigned i = 0; i < LLVMGetNumIndices(extract); i++) {
    unsigned index = LLVMGetIndices(extract)[i];
    bool in_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    LLVMTypeRef member =
        in_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
    offset += in_struct ? LLVMOffsetOfElement(pass->layout, type, index)
                        : index * LLVMABISizeOfType(pass->layout, member);
    type = member;
  }
  return offset;
}

/* Null if the result is computed from all of its operands. */
static LLVMValueRef moved_taint(struct pass *pass, LLVMValueRef instruction) {
  LLVMValueRef first = operand_taint(pass, instruction, 0);
  uint64_t kept = bytes_of(pass, instruction), number = 0;
  bool constant = LLVMGetNumOperands(instruction) == 2 &&
                  get_place(pass, LLVMGetOperand(instruction, 1), &number);
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMBitCast:
  case LLVMAddrSpaceCast:
  case LLVMFreeze:
  case LLVMZExt:
  case LLVMSExt:
  case LLVMIntToPtr:
  case LLVMPtrToInt:
    return first;
  case LLVMCall:
    if (!ferry_check_is_tag(instruction))
      return NULL;
    return either(pass, first, ferry_check_taint_of_tag(pass, instruction));
  case LLVMTrunc:
    return slice(pass, first, 0, kept);
  case LLVMLShr:
  case LLVMAShr:
    return constant ? slice(pass, first, (int64_t)(number / 8), kept) : NULL;
  case LLVMShl:
    return constant ? slice(pass, first, -(int64_t)(number / 8), kept) : NULL;
  case LLVMAnd:
  case LLVMOr:
    return logic_taint(pass, instruction);
  case LLVMExtractValue:
    return slice(pass, first, (int64_t)offset_of_member(pass, instruction), kept);
  case LLVMExtractElement:
    return constant ? slice(pass, first, (int64_t)number * __builtin_popcountll(kept), kept)
                    : clean(pass);
  case LLVMSelect:
    if (LLVMTypeOf(LLVMGetOperand(instruction, 0)) != pass->i1)
      return clean(pass);
    return either(pass, computed(pass, first),
                  choose(pass, LLVMGetOperand(instruction, 0), operand_taint(pass, instruction, 1),
                         operand_taint(pass, instruction, 2)));
  default:
    return NULL;
  }
}

static LLVMValueRef derive(struct pass *pass, LLVMValueRef instruction) {
  /* Builds the operands' taints first, because that moves the builder. */
  put(pass, instruction, clean(pass));
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    operand_taint(pass, instruction, i);
  ferry_builder_place(pass->builder, instruction);
  LLVMValueRef taint = moved_taint(pass, instruction);
  if (taint)
    return taint;
  taint = clean(pass);
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    taint = either(pass, taint, operand_taint(pass, instruction, i));
  /* A vector's elements stay apart. */
  bool vector = LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVectorTypeKind;
  return vector ? taint : computed(pass, taint);
}

LLVMValueRef ferry_check_taint_of(struct pass *pass, LLVMValueRef value) {
  LLVMValueRef taint = ferry_table_get(&pass->taints, &value, sizeof value);
  if (taint == value)
    put(pass, value, taint = derive(pass, value));
  return taint ? taint : clean(pass);
}

/* --- Sources. A load's taint is a placeholder until the load is instrumented. */

void ferry_check_set_taint(struct pass *pass, LLVMValueRef load, LLVMValueRef taint) {
  if (is_tracked(pass, load))
    LLVMSetOperand(ferry_check_taint_of(pass, load), 0, taint);
}

static LLVMValueRef source_taint(struct pass *pass, LLVMValueRef instruction) {
  LLVMBuilderRef builder = pass->builder;
  if (!LLVMGetFirstUse(instruction) || LLVMIsATerminatorInst(instruction))
    return NULL;
  ferry_builder_place_after(pass->builder, instruction);
  if (LLVMIsALoadInst(instruction)) {
    LLVMValueRef base = ferry_check_target(pass, LLVMGetOperand(instruction, 0)).base;
    bool library = LLVMIsAGlobalVariable(base) && ferry_is_library_variable(base);
    return library || ferry_check_is_private(pass, base)
               ? NULL
               : LLVMBuildFreeze(builder, clean(pass), "");
  }
  if (ferry_simt_op_of(instruction) == FERRY_SIMT_SHUFFLE)
    return HOOK(pass, pass->i64, receive, NULL, 0);
  if (uses_channel(ferry_callee_of(instruction)) && !pass->is_library)
    return LLVMBuildLoad2(builder, pass->i64, channel(pass, RESULT_SLOT), "");
  return NULL;
}

static void find_sources(struct pass *pass, ferry_value_list *out_sources) {
  unsigned count = pass->is_entry || pass->is_library ? 0 : LLVMCountParams(pass->function);
  ferry_position_at_entry(pass->builder, pass->function);
  for (unsigned i = 0; i < count && i < ARGUMENT_SLOTS; i++) {
    LLVMValueRef parameter = LLVMGetParam(pass->function, i), slot = channel(pass, 1 + i);
    put(pass, parameter, LLVMBuildLoad2(pass->builder, pass->i64, slot, ""));
    LLVMBuildStore(pass->builder, clean(pass), slot);
    FERRY_PUSH(out_sources, parameter);
  }
  for (size_t i = 0; i < pass->instructions.count; i++) {
    LLVMValueRef instruction = pass->instructions.items[i];
    /* A tag's taint is derived, because it includes its operand's. */
    LLVMValueRef taint =
        ferry_check_is_tag(instruction) ? instruction : source_taint(pass, instruction);
    if (taint) {
      put(pass, instruction, taint);
      FERRY_PUSH(out_sources, instruction);
    }
  }
}

/* --- Uses. */

/* Unless it is `strict`, a mere copy may pass. */
static void test(struct pass *pass, LLVMValueRef instruction, unsigned index, bool strict) {
  LLVMValueRef taint = operand_taint(pass, instruction, index);
  if (LLVMIsConstant(taint))
    return;
  ferry_builder_place(pass->builder, instruction);
  if (!strict)
    taint = choose(pass, LLVMBuildICmp(pass->builder, LLVMIntSLT, taint, clean(pass), ""), taint,
                   clean(pass));
  ferry_check_build_use(pass, ferry_check_site(pass, instruction, 0, 1, 0), taint);
}

static void send(struct pass *pass, LLVMValueRef instruction, unsigned index, unsigned slot) {
  LLVMValueRef taint = operand_taint(pass, instruction, index);
  ferry_builder_place(pass->builder, instruction);
  LLVMBuildStore(pass->builder, taint, channel(pass, slot));
}

static void test_call(struct pass *pass, LLVMValueRef call) {
  if (is_pure_call(call))
    return;

  bool sends = uses_channel(ferry_callee_of(call));
  bool shuffles = ferry_simt_op_of(call) == FERRY_SIMT_SHUFFLE;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    if (sends && i < ARGUMENT_SLOTS) {
      if (is_tracked(pass, LLVMGetOperand(call, i)))
        send(pass, call, i, 1 + i);
    } else if (shuffles && i == 1) {
      LLVMValueRef taint = operand_taint(pass, call, i);
      ferry_builder_place(pass->builder, call);
      HOOK(pass, pass->nothing, offer, &taint, 1);
    } else {
      test(pass, call, i, LLVMIsAMemIntrinsic(call) || ferry_attribute_get(call, i + 1, "noundef"));
    }
  }
}

static void test_uses(struct pass *pass, LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMBr:
    if (LLVMIsConditional(instruction))
      test(pass, instruction, 0, true);
    break;
  case LLVMSwitch:
  case LLVMLoad:
    test(pass, instruction, 0, true);
    break;
  case LLVMStore:
    test(pass, instruction, 1, true);
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    test(pass, instruction, 0, true);
    test(pass, instruction, LLVMGetNumOperands(instruction) - 1, LLVMIsAAtomicRMWInst(instruction));
    break;
  case LLVMRet:
    if (LLVMGetNumOperands(instruction) && !pass->is_library)
      send(pass, instruction, 0, RESULT_SLOT);
    break;
  case LLVMCall:
    test_call(pass, instruction);
    break;
  default:
    break;
  }
}

/* Every cycle of values has a phi, so their taints exist before any is filled. */
static void derive_phis(struct pass *pass) {
  ferry_value_list phis = {0};
  for (size_t i = 0; i < pass->instructions.count; i++) {
    LLVMValueRef phi = pass->instructions.items[i];
    if (LLVMIsAPHINode(phi) && is_tracked(pass, phi)) {
      ferry_builder_place(pass->builder, phi);
      put(pass, phi, LLVMBuildPhi(pass->builder, pass->i64, ""));
      FERRY_PUSH(&phis, phi);
    }
  }
  for (size_t i = 0; i < phis.count; i++)
    for (unsigned j = 0; j < LLVMCountIncoming(phis.items[i]); j++) {
      LLVMValueRef taint = operand_taint(pass, phis.items[i], j);
      LLVMBasicBlockRef block = LLVMGetIncomingBlock(phis.items[i], j);
      LLVMAddIncoming(ferry_check_taint_of(pass, phis.items[i]), &taint, &block, 1);
    }
  free(phis.items);
}

void ferry_check_track_taints(struct pass *pass) {
  ferry_value_list pending = {0};
  find_sources(pass, &pending);
  while (pending.count) {
    LLVMValueRef value = pending.items[--pending.count];
    FERRY_EACH_USE (use, value) {
      LLVMValueRef user = LLVMGetUser(use);
      if (propagates(user) && !is_tracked(pass, user)) {
        put(pass, user, user);
        FERRY_PUSH(&pending, user);
      }
    }
  }
  free(pending.items);
  derive_phis(pass);
  for (size_t i = 0; i < pass->instructions.count; i++)
    test_uses(pass, pass->instructions.items[i]);
}
