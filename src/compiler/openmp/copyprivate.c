/* copyprivate hands one thread's variables to the others, but a GPU thread cannot read another's
 * stack. The runtime copies them to the heap first, and for that it is told their sizes here. */
#include "compiler/ir/values.h"
#include "compiler/openmp/openmp.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_BYTES = 2, LIST = 3 }; /* operands of __kmpc_copyprivate */
static const uint64_t UNKNOWN = UINT64_MAX;

struct sizes {
  LLVMTargetDataRef layout;
  uint64_t *items;
  size_t count;
};

static LLVMValueRef without_casts(LLVMValueRef pointer) {
  while (LLVMIsAAddrSpaceCastInst(pointer))
    pointer = LLVMGetOperand(pointer, 0);
  return pointer;
}

/* 0 for a variable that all threads can read where it is. */
static uint64_t size_of_variable(LLVMTargetDataRef layout, LLVMValueRef address) {
  address = without_casts(address);
  if (LLVMIsAAllocaInst(address) && LLVMIsAConstantInt(LLVMGetOperand(address, 0)))
    return ferry_alloca_size(layout, address);
  bool is_shared = LLVMIsACallInst(address) &&
                   !strcmp(ferry_name_of(LLVMGetCalledValue(address)), "__kmpc_alloc_shared");
  return is_shared || LLVMIsAConstant(address) ? 0 : UNKNOWN;
}

/* The list is an array of pointers, which clang indexes by element and the optimiser by byte. */
static void find_sizes(struct sizes *sizes, LLVMValueRef slot, uint64_t index) {
  FERRY_EACH_USE (use, slot) {
    LLVMValueRef user = LLVMGetUser(use);
    LLVMValueRef last = LLVMGetOperand(user, LLVMGetNumOperands(user) - 1);
    if (LLVMIsAAddrSpaceCastInst(user)) {
      find_sizes(sizes, user, index);
    } else if (LLVMIsAGetElementPtrInst(user) && LLVMIsAConstantInt(last)) {
      bool by_byte = LLVMABISizeOfType(sizes->layout, LLVMGetGEPSourceElementType(user)) == 1;
      find_sizes(sizes, user,
                 index + LLVMConstIntGetZExtValue(last) / (by_byte ? sizeof(uint64_t) : 1));
    } else if (LLVMIsAStoreInst(user) && last == slot && index < sizes->count) {
      sizes->items[index] = size_of_variable(sizes->layout, LLVMGetOperand(user, 0));
    }
  }
}

/* The operand with the list's size becomes the address of its length, followed by each size. */
static ferry_status pass_sizes(struct ferry_device_link *link, LLVMValueRef call) {
  LLVMValueRef bytes = LLVMGetOperand(call, LIST_BYTES);
  size_t count = LLVMIsAConstantInt(bytes) ? LLVMConstIntGetZExtValue(bytes) / sizeof(uint64_t) : 0;
  FERRY_AUTO_FREE uint64_t *words = ferry_alloc(count + 1, sizeof *words);
  words[0] = count;
  struct sizes sizes = {LLVMGetModuleDataLayout(link->module), words + 1, count};
  for (size_t i = 0; i < count; i++)
    sizes.items[i] = UNKNOWN;
  find_sizes(&sizes, without_casts(LLVMGetOperand(call, LIST)), 0);
  bool known = count > 0;
  for (size_t i = 0; i < count; i++)
    known &= sizes.items[i] != UNKNOWN;
  if (!known) {
    FERRY_AUTO_FREE char *function = ferry_value_source_name(ferry_function_of(call));
    return ferry_fail(FERRY_UNSUPPORTED,
                      "%s: on a GPU, copyprivate takes only local variables of a fixed size; copy "
                      "a reference or an array of variable size into one",
                      function);
  }

  LLVMTypeRef word = LLVMInt64TypeInContext(link->context);
  LLVMValueRef values = LLVMConstDataArray(word, (const char *)words, (count + 1) * sizeof *words);
  LLVMValueRef table = LLVMAddGlobalInAddressSpace(link->module, LLVMTypeOf(values), "sizes", 1);
  LLVMSetInitializer(table, values);
  LLVMSetGlobalConstant(table, true);
  LLVMSetLinkage(table, LLVMInternalLinkage);
  LLVMTypeRef generic = LLVMPointerTypeInContext(link->context, 0);
  LLVMSetOperand(call, LIST_BYTES, LLVMConstPtrToInt(LLVMConstAddrSpaceCast(table, generic), word));
  return NULL;
}

ferry_status ferry_openmp_size_copyprivate(struct ferry_device_link *link) {
  LLVMValueRef function = LLVMGetNamedFunction(link->module, "__kmpc_copyprivate");
  for (LLVMUseRef use = function ? LLVMGetFirstUse(function) : NULL; use; use = LLVMGetNextUse(use))
    if (ferry_use_is_callee(use))
      FERRY_TRY(pass_sizes(link, LLVMGetUser(use)));
  return NULL;
}
