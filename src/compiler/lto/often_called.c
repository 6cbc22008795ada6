/* At each call of an internal function, NVIDIA's code generator looks through the function's uses
 * for one that takes its address. That takes minutes for a function with 50,000 calls. So a
 * function with many calls gets such a use, at the head of its list. */
#include "compiler/ir/module.h"
#include "compiler/lto/link.h"

#include <stdlib.h>

enum { MANY_CALLS = 500 };

static bool is_often_called(LLVMValueRef function) {
  size_t count = 0;
  FERRY_EACH_USE (use, function)
    if (++count > MANY_CALLS)
      return true;
  return false;
}

static void take_addresses(LLVMModuleRef module, ferry_value_list functions) {
  LLVMValueRef list =
      LLVMConstArray2(LLVMTypeOf(functions.items[0]), functions.items, functions.count);
  /* The PTX leaves out a variable whose name starts so. */
  LLVMSetInitializer(LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(list), "nvvm.often_called", 1),
                     list);
}

ferry_status ferry_mark_often_called(struct ferry_device_link *link) {
  ferry_value_list functions = {0};
  FERRY_EACH_FUNCTION (function, link->module)
    if (!LLVMIsDeclaration(function) && is_often_called(function))
      FERRY_PUSH(&functions, function);
  if (!functions.count)
    return NULL;
  /* The code generator's own run of this pass would put every call back at the head. After this
   * one it has nothing to do. */
  ferry_status status = ferry_module_run(link->module, link->machine, "generic-to-nvvm");
  if (!status)
    take_addresses(link->module, functions);
  free((void *)functions.items);
  return status;
}
