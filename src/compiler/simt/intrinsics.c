/* Replaces the vendors' intrinsics by plain IR and SIMT calls. */
#include "compiler/simt/intrinsics.h"

#include "compiler/ir/library.h"
#include "support/text.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

LLVMValueRef ferry_int(const struct ferry_intrinsic *in, int32_t value) {
  return LLVMConstInt(in->lowering->i32, (uint32_t)value, false);
}

LLVMValueRef ferry_long(const struct ferry_intrinsic *in, int64_t value) {
  return LLVMConstInt(in->lowering->i64, value, true);
}

LLVMValueRef ferry_resize(const struct ferry_intrinsic *in, LLVMValueRef value, LLVMTypeRef type) {
  return LLVMBuildIntCast2(in->builder, value, type, false, "");
}

LLVMValueRef ferry_axis(const struct ferry_intrinsic *in, enum ferry_simt_op op, unsigned axis) {
  return ferry_simt_call(in->builder, op, (LLVMValueRef[]){ferry_int(in, axis)});
}

LLVMValueRef ferry_thread_number(const struct ferry_intrinsic *in) {
  LLVMValueRef number = ferry_axis(in, FERRY_SIMT_THREAD_ID, 2);
  for (int axis = 1; axis >= 0; axis--) {
    number = LLVMBuildNUWMul(in->builder, number, ferry_axis(in, FERRY_SIMT_BLOCK_SIZE, axis), "");
    number = LLVMBuildNUWAdd(in->builder, number, ferry_axis(in, FERRY_SIMT_THREAD_ID, axis), "");
  }
  return number;
}

static LLVMValueRef wrap_lane(const struct ferry_intrinsic *in, LLVMValueRef lane) {
  return LLVMBuildAnd(in->builder, lane, ferry_int(in, in->lowering->warp_size - 1), "");
}

LLVMValueRef ferry_lane_number(const struct ferry_intrinsic *in) {
  return wrap_lane(in, ferry_thread_number(in));
}

LLVMValueRef ferry_ballot(const struct ferry_intrinsic *in, LLVMValueRef mask, LLVMValueRef vote) {
  return ferry_simt_call(in->builder, FERRY_SIMT_BALLOT, (LLVMValueRef[]){mask, vote});
}

LLVMValueRef ferry_active_lanes(const struct ferry_intrinsic *in, LLVMValueRef mask) {
  return ferry_ballot(in, mask, LLVMConstInt(in->lowering->i1, 1, false));
}

LLVMValueRef ferry_shuffle(const struct ferry_intrinsic *in, LLVMValueRef mask, LLVMValueRef value,
                           LLVMValueRef lane) {
  LLVMBuilderRef builder = in->builder;
  LLVMTypeRef type = LLVMTypeOf(value);
  unsigned bits = LLVMSizeOfTypeInBits(in->lowering->gpu_layout, type);
  LLVMTypeRef integer = LLVMIntTypeInContext(in->lowering->context, bits);
  bool pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
  value = LLVMBuildCast(builder, pointer ? LLVMPtrToInt : LLVMBitCast, value, integer, "");
  lane = wrap_lane(in, lane);
  LLVMValueRef result = NULL;
  for (unsigned bit = 0; bit < bits; bit += 32) {
    LLVMValueRef shift = LLVMConstInt(integer, bit, false);
    LLVMValueRef word =
        ferry_resize(in, LLVMBuildLShr(builder, value, shift, ""), in->lowering->i32);
    word = ferry_simt_call(builder, FERRY_SIMT_SHUFFLE, (LLVMValueRef[]){mask, word, lane});
    word = LLVMBuildShl(builder, ferry_resize(in, word, integer), shift, "");
    result = result ? LLVMBuildOr(builder, result, word, "") : word;
  }
  return LLVMBuildCast(builder, pointer ? LLVMIntToPtr : LLVMBitCast, result, type, "");
}

LLVMValueRef ferry_apply(const struct ferry_intrinsic *in, const char *name,
                         LLVMValueRef *arguments, unsigned count) {
  return ferry_build_intrinsic(in->builder, name, LLVMTypeOf(arguments[0]), NULL, arguments, count);
}

LLVMValueRef ferry_saturate(const struct ferry_intrinsic *in, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  value = ferry_apply(in, "llvm.maximumnum", FERRY_VALUES(value, LLVMConstReal(type, 0)));
  return ferry_apply(in, "llvm.minimumnum", FERRY_VALUES(value, LLVMConstReal(type, 1)));
}

LLVMValueRef ferry_rule_nothing(const struct ferry_intrinsic *in) { return in->call; }

LLVMValueRef ferry_rule_constant(const struct ferry_intrinsic *in) {
  return LLVMConstInt(in->type, in->detail, false);
}

