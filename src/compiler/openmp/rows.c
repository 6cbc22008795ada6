/* A collapsed loop finds its variables by dividing one counter. Neighbouring threads may then be in
 * different rows, so nothing shows that they reach neighbouring elements, and each iteration pays
 * for a division.
 *
 * This pass has a team go through its range one row at a time, where a row is a stretch of the
 * counter over which no quotient changes. All divisions are then made once, at the row's start. If
 * rows are shorter than the team is wide, the loop runs as it did.
 *
 * That deals the iterations out anew, so it is only for kernels that never ask which thread or team
 * they are. */
#include "compiler/fixes/openmp.h"
#include "compiler/openmp/openmp.h"

#include <llvm-c/DebugInfo.h>

/* The parameters of a combined loop's body. It never uses the second, so that tells it whether its
 * range lies in one row. Both calls are inlined, and the choice then folds away. */
enum { IN_ROW = 1, FIRST = 2, LAST = 3 };
enum { INIT_LOWER = 4 }; /* an operand of the call that deals a loop out */
enum { MAX_INSTRUCTIONS = 2000, MAX_DEPTH = 24, MAX_OPERANDS = 3 };

/* How a value changes within a row. */
enum course { UNKNOWN, FIXED, COUNTS };

struct rows {
  LLVMBuilderRef builder;
  LLVMValueRef body, lower; /* `lower` is the variable that gets a thread's first iteration */
  struct ferry_table courses;
  ferry_value_list divisions;
};

static LLVMValueRef without_casts(LLVMValueRef value) {
  while (LLVMIsACastInst(value) || LLVMIsAFreezeInst(value))
    value = LLVMGetOperand(value, 0);
  return value;
}

static bool is_counter(const struct rows *rows, LLVMValueRef value) {
  for (unsigned i = 0; LLVMIsAPHINode(value) && i < LLVMCountIncoming(value); i++) {
    LLVMValueRef start = without_casts(LLVMGetIncomingValue(value, i));
    LLVMValueRef next = LLVMGetIncomingValue(value, !i);
    if (LLVMCountIncoming(value) != 2 || !LLVMIsALoadInst(start) ||
        without_casts(LLVMGetOperand(start, 0)) != rows->lower)
      continue;
    return LLVMGetInstructionOpcode(next) == LLVMAdd &&
           (LLVMGetOperand(next, 0) == value || LLVMGetOperand(next, 1) == value);
  }
  return false;
}

static bool is_quotient(LLVMValueRef value) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
  return opcode == LLVMUDiv || opcode == LLVMSDiv;
}

static bool is_remainder(LLVMValueRef value) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
  return opcode == LLVMURem || opcode == LLVMSRem;
}

static enum course course_of(struct rows *rows, LLVMValueRef value, int depth);

static bool has_fixed_operands(struct rows *rows, LLVMValueRef value, int depth) {
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    if (course_of(rows, LLVMGetOperand(value, i), depth) != FIXED)
      return false;
  return true;
}

/* Whether the instruction gives the same result if it runs before the body does. */
static bool can_be_copied(LLVMValueRef value) {
  if (LLVMIsAIntrinsicInst(value)) {
    static const char *const pure[] = {"llvm.smax.", "llvm.smin.", "llvm.umax.", "llvm.umin.",
                                       NULL};
    return ferry_has_any_prefix(ferry_name_of(LLVMGetCalledValue(value)), pure);
  }
  /* The body reads a bound that it has by reference before anything else. */
  if (LLVMIsALoadInst(value))
    return !LLVMGetVolatile(value) && LLVMGetOrdering(value) == LLVMAtomicOrderingNotAtomic &&
           LLVMGetInstructionParent(value) == LLVMGetEntryBasicBlock(ferry_function_of(value));
  if (LLVMIsAGetElementPtrInst(value))
    return LLVMGetNumOperands(value) <= MAX_OPERANDS;
  return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAFreezeInst(value) ||
         LLVMIsAICmpInst(value) || LLVMIsASelectInst(value);
}

static enum course find_course(struct rows *rows, LLVMValueRef value, int depth) {
  if (is_counter(rows, value))
    return COUNTS;
  if (!can_be_copied(value))
    return UNKNOWN;
  if (has_fixed_operands(rows, value, depth))
    return FIXED;
  enum course left = course_of(rows, LLVMGetOperand(value, 0), depth);
  if (LLVMIsAFreezeInst(value) || LLVMIsATruncInst(value))
    return left;
  if (LLVMIsACastInst(value))
    return is_counter(rows, LLVMGetOperand(value, 0)) ? COUNTS : UNKNOWN;
  /* A narrow count could wrap around within a row. */
  if (!LLVMIsABinaryOperator(value) || left == UNKNOWN ||
      LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind ||
      LLVMGetIntTypeWidth(LLVMTypeOf(value)) < 32)
    return UNKNOWN;
  enum course right = course_of(rows, LLVMGetOperand(value, 1), depth);
  LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
  if (opcode == LLVMAdd && left == FIXED && right == COUNTS)
    return COUNTS;
  if (left != COUNTS || right != FIXED)
    return UNKNOWN;
  if (is_quotient(value) || is_remainder(value))
    FERRY_PUSH(&rows->divisions, value);
  if (is_quotient(value))
    return FIXED;
  return opcode == LLVMAdd || opcode == LLVMSub || is_remainder(value) ? COUNTS : UNKNOWN;
}

