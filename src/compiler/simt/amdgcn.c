/* AMD's ids, barriers and wave operations, as LLVM's AMDGPU user guide defines them. A wave
 * operation has no mask: the lanes that execute it take part. */
#include "compiler/simt/intrinsics.h"

#include <string.h>

static LLVMValueRef together(const struct ferry_intrinsic *in) { return ferry_long(in, 0); }

static void store_field(const struct ferry_intrinsic *in, LLVMValueRef record, unsigned offset,
                        unsigned bits, LLVMValueRef value) {
  value = ferry_resize(in, value, LLVMIntTypeInContext(in->lowering->context, bits));
  LLVMBuildStore(in->builder, value, ferry_build_offset(in->builder, record, offset));
}

/* A zeroed local stands in for memory that the hardware provides, and is later split into values.
 * A function that hands out its address must therefore be inlined. */
static LLVMValueRef new_record(const struct ferry_intrinsic *in, unsigned size) {
  LLVMValueRef function = ferry_function_of(in->call);
  if (LLVMGetReturnType(LLVMGlobalGetValueType(function)) == in->type) {
    ferry_attribute_remove(function, "optnone");
    ferry_attribute_remove(function, "noinline");
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
  }
  ferry_position_at_entry(in->builder, function);
  LLVMValueRef record = LLVMBuildAlloca(in->builder, LLVMArrayType2(in->lowering->i8, size), "");
  LLVMSetAlignment(record, 8);
  LLVMPositionBuilderBefore(in->builder, in->call);
  LLVMBuildMemSet(in->builder, record, LLVMConstNull(in->lowering->i8), ferry_long(in, size), 8);
  return record;
}

/* hsa_kernel_dispatch_packet_t */
static LLVMValueRef dispatch_packet(const struct ferry_intrinsic *in) {
  LLVMValueRef packet = new_record(in, 64);
  store_field(in, packet, 2, 16, ferry_int(in, 3));
  for (unsigned axis = 0; axis < 3; axis++) {
    LLVMValueRef size = ferry_axis(in, FERRY_SIMT_BLOCK_SIZE, axis);
    store_field(in, packet, 4 + 2 * axis, 16, size);
    store_field(in, packet, 12 + 4 * axis, 32,
                LLVMBuildNUWMul(in->builder, ferry_axis(in, FERRY_SIMT_GRID_SIZE, axis), size, ""));
  }
  return LLVMBuildAddrSpaceCast(in->builder, packet, in->type, "");
}

/* The hidden arguments of code object version 5. */
static LLVMValueRef implicit_arguments(const struct ferry_intrinsic *in) {
  LLVMValueRef hidden = new_record(in, 256);
  for (unsigned axis = 0; axis < 3; axis++) {
    store_field(in, hidden, 4 * axis, 32, ferry_axis(in, FERRY_SIMT_GRID_SIZE, axis));
    store_field(in, hidden, 12 + 2 * axis, 16, ferry_axis(in, FERRY_SIMT_BLOCK_SIZE, axis));
  }
  store_field(in, hidden, 64, 16, ferry_int(in, 3));
  store_field(in, hidden, 88, 64, ferry_simt_call(in->builder, FERRY_SIMT_GRID_BARRIER, NULL));
  store_field(in, hidden, 120, 32, ferry_simt_call(in->builder, FERRY_SIMT_DYNAMIC_SIZE, NULL));
  return LLVMBuildAddrSpaceCast(in->builder, hidden, in->type, "");
}

/* Counts the bits of one half of a mask, which starts at lane `detail`, below this lane. */
static LLVMValueRef count_below(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  LLVMValueRef lane = ferry_lane_number(in), count;
  if (LLVMIsAConstantInt(in->operands[0]) && LLVMConstIntGetSExtValue(in->operands[0]) == -1) {
    count = ferry_apply(in, in->detail ? "llvm.usub.sat" : "llvm.umin",
                        FERRY_VALUES(lane, ferry_int(in, 32)));
  } else {
    LLVMValueRef below = LLVMBuildNot(
        builder,
        LLVMBuildShl(builder, ferry_long(in, -1), ferry_resize(in, lane, in->lowering->i64), ""),
        "");
    below =
        ferry_resize(in, LLVMBuildLShr(builder, below, ferry_long(in, in->detail), ""), in->type);
    count = ferry_apply(in, "llvm.ctpop",
                        FERRY_VALUES(LLVMBuildAnd(builder, below, in->operands[0], "")));
  }
  return LLVMBuildAdd(builder, count, in->operands[1], "");
}

