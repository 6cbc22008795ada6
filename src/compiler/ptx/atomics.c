/* Atomic operations and fences, with their orderings and scopes. */
#include "compiler/ptx/build.h"

#include <string.h>

LLVMAtomicOrdering ptx_ordering(const struct ptx_instruction *in, LLVMAtomicOrdering otherwise) {
  static const LLVMAtomicOrdering orderings[] = {
      LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingAcquire, LLVMAtomicOrderingRelease,
      LLVMAtomicOrderingAcquireRelease, LLVMAtomicOrderingSequentiallyConsistent};
  int index = ptx_choice(in, "relaxed|acquire|release|acq_rel|sc");
  return index < 0 ? otherwise : orderings[index];
}

void ptx_set_scope(const struct ptx_instruction *in, LLVMValueRef access, const char *otherwise) {
  /* "gl" is how membar spells "gpu". */
  static const char words[] = PTX_SCOPES "|gl";
  static const char *const nvidia[] = {"block", "cluster", "device", "", "device"};
  static const char *const amd[] = {"workgroup", "agent", "agent", "", "agent"};
  int index = ptx_has(in, words) ? ptx_choice(in, words) : ptx_index_of(otherwise, words);
  const char *name = in->body->for_amd ? amd[index] : nvidia[index];
  LLVMSetAtomicSyncScopeID(access, LLVMGetSyncScopeID(in->body->context, name, strlen(name)));
}

static LLVMAtomicRMWBinOp operation_of(const struct ptx_instruction *in) {
  static const LLVMAtomicRMWBinOp on_unsigned[] = {
      LLVMAtomicRMWBinOpAdd,  LLVMAtomicRMWBinOpUMin,     LLVMAtomicRMWBinOpUMax,
      LLVMAtomicRMWBinOpAnd,  LLVMAtomicRMWBinOpOr,       LLVMAtomicRMWBinOpXor,
      LLVMAtomicRMWBinOpXchg, LLVMAtomicRMWBinOpUIncWrap, LLVMAtomicRMWBinOpUDecWrap};
  static const LLVMAtomicRMWBinOp on_signed[] = {LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpMin,
                                                 LLVMAtomicRMWBinOpMax};
  static const LLVMAtomicRMWBinOp on_reals[] = {LLVMAtomicRMWBinOpFAdd, LLVMAtomicRMWBinOpFMin,
                                                LLVMAtomicRMWBinOpFMax};
  int index = ptx_choice(in, "add|min|max|and|or|xor|exch|inc|dec");
  if (in->type->kind == PTX_FLOAT)
    return on_reals[index];
  return ptx_is_signed(in->type) ? on_signed[index] : on_unsigned[index];
}

/* The type that the operation works on. */
static LLVMTypeRef operand_type(const struct ptx_instruction *in) {
  const struct ptx_type *element = ptx_element_type(in->type);
  LLVMContextRef context = in->body->context;
  if (element->kind != PTX_FLOAT)
    return ptx_int(in, element->bits);
  if (element->bits == 16)
    return element->exponent_bits == 8 ? LLVMBFloatTypeInContext(context)
                                       : LLVMHalfTypeInContext(context);
  return element->bits == 32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
}

/* A GPU faults on an atomic operation in local memory, so a whole module does too. */
static LLVMValueRef read_target(struct ptx_instruction *in, size_t index) {
  enum ptx_space space = ptx_space_of(in);
  LLVMValueRef target = ptx_read_address(in, index, space, in->type->bits / 8);
  if (space == PTX_GENERIC && in->body->source)
    ptx_trap_if(in, ptx_nvvm(in, "isspacep.local", 1, &target, 1));
  return target;
}

static LLVMValueRef update_element(struct ptx_instruction *in, LLVMValueRef target,
                                   LLVMValueRef bits) {
  LLVMValueRef value = LLVMBuildBitCast(in->builder, bits, operand_type(in), "");
  LLVMValueRef old = LLVMBuildAtomicRMW(in->builder, operation_of(in), target, value,
                                        ptx_ordering(in, LLVMAtomicOrderingMonotonic), false);
  ptx_set_scope(in, old, "gpu");
  return LLVMBuildBitCast(in->builder, old, LLVMTypeOf(bits), "");
}

