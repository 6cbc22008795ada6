/* Atomic operations. Lanes take turns, so they need not be atomic in a block's own memory, and
 * those of a gang on one address can be put together into one. */
#include "compiler/lanes/emitter.h"

/* What an atomicrmw leaves in memory, or null for a rare kind. */
static LLVMValueRef combine(struct lanes_emitter *emitter, LLVMAtomicRMWBinOp op, LLVMValueRef old,
                            LLVMValueRef operand) {
  LLVMBuilderRef builder = emitter->builder;
  static const char *const intrinsics[] = {
      [LLVMAtomicRMWBinOpMax] = "llvm.smax",    [LLVMAtomicRMWBinOpMin] = "llvm.smin",
      [LLVMAtomicRMWBinOpUMax] = "llvm.umax",   [LLVMAtomicRMWBinOpUMin] = "llvm.umin",
      [LLVMAtomicRMWBinOpFMax] = "llvm.maxnum", [LLVMAtomicRMWBinOpFMin] = "llvm.minnum",
  };
  switch (op) {
  case LLVMAtomicRMWBinOpXchg:
    return operand;
  case LLVMAtomicRMWBinOpAdd:
    return LLVMBuildAdd(builder, old, operand, "");
  case LLVMAtomicRMWBinOpSub:
    return LLVMBuildSub(builder, old, operand, "");
  case LLVMAtomicRMWBinOpAnd:
    return LLVMBuildAnd(builder, old, operand, "");
  case LLVMAtomicRMWBinOpOr:
    return LLVMBuildOr(builder, old, operand, "");
  case LLVMAtomicRMWBinOpXor:
    return LLVMBuildXor(builder, old, operand, "");
  case LLVMAtomicRMWBinOpFAdd:
    return LLVMBuildFAdd(builder, old, operand, "");
  case LLVMAtomicRMWBinOpFSub:
    return LLVMBuildFSub(builder, old, operand, "");
  default:
    if (op >= FERRY_COUNT(intrinsics) || !intrinsics[op])
      return NULL;
    return ferry_build_intrinsic(builder, intrinsics[op], LLVMTypeOf(old), NULL,
                                 FERRY_VALUES(old, operand));
  }
}

static bool is_common(struct lanes_emitter *emitter, LLVMValueRef ir) {
  LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(ir));
  return LLVMIsAAtomicRMWInst(ir) && lanes_is_plain(LLVMTypeOf(ir)) &&
         combine(emitter, LLVMGetAtomicRMWBinOp(ir), zero, zero);
}

/* `turn->data`, if set, stands in for the address. */
static LLVMValueRef update_plainly(struct lanes_emitter *emitter, const struct lanes_turn *turn) {
  LLVMValueRef place = turn->data ?: turn->inputs[0];
  LLVMValueRef old = LLVMBuildLoad2(emitter->builder, LLVMTypeOf(turn->ir), place, "");
  LLVMBuildStore(emitter->builder,
                 combine(emitter, LLVMGetAtomicRMWBinOp(turn->ir), old, turn->inputs[1]), place);
  return old;
}

static LLVMValueRef swap_plainly(struct lanes_emitter *emitter, const struct lanes_turn *turn) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMValueRef *inputs = turn->inputs;
  LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(inputs[1]), inputs[0], "");
  LLVMValueRef equal = LLVMBuildICmp(builder, LLVMIntEQ, old, inputs[1], "");
  LLVMBuildStore(builder, LLVMBuildSelect(builder, equal, inputs[2], old, ""), inputs[0]);
  LLVMValueRef result =
      LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(turn->ir)), old, 0, "");
  return LLVMBuildInsertValue(builder, result, equal, 1, "");
}

/* Applies the lanes' operations to a copy, and tries again if another core got there first. */
static struct lanes_parts update_together(struct lanes_emitter *emitter, LLVMValueRef ir) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef type = LLVMTypeOf(ir);
  LLVMTypeRef bits =
      LLVMIntTypeInContext(emitter->context, LLVMSizeOfTypeInBits(emitter->kernel->layout, type));
  LLVMValueRef place = lanes_scalar(emitter, ferry_pointer_of(ir), 0);
  LLVMValueRef copy = lanes_alloca(emitter, type, 1);
  LLVMBasicBlockRef again = lanes_block(emitter, "again");
  LLVMBuildBr(builder, again);
  LLVMPositionBuilderAtEnd(builder, again);
  LLVMValueRef before = LLVMBuildLoad2(builder, bits, place, "");
  LLVMSetOrdering(before, LLVMAtomicOrderingMonotonic);
  LLVMBuildStore(builder, before, copy);
  struct lanes_parts results = lanes_each_lane(emitter, ir, update_plainly, copy, true);
  LLVMValueRef swap =
      LLVMBuildAtomicCmpXchg(builder, place, before, LLVMBuildLoad2(builder, bits, copy, ""),
                             LLVMGetOrdering(ir), LLVMAtomicOrderingMonotonic, false);
  lanes_leave_if(emitter, LLVMBuildExtractValue(builder, swap, 1, ""), false, again);
  return results;
}

/* If nobody asks what the lanes found there, their integer updates of one address can be summed up
 * first. Returns whether that has been done. */
