/* Takes a GPU module to the neutral form. */
#include "compiler/simt/flushing.h"
#include "compiler/simt/lowering.h"
#include "support/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void retarget_function(struct ferry_lowering *lowering, LLVMValueRef function) {
  unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
  FERRY_AUTO_FREE LLVMAttributeRef *attributes = ferry_alloc(count + 1, sizeof *attributes);
  LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0, length; i < count; i++)
    if (LLVMIsStringAttribute(attributes[i])) {
      const char *key = LLVMGetStringAttributeKind(attributes[i], &length);
      if (strcmp(key, FERRY_SUBNORMAL_MODE) != 0 && strcmp(key, FERRY_ROUTINE_KEY) != 0)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, length);
    }
  ferry_attribute_set_text(function, "target-cpu", lowering->cpu);
  ferry_attribute_set_text(function, "target-features", lowering->features);
  /* A large frame must not step over the guard below the stack. */
  ferry_attribute_set_text(function, "probe-stack", "inline-asm");
  LLVMSetFunctionCallConv(function, LLVMCCallConv);
  LLVMSetSection(function, "");
  FERRY_EACH_INSTRUCTION (instruction, function)
    if (LLVMIsACallInst(instruction))
      LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
}

/* The code generator calls the host's memcpy, fmod and so on, and the optimiser assumes what such
 * names do. So the device's own must step aside. */
static void avoid_host_name(LLVMValueRef global) {
  if (LLVMIsDeclaration(global) || !dlsym(RTLD_DEFAULT, ferry_name_of(global)))
    return;
  FERRY_AUTO_FREE char *name = ferry_format("%s" FERRY_DEVICE_SUFFIX, ferry_name_of(global));
  ferry_rename(global, name);
}

ferry_status ferry_lower_retarget(struct ferry_lowering *lowering) {
  char *triple = LLVMGetTargetMachineTriple(lowering->machine);
  LLVMSetTarget(lowering->module, triple);
  LLVMDisposeMessage(triple);
  LLVMSetModuleDataLayout(lowering->module, lowering->layout);
  LLVMSetModuleInlineAsm2(lowering->module, "", 0);
  FERRY_EACH_FUNCTION (function, lowering->module) {
    avoid_host_name(function);
    if (!LLVMIsDeclaration(function))
      retarget_function(lowering, function);
  }
  FERRY_EACH_VARIABLE (variable, lowering->module)
    avoid_host_name(variable);
  /* This tells the device's libc that one lane may wait for another. */
  LLVMValueRef lock_step = LLVMGetNamedGlobal(lowering->module, "__ferry_lock_step");
  if (lock_step)
    LLVMSetInitializer(lock_step, LLVMConstNull(LLVMGlobalGetValueType(lock_step)));
  return NULL;
}

static ferry_status refuse_if_undefined(LLVMValueRef global) {
  const char *name = ferry_name_of(global);
  if (!LLVMIsDeclaration(global) || ferry_after_prefix(name, "llvm.") ||
      ferry_after_prefix(name, "ferry.") || ferry_simt_is_shared(global))
    return NULL;
  if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage)
    LLVMReplaceAllUsesWith(global, LLVMConstNull(LLVMTypeOf(global)));
  if (!LLVMGetFirstUse(global))
    return NULL;
  return ferry_fail(FERRY_COMPILE,
                    "the image uses %s, and does not define it; link it with ferry cc", name);
}

ferry_status ferry_lower_refuse_undefined(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    FERRY_TRY(refuse_if_undefined(function));
  FERRY_EACH_VARIABLE (variable, module)
    FERRY_TRY(refuse_if_undefined(variable));
  return NULL;
}

/* AMD's variadic arguments lie 4 bytes apart, but LLVM stores each as if it had its type's
 * alignment. */
static void align_variadic_stores(LLVMValueRef function) {
  enum { SLOT_BYTES = 4 };
  FERRY_EACH_INSTRUCTION (store, function) {
    LLVMValueRef field = LLVMIsAStoreInst(store) ? ferry_pointer_of(store) : NULL;
    if (!LLVMIsAGetElementPtrInst(field) && !LLVMIsAAllocaInst(field))
      continue;
    LLVMValueRef frame = LLVMIsAAllocaInst(field) ?: LLVMIsAAllocaInst(LLVMGetOperand(field, 0));
    LLVMTypeRef type = frame ? LLVMGetAllocatedType(frame) : NULL;
    if (type && LLVMGetTypeKind(type) == LLVMStructTypeKind &&
        strstr(LLVMGetStructName(type) ?: "", ".vararg"))
      LLVMSetAlignment(store, FERRY_MIN(LLVMGetAlignment(store), (unsigned)SLOT_BYTES));
  }
}

ferry_status ferry_lower_align_variadic_stores(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    align_variadic_stores(function);
  return NULL;
}
