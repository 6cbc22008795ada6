/* For AMD, clang 22 asks for the address of a thread_local variable after casting the variable to
 * another address space, which is not valid IR. This casts the answer instead. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"

#include <stdlib.h>

#define LOOKUP "llvm.threadlocal.address"

ferry_status ferry_fix_thread_local_address(LLVMModuleRef module) {
  ferry_value_list calls = ferry_calls_of(LLVMGetNamedFunction(module, LOOKUP ".p0"));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i], cast = LLVMGetOperand(call, 0);
    if (!LLVMIsAConstantExpr(cast))
      continue;
    LLVMValueRef variable = LLVMGetOperand(cast, 0);
    ferry_builder_place(builder, call);
    LLVMValueRef address =
        ferry_build_intrinsic(builder, LOOKUP, LLVMTypeOf(variable), NULL, FERRY_VALUES(variable));
    ferry_replace(call, LLVMBuildAddrSpaceCast(builder, address, LLVMTypeOf(call), ""));
  }
  LLVMDisposeBuilder(builder);
  free((void *)calls.items);
  return NULL;
}