LLVMValueRef ferry_rule_operation(const struct ferry_intrinsic *in) {
  LLVMValueRef value = ferry_simt_call(in->builder, in->detail, NULL);
  return in->type == in->lowering->nothing ? value : ferry_resize(in, value, in->type);
}

/* NVIDIA's counts nanoseconds, and AMD's runs at 100 MHz. */
LLVMValueRef ferry_rule_steady_clock(const struct ferry_intrinsic *in) {
  LLVMValueRef period = ferry_long(in, in->lowering->arch.vendor == FERRY_AMD ? 10 : 1);
  return LLVMBuildUDiv(in->builder, ferry_simt_call(in->builder, FERRY_SIMT_CLOCK, NULL), period,
                       "");
}

LLVMValueRef ferry_rule_axis(const struct ferry_intrinsic *in) {
  return *in->rest >= 'x' && *in->rest <= 'z' ? ferry_axis(in, in->detail, *in->rest - 'x') : NULL;
}

LLVMValueRef ferry_rule_warp_size(const struct ferry_intrinsic *in) {
  return ferry_int(in, in->lowering->warp_size);
}

LLVMValueRef ferry_rule_reciprocal(const struct ferry_intrinsic *in) {
  return LLVMBuildFDiv(in->builder, LLVMConstReal(in->type, 1), in->operands[0], "");
}

LLVMValueRef ferry_rule_reciprocal_root(const struct ferry_intrinsic *in) {
  return LLVMBuildFDiv(in->builder, LLVMConstReal(in->type, 1),
                       ferry_unary(in, FERRY_SQRT, in->operands[0]), "");
}

LLVMValueRef ferry_rule_multiply_24(const struct ferry_intrinsic *in) {
  LLVMTypeRef i24 = LLVMIntTypeInContext(in->lowering->context, 24);
  LLVMValueRef factors[2];
  for (int i = 0; i < 2; i++)
    factors[i] = LLVMBuildIntCast2(in->builder, ferry_resize(in, in->operands[i], i24), in->type,
                                   in->detail, "");
  return LLVMBuildMul(in->builder, factors[0], factors[1], "");
}

LLVMValueRef ferry_unary(const struct ferry_intrinsic *in, enum ferry_unary function,
                         LLVMValueRef value) {
  static const char *const names[] = {
      [FERRY_SQRT] = "llvm.sqrt",   [FERRY_EXP2] = "llvm.exp2",
      [FERRY_LOG2] = "llvm.log2",   [FERRY_SIN] = "llvm.sin",
      [FERRY_COS] = "llvm.cos",     [FERRY_FABS] = "llvm.fabs",
      [FERRY_FLOOR] = "llvm.floor", [FERRY_CEIL] = "llvm.ceil",
      [FERRY_TRUNC] = "llvm.trunc", [FERRY_ROUND_EVEN] = "llvm.roundeven"};
  return ferry_apply(in, names[function], &value, 1);
}

LLVMValueRef ferry_rule_unary(const struct ferry_intrinsic *in) {
  return ferry_unary(in, in->detail, in->operands[0]);
}

/* `detail` tells whether it has a code. */
static LLVMValueRef trap(const struct ferry_intrinsic *in) {
  LLVMValueRef thread = ferry_thread_number(in);
  if (in->detail && LLVMConstIntGetZExtValue(in->operands[0]) == FERRY_NO_CALLEE_CODE)
    thread = LLVMBuildAdd(in->builder, thread, ferry_int(in, FERRY_TRAP_NO_CALLEE), "");
  return ferry_simt_call(in->builder, FERRY_SIMT_TRAP, &thread);
}

static LLVMValueRef reflect(const struct ferry_intrinsic *in) {
  LLVMValueRef text = in->operands[0];
  while (LLVMIsAConstantExpr(text))
    text = LLVMGetOperand(text, 0);
  text = LLVMIsAGlobalVariable(text) ? LLVMGetInitializer(text) : NULL;
  if (!text || !LLVMIsAConstantDataArray(text))
    return NULL;
  size_t length;
  const char *name = LLVMGetAsString(text, &length);
  bool arch = strncmp(name, "__CUDA_ARCH", length) == 0;
  return ferry_int(in, arch ? ferry_arch_sm(&in->lowering->arch) * 10 : 0);
}

/* A shared or a private pointer may have 32 bits on the GPU, and then so has its mask. Stepping by
 * the difference keeps the high bits that the pointer has here. */
static LLVMValueRef mask_pointer(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  LLVMValueRef pointer = in->operands[0], mask = in->operands[1];
  LLVMValueRef address = LLVMBuildPtrToInt(builder, pointer, LLVMTypeOf(mask), "");
  LLVMValueRef step = LLVMBuildSub(builder, LLVMBuildAnd(builder, address, mask, ""), address, "");
  return LLVMBuildGEP2(builder, in->lowering->i8, pointer, &step, 1, "");
}

