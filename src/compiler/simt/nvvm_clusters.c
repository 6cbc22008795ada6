/* NVIDIA's clusters of blocks. The back end gives their size and their barrier. All else follows
 * from the block's id, since the blocks' shared memories lie side by side in the order of their
 * ranks. */
#include "compiler/simt/intrinsics.h"

#include <string.h>

enum quantity { BLOCKS_IN_CLUSTER, BLOCK_IN_CLUSTER, CLUSTERS_IN_GRID, CLUSTER_IN_GRID };

static LLVMValueRef along_axis(const struct ferry_intrinsic *in, enum quantity quantity,
                               unsigned axis) {
  LLVMValueRef given = ferry_axis(in, FERRY_SIMT_CLUSTER_SIZE, axis);
  LLVMValueRef size = ferry_apply(in, "llvm.umax", FERRY_VALUES(given, ferry_int(in, 1)));
  if (quantity == BLOCKS_IN_CLUSTER)
    return size;
  if (quantity == CLUSTERS_IN_GRID)
    return LLVMBuildUDiv(in->builder, ferry_axis(in, FERRY_SIMT_GRID_SIZE, axis), size, "");
  return LLVMBuildBinOp(in->builder, quantity == BLOCK_IN_CLUSTER ? LLVMURem : LLVMUDiv,
                        ferry_axis(in, FERRY_SIMT_BLOCK_ID, axis), size, "");
}

/* The registers also have a fourth axis, w, which is 0. */
static LLVMValueRef axis_register(const struct ferry_intrinsic *in) {
  return *in->rest == 'w' ? ferry_int(in, 0) : along_axis(in, in->detail, *in->rest - 'x');
}

static LLVMValueRef block_count(const struct ferry_intrinsic *in) {
  LLVMValueRef count = ferry_int(in, 1);
  for (unsigned axis = 0; axis < 3; axis++)
    count = LLVMBuildMul(in->builder, count, along_axis(in, BLOCKS_IN_CLUSTER, axis), "");
  return count;
}

static LLVMValueRef own_rank(const struct ferry_intrinsic *in) {
  LLVMValueRef rank = ferry_int(in, 0);
  for (unsigned axis = 3; axis--;) {
    rank = LLVMBuildMul(in->builder, rank, along_axis(in, BLOCKS_IN_CLUSTER, axis), "");
    rank = LLVMBuildAdd(in->builder, rank, along_axis(in, BLOCK_IN_CLUSTER, axis), "");
  }
  return rank;
}

static LLVMValueRef is_explicit(const struct ferry_intrinsic *in) {
  return LLVMBuildIsNotNull(in->builder, ferry_axis(in, FERRY_SIMT_CLUSTER_SIZE, 0), "");
}

static LLVMValueRef start_of_rank(const struct ferry_intrinsic *in, LLVMValueRef rank) {
  return LLVMBuildMul(in->builder, ferry_resize(in, rank, in->lowering->i64),
                      ferry_long(in, FERRY_CLUSTER_STRIDE), "");
}

/* The operand as an integer, so that LLVM takes no result to point into the same variable. */
static LLVMValueRef address(const struct ferry_intrinsic *in) {
  LLVMValueRef pointer =
      LLVMBuildPointerCast(in->builder, in->operands[0], in->lowering->pointer, "");
  return LLVMBuildPtrToInt(in->builder, pointer, in->lowering->i64, "");
}

/* The operand's distance from the start of the first block's shared memory. */
static LLVMValueRef offset_in_cluster(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  LLVMValueRef base = ferry_simt_call(builder, FERRY_SIMT_SHARED_BASE, NULL);
  LLVMValueRef from_base = LLVMBuildSub(
      builder, address(in), LLVMBuildPtrToInt(builder, base, in->lowering->i64, ""), "");
  return LLVMBuildAdd(builder, from_base, start_of_rank(in, own_rank(in)), "");
}

static LLVMValueRef rank_of_address(const struct ferry_intrinsic *in) {
  LLVMValueRef rank =
      LLVMBuildUDiv(in->builder, offset_in_cluster(in), ferry_long(in, FERRY_CLUSTER_STRIDE), "");
  return ferry_resize(in, rank, in->lowering->i32);
}

static LLVMValueRef is_in_cluster(const struct ferry_intrinsic *in) {
  return LLVMBuildICmp(in->builder, LLVMIntULT, offset_in_cluster(in),
                       start_of_rank(in, block_count(in)), "");
}

/* A rank that the cluster lacks gives a null pointer, so that an access through it faults. */
static LLVMValueRef map_address(const struct ferry_intrinsic *in) {
  LLVMBuilderRef builder = in->builder;
  LLVMValueRef rank = in->operands[1];
  LLVMValueRef in_first =
      LLVMBuildSub(builder, address(in), start_of_rank(in, rank_of_address(in)), "");
  LLVMValueRef mapped = LLVMBuildAdd(builder, in_first, start_of_rank(in, rank), "");
  LLVMValueRef exists = LLVMBuildICmp(builder, LLVMIntULT, rank, block_count(in), "");
  mapped = LLVMBuildSelect(builder, exists, mapped, ferry_long(in, 0), "");
  LLVMValueRef pointer = LLVMBuildIntToPtr(builder, mapped, in->lowering->pointer, "");
  return LLVMBuildPointerCast(builder, pointer, in->type, "");
}

static LLVMValueRef arrive(const struct ferry_intrinsic *in) {
  LLVMValueRef releases = LLVMConstInt(in->lowering->i1, !strstr(in->rest, "relaxed"), false);
  return ferry_simt_call(in->builder, FERRY_SIMT_CLUSTER_ARRIVE, &releases);
}

#define REGISTER "read.ptx.sreg."

const struct ferry_intrinsic_rule ferry_nvvm_cluster_rules[] = {
    {REGISTER "cluster.nctaid.", axis_register, BLOCKS_IN_CLUSTER},
    {REGISTER "cluster.ctaid.", axis_register, BLOCK_IN_CLUSTER},
    {REGISTER "nclusterid.", axis_register, CLUSTERS_IN_GRID},
    {REGISTER "clusterid.", axis_register, CLUSTER_IN_GRID},
    {REGISTER "cluster.nctarank", block_count, 0},
    {REGISTER "cluster.ctarank", own_rank, 0},
    {"is_explicit_cluster", is_explicit, 0},
    {"isspacep.shared.cluster", is_in_cluster, 0},
    {"getctarank", rank_of_address, 0},
    {"mapa", map_address, 0},
    {"barrier.cluster.arrive", arrive, 0},
    {"barrier.cluster.wait", ferry_rule_operation, FERRY_SIMT_CLUSTER_WAIT},
    {0},
};
