/* C++ exceptions in a whole program, as early returns. device/libc/cxx/exceptions.c keeps the note.
 *
 * Only a program that has a handler of its own pays for this. In any other a throw can only end the
 * program, which C++ allows it to do at once. */
#include "compiler/lto/early_returns.h"
#include "compiler/lto/language.h"

#include <stdlib.h>
#include <string.h>

/* The constant that tells the device's libc whether exceptions are caught. */
#define CATCHES "__ferry_catches"

#define UNWIND "__ferry_unwind"
#define IS_UNWINDING "__ferry_is_unwinding"
#define LAND "__ferry_land_exception"
#define TRY_CLAUSE "__ferry_try_clause"
#define MISS "__ferry_miss_handler"

static const char *const helpers[] = {UNWIND, IS_UNWINDING, LAND, TRY_CLAUSE, MISS, NULL};

/* libstdc++'s handlers tidy up and throw again, and clang's one ends the program. */
static bool is_own_handler(LLVMValueRef call) {
  FERRY_AUTO_FREE char *location = ferry_value_location(call);
  return !strstr(location, "/include/c++/") &&
         strcmp(ferry_name_of(ferry_function_of(call)), "__clang_call_terminate") != 0;
}

ferry_status ferry_exceptions_require_helpers(struct ferry_device_link *link) {
  ferry_value_list starts = ferry_calls_of(LLVMGetNamedFunction(link->module, "__cxa_begin_catch"));
  bool catches = false;
  for (size_t i = 0; link->whole_program && i < starts.count && !catches; i++)
    catches = is_own_handler(starts.items[i]);
  free((void *)starts.items);
  for (size_t i = 0; catches && helpers[i]; i++)
    ferry_library_require(link, helpers[i]);
  return NULL;
}

struct lowering {
  struct ferry_device_link *link;
  struct ferry_early_returns throwers;
  struct ferry_table selectors; /* a constant for each type that a handler names */
};

static LLVMValueRef constant(const struct lowering *lowering, int64_t value) {
  return LLVMConstInt(LLVMInt32TypeInContext(lowering->link->context), value, true);
}

/* The number by which a landing pad tells its handlers of `type`. None is 0. */
static LLVMValueRef selector_of(struct lowering *lowering, LLVMValueRef type) {
  if (LLVMIsAConstantExpr(type))
    type = LLVMGetOperand(type, 0);
  LLVMValueRef selector = ferry_table_get(&lowering->selectors, (void *)&type, sizeof type);
  if (!selector) {
    selector = constant(lowering, (int64_t)lowering->selectors.count + 1);
    ferry_table_put(&lowering->selectors, (void *)&type, sizeof type, selector);
  }
  return selector;
}

/* Gives `selected` unless that is 0, and else the selector of `type` if the exception is one. */
static LLVMValueRef try_type(struct lowering *lowering, LLVMValueRef selected,
                             LLVMValueRef exception, LLVMValueRef type) {
  LLVMValueRef pointer = LLVMConstPointerCast(type, LLVMTypeOf(exception));
  return ferry_early_returns_call(
      lowering->link, TRY_CLAUSE,
      FERRY_VALUES(selected, exception, pointer, selector_of(lowering, type)));
}

/* A filter, as in `throw(A, B)`, selects with a negative number what it does not list. */
static LLVMValueRef try_filter(struct lowering *lowering, LLVMValueRef selected,
                               LLVMValueRef exception, LLVMValueRef types) {
  LLVMBuilderRef builder = lowering->link->builder;
  LLVMValueRef listed = selected;
  for (unsigned i = 0; i < LLVMGetArrayLength2(LLVMTypeOf(types)); i++)
    listed = try_type(lowering, listed, exception, LLVMGetAggregateElement(types, i));
  return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, listed, ""), constant(lowering, -1),
                         selected, "");
}

static void lower_landing_pad(struct lowering *lowering, LLVMValueRef pad) {
  LLVMBuilderRef builder = lowering->link->builder;
  ferry_builder_place(builder, pad);
  LLVMValueRef exception = ferry_early_returns_call(lowering->link, LAND, NULL, 0);
  LLVMValueRef selected = constant(lowering, 0);
  for (unsigned i = 0; i < LLVMGetNumClauses(pad); i++) {
    LLVMValueRef clause = LLVMGetClause(pad, i);
    if (LLVMGetTypeKind(LLVMTypeOf(clause)) == LLVMArrayTypeKind)
      selected = try_filter(lowering, selected, exception, clause);
    else
      selected = try_type(lowering, selected, exception, clause);
  }
  LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(pad));
  result = LLVMBuildInsertValue(builder, result, exception, 0, "");
  ferry_replace(pad, LLVMBuildInsertValue(builder, result, selected, 1, ""));
}