/* Lists each division of the counter after those that it depends on. */
static enum course course_of(struct rows *rows, LLVMValueRef value, int depth) {
  if (LLVMIsAConstant(value))
    return FIXED;
  if (LLVMIsAArgument(value))
    return value == LLVMGetParam(rows->body, FIRST) || value == LLVMGetParam(rows->body, LAST)
               ? UNKNOWN
               : FIXED;
  uintptr_t known = (uintptr_t)ferry_table_get(&rows->courses, (void *)&value, sizeof value);
  if (known)
    return known - 1;
  enum course course = depth < MAX_DEPTH ? find_course(rows, value, depth + 1) : UNKNOWN;
  ferry_table_put(&rows->courses, (void *)&value, sizeof value, (void *)((uintptr_t)course + 1));
  return course;
}

/* --- Values at the start of a row. */

struct row_start {
  const struct rows *rows;
  LLVMValueRef *arguments; /* of the body, with the row's first iteration */
  struct ferry_table copies;
};

/* The original may have been under a condition, so the copy must be safe for any operands. */
static LLVMValueRef copy_operation(LLVMBuilderRef builder, LLVMValueRef original, LLVMValueRef left,
                                   LLVMValueRef right) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(original);
  if (is_quotient(original) || is_remainder(original)) {
    LLVMValueRef one = LLVMConstInt(LLVMTypeOf(right), 1, false);
    right = LLVMBuildFreeze(builder, right, "");
    LLVMValueRef traps = LLVMBuildIsNull(builder, right, "");
    if (opcode == LLVMSDiv || opcode == LLVMSRem) {
      /* Dividing by -1 can overflow, so that is a negation. */
      LLVMValueRef negates =
          LLVMBuildICmp(builder, LLVMIntEQ, right, LLVMConstAllOnes(LLVMTypeOf(right)), "");
      left = LLVMBuildSelect(builder, negates, LLVMBuildNeg(builder, left, ""), left, "");
      traps = LLVMBuildOr(builder, traps, negates, "");
    }
    right = LLVMBuildSelect(builder, traps, one, right, "");
  }
  return LLVMBuildBinOp(builder, opcode, left, right, "");
}

static LLVMValueRef at_start(struct row_start *start, LLVMValueRef value) {
  LLVMBuilderRef builder = start->rows->builder;
  if (LLVMIsAConstant(value))
    return value;
  for (unsigned i = 0; LLVMIsAArgument(value); i++)
    if (LLVMGetParam(start->rows->body, i) == value)
      return start->arguments[i];
  if (LLVMIsAPHINode(value))
    return LLVMBuildIntCast2(builder, start->arguments[FIRST], LLVMTypeOf(value), false, "");
  LLVMValueRef copy = ferry_table_get(&start->copies, (void *)&value, sizeof value);
  if (copy)
    return copy;

  LLVMValueRef operands[MAX_OPERANDS] = {0};
  for (int i = 0; i < LLVMGetNumOperands(value); i++)
    operands[i] = at_start(start, LLVMGetOperand(value, i));
  if (LLVMIsABinaryOperator(value)) {
    copy = copy_operation(builder, value, operands[0], operands[1]);
  } else if (LLVMIsACastInst(value)) {
    copy =
        LLVMBuildCast(builder, LLVMGetInstructionOpcode(value), operands[0], LLVMTypeOf(value), "");
  } else {
    copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
      LLVMSetOperand(copy, i, operands[i]);
    LLVMInstructionSetDebugLoc(copy, NULL);
    LLVMInsertIntoBuilder(builder, copy);
  }
  ferry_table_put(&start->copies, (void *)&value, sizeof value, copy);
  return copy;
}

static LLVMValueRef build_minimum(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b) {
  return ferry_build_intrinsic(builder, "llvm.umin", LLVMTypeOf(a), NULL, FERRY_VALUES(a, b));
}

struct row {
  LLVMValueRef is_worthwhile, rest; /* `rest` counts the iterations after the row's first */
};

