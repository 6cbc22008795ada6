/* PTX computes addresses as integers. LLVM needs pointers, to keep a function's frame in registers
 * and to tell objects apart, and so does the checker, to know which array an access means.
 *
 * An integer is "derived" if it depends on a ptrtoint. It is an "address" if it is a ptrtoint, an
 * address plus or minus something that is not derived, or a choice among addresses. Each address
 * gets a twin that does the same on the pointer. Anything else, such as p + (q - p), stays an
 * integer, so a twin never points into another object than its address does.
 *
 * A distance such as 80 * y + 4 * x becomes two steps, over elements of 80 and of 4 bytes. The lane
 * tier finds rows, gathers and butterflies by their indexes.
 *
 * Generic and shared pointers are done in turn. A shared address may be cut to 32 bits. */
#include "compiler/ptx/pointers.h"

#include "compiler/ir/edit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/values.h"
#include "support/table.h"

/* Compilers add an offset below an object's alignment with `or`. */
enum { SMALL_OFFSET = 4096 };
/* A distance is taken apart through at most this many sums, into elements up to this size. */
enum { MAX_SUM_DEPTH = 2, LARGEST_ELEMENT = 1 << 20 };

struct derived {
  LLVMValueRef value, twin;
  bool is_address;
};

struct recovery {
  LLVMBuilderRef builder;
  LLVMTypeRef pointer;
  unsigned space;
  struct ferry_table by_value;
  FERRY_LIST(struct derived *) all;
};

static struct derived *find(const struct recovery *recovery, LLVMValueRef value) {
  return ferry_table_get(&recovery->by_value, &value, sizeof value);
}

static bool is_address(const struct recovery *recovery, LLVMValueRef value) {
  const struct derived *derived = find(recovery, value);
  return derived && derived->is_address;
}

static void add_derived(struct recovery *recovery, LLVMValueRef value) {
  if (find(recovery, value))
    return;
  struct derived *derived = ferry_alloc(1, sizeof *derived);
  *derived = (struct derived){.value = value, .is_address = true};
  ferry_table_put(&recovery->by_value, &value, sizeof value, derived);
  FERRY_PUSH(&recovery->all, derived);
}

static bool passes_on(LLVMValueRef user) {
  bool computes = LLVMIsABinaryOperator(user) || LLVMIsACastInst(user) || LLVMIsAPHINode(user) ||
                  LLVMIsASelectInst(user);
  return computes && LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMIntegerTypeKind;
}

static void find_derived(struct recovery *recovery, LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (LLVMIsAPtrToIntInst(instruction))
      add_derived(recovery, instruction);
  for (size_t i = 0; i < recovery->all.count; i++)
    FERRY_EACH_USE (use, recovery->all.items[i]->value)
      if (passes_on(LLVMGetUser(use)))
        add_derived(recovery, LLVMGetUser(use));
}

/* The operand of a binary operation that is the address, or -1. */
static int base_operand(const struct recovery *recovery, LLVMValueRef value) {
  int sides = LLVMGetInstructionOpcode(value) == LLVMAdd ? 2 : 1;
  for (int side = 0; side < sides; side++)
    if (is_address(recovery, LLVMGetOperand(value, side)) &&
        !find(recovery, LLVMGetOperand(value, 1 - side)))
      return side;
  return -1;
}

static bool has_constant_within(LLVMValueRef operation, long long low, long long high) {
  LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(operation, 1));
  return constant && LLVMConstIntGetSExtValue(constant) >= low &&
         LLVMConstIntGetSExtValue(constant) < high;
}

static unsigned first_choice(LLVMValueRef value) { return LLVMIsASelectInst(value) ? 1 : 0; }

/* A null pointer, or a register that is not set yet. */
static bool is_nothing(LLVMValueRef value) { return LLVMIsNull(value) || LLVMIsUndef(value); }

static bool chooses_addresses(const struct recovery *recovery, LLVMValueRef value) {
  for (int i = first_choice(value); i < LLVMGetNumOperands(value); i++)
    if (!is_address(recovery, LLVMGetOperand(value, i)) && !is_nothing(LLVMGetOperand(value, i)))
      return false;
  return true;
}

