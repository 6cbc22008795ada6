/* Chooses how each instruction is done, and does those that only compute. */
#include "compiler/lanes/emitter.h"

#include <stddef.h>
#include <stdlib.h>

static bool divides(LLVMOpcode opcode) {
  return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

/* Whether an instruction gives poison for some inputs even without its flags. Inactive lanes may
 * have those, and their poison would spread through the masks to code where they are active. */
static bool may_give_poison(LLVMValueRef ir) {
  switch (LLVMGetInstructionOpcode(ir)) {
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMSDiv:
  case LLVMSRem:
    return !LLVMIsConstant(LLVMGetOperand(ir, 1));
  case LLVMFPToSI:
  case LLVMFPToUI:
    return true;
  default:
    return false;
  }
}

static LLVMValueRef without_poison(LLVMBuilderRef builder, LLVMValueRef ir, LLVMValueRef result) {
  return may_give_poison(ir) ? LLVMBuildFreeze(builder, result, "") : result;
}

/* A pure instruction on other inputs, scalar or vector, without its flags; null if it has no such
 * form. Constants are folded. */
static LLVMValueRef apply(struct lanes_emitter *emitter, LLVMValueRef ir, LLVMValueRef *inputs,
                          LLVMTypeRef result_type) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  /* An inactive first lane may have bits in both operands. */
  if (opcode == LLVMOr && LLVMGetIsDisjoint(ir) && lanes_shape_of(emitter->kernel, ir).stride)
    opcode = LLVMAdd;
  if (opcode == LLVMZExt && LLVMGetNNeg(ir))
    opcode = LLVMSExt;
  /* A constant divisor may be 0 in the inactive lanes, and LLVM would give up the whole result. */
  if (divides(opcode) && LLVMIsConstant(inputs[1]) && lanes_is_plain(LLVMTypeOf(ir)))
    inputs[1] = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, inputs[1], ""),
                                lanes_number(result_type, 1), inputs[1], "");
  if (LLVMIsABinaryOperator(ir))
    return without_poison(builder, ir, LLVMBuildBinOp(builder, opcode, inputs[0], inputs[1], ""));
  if (LLVMIsACastInst(ir))
    return without_poison(builder, ir, LLVMBuildCast(builder, opcode, inputs[0], result_type, ""));
  switch (opcode) {
  case LLVMICmp:
    return LLVMBuildICmp(builder, LLVMGetICmpPredicate(ir), inputs[0], inputs[1], "");
  case LLVMFCmp:
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(ir), inputs[0], inputs[1], "");
  case LLVMFNeg:
    return LLVMBuildFNeg(builder, inputs[0], "");
  case LLVMSelect:
    return LLVMBuildSelect(builder, inputs[0], inputs[1], inputs[2], "");
  case LLVMFreeze:
    return inputs[0];
  case LLVMGetElementPtr:
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(ir), inputs[0], inputs + 1,
                         lanes_input_count(ir) - 1, "");
  case LLVMExtractValue:
    return LLVMGetNumIndices(ir) == 1
               ? LLVMBuildExtractValue(builder, inputs[0], LLVMGetIndices(ir)[0], "")
               : NULL;
  case LLVMInsertValue:
    return LLVMGetNumIndices(ir) == 1
               ? LLVMBuildInsertValue(builder, inputs[0], inputs[1], LLVMGetIndices(ir)[0], "")
               : NULL;
  default:
    return NULL;
  }
}

/* An inactive lane may have wrapped round where the active ones have not. So a number is extended
 * in the lane that is least likely to: the highest if it is unsigned, as -1 is close to common
 * indexes, else the lowest. */
static unsigned anchor_lane(const struct lanes_kernel *kernel, const struct lanes_value *value) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value->ir);
  if (opcode != LLVMSExt && opcode != LLVMZExt && opcode != LLVMAnd && opcode != LLVMAShr)
    return 0;
  bool highest =
      !value->shape.exact && (opcode == LLVMAnd || (opcode == LLVMZExt && !LLVMGetNNeg(value->ir)));
  if (!value->shape.stride || highest == (value->shape.stride < 0))
    return 0;
  return (value->shape.whole ? kernel->gang_size : kernel->width) - 1;
}

static LLVMValueRef compute_scalar(struct lanes_emitter *emitter, const struct lanes_value *value,
                                   unsigned part, LLVMValueRef *inputs) {
  LLVMValueRef ir = value->ir;
  for (unsigned i = 0; i < lanes_input_count(ir); i++)
    inputs[i] = lanes_scalar(emitter, LLVMGetOperand(ir, i), part);
  if (value->shape.kind == LANES_UNIFORM)
    return lanes_clone(emitter, ir, inputs);
  if (divides(LLVMGetInstructionOpcode(ir)) && emitter->masked && !LLVMIsConstant(inputs[1]) &&
      !value->shape.whole)
    inputs[1] = LLVMBuildSelect(emitter->builder, lanes_part_any(emitter, emitter->mask.at[part]),
                                inputs[1], lanes_number(LLVMTypeOf(ir), 1), "");
  uint64_t anchor = anchor_lane(emitter->kernel, value);
  if (anchor)
    inputs[0] = lanes_offset(
        emitter, inputs[0], anchor * lanes_shape_of(emitter->kernel, LLVMGetOperand(ir, 0)).stride);
  LLVMValueRef result = apply(emitter, ir, inputs, LLVMTypeOf(ir));
  return result ? lanes_offset(emitter, result, -(anchor * value->shape.stride))
                : lanes_clone(emitter, ir, inputs);
}