/* A negative dividend or divisor would round the other way, so such a loop runs as it did. */
static struct row measure_row(const struct rows *rows, LLVMValueRef *arguments) {
  LLVMBuilderRef builder = rows->builder;
  LLVMTypeRef word = LLVMTypeOf(arguments[FIRST]);
  LLVMContextRef context = LLVMGetTypeContext(word);
  LLVMValueRef threads = ferry_build_call(builder, "__kmpc_get_hardware_num_threads_in_block",
                                          LLVMInt32TypeInContext(context), NULL, 0);
  threads = LLVMBuildZExt(builder, threads, word, "");
  struct row_start start = {rows, arguments, {0}};
  struct row row = {LLVMConstAllOnes(LLVMInt1TypeInContext(context)),
                    LLVMBuildSub(builder, arguments[LAST], arguments[FIRST], "")};
  for (size_t i = 0; i < rows->divisions.count; i++) {
    LLVMValueRef parts[2];
    for (unsigned j = 0; j < 2; j++) {
      LLVMValueRef part = at_start(&start, LLVMGetOperand(rows->divisions.items[i], j));
      parts[j] = LLVMBuildFreeze(builder, LLVMBuildIntCast2(builder, part, word, true, ""), "");
    }
    LLVMValueRef is_long = LLVMBuildICmp(builder, LLVMIntSGE, parts[1], threads, "");
    LLVMValueRef is_natural = LLVMBuildICmp(builder, LLVMIntSGE, parts[0], LLVMConstNull(word), "");
    row.is_worthwhile = LLVMBuildAnd(builder, row.is_worthwhile,
                                     LLVMBuildAnd(builder, is_long, is_natural, ""), "");
    LLVMValueRef length = LLVMBuildSelect(builder, is_long, parts[1], threads, "");
    LLVMValueRef done = LLVMBuildURem(builder, parts[0], length, "");
    LLVMValueRef rest = LLVMBuildAdd(builder, length, LLVMBuildNot(builder, done, ""), "");
    row.rest = build_minimum(builder, row.rest, rest);
  }
  ferry_table_free(&start.copies);
  return row;
}

/* --- The rewrite. */

static void call_body(const struct rows *rows, LLVMValueRef *arguments, bool in_row) {
  LLVMValueRef flag = LLVMConstInt(LLVMTypeOf(arguments[FIRST]), in_row, false);
  arguments[IN_ROW] = LLVMConstIntToPtr(flag, LLVMTypeOf(arguments[IN_ROW]));
  LLVMValueRef call = LLVMBuildCall2(rows->builder, LLVMGlobalGetValueType(rows->body), rows->body,
                                     arguments, LLVMCountParams(rows->body), "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(rows->body));
  ferry_attribute_add(call, LLVMAttributeFunctionIndex, "alwaysinline");
}

/* `call` is the wrapper's one call of the body, and only its return follows. */
static void loop_over_rows(const struct rows *rows, LLVMValueRef call) {
  LLVMBuilderRef builder = rows->builder;
  LLVMValueRef wrapper = ferry_function_of(call);
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
  FERRY_AUTO_FREE LLVMValueRef *arguments =
      (LLVMValueRef *)ferry_alloc(LLVMCountParams(rows->body), sizeof *arguments);
  for (unsigned i = 0; i < LLVMCountParams(rows->body); i++)
    arguments[i] = LLVMGetOperand(call, i);
  LLVMValueRef first = arguments[FIRST], last = arguments[LAST];

  LLVMBasicBlockRef entry = ferry_builder_split(builder, call);
  LLVMBasicBlockRef done = LLVMGetInstructionParent(call);
  LLVMInstructionEraseFromParent(call);
  LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, wrapper, "next_row");
  LLVMBasicBlockRef in_row = LLVMAppendBasicBlockInContext(context, wrapper, "in_row");
  LLVMBasicBlockRef as_before = LLVMAppendBasicBlockInContext(context, wrapper, "as_before");
  LLVMBuildBr(builder, next);

  LLVMPositionBuilderAtEnd(builder, next);
  arguments[FIRST] = LLVMBuildPhi(builder, LLVMTypeOf(first), "");
  struct row row = measure_row(rows, arguments);
  LLVMBuildCondBr(builder, row.is_worthwhile, in_row, as_before);

  LLVMPositionBuilderAtEnd(builder, as_before);
  call_body(rows, arguments, false);
  LLVMBuildBr(builder, done);

  LLVMPositionBuilderAtEnd(builder, in_row);
  arguments[LAST] = LLVMBuildAdd(builder, arguments[FIRST], row.rest, "");
  call_body(rows, arguments, true);
  LLVMValueRef one = LLVMConstInt(LLVMTypeOf(first), 1, false);
  LLVMValueRef following = LLVMBuildAdd(builder, arguments[LAST], one, "");
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, arguments[LAST], last, ""), done,
                  next);
  LLVMAddIncoming(arguments[FIRST], (LLVMValueRef[]){first, following},
                  (LLVMBasicBlockRef[]){entry, in_row}, 2);
}