static bool can_be_address(const struct recovery *recovery, LLVMValueRef value) {
  unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
  if (bits != 64 && (bits != 32 || recovery->space != FERRY_SHARED_SPACE))
    return false;
  switch (LLVMGetInstructionOpcode(value)) {
  case LLVMPtrToInt:
    return ferry_value_space(LLVMGetOperand(value, 0)) == recovery->space;
  case LLVMTrunc:
  case LLVMZExt:
    return is_address(recovery, LLVMGetOperand(value, 0));
  case LLVMAdd:
  case LLVMSub:
    return base_operand(recovery, value) >= 0;
  case LLVMOr:
    return base_operand(recovery, value) == 0 && has_constant_within(value, 0, SMALL_OFFSET);
  case LLVMAnd:
    return base_operand(recovery, value) == 0 && has_constant_within(value, -SMALL_OFFSET, 0);
  case LLVMPHI:
  case LLVMSelect:
    return chooses_addresses(recovery, value);
  default:
    return false;
  }
}

/* Starts from the hope that all are addresses, so that a loop which steps one is found too. */
static void find_addresses(struct recovery *recovery) {
  ferry_value_list doubted = {0};
  for (size_t i = 0; i < recovery->all.count; i++)
    FERRY_PUSH(&doubted, recovery->all.items[i]->value);
  while (doubted.count) {
    struct derived *derived = find(recovery, doubted.items[--doubted.count]);
    if (!derived || !derived->is_address || can_be_address(recovery, derived->value))
      continue;
    derived->is_address = false;
    FERRY_EACH_USE (use, derived->value)
      FERRY_PUSH(&doubted, LLVMGetUser(use));
  }
  free(doubted.items);
}

/* How far a binary operation moves its address. */
static LLVMValueRef build_distance(struct recovery *recovery, LLVMValueRef value) {
  LLVMBuilderRef builder = recovery->builder;
  int side = base_operand(recovery, value);
  LLVMValueRef base = LLVMGetOperand(value, side), other = LLVMGetOperand(value, 1 - side);
  switch (LLVMGetInstructionOpcode(value)) {
  case LLVMAdd:
    return other;
  case LLVMSub:
    return LLVMBuildNeg(builder, other, "");
  case LLVMOr:
    return LLVMBuildAnd(builder, LLVMBuildNot(builder, base, ""), other, "");
  default:
    return LLVMBuildNeg(builder, LLVMBuildAnd(builder, base, LLVMConstNot(other), ""), "");
  }
}

/* The constant that `distance` multiplies its first operand by, or 0. */
static uint64_t element_size(LLVMValueRef distance) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(distance);
  if (opcode == LLVMShl && has_constant_within(distance, 1, __builtin_ctz(LARGEST_ELEMENT)))
    return 1ull << LLVMConstIntGetZExtValue(LLVMGetOperand(distance, 1));
  if (opcode == LLVMMul && has_constant_within(distance, 2, LARGEST_ELEMENT))
    return LLVMConstIntGetZExtValue(LLVMGetOperand(distance, 1));
  return 0;
}

/* Only a distance of 64 bits is taken apart. A narrower one may wrap round where its parts do not.
 */
static LLVMValueRef build_steps(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef distance,
                                unsigned depth) {
  LLVMTypeRef element = LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(pointer)));
  bool can_split =
      LLVMIsABinaryOperator(distance) && LLVMGetIntTypeWidth(LLVMTypeOf(distance)) == 64;
  if (can_split && LLVMGetInstructionOpcode(distance) == LLVMAdd && depth < MAX_SUM_DEPTH) {
    pointer = build_steps(builder, pointer, LLVMGetOperand(distance, 0), depth + 1);
    return build_steps(builder, pointer, LLVMGetOperand(distance, 1), depth + 1);
  }
  if (can_split && element_size(distance)) {
    element = LLVMArrayType2(element, element_size(distance));
    distance = LLVMGetOperand(distance, 0);
  }
  return LLVMBuildGEP2(builder, element, pointer, &distance, 1, "");
}

/* Its pointer operands are `placeholder` for now, as their own twins may not exist yet. */
static LLVMValueRef build_twin(struct recovery *recovery, LLVMValueRef value,
                               LLVMValueRef placeholder) {
  LLVMBuilderRef builder = recovery->builder;
  ferry_builder_place(builder, value);
  if (LLVMIsAPtrToIntInst(value))
    return LLVMGetOperand(value, 0);
  if (LLVMIsAPHINode(value))
    return LLVMBuildPhi(builder, recovery->pointer, "");
  if (LLVMIsASelectInst(value))
    return LLVMBuildSelect(builder, LLVMGetOperand(value, 0), placeholder, placeholder, "");
  LLVMValueRef distance =
      LLVMIsACastInst(value) ? LLVMConstNull(LLVMTypeOf(value)) : build_distance(recovery, value);
  return build_steps(builder, placeholder, distance, 0);
}