static bool update_once(struct lanes_emitter *emitter, LLVMValueRef ir, bool is_local) {
  static const struct {
    const char *intrinsic;
    int64_t identity; /* in the high bits */
  } reductions[] = {
      [LLVMAtomicRMWBinOpAdd] = {"llvm.vector.reduce.add", 0},
      [LLVMAtomicRMWBinOpSub] = {"llvm.vector.reduce.add", 0},
      [LLVMAtomicRMWBinOpAnd] = {"llvm.vector.reduce.and", -1},
      [LLVMAtomicRMWBinOpOr] = {"llvm.vector.reduce.or", 0},
      [LLVMAtomicRMWBinOpXor] = {"llvm.vector.reduce.xor", 0},
      [LLVMAtomicRMWBinOpMax] = {"llvm.vector.reduce.smax", INT64_MIN},
      [LLVMAtomicRMWBinOpMin] = {"llvm.vector.reduce.smin", INT64_MAX},
      [LLVMAtomicRMWBinOpUMax] = {"llvm.vector.reduce.umax", 0},
      [LLVMAtomicRMWBinOpUMin] = {"llvm.vector.reduce.umin", -1},
  };
  LLVMBuilderRef builder = emitter->builder;
  LLVMAtomicRMWBinOp op = LLVMGetAtomicRMWBinOp(ir);
  unsigned bits = lanes_bits(LLVMTypeOf(ir));
  if (LLVMGetFirstUse(ir) || op >= FERRY_COUNT(reductions) || !reductions[op].intrinsic ||
      bits > 64)
    return false;
  LLVMValueRef operand = LLVMGetOperand(ir, 1), total = NULL;
  LLVMValueRef identity =
      lanes_splat(emitter, lanes_number(LLVMTypeOf(ir), reductions[op].identity >> (64 - bits)));
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef own = lanes_choose(emitter, emitter->mask.at[part],
                                    lanes_vector(emitter, operand, part), identity);
    total = total ? combine(emitter, op == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : op,
                            total, own)
                  : own;
  }
  LLVMValueRef inputs[] = {
      lanes_scalar(emitter, ferry_pointer_of(ir), 0),
      ferry_build_intrinsic(builder, reductions[op].intrinsic, LLVMTypeOf(total), NULL, &total, 1)};
  (is_local ? update_plainly : lanes_as_it_is)(emitter,
                                               &(struct lanes_turn){.ir = ir, .inputs = inputs});
  return true;
}

/* A whole gang adds one number to one address. Each lane finds what those before it have added. */
static struct lanes_parts count_together(struct lanes_emitter *emitter, LLVMValueRef ir,
                                         bool is_local) {
  LLVMBuilderRef builder = emitter->builder;
  LLVMTypeRef type = LLVMTypeOf(ir);
  LLVMValueRef step = lanes_scalar(emitter, LLVMGetOperand(ir, 1), 0);
  LLVMValueRef inputs[] = {
      lanes_scalar(emitter, ferry_pointer_of(ir), 0),
      LLVMBuildMul(builder, step, lanes_number(type, emitter->kernel->gang_size), "")};
  LLVMValueRef first = (is_local ? update_plainly : lanes_as_it_is)(
      emitter, &(struct lanes_turn){.ir = ir, .inputs = inputs});
  struct lanes_parts results = {0};
  LANES_EACH_PART(part, emitter) {
    LLVMValueRef earlier =
        lanes_offset(emitter, lanes_steps(emitter, type, 1), part * emitter->kernel->width);
    earlier = LLVMBuildMul(builder, earlier, lanes_splat(emitter, step), "");
    results.at[part] = LLVMBuildAdd(builder, lanes_splat(emitter, first), earlier, "");
  }
  return results;
}

static bool adds_one_number(const struct lanes_emitter *emitter, LLVMValueRef ir) {
  struct lanes_shape operand = lanes_shape_of(emitter->kernel, LLVMGetOperand(ir, 1));
  return LLVMGetAtomicRMWBinOp(ir) == LLVMAtomicRMWBinOpAdd && lanes_is_flat(operand) &&
         operand.whole;
}

void lanes_emit_atomic(struct lanes_emitter *emitter, const struct lanes_value *value) {
  LLVMValueRef ir = value->ir;
  struct lanes_shape place = lanes_shape_of(emitter->kernel, ferry_pointer_of(ir));
  bool common = is_common(emitter, ir);
  bool has_one_address = lanes_is_flat(place) && place.whole;
  if (common && has_one_address && update_once(emitter, ir, place.local))
    return;
  struct lanes_parts results;
  if (common && has_one_address && !emitter->masked && adds_one_number(emitter, ir)) {
    results = count_together(emitter, ir, place.local);
  } else if (place.local && (common || LLVMIsAAtomicCmpXchgInst(ir))) {
    results = lanes_each_lane(emitter, ir, common ? update_plainly : swap_plainly, NULL, true);
  } else if (common && has_one_address) {
    results = update_together(emitter, ir);
  } else {
    lanes_note(emitter, ir, "an atomic for each lane");
    results = lanes_each_lane(emitter, ir, lanes_as_it_is, NULL, false);
  }
  lanes_define_vectors(emitter, value, &results);
}
