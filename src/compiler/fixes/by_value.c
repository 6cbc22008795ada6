/* The C++ ABI passes an object with its own copy constructor or destructor by address. For NVPTX,
 * clang 22 marks that address `byval`, so the callee works on a copy of the bits, and the caller
 * then destroys the stale original. The IR does not tell which types these are, so the plugin lists
 * them as the parameters of a function (plugin/mends/by_value.h). */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/values.h"
#include "support/table.h"

/* `owner` is a function or a call. Null unless that parameter is `byval`. */
static LLVMTypeRef copied_type(LLVMValueRef owner, unsigned parameter) {
  LLVMAttributeRef attribute = ferry_attribute_get(owner, parameter + 1, "byval");
  return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static void pass_by_address(LLVMValueRef owner, unsigned count, const struct ferry_table *types) {
  for (unsigned parameter = 0; parameter < count; parameter++) {
    LLVMTypeRef type = copied_type(owner, parameter);
    if (type && ferry_table_get(types, (void *)&type, sizeof type))
      ferry_attribute_remove_at(owner, parameter + 1, "byval");
  }
}

ferry_status ferry_fix_by_value_objects(LLVMModuleRef module) {
  LLVMValueRef marker = LLVMGetNamedFunction(module, FERRY_BY_ADDRESS_MARKER);
  if (!marker)
    return NULL;
  struct ferry_table types = {0};
  for (unsigned parameter = 0; parameter < LLVMCountParams(marker); parameter++) {
    LLVMTypeRef type = copied_type(marker, parameter);
    ferry_table_put(&types, (void *)&type, sizeof type, type);
  }
  LLVMDeleteFunction(marker);

  FERRY_EACH_FUNCTION (function, module) {
    /* A launch does copy the bits of a kernel's arguments. */
    if (!ferry_value_is_kernel(function))
      pass_by_address(function, LLVMCountParams(function), &types);
    FERRY_EACH_INSTRUCTION (call, function)
      if (LLVMIsACallInst(call) || LLVMIsAInvokeInst(call))
        pass_by_address(call, LLVMGetNumArgOperands(call), &types);
  }
  ferry_table_free(&types);
  return NULL;
}
