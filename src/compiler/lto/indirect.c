/* In a closed world every function that a pointer can name is in this module, so an indirect call
 * can be a chain of comparisons and direct calls. That matters more on a GPU than on a CPU: a
 * kernel with an indirect call is given the registers of the greediest function of all, and a stack
 * of unknown size.
 *
 * Where the pointer can be traced to constants, only the functions found there are candidates.
 * Otherwise it may have come through memory from any kernel, and every function whose address is
 * taken and whose type fits is one. A pointer that matches none traps. */
#include "compiler/lto/link.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { MAX_CALLEES = 32, MAX_TRACE_STEPS = 4096 };

struct trace {
  struct ferry_table seen;
  ferry_value_list functions;
};

static LLVMOpcode opcode_of(LLVMValueRef value) {
  if (LLVMIsAInstruction(value))
    return LLVMGetInstructionOpcode(value);
  return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMUnreachable;
}

/* Collects every function that `value` can be, or that can be reached by loading through it.
 * Returns false if it cannot tell. */
static bool trace_value(struct trace *trace, LLVMValueRef value) {
  if (ferry_table_get(&trace->seen, (void *)&value, sizeof value))
    return true;
  if (trace->seen.count > MAX_TRACE_STEPS)
    return false;
  ferry_table_put(&trace->seen, (void *)&value, sizeof value, value);
  if (LLVMIsAFunction(value)) {
    FERRY_PUSH(&trace->functions, value);
    return true;
  }
  if (LLVMIsAGlobalVariable(value))
    return LLVMIsGlobalConstant(value) && !LLVMIsDeclaration(value) &&
           !LLVMIsExternallyInitialized(value) && trace_value(trace, LLVMGetInitializer(value));

  int first = 0, end = LLVMIsAUser(value) ? LLVMGetNumOperands(value) : 0;
  switch (opcode_of(value)) {
  case LLVMLoad:
  case LLVMGetElementPtr:
  case LLVMAddrSpaceCast:
    end = 1;
    break;
  case LLVMSelect:
    first = 1;
    break;
  case LLVMPHI:
    break;
  default:
    if (!LLVMIsAConstant(value) || opcode_of(value) == LLVMIntToPtr)
      return false;
  }
  for (int i = first; i < end; i++)
    if (!trace_value(trace, LLVMGetOperand(value, i)))
      return false;
  return true;
}

static bool is_word(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMPointerTypeKind ||
         type == LLVMInt64TypeInContext(LLVMGetTypeContext(type));
}

/* C code casts between signatures with pointers and with integers of their size. And two files'
 * names for one struct can be distinct types here. */
static bool travels_alike(LLVMTypeRef a, LLVMTypeRef b) {
  return a == b || (is_word(a) && is_word(b)) ||
         (LLVMGetTypeKind(a) == LLVMStructTypeKind && LLVMGetTypeKind(b) == LLVMStructTypeKind);
}

/* Whether the call would work on a CPU, where surplus arguments and unused results do no harm. */
static bool fits(LLVMValueRef call, LLVMValueRef function) {
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  unsigned count = LLVMCountParams(function);
  if (ferry_value_is_kernel(function) || count > LLVMGetNumArgOperands(call) ||
      (LLVMGetFirstUse(call) && !travels_alike(result, LLVMTypeOf(call))))
    return false;
  for (unsigned i = 0; i < count; i++)
    if (!travels_alike(LLVMTypeOf(LLVMGetParam(function, i)), LLVMTypeOf(LLVMGetOperand(call, i))))
      return false;
  return true;
}

static bool is_address_taken(LLVMValueRef function) {
  FERRY_EACH_USE (use, function)
    if (!ferry_use_is_callee(use) && !LLVMIsAICmpInst(LLVMGetUser(use)))
      return true;
  return false;
}

