/* Special registers, and the instructions by which threads meet. */
#include "compiler/ptx/build.h"

#include <string.h>

static bool is_intrinsic(const char *name) { return LLVMLookupIntrinsicID(name, strlen(name)); }

LLVMValueRef ptx_nvvm_typed(struct ptx_instruction *in, const char *name, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count) {
  FERRY_AUTO_FREE char *full_name = ferry_format("llvm.nvvm.%s", name);
  if (!in->body->for_amd && is_intrinsic(full_name))
    return ferry_build_call(in->builder, full_name, result, arguments, count);
  ptx_refuse(in, NULL);
  return LLVMGetTypeKind(result) == LLVMVoidTypeKind ? NULL : LLVMConstNull(result);
}

LLVMValueRef ptx_nvvm(struct ptx_instruction *in, const char *name, unsigned bits,
                      LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef result = bits ? ptx_int(in, bits) : LLVMVoidTypeInContext(in->body->context);
  return ptx_nvvm_typed(in, name, result, arguments, count);
}

/* For an intrinsic that gives a word and a flag. */
static void write_word_and_flag(struct ptx_instruction *in, const char *name,
                                LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef fields[] = {ptx_int(in, 32), ptx_int(in, 1)};
  LLVMTypeRef type = LLVMStructTypeInContext(in->body->context, fields, 2, false);
  LLVMValueRef both = ptx_nvvm_typed(in, name, type, arguments, count);
  ptx_write_pair(in, LLVMBuildExtractValue(in->builder, both, 0, ""),
                 LLVMBuildExtractValue(in->builder, both, 1, ""));
}

/* CUDA's warps are 32 wide on AMD too (ferry/vendor.h). */
static LLVMValueRef amd_lane(struct ptx_instruction *in) {
  LLVMValueRef all = ptx_number(in, 32, -1), lane = ptx_number(in, 32, 0);
  LLVMTypeRef word = ptx_int(in, 32);
  lane = ferry_build_call(in->builder, "llvm.amdgcn.mbcnt.lo", word, FERRY_VALUES(all, lane));
  lane = ferry_build_call(in->builder, "llvm.amdgcn.mbcnt.hi", word, FERRY_VALUES(all, lane));
  return ptx_op_by(in, LLVMAnd, lane, 31);
}

LLVMValueRef ptx_read_special(struct ptx_instruction *in, const char *name, const char *axis) {
  if (in->body->for_amd && strcmp(name, "laneid") == 0)
    return amd_lane(in);
  int half = ptx_index_of(name, "globaltimer_lo|globaltimer_hi");
  if (half >= 0)
    return ptx_part(in, ptx_read_special(in, "globaltimer", NULL), half, 32);
  if (strcmp(name, "clock_hi") == 0)
    return ptx_part(in, ptx_read_special(in, "clock64", NULL), 1, 32);
  if (strcmp(name, "is_explicit_cluster") == 0)
    return ptx_nvvm(in, name, 1, NULL, 0);

  static const char prefix[] = "llvm.nvvm.";
  FERRY_AUTO_FREE char *intrinsic =
      ferry_format("%sread.ptx.sreg.%s%s%s", prefix, name, axis ? "." : "", axis ?: "");
  /* LLVM has a dot for the underscore of %lanemask_eq, but not for those of %dynamic_smem_size. */
  char *underscore = strchr(intrinsic, '_');
  if (underscore && !is_intrinsic(intrinsic))
    *underscore = '.';
  if (!is_intrinsic(intrinsic)) {
    FERRY_AUTO_FREE char *why = ferry_format("of %%%s", name);
    ptx_refuse(in, why);
  }
  unsigned bits = ptx_index_of(name, "clock64|globaltimer") >= 0 ? 64 : 32;
  return ptx_nvvm(in, intrinsic + strlen(prefix), bits, NULL, 0);
}

static LLVMValueRef active_lanes(struct ptx_instruction *in) {
  return ptx_nvvm(in, "activemask", 32, NULL, 0);
}

static void active_mask(struct ptx_instruction *in) { ptx_write(in, active_lanes(in)); }

/* The last operand. The forms without .sync have none, and involve the active lanes. */
static LLVMValueRef read_members(struct ptx_instruction *in) {
  return ptx_has(in, "sync") ? ptx_read_word(in, in->operand_count - 1) : active_lanes(in);
}

#define SHUFFLES "up|down|bfly|idx"

static void shuffle(struct ptx_instruction *in) {
  static const char *const names[] = {"shfl.sync.up.i32p", "shfl.sync.down.i32p",
                                      "shfl.sync.bfly.i32p", "shfl.sync.idx.i32p"};
  write_word_and_flag(
      in, names[ptx_choice(in, SHUFFLES)],
      FERRY_VALUES(read_members(in), ptx_read(in, 1), ptx_read(in, 2), ptx_read(in, 3)));
}

static void vote(struct ptx_instruction *in) {
  static const char *const names[] = {"vote.ballot.sync", "vote.all.sync", "vote.any.sync",
                                      "vote.uni.sync"};
  ptx_write(in, ptx_nvvm(in, names[ptx_choice(in, "ballot|all|any|uni")], in->type->bits,
                         FERRY_VALUES(read_members(in), ptx_read_flag(in, 1))));
}

