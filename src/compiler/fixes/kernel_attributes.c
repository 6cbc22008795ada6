/* Clang knows neither nvcc's -maxrregcount nor __maxnreg__, and for NVIDIA it drops the attribute
 * behind __cluster_dims__. The driver turns the flag into an attribute of every function, and
 * host_defines.h turns the other two into annotations. This makes PTX's directives of them. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/values.h"
#include "support/buffer.h"

#include <string.h>

#define FILE_LIMIT "ferry-max-registers"
#define PTX_LIMIT "nvvm.maxnreg"

/* The members of an entry of llvm.global.annotations. All but the first point to constants. */
enum { ANNOTATED = 0, TEXT = 1, ARGUMENTS = 4 };

static LLVMValueRef contents_of(LLVMValueRef pointer) {
  if (LLVMIsAConstantExpr(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return LLVMGetInitializer(pointer);
}

/* The attribute that the annotation stands for, or null. */
static const char *attribute_of(LLVMValueRef annotation) {
  LLVMValueRef text = contents_of(LLVMGetOperand(annotation, TEXT));
  size_t length;
  const char *name = LLVMIsAConstantDataArray(text) ? LLVMGetAsString(text, &length) : "";
  if (strcmp(name, "ferry.maxnreg") == 0)
    return PTX_LIMIT;
  return strcmp(name, "ferry.cluster_dims") == 0 ? "nvvm.cluster_dim" : NULL;
}

static void apply_annotation(LLVMValueRef annotation) {
  const char *attribute = attribute_of(annotation);
  if (!attribute)
    return;
  LLVMValueRef arguments = contents_of(LLVMGetOperand(annotation, ARGUMENTS));
  struct ferry_buffer text = {0};
  for (unsigned i = 0; i < LLVMCountStructElementTypes(LLVMTypeOf(arguments)); i++)
    ferry_buffer_printf(&text, "%s%llu", i ? "," : "",
                        LLVMConstIntGetZExtValue(LLVMGetAggregateElement(arguments, i)));
  ferry_attribute_set_text(LLVMGetOperand(annotation, ANNOTATED), attribute,
                           ferry_buffer_text(&text));
  ferry_buffer_free(&text);
}

ferry_status ferry_fix_kernel_attributes(LLVMModuleRef module) {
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
    apply_annotation(LLVMGetOperand(annotations, i));
  /* Nothing else reads the list, and it would keep all that it names alive. */
  LLVMDeleteGlobal(list);
  return NULL;
}
