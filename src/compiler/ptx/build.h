/* Short names for building integer IR in an instruction's handler. */
#pragma once

#include "compiler/ptx/instruction.h"

static inline LLVMTypeRef ptx_int(const struct ptx_instruction *in, unsigned bits) {
  return LLVMIntTypeInContext(in->body->context, bits);
}

static inline unsigned ptx_width(LLVMValueRef value) {
  return LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

/* `number`, cut to the type of `value`. */
static inline LLVMValueRef ptx_like(LLVMValueRef value, int64_t number) {
  uint64_t words[] = {(uint64_t)number, number < 0 ? UINT64_MAX : 0};
  return LLVMConstIntOfArbitraryPrecision(LLVMTypeOf(value), 2, words);
}

static inline LLVMValueRef ptx_number(const struct ptx_instruction *in, unsigned bits,
                                      int64_t number) {
  return ptx_like(LLVMConstNull(ptx_int(in, bits)), number);
}

static inline LLVMValueRef ptx_op(const struct ptx_instruction *in, LLVMOpcode opcode,
                                  LLVMValueRef a, LLVMValueRef b) {
  return LLVMBuildBinOp(in->builder, opcode, a, b, "");
}

static inline LLVMValueRef ptx_op_by(const struct ptx_instruction *in, LLVMOpcode opcode,
                                     LLVMValueRef a, int64_t number) {
  return ptx_op(in, opcode, a, ptx_like(a, number));
}

static inline LLVMValueRef ptx_not(const struct ptx_instruction *in, LLVMValueRef value) {
  return LLVMBuildNot(in->builder, value, "");
}

static inline LLVMValueRef ptx_test(const struct ptx_instruction *in, LLVMIntPredicate predicate,
                                    LLVMValueRef value, int64_t number) {
  return LLVMBuildICmp(in->builder, predicate, value, ptx_like(value, number), "");
}

static inline LLVMValueRef ptx_select(const struct ptx_instruction *in, LLVMValueRef condition,
                                      LLVMValueRef if_true, LLVMValueRef if_false) {
  return LLVMBuildSelect(in->builder, condition, if_true, if_false, "");
}

static inline LLVMValueRef ptx_extend(const struct ptx_instruction *in, LLVMValueRef value,
                                      unsigned bits, bool is_signed) {
  return LLVMBuildIntCast2(in->builder, value, ptx_int(in, bits), is_signed, "");
}

/* Truncates, or extends with zeros. */
static inline LLVMValueRef ptx_resize(const struct ptx_instruction *in, LLVMValueRef value,
                                      unsigned bits) {
  return ptx_extend(in, value, bits, false);
}

/* Part number `index` of a value that is cut into parts of `bits` bits, lowest first. */
static inline LLVMValueRef ptx_part(const struct ptx_instruction *in, LLVMValueRef value,
                                    unsigned index, unsigned bits) {
  if (index)
    value = ptx_op_by(in, LLVMLShr, value, index * bits);
  return ptx_resize(in, value, bits);
}

/* The reverse of ptx_part. */
static inline LLVMValueRef ptx_join(const struct ptx_instruction *in, LLVMValueRef *parts,
                                    unsigned count) {
  unsigned bits = ptx_width(parts[0]);
  LLVMValueRef whole = ptx_resize(in, parts[0], count * bits);
  for (unsigned i = 1; i < count; i++) {
    LLVMValueRef part = ptx_resize(in, parts[i], count * bits);
    whole = ptx_op(in, LLVMOr, whole, ptx_op_by(in, LLVMShl, part, i * bits));
  }
  return whole;
}

/* Calls an intrinsic of LLVM's that is overloaded on its first argument. */
static inline LLVMValueRef ptx_apply(const struct ptx_instruction *in, const char *name,
                                     LLVMValueRef *arguments, unsigned count) {
  return ferry_build_intrinsic(in->builder, name, LLVMTypeOf(arguments[0]), NULL, arguments, count);
}

static inline LLVMValueRef ptx_at_most(const struct ptx_instruction *in, LLVMValueRef value,
                                       int64_t limit) {
  return ptx_apply(in, "llvm.umin", FERRY_VALUES(value, ptx_like(value, limit)));
}

static inline LLVMValueRef ptx_absolute(const struct ptx_instruction *in, LLVMValueRef value) {
  return ptx_apply(in, "llvm.abs", FERRY_VALUES(value, ptx_number(in, 1, 0)));
}

/* Clamps a signed value to the range of a narrower integer, and keeps its width. */
static inline LLVMValueRef ptx_saturate(const struct ptx_instruction *in, LLVMValueRef value,
                                        unsigned bits, bool is_signed) {
  LLVMValueRef span = ptx_op_by(in, LLVMShl, ptx_like(value, 1), bits - is_signed);
  LLVMValueRef least = is_signed ? LLVMBuildNeg(in->builder, span, "") : ptx_like(value, 0);
  value = ptx_apply(in, "llvm.smax", FERRY_VALUES(value, least));
  return ptx_apply(in, "llvm.smin", FERRY_VALUES(value, ptx_op_by(in, LLVMSub, span, 1)));
}

/* It may leave the object, which is the checker's to report. */
static inline LLVMValueRef ptx_step(const struct ptx_instruction *in, LLVMValueRef pointer,
                                    LLVMValueRef bytes) {
  return LLVMBuildGEP2(in->builder, ptx_int(in, 8), pointer, &bytes, 1, "");
}

static inline LLVMValueRef ptx_step_by(const struct ptx_instruction *in, LLVMValueRef pointer,
                                       int64_t bytes) {
  return bytes ? ptx_step(in, pointer, ptx_number(in, 64, bytes)) : pointer;
}

static inline bool ptx_is_signed(const struct ptx_type *type) { return type->kind == PTX_SIGNED; }