static void match(struct ptx_instruction *in) {
  bool is_wide = in->type->bits == 64;
  LLVMValueRef arguments[] = {read_members(in), ptx_read(in, 1)};
  if (ptx_has(in, "all"))
    write_word_and_flag(in, is_wide ? "match.all.sync.i64p" : "match.all.sync.i32p", arguments, 2);
  else
    ptx_write(
        in, ptx_nvvm(in, is_wide ? "match.any.sync.i64" : "match.any.sync.i32", 32, arguments, 2));
}

static void reduce(struct ptx_instruction *in) {
  static const char *const names[] = {"add", "and", "or", "xor", "min", "max"};
  bool is_unsigned_extreme = ptx_has(in, "min|max") && !ptx_is_signed(in->type);
  FERRY_AUTO_FREE char *name = ferry_format("redux.sync.%s%s", is_unsigned_extreme ? "u" : "",
                                            names[ptx_choice(in, "add|and|or|xor|min|max")]);
  ptx_write(in, ptx_nvvm(in, name, 32, FERRY_VALUES(ptx_read(in, 1), read_members(in))));
}

static void elect(struct ptx_instruction *in) {
  write_word_and_flag(in, "elect.sync", FERRY_VALUES(read_members(in)));
}

static void warp_barrier(struct ptx_instruction *in) {
  ptx_nvvm(in, "bar.warp.sync", 0, FERRY_VALUES(read_members(in)));
}

/* The operands from `first` on are the barrier's number, perhaps a count of threads, and for .red a
 * vote. */
static LLVMValueRef call_barrier(struct ptx_instruction *in, const char *action, size_t first,
                                 unsigned result_bits) {
  enum { BARRIER_COUNT = 16 };
  bool votes = ptx_has(in, "red");
  unsigned count = in->operand_count - first;
  const struct ptx_operand *number = ptx_operand(in, first);
  if (number->kind == PTX_INTEGER && number->integer >= BARRIER_COUNT)
    ptx_reject(in, "a block has %d barriers", BARRIER_COUNT);
  LLVMValueRef arguments[3];
  for (unsigned i = 0; i < count; i++)
    arguments[i] =
        votes && i == count - 1 ? ptx_read_flag(in, first + i) : ptx_read_word(in, first + i);
  bool is_aligned = ptx_is(in, "bar") || ptx_has(in, "aligned");
  FERRY_AUTO_FREE char *name =
      ferry_format("barrier.cta.%s%s.%s", action, is_aligned ? ".aligned" : "",
                   count - votes == 2 ? "count" : "all");
  return ptx_nvvm(in, name, result_bits, arguments, count);
}

static void barrier(struct ptx_instruction *in) {
  call_barrier(in, ptx_has(in, "sync") ? "sync" : "arrive", 0, 0);
}

static void voting_barrier(struct ptx_instruction *in) {
  static const char *const actions[] = {"red.popc", "red.and", "red.or"};
  ptx_write(in, call_barrier(in, actions[ptx_choice(in, "popc|and|or")], 1, in->type->bits));
}

static void cluster_barrier(struct ptx_instruction *in) {
  const char *arrival =
      ptx_has(in, "relaxed") ? "barrier.cluster.arrive.relaxed" : "barrier.cluster.arrive";
  ptx_nvvm(in, ptx_has(in, "wait") ? "barrier.cluster.wait" : arrival, 0, NULL, 0);
}

static void sleep_briefly(struct ptx_instruction *in) {
  ptx_nvvm(in, "nanosleep", 0, FERRY_VALUES(ptx_read(in, 0)));
}

const struct ptx_rule ptx_thread_rules[] = {
    {"activemask", "b32", 1, 1, active_mask, 0},
    {"shfl", "sync " SHUFFLES " b32", 5, 5, shuffle, 0},
    {"shfl", SHUFFLES " b32", 4, 4, shuffle, 0},
    {"vote", "sync ballot b32", 3, 3, vote, 0},
    {"vote", "sync all|any|uni pred", 3, 3, vote, 0},
    {"vote", "ballot b32", 2, 2, vote, 0},
    {"vote", "all|any|uni pred", 2, 2, vote, 0},
    {"match", "any|all sync b32|b64", 3, 3, match, 0},
    {"redux", "sync add|min|max u32|s32", 3, 3, reduce, 0},
    {"redux", "sync and|or|xor b32", 3, 3, reduce, 0},
    {"elect", "sync", 2, 2, elect, 0},
    {"bar", "warp sync", 1, 1, warp_barrier, 0},
    {"bar|barrier", "cta? sync aligned?", 1, 2, barrier, 0},
    {"bar|barrier", "cta? arrive aligned?", 2, 2, barrier, 0},
    {"bar|barrier", "cta? red popc aligned? u32", 3, 4, voting_barrier, 0},
    {"bar|barrier", "cta? red and|or aligned? pred", 3, 4, voting_barrier, 0},
    {"barrier", "cluster arrive|wait release|relaxed|acquire? aligned?", 0, 0, cluster_barrier, 0},
    {"nanosleep", "u32", 1, 1, sleep_briefly, 0},
    {0},
};
