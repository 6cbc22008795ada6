/* setjmp and longjmp. A GPU cannot cut its stack back, but in a whole program it can return:
 * longjmp notes its target for the thread and returns, and after each call that may lead to it the
 * caller asks whether a jump is under way. If so it returns too, unless one of its own setjmp calls
 * is the target. device/libc/jumps.c keeps the note. A program that calls neither is left as it is.
 */
#include "compiler/lto/language.h"

#include <stdlib.h>
#include <string.h>

#define JUMP "__ferry_longjmp"
#define MARK "__ferry_setjmp"
#define IS_JUMPING "__ferry_is_jumping"
#define LAND "__ferry_land"
#define MISS "__ferry_miss_landing"

static const char *const helpers[] = {JUMP, MARK, IS_JUMPING, LAND, MISS};
static const char *const setjmp_names[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"};
static const char *const longjmp_names[] = {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"};

/* The functions that a jump may leave. */
struct reach {
  struct ferry_table functions;
  bool through_pointers;
};

/* Null if the program does not use the name, or defines it for itself. */
static LLVMValueRef find_import(const struct ferry_device_link *link, const char *name) {
  LLVMValueRef function = LLVMGetNamedFunction(link->module, name);
  return function && LLVMIsDeclaration(function) ? function : NULL;
}

ferry_status ferry_jumps_require_helpers(struct ferry_device_link *link) {
  bool used = false;
  for (size_t i = 0; i < FERRY_COUNT(setjmp_names); i++)
    used |= find_import(link, setjmp_names[i]) || find_import(link, longjmp_names[i]);
  for (size_t i = 0; used && i < FERRY_COUNT(helpers); i++)
    ferry_library_require(link, helpers[i]);
  return NULL;
}

static bool is_left(const struct reach *reach, LLVMValueRef function) {
  return ferry_table_get(&reach->functions, (const void *)&function, sizeof function);
}

static bool may_jump(const struct reach *reach, LLVMValueRef instruction) {
  if (ferry_value_is_indirect_call(instruction))
    return reach->through_pointers;
  LLVMValueRef callee = ferry_callee_of(instruction);
  return callee && is_left(reach, callee);
}

static struct reach find_reach(const struct ferry_device_link *link, LLVMValueRef jump) {
  struct reach reach = {0};
  ferry_value_list pending = {0};
  FERRY_PUSH(&pending, jump);
  while (pending.count) {
    LLVMValueRef value = pending.items[--pending.count];
    LLVMValueRef function = LLVMIsAFunction(value) ? value : ferry_function_of(value);
    if (is_left(&reach, function))
      continue;
    ferry_table_put(&reach.functions, (const void *)&function, sizeof function, function);
    FERRY_EACH_USE (use, function) {
      if (ferry_use_is_callee(use)) {
        FERRY_PUSH(&pending, LLVMGetUser(use));
      } else if (!reach.through_pointers && !ferry_value_is_kernel(function)) {
        reach.through_pointers = true;
        ferry_values_collect(link->module, ferry_value_is_indirect_call, &pending);
      }
    }
  }
  free((void *)pending.items);
  return reach;
}

/* A function that a jump leaves does return, having written the note, and with no real value. */
static void drop_promises(LLVMValueRef function_or_call) {
  static const struct {
    const char *name;
    LLVMAttributeIndex index;
  } promises[] = {{"noreturn", LLVMAttributeFunctionIndex},
                  {"memory", LLVMAttributeFunctionIndex},
                  {"noundef", LLVMAttributeReturnIndex},
                  {"dereferenceable", LLVMAttributeReturnIndex}};
  for (size_t i = 0; i < FERRY_COUNT(promises); i++)
    ferry_attribute_remove_at(function_or_call, promises[i].index, promises[i].name);
}

static LLVMValueRef call_helper(struct ferry_device_link *link, const char *name,
                                LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef helper = LLVMGetNamedFunction(link->module, name);
  return LLVMBuildCall2(link->builder, LLVMGlobalGetValueType(helper), helper, arguments, count,
                        "");
}

/* Ends the block after `call`, and leaves the builder there. Gives the block of what followed. */
static LLVMBasicBlockRef cut_after(struct ferry_device_link *link, LLVMValueRef call) {
  LLVMBasicBlockRef rest = LLVMGetInstructionParent(call);
  LLVMBasicBlockRef head = ferry_builder_split(link->builder, LLVMGetNextInstruction(call));
  ferry_builder_place(link->builder, call);
  LLVMPositionBuilderAtEnd(link->builder, head);
  return rest;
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

  LLVMBasicBlockRef resume = cut_after(link, call);
  call_helper(link, MARK, FERRY_VALUES(buffer, result));
  LLVMBuildBr(builder, resume);

  LLVMBasicBlockRef onward = LLVMAppendBasicBlockInContext(link->context, function, "");
  LLVMPositionBuilderAtEnd(builder, landing);
  LLVMBuildCondBr(builder, call_helper(link, LAND, FERRY_VALUES(result)), resume, onward);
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
  bool is_unoptimised = ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone");
  ferry_attribute_remove(function, "optnone");
  ferry_function_run(function, link->machine, "reg2mem");
  if (is_unoptimised)
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
}

static bool is_setjmp(LLVMValueRef instruction) {
  LLVMValueRef callee = ferry_callee_of(instruction);
  for (size_t i = 0; callee && i < FERRY_COUNT(setjmp_names); i++)
    if (strcmp(ferry_name_of(callee), setjmp_names[i]) == 0)
      return LLVMIsDeclaration(callee) && LLVMGetNumArgOperands(instruction);
  return false;
}

static void lower_function(struct ferry_device_link *link, const struct reach *reach,
                           LLVMValueRef function) {
  LLVMBuilderRef builder = link->builder;
  ferry_value_list marks = {0}, calls = {0};
  FERRY_EACH_INSTRUCTION (instruction, function) {
    if (is_setjmp(instruction))
      FERRY_PUSH(&marks, instruction);
    else if (may_jump(reach, instruction))
      FERRY_PUSH(&calls, instruction);
  }
  if (!marks.count && !calls.count)
    return;

  LLVMBasicBlockRef landing = LLVMAppendBasicBlockInContext(link->context, function, "");
  LLVMBasicBlockRef leaving = landing;
  for (size_t i = 0; i < marks.count; i++)
    leaving = lower_setjmp(link, marks.items[i], leaving);
  for (size_t i = 0; i < calls.count; i++) {
    drop_promises(calls.items[i]);
    LLVMSetTailCall(calls.items[i], false);
    LLVMBasicBlockRef rest = cut_after(link, calls.items[i]);
    LLVMBuildCondBr(builder, call_helper(link, IS_JUMPING, NULL, 0), landing, rest);
  }

  LLVMPositionBuilderAtEnd(builder, leaving);
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  if (ferry_value_is_kernel(function))
    call_helper(link, MISS, NULL, 0);
  if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(builder);
  else
    LLVMBuildRet(builder, LLVMConstNull(result));
  drop_promises(function);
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
  struct reach reach = find_reach(link, jump);
  FERRY_EACH_FUNCTION (function, link->module) {
    lower_function(link, &reach, function);
  }
  ferry_table_free(&reach.functions);

  for (size_t i = 0; i < FERRY_COUNT(helpers); i++)
    ferry_table_remove(&link->exports, helpers[i], strlen(helpers[i]));
  ferry_exports_internalise(link);
  return NULL;
}
