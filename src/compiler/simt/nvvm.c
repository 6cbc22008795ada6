/* NVIDIA's registers, barriers, warp operations and fences, as the PTX ISA defines them. */
#include "compiler/simt/intrinsics.h"
#include "support/text.h"

#include <string.h>

static LLVMValueRef lane_id(const struct ferry_intrinsic *in) { return ferry_lane_number(in); }

static LLVMValueRef warp_id(const struct ferry_intrinsic *in) {
  return LLVMBuildLShr(in->builder, ferry_thread_number(in), ferry_int(in, 5), "");
}

/* `detail`, shifted up by the lane's number, is the mask or its complement. */
static LLVMValueRef lanes_from(const struct ferry_intrinsic *in) {
  return LLVMBuildShl(in->builder, ferry_int(in, in->detail), ferry_lane_number(in), "");
}

static LLVMValueRef lanes_below(const struct ferry_intrinsic *in) {
  return LLVMBuildNot(in->builder, lanes_from(in), "");
}

/* Takes the member mask off the front of the operands, if the name goes on with "sync". */
static LLVMValueRef take_mask(const struct ferry_intrinsic *in, const LLVMValueRef **operands) {
  *operands = in->operands;
  if (!strstr(ferry_name_of(LLVMGetCalledValue(in->call)), ".sync"))
    return ferry_long(in, 0);
  return ferry_resize(in, *(*operands)++, in->lowering->i64);
}

static LLVMValueRef pair(const struct ferry_intrinsic *in, LLVMValueRef value, LLVMValueRef flag) {
  LLVMValueRef both = LLVMBuildInsertValue(in->builder, LLVMGetPoison(in->type), value, 0, "");
  return LLVMBuildInsertValue(in->builder, both, flag, 1, "");
}

static LLVMValueRef active_mask(const struct ferry_intrinsic *in) {
  return ferry_resize(in, ferry_active_lanes(in, ferry_long(in, 0)), in->type);
}

static LLVMValueRef warp_sync(const struct ferry_intrinsic *in) {
  const LLVMValueRef *operands;
  return ferry_simt_call(in->builder, FERRY_SIMT_WARP_SYNC,
                         (LLVMValueRef[]){take_mask(in, &operands)});
}

/* The last operand has the mask of a segment's lanes in bits 8 to 12, and in its low bits the
 * furthest lane that may be read. A lane that would read past that keeps its own value. */
static LLVMValueRef shuffle(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  const LLVMValueRef *operands;
  LLVMValueRef mask = take_mask(in, &operands), lane = ferry_lane_number(in);
  LLVMValueRef five_bits = ferry_int(in, 31);
  LLVMValueRef offset = LLVMBuildAnd(builder, operands[1], five_bits, "");
  LLVMValueRef segment = LLVMBuildAnd(
      builder, LLVMBuildLShr(builder, operands[2], ferry_int(in, 8), ""), five_bits, "");
  LLVMValueRef within = LLVMBuildXor(builder, segment, five_bits, "");
  LLVMValueRef first = LLVMBuildAnd(builder, lane, segment, "");
  LLVMValueRef bound =
      LLVMBuildOr(builder, first, LLVMBuildAnd(builder, operands[2], within, ""), "");
  bool up = strstr(in->rest, "up.");
  LLVMValueRef source;
  if (up)
    source = LLVMBuildSub(builder, lane, offset, "");
  else if (strstr(in->rest, "down."))
    source = LLVMBuildAdd(builder, lane, offset, "");
  else if (strstr(in->rest, "bfly."))
    source = LLVMBuildXor(builder, lane, offset, "");
  else
    source = LLVMBuildOr(builder, first, LLVMBuildAnd(builder, offset, within, ""), "");
  LLVMValueRef valid = LLVMBuildICmp(builder, up ? LLVMIntSGE : LLVMIntSLE, source, bound, "");
  LLVMValueRef value =
      ferry_shuffle(in, mask, operands[0], LLVMBuildSelect(builder, valid, source, lane, ""));
  return ferry_has_suffix(in->rest, "p") ? pair(in, value, valid) : value;
}

static LLVMValueRef vote(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  const LLVMValueRef *operands;
  LLVMValueRef mask = take_mask(in, &operands), zero = ferry_long(in, 0);
  if (ferry_after_prefix(in->rest, "ballot"))
    return ferry_resize(in, ferry_ballot(in, mask, operands[0]), in->type);
  if (ferry_after_prefix(in->rest, "any"))
    return LLVMBuildICmp(builder, LLVMIntNE, ferry_ballot(in, mask, operands[0]), zero, "");
  LLVMValueRef against = ferry_ballot(in, mask, LLVMBuildNot(builder, operands[0], ""));
  LLVMValueRef all = LLVMBuildICmp(builder, LLVMIntEQ, against, zero, "");
  if (ferry_after_prefix(in->rest, "all"))
    return all;
  LLVMValueRef none =
      LLVMBuildICmp(builder, LLVMIntEQ, ferry_ballot(in, mask, operands[0]), zero, "");
  return LLVMBuildOr(builder, all, none, "");
}

