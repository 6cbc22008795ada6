/* The constructor of an inline variable, or of a template's static member, is listed with that
 * variable as its key. For AMD, clang 22 leaves the key in the wrong address space, and nothing can
 * read the bitcode that results. */
#include "compiler/fixes/fixes.h"
#include "compiler/ir/edit.h"

#include <stdlib.h>

enum { PRIORITY, FUNCTION, KEY };

static void cast_keys(LLVMValueRef list) {
  LLVMValueRef entries = LLVMGetInitializer(list);
  LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(entries));
  ferry_value_list mended = {0};
  for (int i = 0; i < LLVMGetNumOperands(entries); i++) {
    LLVMValueRef entry = LLVMGetOperand(entries, i);
    LLVMValueRef key =
        LLVMConstPointerCast(LLVMGetOperand(entry, KEY), LLVMStructGetTypeAtIndex(type, KEY));
    LLVMValueRef fields[] = {LLVMGetOperand(entry, PRIORITY), LLVMGetOperand(entry, FUNCTION), key};
    FERRY_PUSH(&mended, LLVMConstNamedStruct(type, fields, FERRY_COUNT(fields)));
  }
  LLVMSetInitializer(list, LLVMConstArray2(type, mended.items, mended.count));
  free((void *)mended.items);
}

ferry_status ferry_fix_constructor_keys(LLVMModuleRef module) {
  static const char *const lists[] = {"llvm.global_ctors", "llvm.global_dtors"};
  for (size_t i = 0; i < FERRY_COUNT(lists); i++) {
    LLVMValueRef list = LLVMGetNamedGlobal(module, lists[i]);
    if (list)
      cast_keys(list);
  }
  return NULL;
}
