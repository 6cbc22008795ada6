/* Clang knows neither nvcc's -maxrregcount nor __maxnreg__. The driver turns the first into an
 * attribute of every function, and host_defines.h the second into an annotation. This makes PTX's
 * .maxnreg of them. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/values.h"

#include <string.h>

#define FILE_LIMIT "ferry-max-registers"
#define KERNEL_LIMIT "ferry.maxnreg"
#define PTX_LIMIT "nvvm.maxnreg"

/* The members of an entry of llvm.global.annotations. All but the first point to constants. */
enum { ANNOTATED = 0, TEXT = 1, ARGUMENTS = 4 };

static LLVMValueRef contents_of(LLVMValueRef pointer) {
  if (LLVMIsAConstantExpr(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return LLVMGetInitializer(pointer);
}

static bool is_limit(LLVMValueRef annotation) {
  LLVMValueRef text = contents_of(LLVMGetOperand(annotation, TEXT));
  size_t length;
  return LLVMIsAConstantDataArray(text) &&
         strcmp(LLVMGetAsString(text, &length), KERNEL_LIMIT) == 0;
}

static void apply_annotation(LLVMValueRef annotation) {
  LLVMValueRef arguments = contents_of(LLVMGetOperand(annotation, ARGUMENTS));
  LLVMValueRef count = LLVMGetAggregateElement(arguments, 0);
  FERRY_AUTO_FREE char *text = ferry_format("%llu", LLVMConstIntGetZExtValue(count));
  ferry_attribute_set_text(LLVMGetOperand(annotation, ANNOTATED), PTX_LIMIT, text);
}

ferry_status ferry_fix_register_limits(LLVMModuleRef module) {
  /* As with nvcc, __launch_bounds__ and __maxnreg__ win over the flag. */
  FERRY_EACH_FUNCTION (function, module) {
    const char *limit = ferry_attribute_text(function, FILE_LIMIT);
    if (limit && ferry_value_is_kernel(function) && !ferry_attribute_text(function, "nvvm.maxntid"))
      ferry_attribute_set_text(function, PTX_LIMIT, limit);
  }
  LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations");
  if (!list)
    return NULL;
  LLVMValueRef annotations = LLVMGetInitializer(list);
  for (int i = 0; i < LLVMGetNumOperands(annotations); i++)
    if (is_limit(LLVMGetOperand(annotations, i)))
      apply_annotation(LLVMGetOperand(annotations, i));
  /* Nothing else reads the list, and it would keep all that it names alive. */
  LLVMDeleteGlobal(list);
  return NULL;
}