static void divide_once(const struct rows *rows) {
  LLVMBuilderRef builder = rows->builder;
  FERRY_AUTO_FREE LLVMValueRef *parameters =
      (LLVMValueRef *)ferry_alloc(LLVMCountParams(rows->body), sizeof *parameters);
  LLVMGetParams(rows->body, parameters);
  static const char *const promises[] = {"nonnull", "captures", "dereferenceable", "align"};
  for (size_t i = 0; i < FERRY_COUNT(promises); i++)
    ferry_attribute_remove_at(rows->body, IN_ROW + 1, promises[i]);

  /* What the divisions give at the row's start is found before any of them changes. */
  ferry_position_at_entry(builder, rows->body);
  LLVMValueRef in_row = LLVMBuildIsNotNull(builder, parameters[IN_ROW], "");
  struct row_start start = {rows, parameters, {0}};
  ferry_value_list fixed = {0};
  for (size_t i = 0; i < rows->divisions.count; i++) {
    LLVMValueRef division = rows->divisions.items[i];
    LLVMValueRef result = at_start(&start, division);
    if (is_remainder(division))
      result = LLVMBuildSub(builder, result, at_start(&start, LLVMGetOperand(division, 0)), "");
    FERRY_PUSH(&fixed, result);
  }
  for (size_t i = 0; i < rows->divisions.count; i++) {
    LLVMValueRef division = rows->divisions.items[i], result = fixed.items[i];
    ferry_builder_place(builder, LLVMGetNextInstruction(division));
    if (is_remainder(division))
      result = LLVMBuildAdd(builder, LLVMGetOperand(division, 0), result, "");
    LLVMValueRef choice = LLVMBuildSelect(builder, in_row, result, division, "");
    LLVMReplaceAllUsesWith(division, choice);
    LLVMSetOperand(choice, 2, division);
  }
  free((void *)fixed.items);
  ferry_table_free(&start.copies);
}

/* The only call in `function` whose callee's name starts so, or null. */
static LLVMValueRef only_call(LLVMValueRef function, const char *prefix) {
  LLVMValueRef found = NULL;
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMValueRef callee = ferry_callee_of(instruction);
    if (!callee || !ferry_after_prefix(ferry_name_of(callee), prefix))
      continue;
    if (found)
      return NULL;
    found = instruction;
  }
  return found;
}

/* Only in a combined loop is the body given the team's range. */
static bool starts_at_parameter(const struct rows *rows, LLVMValueRef variable) {
  FERRY_EACH_USE (use, variable) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAAddrSpaceCastInst(user) && starts_at_parameter(rows, user))
      return true;
    if (LLVMIsAStoreInst(user) &&
        without_casts(LLVMGetOperand(user, 0)) == LLVMGetParam(rows->body, FIRST))
      return true;
  }
  return false;
}

static void split_into_rows(LLVMBuilderRef builder, LLVMValueRef wrapper) {
  LLVMValueRef call = LLVMIsAFunction(wrapper) ? only_call(wrapper, "") : NULL;
  LLVMValueRef body = call ? ferry_callee_of(call) : NULL;
  LLVMValueRef init = body ? only_call(body, "__ferry_omp_plain_for_static_init_") : NULL;
  if (!init || LLVMCountParams(body) <= LAST || LLVMGetFirstUse(LLVMGetParam(body, IN_ROW)))
    return;
  struct rows rows = {builder, body, without_casts(LLVMGetOperand(init, INIT_LOWER)), {0}, {0}};
  if (!starts_at_parameter(&rows, rows.lower))
    return;
  size_t size = 0;
  FERRY_EACH_INSTRUCTION (instruction, body) {
    size++;
    if (is_quotient(instruction) || is_remainder(instruction))
      course_of(&rows, instruction, 0);
  }
  if (rows.divisions.count && size <= MAX_INSTRUCTIONS) {
    loop_over_rows(&rows, call);
    divide_once(&rows);
  }
  ferry_table_free(&rows.courses);
  free((void *)rows.divisions.items);
}

/* kernel.c has marked the loops that may be dealt out anew. */
ferry_status ferry_openmp_split_into_rows(struct ferry_device_link *link) {
  ferry_value_list calls =
      ferry_calls_of(LLVMGetNamedFunction(link->module, "__ferry_omp_plain_parallel_60"));
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef team = ferry_function_of(calls.items[i]);
    if (only_call(team, "__ferry_omp_contiguous_distribute_static_init_"))
      split_into_rows(link->builder, LLVMGetOperand(calls.items[i], FERRY_PARALLEL_BODY));
  }
  free((void *)calls.items);
  return NULL;
}
