/* Tells what an atomic or volatile access is for. A volatile variable may be a flag, which threads
 * can share freely, or data, which they cannot. Only the use of its value shows which. */
#include "compiler/instrument/check/pass.h"

/* How many instructions a search looks at before it gives up. */
enum { SEARCH_LIMIT = 64, EXPRESSION_DEPTH = 8 };

static uint32_t ordering_flags(LLVMValueRef atomic) {
  LLVMAtomicOrdering ordering = LLVMIsAAtomicCmpXchgInst(atomic)
                                    ? LLVMGetCmpXchgSuccessOrdering(atomic)
                                    : LLVMGetOrdering(atomic);
  switch (ordering) {
  case LLVMAtomicOrderingAcquire:
    return FERRY_SITE_ACQUIRES;
  case LLVMAtomicOrderingRelease:
    return FERRY_SITE_RELEASES;
  case LLVMAtomicOrderingAcquireRelease:
    return FERRY_SITE_ACQUIRES | FERRY_SITE_RELEASES;
  case LLVMAtomicOrderingSequentiallyConsistent:
    return FERRY_SITE_ACQUIRES | FERRY_SITE_RELEASES | FERRY_SITE_SEQUENTIAL;
  default:
    return 0;
  }
}

/* Where a value goes, through arithmetic and choices. */
struct fate {
  bool stored, tested, ends_loop, returned, other;
};

static bool computes(LLVMValueRef user) {
  return LLVMIsABinaryOperator(user) || LLVMIsAUnaryOperator(user) || LLVMIsACastInst(user) ||
         LLVMIsAPHINode(user) || LLVMIsASelectInst(user) || LLVMIsAFreezeInst(user) ||
         LLVMIsAExtractValueInst(user) || LLVMIsAIntrinsicInst(user);
}

/* Returns whether the user's own result carries the value on. */
static bool note_user(const struct pass *pass, LLVMValueRef value, LLVMValueRef user,
                      struct fate *fate) {
  if (computes(user))
    return true;
  if (LLVMIsACmpInst(user)) {
    fate->tested = true;
    return true;
  }
  if (LLVMIsABranchInst(user) || LLVMIsASwitchInst(user)) {
    fate->tested = true;
    fate->ends_loop |= ferry_loops_has_exit(&pass->loops, user);
  } else if (LLVMIsAReturnInst(user)) {
    fate->returned = true;
  } else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value &&
             !LLVMIsAAllocaInst(ferry_check_target(pass, ferry_pointer_of(user)).base)) {
    fate->stored = true;
  } else if (LLVMIsAAtomicRMWInst(user) && ferry_pointer_of(user) != value) {
    fate->stored = true;
  } else {
    fate->other = true;
  }
  return LLVMIsACallInst(user);
}

/* Adds the value unless the search has met it, or has reached its limit. */
static void add_once(ferry_value_list *found, LLVMValueRef value) {
  for (size_t i = 0; i < found->count; i++)
    if (found->items[i] == value)
      return;
  if (found->count < SEARCH_LIMIT)
    FERRY_PUSH(found, value);
}

static struct fate fate_of(const struct pass *pass, LLVMValueRef read) {
  struct fate fate = {0};
  ferry_value_list found = {0};
  FERRY_PUSH(&found, read);
  for (size_t i = 0; i < found.count; i++)
    FERRY_EACH_USE (use, found.items[i])
      if (note_user(pass, found.items[i], LLVMGetUser(use), &fate))
        add_once(&found, LLVMGetUser(use));
  fate.other |= found.count == SEARCH_LIMIT;
  free((void *)found.items);
  return fate;
}

