/* Clang turns `restrict` into `noalias`, which tells LLVM that no other thread touches that memory
 * either, so it keeps values in registers across barriers and deletes stores before them. GPU
 * programs promise only that their pointers do not overlap. So a function that may synchronise
 * loses the attribute. A kernel keeps it on the parameters that it only reads, since no thread
 * writes there, and with it NVIDIA's read-only cache. */
#include "compiler/fixes/fixes.h"

#include "compiler/ir/module.h"
#include "compiler/ir/values.h"
#include "support/table.h"
#include "support/text.h"

#include <stdlib.h>

/* Returns whether the value is new to the set. */
static bool add(struct ferry_table *set, LLVMValueRef value) {
  if (ferry_table_get(set, (void *)&value, sizeof value))
    return false;
  ferry_table_put(set, (void *)&value, sizeof value, value);
  return true;
}

static bool is_ordered_atomic(LLVMValueRef instruction) {
  if (LLVMIsAAtomicCmpXchgInst(instruction))
    return LLVMGetCmpXchgSuccessOrdering(instruction) > LLVMAtomicOrderingMonotonic;
  bool has_ordering = LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ||
                      LLVMIsAAtomicRMWInst(instruction) || LLVMIsAFenceInst(instruction);
  return has_ordering && LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic;
}

/* Such as a math function. The attribute holds two bits for each kind of memory. */
static bool touches_no_memory(LLVMValueRef function) {
  LLVMAttributeRef effects = ferry_attribute_get(function, LLVMAttributeFunctionIndex, "memory");
  return effects && LLVMGetEnumAttributeValue(effects) == 0;
}

/* In a module that `is_complete`, the only functions without a body are those of the libraries. */
static bool may_synchronise(LLVMValueRef instruction, bool is_complete) {
  static const char *const prefixes[] = {"llvm.nvvm.bar",
                                         "llvm.nvvm.membar",
                                         "llvm.nvvm.fence",
                                         "llvm.amdgcn.s.barrier",
                                         "llvm.amdgcn.wave.barrier",
                                         "llvm.nvvm.mbarrier",
                                         NULL};
  if (ferry_value_is_assembly(instruction))
    return LLVMGetInlineAsmHasSideEffects(LLVMGetCalledValue(instruction));
  if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
    return is_ordered_atomic(instruction);
  LLVMValueRef callee = ferry_callee_of(instruction);
  /* A call through a pointer, or one that may throw, is not followed. */
  if (!callee)
    return true;
  if (ferry_has_any_prefix(ferry_name_of(callee), prefixes))
    return true;
  return !is_complete && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee) &&
         !touches_no_memory(callee);
}

/* With all their callers. The caller frees `items`. */
static ferry_value_list find_synchronising(LLVMModuleRef module, bool is_complete) {
  ferry_value_list found = {0};
  struct ferry_table seen = {0};
  FERRY_EACH_FUNCTION (function, module)
    FERRY_EACH_INSTRUCTION (instruction, function)
      if (may_synchronise(instruction, is_complete) && add(&seen, function))
        FERRY_PUSH(&found, function);
  for (size_t i = 0; i < found.count; i++)
    FERRY_EACH_USE (use, found.items[i])
      if (ferry_use_is_callee(use) && add(&seen, ferry_function_of(LLVMGetUser(use))))
        FERRY_PUSH(&found, ferry_function_of(LLVMGetUser(use)));
  ferry_table_free(&seen);
  return found;
}

static bool is_only_read(struct ferry_table *seen, LLVMValueRef pointer);

static bool callee_only_reads(struct ferry_table *seen, LLVMValueRef call, LLVMUseRef use) {
  LLVMValueRef callee = ferry_callee_of(call);
  if (!callee || LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
    return false;
  for (unsigned i = 0; i < LLVMCountParams(callee); i++)
    if (LLVMGetOperandUse(call, i) == use)
      return LLVMIsDeclaration(callee) ? ferry_attribute_get(callee, i + 1, "readonly") != NULL
                                       : is_only_read(seen, LLVMGetParam(callee, i));
  return false;
}

static bool is_only_read(struct ferry_table *seen, LLVMValueRef pointer) {
  if (!add(seen, pointer))
    return true;
  FERRY_EACH_USE (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use);
    bool derives = LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) ||
                   LLVMIsAPHINode(user) || LLVMIsASelectInst(user);
    bool reads = derives ? is_only_read(seen, user)
                         : LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
                               callee_only_reads(seen, user, use);
    if (!reads)
      return false;
  }
  return true;
}

/* The place for a result is marked too, but it is the thread's own. */
static bool is_restricted(LLVMValueRef function, unsigned parameter) {
  return ferry_attribute_get(function, parameter + 1, "noalias") &&
         !ferry_attribute_get(function, parameter + 1, "sret");
}

static bool has_restricted(LLVMValueRef function) {
  for (unsigned parameter = 0; parameter < LLVMCountParams(function); parameter++)
    if (is_restricted(function, parameter))
      return true;
  return false;
}

/* `twin` is null, or the same kernel with its variables in registers. */
static void weaken(LLVMValueRef function, LLVMValueRef twin) {
  for (unsigned parameter = 0; parameter < LLVMCountParams(function); parameter++) {
    if (!is_restricted(function, parameter))
      continue;
    struct ferry_table seen = {0};
    if (!twin || !is_only_read(&seen, LLVMGetParam(twin, parameter)))
      ferry_attribute_remove_at(function, parameter + 1, "noalias");
    ferry_table_free(&seen);
  }
}

ferry_status ferry_fix_restrict(LLVMModuleRef module) {
  ferry_value_list functions = find_synchronising(module, ferry_fixes_is_private(module));
  LLVMModuleRef copy = NULL;
  ferry_status status = NULL;
  for (size_t i = 0; i < functions.count && !status; i++) {
    LLVMValueRef function = functions.items[i];
    bool needs_twin = ferry_value_is_kernel(function) && has_restricted(function);
    if (needs_twin && !copy) {
      copy = LLVMCloneModule(module);
      status = ferry_module_run(copy, NULL, "function(sroa)");
    }
    weaken(function, needs_twin ? LLVMGetNamedFunction(copy, ferry_name_of(function)) : NULL);
  }
  if (copy)
    LLVMDisposeModule(copy);
  free((void *)functions.items);
  return status;
}
