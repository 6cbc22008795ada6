/* Flang passes a complex number to the math library as a pair, which is not how clang has compiled
 * that library for either vendor. This pass sends such calls to wrappers in the device runtime,
 * which take the result and each complex argument by address. */
#include "compiler/openmp/openmp.h"

#include <string.h>

static bool is_pair(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMCountStructElementTypes(type) != 2)
    return false;
  LLVMTypeKind part = LLVMGetTypeKind(LLVMStructGetTypeAtIndex(type, 0));
  return part == LLVMFloatTypeKind || part == LLVMDoubleTypeKind;
}

/* AMD's __ocml_cexp_f32 is C's cexpf. */
static char *wrapper_name(const char *name) {
  const char *vendors = ferry_after_prefix(name, "__ocml_");
  if (!vendors)
    return ferry_format("__ferry_fortran_%s", name);
  return ferry_format("__ferry_fortran_%.*s%s", (int)strcspn(vendors, "_"), vendors,
                      ferry_has_suffix(name, "_f32") ? "f" : "");
}

static LLVMValueRef add_variable(LLVMBuilderRef builder, LLVMValueRef call, LLVMTypeRef type) {
  ferry_position_at_entry(builder, ferry_function_of(call));
  LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
  ferry_builder_place(builder, call);
  LLVMTypeRef generic = LLVMPointerTypeInContext(LLVMGetTypeContext(type), 0);
  return LLVMBuildPointerCast(builder, variable, generic, "");
}

static void call_wrapper(struct ferry_device_link *link, LLVMValueRef call, const char *name) {
  ferry_value_list arguments = {0};
  FERRY_PUSH(&arguments, add_variable(link->builder, call, LLVMTypeOf(call)));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef argument = LLVMGetOperand(call, i);
    if (is_pair(LLVMTypeOf(argument))) {
      LLVMValueRef variable = add_variable(link->builder, call, LLVMTypeOf(argument));
      LLVMBuildStore(link->builder, argument, variable);
      argument = variable;
    }
    FERRY_PUSH(&arguments, argument);
  }
  ferry_build_call(link->builder, name, LLVMVoidTypeInContext(link->context), arguments.items,
                   arguments.count);
  ferry_replace(call, LLVMBuildLoad2(link->builder, LLVMTypeOf(call), arguments.items[0], ""));
  free((void *)arguments.items);
}

ferry_status ferry_openmp_wrap_complex_calls(struct ferry_device_link *link) {
  static const char *const libraries[] = {"c", "__ocml_c", "_FortranA", NULL};
  FERRY_EACH_FUNCTION (function, link->module) {
    if (!LLVMIsDeclaration(function) || !LLVMCountParams(function) ||
        !is_pair(LLVMTypeOf(LLVMGetParam(function, 0))) ||
        !ferry_has_any_prefix(ferry_name_of(function), libraries))
      continue;
    FERRY_AUTO_FREE char *name = wrapper_name(ferry_name_of(function));
    ferry_value_list calls = ferry_calls_of(function);
    for (size_t i = 0; i < calls.count; i++)
      if (LLVMGetTypeKind(LLVMTypeOf(calls.items[i])) != LLVMVoidTypeKind)
        call_wrapper(link, calls.items[i], name);
    free((void *)calls.items);
    if (!LLVMGetFirstUse(function))
      LLVMDeleteFunction(function);
  }
  return NULL;
}
