/* Asynchronous copies, and the mbarrier objects that wait for them.
 *
 * A copy is done at once, which is one of the orders that PTX allows. An mbarrier is its 64-bit
 * word, whose layout PTX leaves open. One atomic addition does an arrival, and whoever brings both
 * counts to zero starts the next phase with a second one. */
#include "abi/mbarrier.h"
#include "compiler/ptx/build.h"
#include "compiler/ptx/ptx.h"

enum {
  COUNT_BITS = FERRY_MBARRIER_COUNT_BITS,
  /* From bit 0: the arrivals that this phase still needs. */
  EXPECTED_SHIFT = COUNT_BITS,  /* the arrivals that each phase needs */
  BYTES_SHIFT = 2 * COUNT_BITS, /* the bytes in flight, plus NO_BYTES, as they may go below zero */
  NO_BYTES = 1 << 22,
  PHASE_SHIFT = FERRY_MBARRIER_PHASE_SHIFT,
};
static const int64_t count_mask = (1 << COUNT_BITS) - 1;

static void mark(struct ptx_instruction *in, LLVMValueRef access, const char *kind) {
  LLVMContextRef context = in->body->context;
  LLVMSetMetadata(access, ferry_metadata_kind(access, kind),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

static LLVMValueRef read_count(struct ptx_instruction *in, size_t index) {
  return ptx_resize(in, ptx_read_word(in, index), 64);
}

static LLVMValueRef read_barrier(struct ptx_instruction *in, size_t index) {
  return ptx_read_address(in, index, ptx_space_of(in), sizeof(uint64_t));
}

static LLVMValueRef phase_of(struct ptx_instruction *in, LLVMValueRef state) {
  return ptx_part(in, state, PHASE_SHIFT, 1);
}

static LLVMValueRef add_to_barrier(struct ptx_instruction *in, LLVMValueRef barrier,
                                   LLVMValueRef change) {
  LLVMAtomicOrdering ordering =
      ptx_has(in, "relaxed") ? LLVMAtomicOrderingMonotonic : LLVMAtomicOrderingRelease;
  LLVMValueRef old =
      LLVMBuildAtomicRMW(in->builder, LLVMAtomicRMWBinOpAdd, barrier, change, ordering, false);
  ptx_set_scope(in, old, "cta");
  mark(in, old, FERRY_MBARRIER_METADATA);
  return old;
}

/* Changes the counts, and ends the phase if nothing is left to wait for. Gives the state before. */
static LLVMValueRef advance(struct ptx_instruction *in, LLVMValueRef barrier, LLVMValueRef change) {
  LLVMValueRef old = add_to_barrier(in, barrier, change), state = ptx_op(in, LLVMAdd, old, change);
  LLVMValueRef counts = ptx_op_by(in, LLVMAnd, state, INT64_MAX & ~(count_mask << EXPECTED_SHIFT));
  LLVMBasicBlockRef after =
      ptx_begin_if(in, ptx_test(in, LLVMIntEQ, counts, (int64_t)NO_BYTES << BYTES_SHIFT));
  LLVMValueRef expected = ptx_resize(in, ptx_part(in, state, 1, COUNT_BITS), 64);
  add_to_barrier(in, barrier, ptx_op_by(in, LLVMOr, expected, INT64_MIN));
  ptx_end_if(in, after);
  return old;
}

static void initialise(struct ptx_instruction *in) {
  LLVMValueRef count = ptx_op_by(in, LLVMAnd, read_count(in, 1), count_mask);
  LLVMValueRef state = ptx_op(in, LLVMOr, count, ptx_op_by(in, LLVMShl, count, EXPECTED_SHIFT));
  state = ptx_op_by(in, LLVMOr, state, (int64_t)NO_BYTES << BYTES_SHIFT);
  mark(in, ptx_store(in, read_barrier(in, 0), state), FERRY_MBARRIER_INIT_METADATA);
}

static void invalidate(struct ptx_instruction *in) {
  mark(in, ptx_store(in, read_barrier(in, 0), ptx_number(in, 64, 0)),
       FERRY_MBARRIER_INVAL_METADATA);
}

static void arrive(struct ptx_instruction *in) {
  bool expects_bytes = ptx_has(in, "expect_tx");
  bool has_count = in->operand_count == 3 && !expects_bytes;
  LLVMValueRef count = has_count ? read_count(in, 2) : ptx_number(in, 64, 1);
  if (ptx_has(in, "arrive_drop"))
    count = ptx_op(in, LLVMAdd, count, ptx_op_by(in, LLVMShl, count, EXPECTED_SHIFT));
  LLVMValueRef bytes = expects_bytes ? read_count(in, 2) : ptx_number(in, 64, 0);
  LLVMValueRef change = ptx_op(in, LLVMSub, ptx_op_by(in, LLVMShl, bytes, BYTES_SHIFT), count);
  ptx_write(in, advance(in, read_barrier(in, 1), change));
}

static LLVMValueRef complete_bytes(struct ptx_instruction *in, LLVMValueRef barrier,
                                   LLVMValueRef bytes) {
  LLVMValueRef change = LLVMBuildNeg(in->builder, ptx_op_by(in, LLVMShl, bytes, BYTES_SHIFT), "");
  return advance(in, barrier, change);
}

static void count_bytes(struct ptx_instruction *in) {
  LLVMValueRef barrier = read_barrier(in, 0), bytes = read_count(in, 1);
  if (ptx_has(in, "complete_tx"))
    complete_bytes(in, barrier, bytes);
  else
    advance(in, barrier, ptx_op_by(in, LLVMShl, bytes, BYTES_SHIFT));
}

/* It never blocks; the program's own loop does the waiting. */
static void test_phase(struct ptx_instruction *in) {
  LLVMValueRef awaited = ptx_has(in, "parity") ? ptx_resize(in, ptx_read_word(in, 2), 1)
                                               : phase_of(in, ptx_read(in, 2));
  LLVMValueRef state = ptx_load(in, read_barrier(in, 1), 64);
  LLVMSetOrdering(state, ptx_ordering(in, LLVMAtomicOrderingAcquire));
  ptx_set_scope(in, state, "cta");
  mark(in, state, FERRY_MBARRIER_METADATA);
  ptx_write(in, ptx_op(in, LLVMXor, phase_of(in, state), awaited));
}

static void count_pending(struct ptx_instruction *in) {
  ptx_write(in, ptx_resize(in, ptx_op_by(in, LLVMAnd, ptx_read(in, 1), count_mask), 32));
}

/* The whole size is the common case, and can then go without a call of memcpy. */
static void copy_words(struct ptx_instruction *in, LLVMValueRef to, LLVMValueRef from,
                       unsigned size) {
  for (unsigned offset = 0; offset < size; offset += 4) {
    LLVMValueRef word = ptx_number(in, 32, 0);
    if (from) {
      word = ptx_load(in, ptx_step_by(in, from, offset), 32);
      LLVMSetAlignment(word, offset ? 4 : size);
    }
    LLVMValueRef store = ptx_store(in, ptx_step_by(in, to, offset), word);
    LLVMSetAlignment(store, offset ? 4 : size);
    mark(in, store, FERRY_ASYNC_METADATA);
  }
}

/* How many bytes cp.async reads. An operand may give fewer than it writes, or a flag may say none.
 */
static LLVMValueRef read_source_size(struct ptx_instruction *in, unsigned size) {
  LLVMValueRef whole = ptx_number(in, 32, size);
  if (in->operand_count == 3u + ptx_has(in, "L2::cache_hint"))
    return whole;
  const struct ptx_operand *operand = ptx_operand(in, 3);
  if (operand->kind == PTX_REGISTER && operand->symbol->type->kind == PTX_PREDICATE)
    return ptx_select(in, ptx_read_flag(in, 3), ptx_like(whole, 0), whole);
  return ptx_read_word(in, 3);
}

static void copy(struct ptx_instruction *in) {
  uint64_t size = ptx_read_constant(in, 2);
  if (size != 16 && (ptx_has(in, "cg") || (size != 4 && size != 8)))
    return ptx_reject(in, "the size must be 16, or with .ca also 4 or 8");
  LLVMValueRef to = ptx_read_address(in, 0, PTX_SHARED, size);
  LLVMValueRef from = ptx_read_address(in, 1, PTX_GLOBAL, size);
  LLVMValueRef source_size = read_source_size(in, size);
  LLVMValueRef is_whole = ptx_test(in, LLVMIntUGE, source_size, (int64_t)size);
  if (is_whole == ptx_number(in, 1, true))
    return copy_words(in, to, from, size);
  LLVMBasicBlockRef after = ptx_begin_if(in, is_whole);
  copy_words(in, to, from, size);
  ptx_end_if(in, after);

  after = ptx_begin_if(in, ptx_not(in, is_whole));
  copy_words(in, to, NULL, size);
  LLVMBasicBlockRef filled = ptx_begin_if(in, ptx_test(in, LLVMIntNE, source_size, 0));
  mark(in, LLVMBuildMemCpy(in->builder, to, 1, from, 1, source_size), FERRY_ASYNC_METADATA);
  ptx_end_if(in, filled);
  ptx_end_if(in, after);
}

/* These calls do nothing, but they tell the checker when a copy counts as done. */
static void commit_or_wait(struct ptx_instruction *in) {
  if (ptx_has(in, "commit_group")) {
    ptx_nvvm(in, "cp.async.commit.group", 0, NULL, 0);
  } else if (ptx_has(in, "wait_all")) {
    ptx_nvvm(in, "cp.async.wait.all", 0, NULL, 0);
  } else {
    LLVMValueRef left = ptx_number(in, 32, (int64_t)ptx_read_constant(in, 0));
    ptx_nvvm(in, "cp.async.wait.group", 0, &left, 1);
  }
}

/* Without .noinc, the barrier first expects one more arrival, so the two cancel. */
static void arrive_after_copies(struct ptx_instruction *in) {
  LLVMValueRef barrier = read_barrier(in, 0);
  LLVMValueRef arrival = ptx_has(in, "noinc") ? advance(in, barrier, ptx_number(in, 64, -1))
                                              : add_to_barrier(in, barrier, ptx_number(in, 64, 0));
  mark(in, arrival, FERRY_MBARRIER_COPIES_METADATA);
}

/* `detail` is the space that it writes. */
static void copy_bulk(struct ptx_instruction *in) {
  enum { ALIGNMENT = 16 };
  bool writes_shared = in->detail == PTX_SHARED;
  LLVMValueRef to = ptx_read_address(in, 0, in->detail, 0);
  LLVMValueRef from = ptx_read_address(in, 1, writes_shared ? PTX_GLOBAL : PTX_SHARED, 0);
  LLVMValueRef bytes = read_count(in, 2);
  LLVMValueRef transfer = LLVMBuildMemCpy(in->builder, to, ALIGNMENT, from, ALIGNMENT, bytes);
  if (!writes_shared)
    return;
  mark(in, transfer, FERRY_ASYNC_METADATA);
  LLVMValueRef barrier = ptx_read_address(in, 3, PTX_SHARED, sizeof(uint64_t));
  mark(in, complete_bytes(in, barrier, bytes), FERRY_MBARRIER_COPIES_METADATA);
}

static void nothing(struct ptx_instruction *in) { (void)in; }

#define OBJECT " " PTX_SHARED_SPACES "? b64"
#define ARRIVAL "arrive|arrive_drop release|relaxed? cta|cluster?"

const struct ptx_rule ptx_async_rules[] = {
    {"mbarrier", "init" OBJECT, 2, 2, initialise, 0},
    {"mbarrier", "inval" OBJECT, 1, 1, invalidate, 0},
    {"mbarrier", ARRIVAL OBJECT, 2, 3, arrive, 0},
    {"mbarrier", ARRIVAL " noComplete|expect_tx" OBJECT, 3, 3, arrive, 0},
    {"mbarrier", "expect_tx|complete_tx relaxed? cta|cluster?" OBJECT, 2, 2, count_bytes, 0},
    {"mbarrier", "test_wait|try_wait parity? acquire|relaxed? cta|cluster?" OBJECT, 3, 4,
     test_phase, 0},
    {"mbarrier", "pending_count b64", 2, 2, count_pending, 0},
    {"cp", "async ca|cg shared|shared::cta global L2::cache_hint? " PTX_PREFETCH_SIZES "?", 3, 5,
     copy, 0},
    {"cp", "async commit_group|wait_all", 0, 0, commit_or_wait, 0},
    {"cp", "async wait_group", 1, 1, commit_or_wait, 0},
    {"cp", "async mbarrier arrive noinc?" OBJECT, 1, 1, arrive_after_copies, 0},
    {"cp", "async bulk " PTX_SHARED_SPACES " global mbarrier::complete_tx::bytes L2::cache_hint?",
     4, 5, copy_bulk, PTX_SHARED},
    {"cp", "async bulk global shared::cta bulk_group L2::cache_hint?", 3, 4, copy_bulk, PTX_GLOBAL},
    {"cp", "async bulk commit_group", 0, 0, nothing, 0},
    {"cp", "async bulk wait_group read?", 1, 1, nothing, 0},
    {"cp", "async bulk prefetch L2 global L2::cache_hint?", 2, 3, nothing, 0},
    /* Kernels run one after another, and registers are not rationed. */
    {"griddepcontrol", "launch_dependents|wait", 0, 0, nothing, 0},
    {"setmaxnreg", "inc|dec sync aligned u32", 1, 1, nothing, 0},
    {"pmevent", "mask?", 1, 1, nothing, 0},
    {0},
};