/* Each element of a vector or of a packed pair is atomic by itself. */
static void update(struct ptx_instruction *in) {
  size_t address = ptx_is(in, "atom") ? 1 : 0;
  unsigned count = ptx_vector_length(in), elements = in->type->elements;
  unsigned bits = in->type->bits / elements;
  LLVMValueRef start = read_target(in, address), old[8][2];
  for (unsigned i = 0; i < count; i++) {
    struct ptx_operand source = ptx_item(in, address + 1, i, count);
    LLVMValueRef value = ptx_read_operand(in, &source, in->type);
    for (unsigned j = 0; j < elements; j++) {
      LLVMValueRef target = ptx_step_by(in, start, (i * elements + j) * bits / 8);
      old[i][j] = update_element(in, target, ptx_part(in, value, j, bits));
    }
  }
  for (unsigned i = 0; i < count && ptx_is(in, "atom"); i++) {
    struct ptx_operand destination = ptx_item(in, 0, i, count);
    ptx_write_operand(in, &destination, in->type, ptx_join(in, old[i], elements));
  }
}

static void compare_and_swap(struct ptx_instruction *in) {
  LLVMAtomicOrdering on_success = ptx_ordering(in, LLVMAtomicOrderingMonotonic);
  LLVMAtomicOrdering on_failure =
      ptx_has(in, "acquire|acq_rel") ? LLVMAtomicOrderingAcquire : LLVMAtomicOrderingMonotonic;
  LLVMValueRef target = read_target(in, 1);
  LLVMValueRef both = LLVMBuildAtomicCmpXchg(in->builder, target, ptx_read(in, 2), ptx_read(in, 3),
                                             on_success, on_failure, false);
  ptx_set_scope(in, both, "gpu");
  ptx_write(in, LLVMBuildExtractValue(in->builder, both, 0, ""));
}

static void fence(struct ptx_instruction *in) {
  LLVMAtomicOrdering usual = ptx_is(in, "membar") ? LLVMAtomicOrderingSequentiallyConsistent
                                                  : LLVMAtomicOrderingAcquireRelease;
  ptx_set_scope(in, LLVMBuildFence(in->builder, ptx_ordering(in, usual), false, ""), "sys");
}

/* Here every proxy is the generic one, so only the compiler must keep the order. */
static void proxy_fence(struct ptx_instruction *in) {
  LLVMBuildFence(in->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

#define WHERE PTX_SCOPES "? global|" PTX_SHARED_SPACES "? L2::cache_hint? "
#define ATOM "relaxed|acquire|release|acq_rel? " WHERE
#define RED "relaxed|release? " WHERE
#define ON_BITS "and|or|xor b32|b64"
#define ON_INTEGERS "add|min|max u32|u64|s32|s64"
#define ON_HALVES "add|min|max noftz v2|v4|v8? " PTX_HALVES "|" PTX_BFLOATS

/* A last operand is a cache policy. */
const struct ptx_rule ptx_atomic_rules[] = {
    {"atom", ATOM "cas b128|" PTX_WORDS, 4, 5, compare_and_swap, 0},
    {"atom", ATOM "exch b32|b64|b128", 3, 4, update, 0},
    {"atom", ATOM ON_BITS, 3, 4, update, 0},
    {"atom", ATOM ON_INTEGERS, 3, 4, update, 0},
    {"atom", ATOM "inc|dec u32", 3, 4, update, 0},
    {"atom", ATOM "add v2|v4? f32|f64", 3, 4, update, 0},
    {"atom", ATOM ON_HALVES, 3, 4, update, 0},
    {"red", RED ON_BITS, 2, 3, update, 0},
    {"red", RED ON_INTEGERS, 2, 3, update, 0},
    {"red", RED "inc|dec u32", 2, 3, update, 0},
    {"red", RED "add v2|v4? f32|f64", 2, 3, update, 0},
    {"red", RED ON_HALVES, 2, 3, update, 0},
    {"membar", "cta|gl|sys", 0, 0, fence, 0},
    {"fence", "mbarrier_init? sc|acq_rel|acquire|release? " PTX_SCOPES, 0, 0, fence, 0},
    {"membar|fence", "proxy alias|async global|" PTX_SHARED_SPACES "?", 0, 0, proxy_fence, 0},
    {0},
};