static LLVMValueRef match(const struct ferry_intrinsic *in) {
  const LLVMValueRef *operands;
  LLVMValueRef mask = take_mask(in, &operands);
  LLVMValueRef value = ferry_resize(in, operands[0], in->lowering->i64);
  LLVMValueRef same = ferry_simt_call(in->builder, FERRY_SIMT_MATCH, (LLVMValueRef[]){mask, value});
  if (ferry_after_prefix(in->rest, "any"))
    return ferry_resize(in, same, in->type);
  LLVMValueRef all = LLVMBuildICmp(in->builder, LLVMIntEQ, same, ferry_active_lanes(in, mask), "");
  /* Lanes of the mask that have exited are left out of the result. */
  same = ferry_resize(in, same, in->lowering->i32);
  return pair(in, LLVMBuildSelect(in->builder, all, same, ferry_int(in, 0), ""), all);
}

static LLVMValueRef reduce(const struct ferry_intrinsic *in) {
  LLVMValueRef mask = ferry_resize(in, in->operands[1], in->lowering->i64);
  return ferry_simt_call(in->builder, FERRY_SIMT_REDUCE,
                         (LLVMValueRef[]){mask, in->operands[0], ferry_int(in, in->detail)});
}

static LLVMValueRef elect(const struct ferry_intrinsic *in) {
  const LLVMValueRef *operands;
  LLVMValueRef lanes =
      ferry_resize(in, ferry_active_lanes(in, take_mask(in, &operands)), in->lowering->i32);
  LLVMValueRef leader =
      ferry_apply(in, "llvm.cttz", FERRY_VALUES(lanes, LLVMConstNull(in->lowering->i1)));
  return pair(in, leader, LLVMBuildICmp(in->builder, LLVMIntEQ, leader, ferry_lane_number(in), ""));
}

/* `detail` tells whether it waits. */
static LLVMValueRef barrier(const struct ferry_intrinsic *in) {
  if (ferry_has_suffix(in->rest, "all"))
    return ferry_simt_call(in->builder, FERRY_SIMT_BARRIER, NULL);
  LLVMValueRef wait = LLVMConstInt(in->lowering->i1, in->detail, false);
  return ferry_simt_call(in->builder, FERRY_SIMT_BARRIER_NAMED,
                         (LLVMValueRef[]){in->operands[0], in->operands[1], wait});
}

static LLVMValueRef voting_barrier(const struct ferry_intrinsic *in) {
  bool whole_block = ferry_has_suffix(in->rest, "all"), all = ferry_after_prefix(in->rest, "and");
  LLVMValueRef counted = in->operands[whole_block ? 1 : 2];
  if (all)
    counted = LLVMBuildNot(in->builder, counted, "");
  LLVMValueRef count =
      whole_block ? ferry_simt_call(in->builder, FERRY_SIMT_BARRIER_COUNT, &counted)
                  : ferry_simt_call(in->builder, FERRY_SIMT_BARRIER_NAMED_COUNT,
                                    (LLVMValueRef[]){in->operands[0], in->operands[1], counted});
  if (ferry_after_prefix(in->rest, "popc"))
    return count;
  return LLVMBuildICmp(in->builder, all ? LLVMIntEQ : LLVMIntNE, count, ferry_int(in, 0), "");
}

/* `detail` tells whether it orders only within the block. */
static LLVMValueRef fence(const struct ferry_intrinsic *in) {
  return LLVMBuildFence(in->builder, LLVMAtomicOrderingSequentiallyConsistent, in->detail, "");
}

static LLVMValueRef is_global(const struct ferry_intrinsic *in) {
  return LLVMBuildNot(
      in->builder,
      LLVMBuildOr(in->builder, ferry_rule_is_shared(in), ferry_rule_is_private(in), ""), "");
}

static LLVMValueRef load(const struct ferry_intrinsic *in) {
  LLVMValueRef value = LLVMBuildLoad2(in->builder, in->type, in->operands[0], "");
  LLVMSetAlignment(value, 1);
  return value;
}

static LLVMValueRef atomic(const struct ferry_intrinsic *in) {
  return LLVMBuildAtomicRMW(in->builder, in->detail, in->operands[0], in->operands[1],
                            LLVMAtomicOrderingMonotonic, false);
}