static const struct ferry_intrinsic_rule common_rules[] = {
    {"llvm.ptrmask.p3.", mask_pointer, 0},
    {"llvm.ptrmask.p5.", mask_pointer, 0},
    {"llvm.trap", trap, 0},
    {"llvm.debugtrap", trap, 0},
    {"llvm.ubsantrap", trap, true},
    {"llvm.readcyclecounter", ferry_rule_operation, FERRY_SIMT_CLOCK},
    {"llvm.readsteadycounter", ferry_rule_steady_clock, 0},
    {"llvm.nvvm.reflect", reflect, 0},
    {"__nvvm_reflect", reflect, 0},
    {0},
};

static const struct ferry_intrinsic_rule *find_rule(const char *name, const char **out_rest) {
  static const struct {
    const char *prefix;
    const struct ferry_intrinsic_rule *rules;
  } tables[] = {{"", common_rules},
                {"llvm.nvvm.", ferry_nvvm_cluster_rules},
                {"llvm.nvvm.", ferry_nvvm_rules},
                {"llvm.nvvm.", ferry_nvvm_math_rules},
                {"llvm.amdgcn.", ferry_amdgcn_rules},
                {"llvm.amdgcn.", ferry_amdgcn_math_rules}};
  for (size_t i = 0; i < FERRY_COUNT(tables); i++) {
    const char *local = ferry_after_prefix(name, tables[i].prefix);
    for (const struct ferry_intrinsic_rule *rule = tables[i].rules; local && rule->prefix; rule++)
      if ((*out_rest = ferry_after_prefix(local, rule->prefix)))
        return rule;
  }
  return NULL;
}

static void refuse(struct ferry_lowering *lowering, LLVMValueRef call, const char *kind,
                   const char *text, size_t length) {
  FERRY_AUTO_FREE char *what = ferry_format("%s '%.*s'", kind, (int)length, text);
  ferry_unsupported_mark(lowering, call, what);
}

static void translate_calls(struct ferry_lowering *lowering, LLVMValueRef function) {
  const char *name = ferry_name_of(function), *rest;
  const struct ferry_intrinsic_rule *rule = find_rule(name, &rest);
  if (!rule && !ferry_after_prefix(name, "llvm.nvvm.") && !ferry_after_prefix(name, "llvm.amdgcn."))
    return;
  ferry_value_list calls = ferry_calls_of(function);
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i];
    struct ferry_intrinsic in = {.lowering = lowering,
                                 .builder = lowering->builder,
                                 .call = call,
                                 .type = LLVMTypeOf(call),
                                 .rest = rule ? rest : "",
                                 .detail = rule ? rule->detail : 0};
    for (unsigned j = 0; j < FERRY_MIN(LLVMGetNumArgOperands(call), FERRY_COUNT(in.operands)); j++)
      in.operands[j] = LLVMGetOperand(call, j);
    LLVMPositionBuilderBefore(in.builder, call);
    LLVMValueRef value = rule ? rule->translate(&in) : NULL;
    if (value)
      ferry_replace(call, value);
    else
      refuse(lowering, call, "the intrinsic", name, strlen(name));
  }
  free(calls.items);
}

/* The input that shares its register with the first output. Clang lists such inputs last. */
static LLVMValueRef tied_operand(LLVMValueRef call) {
  size_t length;
  const char *constraints = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
  unsigned count = LLVMGetNumArgOperands(call);
  const char *tie = strstr(constraints, ",0");
  bool is_last = tie && (!tie[2] || (tie[2] == ',' && tie[3] == '~'));
  return count == 1 || (count && is_last) ? LLVMGetOperand(call, count - 1) : NULL;
}

/* Empty assembly only holds back the optimiser, and hands a tied operand through. */
static void translate_assembly(struct ferry_lowering *lowering, LLVMValueRef call) {
  size_t length;
  const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
  for (; length && isspace((unsigned char)*text); length--)
    text++;
  LLVMBuilderRef builder = lowering->builder;
  LLVMPositionBuilderBefore(builder, call);
  LLVMValueRef tied = tied_operand(call);
  if (length || (LLVMGetFirstUse(call) && (!tied || LLVMTypeOf(tied) != LLVMTypeOf(call)))) {
    refuse(lowering, call, "the inline assembly", text, length);
    return;
  }
  LLVMBuildFence(builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
  ferry_replace(call, LLVMGetFirstUse(call) ? tied : NULL);
}

ferry_status ferry_lower_intrinsics(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module) {
    if (LLVMIsDeclaration(function))
      translate_calls(lowering, function);
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (ferry_value_is_assembly(instruction))
        translate_assembly(lowering, instruction);
  }
  return NULL;
}
