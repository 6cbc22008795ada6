/* setjmp and longjmp, as early returns. A function goes on returning unless one of its own setjmp
 * calls is the target. device/libc/jumps.c keeps the note. A program that calls neither is left as
 * it is. */
#include "compiler/lto/early_returns.h"
#include "compiler/lto/language.h"

#include <stdlib.h>
#include <string.h>

#define JUMP "__ferry_longjmp"
#define MARK "__ferry_setjmp"
#define IS_JUMPING "__ferry_is_jumping"
#define LAND "__ferry_land"
#define MISS "__ferry_miss_landing"

static const char *const helpers[] = {JUMP, MARK, IS_JUMPING, LAND, MISS, NULL};
static const char *const setjmp_names[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"};
static const char *const longjmp_names[] = {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"};

/* Null if the program does not use the name, or defines it for itself. */
static LLVMValueRef find_import(const struct ferry_device_link *link, const char *name) {
  LLVMValueRef function = LLVMGetNamedFunction(link->module, name);
  return function && LLVMIsDeclaration(function) ? function : NULL;
}

ferry_status ferry_jumps_require_helpers(struct ferry_device_link *link) {
  bool used = false;
  for (size_t i = 0; i < FERRY_COUNT(setjmp_names); i++)
    used |= find_import(link, setjmp_names[i]) || find_import(link, longjmp_names[i]);
  for (size_t i = 0; used && helpers[i]; i++)
    ferry_library_require(link, helpers[i]);
  return NULL;
}

/* Makes a setjmp give the value of a variable, whose address names it. Adds the test for it to the
 * empty block `landing`, and gives the block for a jump that goes elsewhere. */
static LLVMBasicBlockRef lower_setjmp(struct ferry_device_link *link, LLVMValueRef call,
                                      LLVMBasicBlockRef landing) {
  LLVMBuilderRef builder = link->builder;
  LLVMValueRef function = ferry_function_of(call), buffer = LLVMGetOperand(call, 0);
  LLVMTypeRef integer = LLVMInt32TypeInContext(link->context);
  ferry_position_at_entry(builder, function);
  LLVMValueRef result =
      LLVMBuildPointerCast(builder, LLVMBuildAlloca(builder, integer, ""), LLVMTypeOf(buffer), "");

  LLVMBasicBlockRef resume = ferry_early_returns_cut(link, call);
  ferry_early_returns_call(link, MARK, FERRY_VALUES(buffer, result));
  LLVMBuildBr(builder, resume);

  LLVMBasicBlockRef onward = LLVMAppendBasicBlockInContext(link->context, function, "");
  LLVMPositionBuilderAtEnd(builder, landing);
  LLVMBuildCondBr(builder, ferry_early_returns_call(link, LAND, FERRY_VALUES(result)), resume,
                  onward);
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(resume));
  ferry_replace(call, LLVMBuildLoad2(builder, integer, result, ""));
  return onward;
}

/* The new edges bypass definitions and enter scopes that have ended, so every value and variable
 * must live in the frame, for all of the call. The optimiser takes the values out again. */
static void keep_in_frame(struct ferry_device_link *link, LLVMValueRef function) {
  FERRY_EACH_INSTRUCTION (instruction, function) {
    LLVMValueRef callee = ferry_callee_of(instruction);
    if (callee && ferry_after_prefix(ferry_name_of(callee), "llvm.lifetime."))
      LLVMInstructionEraseFromParent(instruction);
  }
  ferry_language_run(link, function, "reg2mem");
}

static bool is_setjmp(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  for (size_t i = 0; callee && i < FERRY_COUNT(setjmp_names); i++)
    if (strcmp(ferry_name_of(callee), setjmp_names[i]) == 0)
      return LLVMIsDeclaration(callee) && LLVMGetNumArgOperands(instruction);
  return false;
}

static void lower_function(struct ferry_device_link *link,
                           const struct ferry_early_returns *jumpers, LLVMValueRef function) {
  ferry_value_list marks = {0}, calls = {0};
  FERRY_EACH_INSTRUCTION (instruction, function) {
    if (is_setjmp(instruction))
      FERRY_PUSH(&marks, instruction);
    else if (ferry_early_returns_reach(jumpers, instruction))
      FERRY_PUSH(&calls, instruction);
  }
  if (!marks.count && !calls.count)
    return;

  LLVMBasicBlockRef landing = LLVMAppendBasicBlockInContext(link->context, function, "");
  LLVMBasicBlockRef leaving = landing;
  for (size_t i = 0; i < marks.count; i++)
    leaving = lower_setjmp(link, marks.items[i], leaving);
  for (size_t i = 0; i < calls.count; i++)
    ferry_early_returns_test(link, calls.items[i], IS_JUMPING, landing);
  LLVMPositionBuilderAtEnd(link->builder, leaving);
  ferry_early_returns_leave(link, MISS);
  if (marks.count)
    keep_in_frame(link, function);
  free((void *)marks.items);
  free((void *)calls.items);
}

ferry_status ferry_jumps_lower_to_returns(struct ferry_device_link *link) {
  LLVMValueRef jump = LLVMGetNamedFunction(link->module, JUMP);
  if (!jump || LLVMIsDeclaration(jump))
    return NULL;
  for (size_t i = 0; i < FERRY_COUNT(longjmp_names); i++)
    if (find_import(link, longjmp_names[i]))
      LLVMReplaceAllUsesWith(find_import(link, longjmp_names[i]), jump);
  ferry_value_list sources = {0};
  FERRY_PUSH(&sources, jump);
  struct ferry_early_returns jumpers = ferry_early_returns_find(link, sources);
  FERRY_EACH_FUNCTION (function, link->module)
    lower_function(link, &jumpers, function);
  ferry_table_free(&jumpers.functions);
  return ferry_early_returns_release(link, helpers);
}