/* CPUs have no vector division of integers, but a double holds a 32-bit quotient exactly. */
static LLVMValueRef divide(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part,
                           LLVMValueRef *inputs) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  LLVMTypeRef type = LLVMTypeOf(inputs[0]);
  if (LLVMIsConstant(inputs[1]))
    return apply(emitter, ir, inputs, type);
  if (lanes_bits(LLVMTypeOf(ir)) != 32) {
    if (emitter->masked)
      inputs[1] = LLVMBuildSelect(builder, lanes_truth(emitter, emitter->mask.at[part]), inputs[1],
                                  lanes_number(type, 1), "");
    return apply(emitter, ir, inputs, type);
  }
  bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  LLVMTypeRef real = lanes_vector_type(emitter, LLVMDoubleTypeInContext(emitter->context));
  LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
  LLVMValueRef dividend = LLVMBuildCast(builder, widen, inputs[0], real, "");
  LLVMValueRef divisor = LLVMBuildCast(builder, widen, inputs[1], real, "");
  LLVMValueRef quotient = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI,
                                        LLVMBuildFDiv(builder, dividend, divisor, ""), type, "");
  /* An inactive lane may divide by 0. */
  quotient = LLVMBuildFreeze(builder, quotient, "");
  if (opcode == LLVMSDiv || opcode == LLVMUDiv)
    return quotient;
  return LLVMBuildSub(builder, inputs[0], LLVMBuildMul(builder, quotient, inputs[1], ""), "");
}

/* Logic on i1 works on the held form. */
static LLVMValueRef compute_mask(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor && opcode != LLVMSelect)
    return NULL;
  LLVMValueRef a = lanes_held(emitter, LLVMGetOperand(ir, 0), part);
  LLVMValueRef b = lanes_held(emitter, LLVMGetOperand(ir, 1), part);
  if (opcode != LLVMSelect)
    return LLVMBuildBinOp(builder, opcode, a, b, "");
  LLVMValueRef c = lanes_held(emitter, LLVMGetOperand(ir, 2), part);
  if (b == LLVMConstAllOnes(emitter->mask_type))
    return LLVMBuildOr(builder, a, c, "");
  LLVMValueRef otherwise = LLVMBuildAnd(builder, LLVMBuildNot(builder, a, ""), c, "");
  return LLVMBuildOr(builder, LLVMBuildAnd(builder, a, b, ""), otherwise, "");
}

/* extractelement and insertelement, at a constant place. */
static LLVMValueRef move_element(struct lanes_emitter *emitter, LLVMValueRef ir,
                                 LLVMValueRef *inputs) {
  unsigned count = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(ir, 0)));
  unsigned width = emitter->kernel->width, total = count * width;
  int64_t place;
  if (!lanes_constant(LLVMGetOperand(ir, lanes_input_count(ir) - 1), &place) || place < 0 ||
      place >= count)
    return NULL;
  LLVMValueRef order[16 * LANES_MAX_FIELDS];
  if (LLVMIsAExtractElementInst(ir)) {
    for (unsigned i = 0; i < width; i++)
      order[i] = lanes_number(emitter->i32, i * count + place);
    return LLVMBuildShuffleVector(emitter->builder, inputs[0], inputs[0],
                                  LLVMConstVector(order, width), "");
  }
  for (unsigned i = 0; i < total; i++)
    order[i] = lanes_number(emitter->i32, i / count);
  LLVMValueRef spread = LLVMBuildShuffleVector(emitter->builder, inputs[1], inputs[1],
                                               LLVMConstVector(order, total), "");
  for (unsigned i = 0; i < total; i++)
    order[i] = lanes_number(emitter->i32, i % count == place ? total + i : i);
  return LLVMBuildShuffleVector(emitter->builder, inputs[0], spread, LLVMConstVector(order, total),
                                "");
}

