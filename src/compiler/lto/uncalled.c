/* A function whose address is stored somewhere outlives dead code removal. But once no kernel makes
 * an indirect call, only direct calls can reach a function, and one that none reaches needs nothing
 * but an address. */
#include "compiler/lto/link.h"

#include <stdlib.h>

static bool is_reached(const struct ferry_table *reached, LLVMValueRef function) {
  return ferry_table_get(reached, (void *)&function, sizeof function) != NULL;
}

static void reach(struct ferry_table *reached, ferry_value_list *pending, LLVMValueRef function) {
  if (!function || is_reached(reached, function))
    return;
  ferry_table_put(reached, (void *)&function, sizeof function, function);
  FERRY_PUSH(pending, function);
}

/* Returns false on meeting a call whose callee is not known. */
static bool find_reached(LLVMModuleRef module, struct ferry_table *reached) {
  ferry_value_list pending = {0};
  FERRY_EACH_FUNCTION (function, module) {
    if (!ferry_value_is_local(function) || ferry_value_is_kernel(function))
      reach(reached, &pending, function);
  }
  bool all_known = true;
  while (pending.count && all_known) {
    LLVMValueRef function = pending.items[--pending.count];
    FERRY_EACH_INSTRUCTION (instruction, function) {
      LLVMValueRef callee = ferry_callee_of(instruction);
      reach(reached, &pending, callee);
      if (!callee && LLVMIsACallInst(instruction))
        all_known &= LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) != NULL;
    }
  }
  free((void *)pending.items);
  return all_known;
}

ferry_status ferry_uncalled_empty(struct ferry_device_link *link) {
  struct ferry_table reached = {0};
  bool changed = false, all_known = find_reached(link->module, &reached);
  FERRY_EACH_FUNCTION (function, link->module) {
    if (!all_known || LLVMIsDeclaration(function) || is_reached(&reached, function))
      continue;
    ferry_delete_body(function);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(link->builder,
                             LLVMAppendBasicBlockInContext(link->context, function, ""));
    LLVMSetCurrentDebugLocation2(link->builder, NULL);
    ferry_builder_trap(link->builder);
    changed = true;
  }
  ferry_table_free(&reached);
  return changed ? ferry_module_run(link->module, NULL, "globaldce") : NULL;
}