/* The two halves together give the lane's number, which is worth keeping visible. */
static LLVMValueRef count_below_high(const struct ferry_intrinsic *in) {
  LLVMValueRef low = in->operands[1], all = ferry_int(in, -1), callee = ferry_callee_of(low);
  if (in->operands[0] == all && callee && !strcmp(ferry_name_of(callee), "llvm.amdgcn.mbcnt.lo") &&
      LLVMGetOperand(low, 0) == all)
    return LLVMBuildAdd(in->builder, ferry_lane_number(in), LLVMGetOperand(low, 1), "");
  return count_below(in);
}

static LLVMValueRef wave_barrier(const struct ferry_intrinsic *in) {
  return ferry_simt_call(in->builder, FERRY_SIMT_WARP_SYNC, (LLVMValueRef[]){together(in)});
}

static LLVMValueRef ballot(const struct ferry_intrinsic *in) {
  return ferry_resize(in, ferry_ballot(in, together(in), in->operands[0]), in->type);
}

/* `detail` tells whether the operands are floating-point. */
static LLVMValueRef compare(const struct ferry_intrinsic *in) {
  const LLVMValueRef *x = in->operands;
  unsigned predicate = LLVMConstIntGetZExtValue(x[2]);
  LLVMValueRef vote = in->detail ? LLVMBuildFCmp(in->builder, predicate, x[0], x[1], "")
                                 : LLVMBuildICmp(in->builder, predicate, x[0], x[1], "");
  return ferry_resize(in, ferry_ballot(in, together(in), vote), in->type);
}

static LLVMValueRef inverse_ballot(const struct ferry_intrinsic *in) {
  LLVMValueRef lane = ferry_resize(in, ferry_lane_number(in), LLVMTypeOf(in->operands[0]));
  return ferry_resize(in, LLVMBuildLShr(in->builder, in->operands[0], lane, ""), in->type);
}

static LLVMValueRef read_first_lane(const struct ferry_intrinsic *in) {
  LLVMValueRef lanes = ferry_active_lanes(in, together(in));
  LLVMValueRef first =
      ferry_apply(in, "llvm.cttz", FERRY_VALUES(lanes, LLVMConstNull(in->lowering->i1)));
  return ferry_shuffle(in, together(in), in->operands[0],
                       ferry_resize(in, first, in->lowering->i32));
}

static LLVMValueRef read_lane(const struct ferry_intrinsic *in) {
  return ferry_shuffle(in, together(in), in->operands[0], in->operands[1]);
}

static LLVMValueRef write_lane(const struct ferry_intrinsic *in) {
  LLVMValueRef mine =
      LLVMBuildICmp(in->builder, LLVMIntEQ, in->operands[1], ferry_lane_number(in), "");
  return LLVMBuildSelect(in->builder, mine, in->operands[0], in->operands[2], "");
}

static LLVMValueRef backward_permute(const struct ferry_intrinsic *in) {
  return ferry_shuffle(in, together(in), in->operands[1],
                       LLVMBuildLShr(in->builder, in->operands[0], ferry_int(in, 2), ""));
}

