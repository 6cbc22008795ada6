/* Takes a GPU module to the neutral form. */
#include "compiler/instrument/check.h"
#include "compiler/ir/constructors.h"
#include "compiler/lower/lower.h"
#include "compiler/ptx/ptx.h"
#include "support/text.h"

#include <dlfcn.h>
#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

ferry_status ferry_lower_open(struct ferry_lowering *lowering, struct ferry_bytes bitcode,
                              const char *name, const char *arch) {
  LLVMContextRef context = LLVMContextCreate();
  *lowering = (struct ferry_lowering){
      .context = context,
      .builder = LLVMCreateBuilderInContext(context),
      .i1 = LLVMInt1TypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .pointer = LLVMPointerTypeInContext(context, 0),
      .nothing = LLVMVoidTypeInContext(context),
      .cpu = LLVMGetHostCPUName(),
      .features = LLVMGetHostCPUFeatures(),
  };
  FERRY_TRY(ferry_module_parse(context, bitcode, name, false, &lowering->module));
  const char *triple = LLVMGetTarget(lowering->module);
  if (ferry_vendor_of_triple(triple) == FERRY_VENDOR_NONE)
    return ferry_fail(FERRY_UNSUPPORTED, "the bitcode is for '%s', not for nvptx64 or amdgcn",
                      triple);
  FERRY_TRY(ferry_arch_parse(triple, arch, &lowering->arch));
  lowering->gpu_layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(lowering->module));

  char *host = LLVMGetDefaultTargetTriple();
  ferry_status status = ferry_machine_create(host, lowering->cpu, lowering->features,
                                             LLVMCodeGenLevelDefault, &lowering->machine);
  LLVMDisposeMessage(host);
  FERRY_TRY(status);
  lowering->layout = LLVMCreateTargetDataLayout(lowering->machine);
  return NULL;
}

void ferry_lower_close(struct ferry_lowering *lowering) {
  for (size_t i = 0; i < lowering->kernels.count; i++) {
    free(lowering->kernels.items[i].name);
    free(lowering->kernels.items[i].parameters.items);
  }
  free(lowering->kernels.items);
  ferry_strings_free(&lowering->symbols);
  ferry_table_free(&lowering->shared_offsets);
  LLVMDisposeMessage(lowering->cpu);
  LLVMDisposeMessage(lowering->features);
  LLVMDisposeTargetData(lowering->gpu_layout);
  LLVMDisposeTargetData(lowering->layout);
  LLVMDisposeTargetMachine(lowering->machine);
  LLVMDisposeBuilder(lowering->builder);
  LLVMContextDispose(lowering->context);
}

/* An AMD kernel may be built for the other wave size that its processor has. */
static unsigned find_warp_size(const struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module) {
    if (LLVMGetFunctionCallConv(function) != LLVMAMDGPUKERNELCallConv)
      continue;
    const char *features = ferry_attribute_text(function, "target-features") ?: "";
    if (strstr(features, "+wavefrontsize64"))
      return 64;
    if (strstr(features, "+wavefrontsize32"))
      return 32;
  }
  return ferry_arch_warp_size(&lowering->arch);
}

/* Leaves kernels and variables as the only roots. */
static void internalise(struct ferry_lowering *lowering) {
  FERRY_EACH_VARIABLE (variable, lowering->module) {
    LLVMSetComdat(variable, NULL);
    if (ferry_after_prefix(ferry_name_of(variable), "llvm."))
      LLVMDeleteGlobal(variable);
  }
  ferry_resolve_aliases(lowering->module);
  FERRY_EACH_FUNCTION (function, lowering->module) {
    LLVMSetComdat(function, NULL);
    if (!LLVMIsDeclaration(function))
      LLVMSetLinkage(function,
                     ferry_value_is_kernel(function) ? LLVMExternalLinkage : LLVMInternalLinkage);
  }
}

static void retarget_function(struct ferry_lowering *lowering, LLVMValueRef function) {
  unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
  FERRY_AUTO_FREE LLVMAttributeRef *attributes = ferry_alloc(count + 1, sizeof *attributes);
  LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0, length; i < count; i++)
    if (LLVMIsStringAttribute(attributes[i])) {
      const char *key = LLVMGetStringAttributeKind(attributes[i], &length);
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

static void retarget(struct ferry_lowering *lowering) {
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

static ferry_status refuse_undefined(LLVMModuleRef module) {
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

ferry_status ferry_lower_to_neutral(struct ferry_lowering *lowering) {
  if (lowering->observer == FERRY_DEBUGGER)
    FERRY_TRY(ferry_check_flatten_locations(&lowering->module));
  LLVMModuleRef module = lowering->module;
  lowering->warp_size = find_warp_size(lowering);
  ferry_constructors_lower(module, NULL);
  internalise(lowering);
  /* Variadic calls are lowered by the GPU's rules, which va_arg has already been expanded for. */
  FERRY_TRY(ferry_module_run(module, NULL, "globaldce,expand-variadics,name-anon-globals"));
  if (lowering->arch.vendor == FERRY_NVIDIA)
    FERRY_TRY(ferry_ptx_expand(module));
  else
    FERRY_EACH_FUNCTION (function, module)
      align_variadic_stores(function);
  if (lowering->observer == FERRY_CHECKER)
    ferry_check_prepare(module);
  FERRY_TRY(ferry_lower_intrinsics(lowering));
  ferry_lower_kernel_entries(lowering);
  retarget(lowering);
  /* This tells the device's libc that one lane may wait for another. */
  LLVMValueRef lock_step = LLVMGetNamedGlobal(module, "__ferry_lock_step");
  if (lock_step)
    LLVMSetInitializer(lock_step, LLVMConstNull(LLVMGlobalGetValueType(lock_step)));
  FERRY_TRY(ferry_lower_inline_kernels(lowering));
  FERRY_TRY(ferry_lower_address_spaces(lowering));
  ferry_lower_arithmetic(lowering);
  FERRY_TRY(ferry_module_run(module, NULL, "globaldce"));
  FERRY_TRY(refuse_undefined(module));
  return ferry_lower_plan(lowering);
}