static LLVMValueRef compare_and_swap(const struct ferry_intrinsic *in) {
  LLVMValueRef both =
      LLVMBuildAtomicCmpXchg(in->builder, in->operands[0], in->operands[1], in->operands[2],
                             LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
  return LLVMBuildExtractValue(in->builder, both, 0, "");
}

static LLVMValueRef move(const struct ferry_intrinsic *in) { return in->operands[0]; }

/* A cooperative launch has the address of its barrier in %envreg1, high half, and %envreg2. The
 * others are zero. */
static LLVMValueRef environment(const struct ferry_intrinsic *in) {
  bool high = strcmp(in->rest, "1") == 0;
  if (!high && strcmp(in->rest, "2") != 0)
    return ferry_int(in, 0);
  LLVMValueRef address = ferry_simt_call(in->builder, FERRY_SIMT_GRID_BARRIER, NULL);
  return ferry_resize(in, LLVMBuildLShr(in->builder, address, ferry_long(in, high ? 32 : 0), ""),
                      in->type);
}

#define REGISTER "read.ptx.sreg."

const struct ferry_intrinsic_rule ferry_nvvm_rules[] = {
    {REGISTER "tid.", ferry_rule_axis, FERRY_SIMT_THREAD_ID},
    {REGISTER "ntid.", ferry_rule_axis, FERRY_SIMT_BLOCK_SIZE},
    {REGISTER "ctaid.", ferry_rule_axis, FERRY_SIMT_BLOCK_ID},
    {REGISTER "nctaid.", ferry_rule_axis, FERRY_SIMT_GRID_SIZE},
    {REGISTER "warpsize", ferry_rule_warp_size, 0},
    {REGISTER "laneid", lane_id, 0},
    {REGISTER "warpid", warp_id, 0},
    {REGISTER "nwarpid", ferry_rule_constant, 64},
    {REGISTER "smid", ferry_rule_operation, FERRY_SIMT_UNIT_ID},
    {REGISTER "nsmid", ferry_rule_operation, FERRY_SIMT_UNIT_COUNT},
    {REGISTER "dynamic_smem_size", ferry_rule_operation, FERRY_SIMT_DYNAMIC_SIZE},
    {REGISTER "clock", ferry_rule_operation, FERRY_SIMT_CLOCK},
    {REGISTER "globaltimer", ferry_rule_operation, FERRY_SIMT_CLOCK},
    {REGISTER "envreg", environment, 0},
    {REGISTER "lanemask.eq", lanes_from, 1},
    {REGISTER "lanemask.ge", lanes_from, -1},
    {REGISTER "lanemask.gt", lanes_from, -2},
    {REGISTER "lanemask.lt", lanes_below, -1},
    {REGISTER "lanemask.le", lanes_below, -2},

    {"activemask", active_mask, 0},
    {"bar.warp.sync", warp_sync, 0},
    {"shfl.", shuffle, 0},
    {"vote.", vote, 0},
    {"match.", match, 0},
    {"elect.sync", elect, 0},
    {"redux.sync.add", reduce, FERRY_REDUCE_ADD},
    {"redux.sync.min", reduce, FERRY_REDUCE_MIN},
    {"redux.sync.max", reduce, FERRY_REDUCE_MAX},
    {"redux.sync.umin", reduce, FERRY_REDUCE_UMIN},
    {"redux.sync.umax", reduce, FERRY_REDUCE_UMAX},
    {"redux.sync.and", reduce, FERRY_REDUCE_AND},
    {"redux.sync.or", reduce, FERRY_REDUCE_OR},
    {"redux.sync.xor", reduce, FERRY_REDUCE_XOR},
    {"barrier.cta.sync.", barrier, true},
    {"barrier.cta.arrive.", barrier, false},
    {"barrier.cta.red.", voting_barrier, 0},
    {"membar.cta", fence, true},
    {"membar.", fence, false},
    {"fence.sc.cluster", fence, false},
    {"nanosleep", ferry_rule_operation, FERRY_SIMT_SLEEP},
    {"exit", ferry_rule_operation, FERRY_SIMT_EXIT},

    {"isspacep.shared", ferry_rule_is_shared, 0},
    {"isspacep.local", ferry_rule_is_private, 0},
    {"isspacep.global", is_global, 0},
    {"ldu.global.", load, 0},
    {"prefetch", ferry_rule_nothing, 0},
    {"applypriority.", ferry_rule_nothing, 0},
    {"discard.", ferry_rule_nothing, 0},
    /* compiler/ptx/async.c has done the copies already. */
    {"cp.async.commit.group", ferry_rule_nothing, 0},
    {"cp.async.wait.", ferry_rule_nothing, 0},
    {"move.", move, 0},
    {"atomic.add.gen.f.", atomic, LLVMAtomicRMWBinOpFAdd},
    {"atomic.add.gen.i.", atomic, LLVMAtomicRMWBinOpAdd},
    {"atomic.and.gen.", atomic, LLVMAtomicRMWBinOpAnd},
    {"atomic.or.gen.", atomic, LLVMAtomicRMWBinOpOr},
    {"atomic.xor.gen.", atomic, LLVMAtomicRMWBinOpXor},
    {"atomic.min.gen.", atomic, LLVMAtomicRMWBinOpMin},
    {"atomic.max.gen.", atomic, LLVMAtomicRMWBinOpMax},
    {"atomic.exch.gen.", atomic, LLVMAtomicRMWBinOpXchg},
    {"atomic.inc.gen.", atomic, LLVMAtomicRMWBinOpUIncWrap},
    {"atomic.dec.gen.", atomic, LLVMAtomicRMWBinOpUDecWrap},
    {"atomic.cas.gen.", compare_and_swap, 0},
    {0},
};