/* Code that is not optimised works out `a[i]` afresh each time. */
static bool is_same_expression(LLVMValueRef a, LLVMValueRef b, unsigned depth) {
  if (a == b)
    return true;
  if (!depth || !LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) || LLVMIsAPHINode(a) ||
      LLVMIsAAllocaInst(a) || (LLVMIsALoadInst(a) && LLVMGetVolatile(a)) ||
      LLVMGetInstructionOpcode(a) != LLVMGetInstructionOpcode(b) ||
      LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
    return false;
  for (int i = 0; i < LLVMGetNumOperands(a); i++)
    if (!is_same_expression(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
      return false;
  return true;
}

static bool reads_place_of(LLVMValueRef value, LLVMValueRef store) {
  return LLVMIsALoadInst(value) && LLVMGetVolatile(value) &&
         is_same_expression(ferry_pointer_of(value), ferry_pointer_of(store), EXPRESSION_DEPTH);
}

/* Whether the stored value is computed from a volatile read of the same place. */
static bool is_update(LLVMValueRef store) {
  ferry_value_list found = {0};
  FERRY_PUSH(&found, LLVMGetOperand(store, 0));
  bool updates = false;
  for (size_t i = 0; i < found.count && !updates; i++) {
    LLVMValueRef value = found.items[i];
    if (LLVMIsALoadInst(value))
      updates = reads_place_of(value, store);
    else if (computes(value) || LLVMIsACallInst(value))
      for (int j = 0; j < LLVMGetNumOperands(value); j++)
        add_once(&found, LLVMGetOperand(value, j));
  }
  free((void *)found.items);
  return updates;
}

static bool is_ranking(LLVMValueRef comparison) {
  if (LLVMIsAICmpInst(comparison)) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    return predicate != LLVMIntEQ && predicate != LLVMIntNE;
  }
  LLVMRealPredicate predicate = LLVMGetFCmpPredicate(comparison);
  return predicate != LLVMRealOEQ && predicate != LLVMRealUNE;
}

/* As in `if (*best < value) *best = value;` */
static bool keeps_extreme(const struct pass *pass, LLVMValueRef store) {
  const struct ferry_blocks *blocks = &pass->loops.blocks;
  const ferry_index_list *before =
      &blocks->predecessors[ferry_blocks_index(blocks, LLVMGetInstructionParent(store))];
  LLVMValueRef branch =
      before->count == 1 ? LLVMGetBasicBlockTerminator(blocks->items[before->items[0]]) : NULL;
  if (!branch || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
    return false;
  LLVMValueRef test = LLVMGetCondition(branch), value = LLVMGetOperand(store, 0);
  /* All threads that store a constant store the same. */
  if (!LLVMIsACmpInst(test) || LLVMIsConstant(value))
    return false;
  for (int i = 0; i < 2; i++)
    if (reads_place_of(LLVMGetOperand(test, i), store) &&
        is_same_expression(LLVMGetOperand(test, 1 - i), value, EXPRESSION_DEPTH))
      return is_ranking(test);
  return false;
}

static uint32_t volatile_flags(const struct pass *pass, LLVMValueRef access) {
  if (LLVMIsAStoreInst(access)) {
    bool updates = is_update(access) || keeps_extreme(pass, access);
    return FERRY_SITE_VOLATILE | (updates ? FERRY_SITE_UPDATES : 0);
  }
  struct fate fate = fate_of(pass, access);
  if (fate.ends_loop || fate.returned)
    return FERRY_SITE_VOLATILE | FERRY_SITE_WAITS;
  bool only_stored = fate.stored && !fate.tested && !fate.other;
  return FERRY_SITE_VOLATILE | (only_stored ? FERRY_SITE_DATA : 0);
}

static bool commutes(LLVMValueRef update) {
  static const LLVMAtomicRMWBinOp operations[] = {
      LLVMAtomicRMWBinOpAdd,  LLVMAtomicRMWBinOpSub,  LLVMAtomicRMWBinOpAnd,
      LLVMAtomicRMWBinOpOr,   LLVMAtomicRMWBinOpXor,  LLVMAtomicRMWBinOpMax,
      LLVMAtomicRMWBinOpMin,  LLVMAtomicRMWBinOpUMax, LLVMAtomicRMWBinOpUMin,
      LLVMAtomicRMWBinOpFAdd, LLVMAtomicRMWBinOpFSub, LLVMAtomicRMWBinOpFMax,
      LLVMAtomicRMWBinOpFMin};
  if (!LLVMIsAAtomicRMWInst(update) || LLVMGetFirstUse(update))
    return false;
  for (size_t i = 0; i < FERRY_COUNT(operations); i++)
    if (LLVMGetAtomicRMWBinOp(update) == operations[i])
      return true;
  return false;
}

uint32_t ferry_check_order_flags(const struct pass *pass, LLVMValueRef instruction) {
  if (!LLVMIsAtomic(instruction))
    return LLVMGetVolatile(instruction) ? volatile_flags(pass, instruction) : 0;
  uint32_t flags = ordering_flags(instruction);
  /* In the neutral form, this is how a fence says that it is only for its block. */
  if (LLVMIsAtomicSingleThread(instruction) || ferry_is_marked(instruction, MARK_BLOCK_SCOPE))
    flags |= FERRY_SITE_BLOCK_SCOPE;
  if (LLVMIsAAtomicCmpXchgInst(instruction))
    flags |= FERRY_SITE_COMPARES;
  if (commutes(instruction))
    flags |= FERRY_SITE_COMMUTES;
  struct fate fate = fate_of(pass, instruction);
  return flags | (fate.tested || fate.returned ? FERRY_SITE_WAITS : 0);
}
