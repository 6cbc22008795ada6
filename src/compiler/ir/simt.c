#include "compiler/ir/simt.h"

#include "abi/lowered.h"
#include "compiler/ir/edit.h"
#include "support/text.h"

#include <string.h>

#define PREFIX "ferry.simt."

#define PURE "memory speculatable willreturn nosync"
#define COLLECTIVE "convergent nomerge"

/* A signature is the result and then the parameters: void, bit, int, long or pointer. */
static const struct {
  const char *name, *signature, *attributes;
} operations[FERRY_SIMT_OP_COUNT] = {
    [FERRY_SIMT_THREAD_ID] = {PREFIX "thread_id", "ii", PURE},
    [FERRY_SIMT_BLOCK_ID] = {PREFIX "block_id", "ii", PURE},
    [FERRY_SIMT_BLOCK_SIZE] = {PREFIX "block_size", "ii", PURE},
    [FERRY_SIMT_GRID_SIZE] = {PREFIX "grid_size", "ii", PURE},
    [FERRY_SIMT_CLUSTER_SIZE] = {PREFIX "cluster_size", "ii", PURE},
    [FERRY_SIMT_SHARED_BASE] = {PREFIX "shared_base", "p", PURE},
    [FERRY_SIMT_DYNAMIC_SIZE] = {PREFIX "dynamic_size", "i", PURE},
    [FERRY_SIMT_UNIT_ID] = {PREFIX "unit_id", "i", PURE},
    [FERRY_SIMT_UNIT_COUNT] = {PREFIX "unit_count", "i", PURE},
    [FERRY_SIMT_GRID_BARRIER] = {PREFIX "grid_barrier", "l", PURE},
    [FERRY_SIMT_IS_PRIVATE] = {PREFIX "is_private", "bp", PURE},
    [FERRY_SIMT_BARRIER] = {PREFIX "barrier", "v", COLLECTIVE},
    [FERRY_SIMT_BARRIER_COUNT] = {PREFIX "barrier_count", "ib", COLLECTIVE},
    [FERRY_SIMT_BARRIER_NAMED] = {PREFIX "barrier_named", "viib", COLLECTIVE},
    [FERRY_SIMT_BARRIER_NAMED_COUNT] = {PREFIX "barrier_named_count", "iiib", COLLECTIVE},
    [FERRY_SIMT_CLUSTER_ARRIVE] = {PREFIX "cluster_arrive", "vb", COLLECTIVE},
    [FERRY_SIMT_CLUSTER_WAIT] = {PREFIX "cluster_wait", "v", COLLECTIVE},
    [FERRY_SIMT_WARP_SYNC] = {PREFIX "warp_sync", "vl", COLLECTIVE},
    [FERRY_SIMT_BALLOT] = {PREFIX "ballot", "llb", COLLECTIVE},
    [FERRY_SIMT_SHUFFLE] = {PREFIX "shuffle", "ilii", COLLECTIVE},
    [FERRY_SIMT_MATCH] = {PREFIX "match", "lll", COLLECTIVE},
    [FERRY_SIMT_REDUCE] = {PREFIX "reduce", "ilii", COLLECTIVE},
    [FERRY_SIMT_CLOCK] = {PREFIX "clock", "l", ""},
    [FERRY_SIMT_SLEEP] = {PREFIX "sleep", "v", ""},
    [FERRY_SIMT_WAIT] = {PREFIX "wait", "vib", "cold nomerge"},
    [FERRY_SIMT_EXIT] = {PREFIX "exit", "v", "noreturn"},
    [FERRY_SIMT_TRAP] = {PREFIX "trap", "vi", "noreturn cold nomerge"},
    [FERRY_SIMT_SET_THREAD] = {PREFIX "set_thread", "vi", ""},
};

static LLVMTypeRef type_of_letter(LLVMContextRef context, char letter) {
  switch (letter) {
  case 'v':
    return LLVMVoidTypeInContext(context);
  case 'p':
    return LLVMPointerTypeInContext(context, 0);
  default:
    return LLVMIntTypeInContext(context, letter == 'b' ? 1 : letter == 'i' ? 32 : 64);
  }
}

static LLVMValueRef declare(LLVMModuleRef module, enum ferry_simt_op op) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  const char *signature = operations[op].signature;
  LLVMTypeRef parameters[3];
  unsigned count = strlen(signature) - 1;
  for (unsigned i = 0; i < count; i++)
    parameters[i] = type_of_letter(context, signature[i + 1]);
  LLVMTypeRef type = LLVMFunctionType(type_of_letter(context, *signature), parameters, count, 0);
  LLVMValueRef function = LLVMAddFunction(module, operations[op].name, type);

  /* The value 0 makes `memory` say memory(none). */
  struct ferry_strings names = {0};
  ferry_strings_split(&names, operations[op].attributes, " ");
  FERRY_STRINGS_ADD(&names, "nounwind", "nocallback");
  for (size_t i = 0; i < names.count; i++)
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, names.items[i]);
  ferry_strings_free(&names);
  return function;
}

enum ferry_simt_op ferry_simt_op_of(LLVMValueRef value) {
  LLVMValueRef callee = ferry_callee_of(value);
  const char *name = callee ? ferry_name_of(callee) : "";
  if (ferry_after_prefix(name, PREFIX))
    for (enum ferry_simt_op op = FERRY_SIMT_NONE + 1; op < FERRY_SIMT_OP_COUNT; op++)
      if (strcmp(name, operations[op].name) == 0)
        return op;
  return FERRY_SIMT_NONE;
}

LLVMValueRef ferry_simt_find(LLVMModuleRef module, enum ferry_simt_op op) {
  return LLVMGetNamedFunction(module, operations[op].name);
}

LLVMValueRef ferry_simt_call(LLVMBuilderRef builder, enum ferry_simt_op op,
                             LLVMValueRef *arguments) {
  LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
  LLVMValueRef function = ferry_simt_find(module, op);
  if (!function)
    function = declare(module, op);
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                        LLVMCountParams(function), "");
}

bool ferry_simt_is_shared(LLVMValueRef global) {
  const char *section = LLVMIsAGlobalVariable(global) ? LLVMGetSection(global) : NULL;
  return section && strcmp(section, FERRY_SHARED_SECTION) == 0;
}

bool ferry_simt_is_ordered_read(LLVMValueRef value) {
  if (LLVMIsALoadInst(value))
    return (LLVMGetVolatile(value) || LLVMIsAtomic(value)) &&
           !LLVMIsAAllocaInst(LLVMGetOperand(value, 0));
  return (LLVMIsAAtomicRMWInst(value) || LLVMIsAAtomicCmpXchgInst(value)) && LLVMGetFirstUse(value);
}

LLVMValueRef ferry_simt_build_waits(LLVMBuilderRef builder, LLVMValueRef wait, LLVMValueRef again) {
  LLVMValueRef first = LLVMGetOperand(wait, 0);
  LLVMValueRef later =
      LLVMBuildOr(builder, first, LLVMConstInt(LLVMTypeOf(first), FERRY_WAIT_AGAIN, false), "");
  return LLVMBuildSelect(builder, again, later, first, "");
}