/* Both edges stay, so the phis of their blocks remain right. */
static void lower_invoke(struct lowering *lowering, LLVMValueRef invoke) {
  LLVMBuilderRef builder = lowering->link->builder;
  ferry_builder_place(builder, invoke);
  unsigned count = LLVMGetNumArgOperands(invoke);
  ferry_value_list arguments = {0};
  for (unsigned i = 0; i < count; i++)
    FERRY_PUSH(&arguments, LLVMGetOperand(invoke, i));
  LLVMValueRef call = LLVMBuildCall2(builder, LLVMGetCalledFunctionType(invoke),
                                     LLVMGetCalledValue(invoke), arguments.items, count, "");
  free((void *)arguments.items);
  LLVMSetInstructionCallConv(call, LLVMGetInstructionCallConv(invoke));
  ferry_call_copy_attributes(invoke, call, LLVMAttributeFunctionIndex);
  for (unsigned index = LLVMAttributeReturnIndex; index <= count; index++)
    ferry_call_copy_attributes(invoke, call, index);

  LLVMValueRef has_thrown = LLVMConstNull(LLVMInt1TypeInContext(lowering->link->context));
  if (ferry_early_returns_reach(&lowering->throwers, call)) {
    ferry_early_returns_allow(call);
    has_thrown = ferry_early_returns_call(lowering->link, IS_UNWINDING, NULL, 0);
  }
  LLVMBuildCondBr(builder, has_thrown, LLVMGetUnwindDest(invoke), LLVMGetNormalDest(invoke));
  ferry_replace(invoke, call);
}

static void lower_resume(struct ferry_device_link *link, LLVMValueRef resume) {
  ferry_builder_place(link->builder, resume);
  LLVMValueRef exception = LLVMBuildExtractValue(link->builder, LLVMGetOperand(resume, 0), 0, "");
  ferry_early_returns_call(link, UNWIND, FERRY_VALUES(exception));
  ferry_early_returns_leave(link, MISS);
  LLVMInstructionEraseFromParent(resume);
}

static void lower_function(struct lowering *lowering, LLVMValueRef function) {
  struct ferry_device_link *link = lowering->link;
  ferry_value_list instructions = {0};
  FERRY_EACH_INSTRUCTION (instruction, function)
    FERRY_PUSH(&instructions, instruction);
  LLVMBasicBlockRef leaving = NULL;
  for (size_t i = 0; i < instructions.count; i++) {
    LLVMValueRef instruction = instructions.items[i];
    LLVMValueRef callee = ferry_callee_of(instruction);
    if (LLVMIsALandingPadInst(instruction)) {
      lower_landing_pad(lowering, instruction);
    } else if (LLVMIsAInvokeInst(instruction)) {
      lower_invoke(lowering, instruction);
    } else if (LLVMIsAResumeInst(instruction)) {
      lower_resume(link, instruction);
    } else if (callee && ferry_after_prefix(ferry_name_of(callee), "llvm.eh.typeid.for")) {
      ferry_replace(instruction, selector_of(lowering, LLVMGetOperand(instruction, 0)));
    } else if (ferry_early_returns_reach(&lowering->throwers, instruction)) {
      if (!leaving)
        leaving = LLVMAppendBasicBlockInContext(link->context, function, "");
      ferry_early_returns_test(link, instruction, IS_UNWINDING, leaving);
    }
  }
  free((void *)instructions.items);
  if (leaving) {
    LLVMPositionBuilderAtEnd(link->builder, leaving);
    ferry_early_returns_leave(link, MISS);
  }
}

static void drop_landing_pads(struct ferry_device_link *link, LLVMValueRef function) {
  if (LLVMHasPersonalityFn(function))
    ferry_language_run(link, function, "lower-invoke,unreachableblockelim");
}

static bool is_resume(LLVMValueRef instruction) { return LLVMIsAResumeInst(instruction); }

ferry_status ferry_exceptions_lower(struct ferry_device_link *link) {
  LLVMValueRef lands = LLVMGetNamedFunction(link->module, LAND);
  bool catches = lands && !LLVMIsDeclaration(lands);
  ferry_language_tell_libc(link, CATCHES, catches);
  if (!catches) {
    FERRY_EACH_FUNCTION (function, link->module)
      drop_landing_pads(link, function);
    return NULL;
  }

  ferry_value_list sources = {0};
  FERRY_PUSH(&sources, LLVMGetNamedFunction(link->module, UNWIND));
  ferry_values_collect(link->module, is_resume, &sources);
  struct lowering lowering = {.link = link, .throwers = ferry_early_returns_find(link, sources)};
  FERRY_EACH_FUNCTION (function, link->module)
    lower_function(&lowering, function);
  ferry_table_free(&lowering.throwers.functions);
  ferry_table_free(&lowering.selectors);
  return ferry_early_returns_release(link, helpers);
}