static LLVMValueRef compute_vector(struct lanes_emitter *emitter, LLVMValueRef ir, unsigned part,
                                   LLVMValueRef *inputs) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(ir);
  LLVMTypeRef type = LLVMTypeOf(ir);
  if (opcode == LLVMCall)
    return lanes_vector_call(emitter, ir, part);
  LLVMValueRef mask = type == emitter->i1 ? compute_mask(emitter, ir, part) : NULL;
  if (mask)
    return mask;
  if (opcode == LLVMSelect && !lanes_is_plain(type))
    return NULL;
  bool has_vector = false;
  for (unsigned i = lanes_input_count(ir); i--;) {
    LLVMValueRef input = LLVMGetOperand(ir, i);
    bool stays_scalar = lanes_is_flat(lanes_shape_of(emitter->kernel, input)) &&
                        opcode == LLVMGetElementPtr && (i > 0 || has_vector);
    inputs[i] =
        stays_scalar ? lanes_scalar(emitter, input, part) : lanes_vector(emitter, input, part);
    has_vector |= !stays_scalar;
  }
  if (opcode == LLVMExtractElement || opcode == LLVMInsertElement)
    return move_element(emitter, ir, inputs);
  if (divides(opcode))
    return lanes_is_plain(type) ? divide(emitter, ir, part, inputs) : NULL;
  return apply(emitter, ir, inputs, lanes_vector_type(emitter, type));
}

static void emit_pure(struct lanes_emitter *emitter, const struct lanes_value *value) {
  FERRY_AUTO_FREE LLVMValueRef *inputs =
      ferry_alloc(lanes_input_count(value->ir) + 1, sizeof *inputs);
  LANES_EACH_FORM(form, emitter, value) {
    LLVMValueRef result =
        form < LANES_FIRST_VECTOR
            ? compute_scalar(emitter, value, form, inputs)
            : compute_vector(emitter, value->ir, form - LANES_FIRST_VECTOR, inputs);
    if (!result) {
      lanes_note(emitter, value->ir, "an operation for each lane");
      struct lanes_parts results = lanes_each_lane(emitter, value->ir, lanes_as_it_is, NULL, false);
      lanes_define_vectors(emitter, value, &results);
      return;
    }
    lanes_define(emitter, value, form, result);
  }
}

void lanes_emit_arithmetic_part(struct lanes_emitter *emitter, const struct lanes_value *value,
                                unsigned part) {
  LLVMValueRef inputs[3] = {0};
  lanes_define(emitter, value, LANES_FIRST_VECTOR + part,
               compute_vector(emitter, value->ir, part, inputs));
}

static LLVMValueRef call_for_thread(struct lanes_emitter *emitter, const struct lanes_turn *turn) {
  LLVMValueRef thread = LLVMBuildAdd(emitter->builder, lanes_first_thread(emitter), turn->lane, "");
  ferry_simt_call(emitter->builder, FERRY_SIMT_SET_THREAD, &thread);
  LLVMValueRef call = lanes_as_it_is(emitter, turn);
  unsigned callee = LLVMGetNumOperands(call) - 1;
  LLVMSetOperand(call, callee, turn->inputs[callee]);
  return call;
}

static void emit_parameter(struct lanes_emitter *emitter, const struct lanes_value *value) {
  if (emitter->kernel->by_warps)
    lanes_emit_gang_parameter(emitter, value);
  else
    LANES_EACH_FORM(form, emitter, value) {
      lanes_define(emitter, value, form, lanes_restore(emitter, value, form));
    }
}

void lanes_emit_instruction(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LLVMValueRef ir = value->ir;
  if (lanes_is_identity(ir) || lanes_is_constant_vector(value))
    return;
  if (LLVMIsAFenceInst(ir) || ferry_simt_op_of(ir) == FERRY_SIMT_SLEEP) {
    lanes_clone(emitter, ir, NULL);
  } else if (LLVMIsALoadInst(ir) || LLVMIsAStoreInst(ir)) {
    lanes_emit_access(emitter, value);
  } else if (ferry_pointer_of(ir)) {
    lanes_emit_atomic(emitter, value);
  } else if (lanes_is_warp_operation(ir)) {
    lanes_emit_meeting(emitter, value);
  } else if (lanes_is_barrier(ir) || lanes_is_named_barrier(ir)) {
    lanes_emit_warp_barrier(emitter, value);
  } else if (ferry_simt_op_of(ir) == FERRY_SIMT_WAIT) {
    lanes_emit_wait(emitter, ir);
  } else if (lanes_vector_callee(ir)) {
    lanes_emit_gang_call(emitter, value);
  } else if (lanes_routine_callee(ir)) {
    lanes_emit_routine_call(emitter, value);
  } else if (lanes_parameter_of(ir) != LANES_NONE) {
    emit_parameter(emitter, value);
  } else if (lanes_is_pure(ir) || ferry_simt_op_of(ir) == FERRY_SIMT_CLOCK) {
    emit_pure(emitter, value);
  } else {
    lanes_note(emitter, ir, "a call for each lane");
    bool known = ferry_simt_op_of(ir) || LLVMIsAIntrinsicInst(ir);
    struct lanes_parts results =
        lanes_each_lane(emitter, ir, known ? lanes_as_it_is : call_for_thread, NULL, false);
    lanes_define_vectors(emitter, value, &results);
    if (!known)
      LLVMBuildStore(emitter->builder, lanes_number(emitter->i32, 0),
                     lanes_state_place(emitter, offsetof(struct ferry_thread_state, in_call)));
  }
}