static LLVMValueRef swizzle(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  unsigned pattern = LLVMConstIntGetZExtValue(in->operands[1]);
  LLVMValueRef lane = ferry_lane_number(in), source;
  if (pattern < 0x8000) { /* and, or and xor within each 32 lanes */
    source = LLVMBuildAnd(builder, lane, ferry_int(in, 32 | (pattern & 31)), "");
    source = LLVMBuildOr(builder, source, ferry_int(in, pattern >> 5 & 31), "");
    source = LLVMBuildXor(builder, source, ferry_int(in, pattern >> 10 & 31), "");
  } else if (pattern < 0xc000) { /* a choice within each four lanes */
    LLVMValueRef three = ferry_int(in, 3);
    LLVMValueRef shift =
        LLVMBuildShl(builder, LLVMBuildAnd(builder, lane, three, ""), ferry_int(in, 1), "");
    source =
        LLVMBuildAnd(builder, LLVMBuildLShr(builder, ferry_int(in, pattern), shift, ""), three, "");
    source = LLVMBuildOr(builder, source, LLVMBuildAnd(builder, lane, ferry_int(in, ~3), ""), "");
  } else {
    return NULL;
  }
  return ferry_shuffle(in, together(in), in->operands[0], source);
}

static LLVMValueRef reduce(const struct ferry_intrinsic *in) {
  if (in->type != in->lowering->i32)
    return NULL;
  return ferry_simt_call(
      in->builder, FERRY_SIMT_REDUCE,
      (LLVMValueRef[]){together(in), in->operands[0], ferry_int(in, in->detail)});
}

static LLVMValueRef block_barrier(const struct ferry_intrinsic *in) {
  return *in->rest ? NULL : ferry_simt_call(in->builder, FERRY_SIMT_BARRIER, NULL);
}

const struct ferry_intrinsic_rule ferry_amdgcn_rules[] = {
    {"workitem.id.", ferry_rule_axis, FERRY_SIMT_THREAD_ID},
    {"workgroup.id.", ferry_rule_axis, FERRY_SIMT_BLOCK_ID},
    {"dispatch.ptr", dispatch_packet, 0},
    {"implicitarg.ptr", implicit_arguments, 0},
    {"wavefrontsize", ferry_rule_warp_size, 0},
    {"mbcnt.lo", count_below, 0},
    {"mbcnt.hi", count_below_high, 32},
    {"is.shared", ferry_rule_is_shared, 0},
    {"is.private", ferry_rule_is_private, 0},
    {"s.memtime", ferry_rule_operation, FERRY_SIMT_CLOCK},
    {"s.memrealtime", ferry_rule_steady_clock, 0},
    {"s.sleep", ferry_rule_operation, FERRY_SIMT_SLEEP},
    {"endpgm", ferry_rule_operation, FERRY_SIMT_EXIT},

    {"s.barrier", block_barrier, 0},
    {"wave.barrier", wave_barrier, 0},
    {"ballot.", ballot, 0},
    {"icmp.", compare, false},
    {"fcmp.", compare, true},
    {"inverse.ballot.", inverse_ballot, 0},
    {"readfirstlane", read_first_lane, 0},
    {"readlane", read_lane, 0},
    {"writelane", write_lane, 0},
    {"ds.bpermute", backward_permute, 0},
    {"ds.swizzle", swizzle, 0},
    {"wave.reduce.add", reduce, FERRY_REDUCE_ADD},
    {"wave.reduce.min", reduce, FERRY_REDUCE_MIN},
    {"wave.reduce.max", reduce, FERRY_REDUCE_MAX},
    {"wave.reduce.umin", reduce, FERRY_REDUCE_UMIN},
    {"wave.reduce.umax", reduce, FERRY_REDUCE_UMAX},
    {"wave.reduce.and", reduce, FERRY_REDUCE_AND},
    {"wave.reduce.or", reduce, FERRY_REDUCE_OR},
    {"wave.reduce.xor", reduce, FERRY_REDUCE_XOR},

    /* Hints for the hardware's scheduler and caches. */
    {"s.waitcnt", ferry_rule_nothing, 0},
    {"s.nop", ferry_rule_nothing, 0},
    {"s.setprio", ferry_rule_nothing, 0},
    {"s.dcache.inv", ferry_rule_nothing, 0},
    {"sched.", ferry_rule_nothing, 0},
    {"iglp.opt", ferry_rule_nothing, 0},
    {0},
};