static void promote(struct ferry_device_link *link, LLVMValueRef call,
                    const ferry_value_list *callees) {
  LLVMBuilderRef builder = link->builder;
  LLVMBasicBlockRef tail = LLVMGetInstructionParent(call),
                    test = ferry_builder_split(builder, call);
  /* On AMD, a virtual function's address has the address space of its table. */
  LLVMPositionBuilderAtEnd(builder, test);
  LLVMValueRef pointer = LLVMBuildPointerCast(builder, LLVMGetCalledValue(call),
                                              LLVMPointerTypeInContext(link->context, 0), "");
  ferry_builder_place(builder, call);
  /* No debug record may come before a phi. */
  LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, call);
  LLVMValueRef merged =
      LLVMGetFirstUse(call) && callees->count ? LLVMBuildPhi(builder, LLVMTypeOf(call), "") : NULL;
  for (size_t i = 0; i < callees->count; i++) {
    LLVMBasicBlockRef match = LLVMInsertBasicBlockInContext(link->context, tail, "");
    LLVMBasicBlockRef next = LLVMInsertBasicBlockInContext(link->context, tail, "");
    LLVMPositionBuilderAtEnd(builder, test);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, pointer, callees->items[i], ""),
                    match, next);
    LLVMPositionBuilderAtEnd(builder, match);
    LLVMValueRef result = ferry_call_rebuild(builder, call, callees->items[i]);
    LLVMBuildBr(builder, tail);
    if (merged)
      LLVMAddIncoming(merged, &result, &match, 1);
    test = next;
  }
  LLVMPositionBuilderAtEnd(builder, test);
  ferry_build_intrinsic(builder, "llvm.ubsantrap", NULL, NULL,
                        FERRY_VALUES(LLVMConstInt(LLVMInt8TypeInContext(link->context),
                                                  FERRY_NO_CALLEE_CODE, false)));
  LLVMBuildUnreachable(builder);
  ferry_replace(call, merged || !LLVMGetFirstUse(call) ? merged : LLVMGetPoison(LLVMTypeOf(call)));
}

static void trace_free(struct trace *trace) {
  ferry_table_free(&trace->seen);
  free((void *)trace->functions.items);
}

/* A pointer that comes from the device's own constants is not the host's. The look-up has been kept
 * from inlining until now, since it would hide where the pointer came from. */
static bool drop_needless_lookups(struct ferry_device_link *link) {
  LLVMValueRef lookup = LLVMGetNamedFunction(link->module, FERRY_INDIRECT_LOOKUP);
  if (!lookup || LLVMGetLinkage(lookup) != LLVMLinkOnceAnyLinkage)
    return false;
  LLVMSetLinkage(lookup, LLVMInternalLinkage);
  ferry_value_list calls = ferry_calls_of(lookup);
  for (size_t i = 0; i < calls.count; i++) {
    struct trace trace = {0};
    if (trace_value(&trace, LLVMGetOperand(calls.items[i], 0)))
      ferry_replace(calls.items[i], LLVMGetOperand(calls.items[i], 0));
    trace_free(&trace);
  }
  free((void *)calls.items);
  return true;
}

ferry_status ferry_indirect_calls_promote(struct ferry_device_link *link) {
  link->has_new_calls |= drop_needless_lookups(link);
  ferry_value_list calls = {0}, taken = {0}, callees = {0};
  ferry_values_collect(link->module, ferry_value_is_indirect_call, &calls);
  FERRY_EACH_FUNCTION (function, link->module) {
    if (calls.count && is_address_taken(function))
      FERRY_PUSH(&taken, function);
  }
  for (size_t i = 0; i < calls.count; i++) {
    struct trace trace = {0};
    const ferry_value_list *candidates =
        trace_value(&trace, LLVMGetCalledValue(calls.items[i])) ? &trace.functions : &taken;
    callees.count = 0;
    for (size_t j = 0; j < candidates->count && callees.count <= MAX_CALLEES; j++)
      if (fits(calls.items[i], candidates->items[j]))
        FERRY_PUSH(&callees, candidates->items[j]);
    if (callees.count <= MAX_CALLEES) {
      promote(link, calls.items[i], &callees);
      link->has_new_calls = true;
    }
    trace_free(&trace);
  }
  free((void *)calls.items);
  free((void *)taken.items);
  free((void *)callees.items);
  return NULL;
}