static LLVMValueRef twin_of_operand(const struct recovery *recovery, LLVMValueRef value,
                                    int index) {
  const struct derived *derived = find(recovery, LLVMGetOperand(value, index));
  return derived ? derived->twin : LLVMConstNull(recovery->pointer);
}

static void connect_twin(const struct recovery *recovery, const struct derived *address,
                         LLVMValueRef placeholder) {
  LLVMValueRef value = address->value;
  if (LLVMIsAPHINode(value)) {
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++)
      LLVMAddIncoming(address->twin, &(LLVMValueRef){twin_of_operand(recovery, value, (int)i)},
                      &(LLVMBasicBlockRef){LLVMGetIncomingBlock(value, i)}, 1);
  } else if (LLVMIsASelectInst(value)) {
    LLVMSetOperand(address->twin, 1, twin_of_operand(recovery, value, 1));
    LLVMSetOperand(address->twin, 2, twin_of_operand(recovery, value, 2));
  } else if (!LLVMIsAPtrToIntInst(value)) {
    int base = LLVMIsACastInst(value) ? 0 : base_operand(recovery, value);
    LLVMValueRef first_step = address->twin;
    while (LLVMGetOperand(first_step, 0) != placeholder)
      first_step = LLVMGetOperand(first_step, 0);
    LLVMSetOperand(first_step, 0, twin_of_operand(recovery, value, base));
  }
}

/* A generic address is its twin's value, so the integer arithmetic can go. A shared one may have
 * lost its high bits, and stays for its other uses. */
static void use_twin(const struct recovery *recovery, const struct derived *address,
                     ferry_value_list *out_conversions) {
  LLVMValueRef value = address->value;
  FERRY_EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAIntToPtrInst(user) && LLVMTypeOf(user) == recovery->pointer) {
      FERRY_PUSH(out_conversions, user);
      FERRY_PUSH(out_conversions, address->twin);
    }
  }
  if (recovery->space || LLVMIsAPtrToIntInst(value))
    return;
  LLVMBasicBlockRef block = LLVMGetInstructionParent(value);
  ferry_builder_place(recovery->builder,
                      LLVMIsAPHINode(value) ? ferry_first_after_phis(block) : value);
  LLVMReplaceAllUsesWith(
      value, LLVMBuildPtrToInt(recovery->builder, address->twin, LLVMTypeOf(value), ""));
}

static void rewrite(struct recovery *recovery, LLVMValueRef function) {
  ferry_position_at_entry(recovery->builder, function);
  LLVMValueRef placeholder =
      LLVMBuildFreeze(recovery->builder, LLVMGetPoison(recovery->pointer), "");
  struct derived **all = recovery->all.items;
  ferry_value_list conversions = {0}; /* each inttoptr, and then what replaces it */
  for (size_t i = 0; i < recovery->all.count; i++)
    if (all[i]->is_address)
      all[i]->twin = build_twin(recovery, all[i]->value, placeholder);
  for (size_t i = 0; i < recovery->all.count; i++)
    if (all[i]->is_address)
      connect_twin(recovery, all[i], placeholder);
  for (size_t i = 0; i < recovery->all.count; i++)
    if (all[i]->is_address)
      use_twin(recovery, all[i], &conversions);
  /* A twin may itself be one of these conversions, so none is deleted here. */
  for (size_t i = 0; i < conversions.count; i += 2)
    LLVMReplaceAllUsesWith(conversions.items[i], conversions.items[i + 1]);
  LLVMInstructionEraseFromParent(placeholder);
  free(conversions.items);
}

static void recover_in_space(LLVMValueRef function, unsigned space) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  struct recovery recovery = {.builder = LLVMCreateBuilderInContext(context),
                              .pointer = LLVMPointerTypeInContext(context, space),
                              .space = space};
  find_derived(&recovery, function);
  find_addresses(&recovery);
  rewrite(&recovery, function);
  for (size_t i = 0; i < recovery.all.count; i++)
    free(recovery.all.items[i]);
  free(recovery.all.items);
  ferry_table_free(&recovery.by_value);
  LLVMDisposeBuilder(recovery.builder);
}

ferry_status ferry_ptx_recover_pointers(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    recover_in_space(function, FERRY_SHARED_SPACE);
    recover_in_space(function, 0);
  }
  return ferry_module_run(module, NULL, "function(adce)");
}
