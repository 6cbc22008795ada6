#include "compiler/lto/openmp.h"

#include "compiler/lto/openmp_graph.h"
#include "support/alloc.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

struct wrapping {
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  struct ferry_table done; /* a body, or a choice between bodies, to what replaces it */
};

/* An outlined body has a parameter for each captured variable, and C cannot make a call of any
 * length. The wrapper takes them as the array that the runtime is given. */
static LLVMValueRef build_wrapper(struct wrapping *wrapping, LLVMValueRef body) {
  LLVMContextRef context = LLVMGetModuleContext(wrapping->module);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  LLVMTypeRef parameters[] = {pointer, pointer, pointer};
  FERRY_AUTO_FREE char *name = ferry_format("%s_spread", ferry_name_of(body));
  LLVMValueRef wrapper = LLVMAddFunction(
      wrapping->module, name, LLVMFunctionType(LLVMVoidTypeInContext(context), parameters, 3, 0));
  LLVMSetLinkage(wrapper, LLVMInternalLinkage);
  unsigned attribute_count = LLVMGetAttributeCountAtIndex(body, LLVMAttributeFunctionIndex);
  FERRY_AUTO_FREE LLVMAttributeRef *attributes =
      ferry_alloc(attribute_count + 1, sizeof(LLVMAttributeRef));
  LLVMGetAttributesAtIndex(body, LLVMAttributeFunctionIndex, attributes);
  for (unsigned i = 0; i < attribute_count; i++)
    if (LLVMIsStringAttribute(attributes[i]))
      LLVMAddAttributeAtIndex(wrapper, LLVMAttributeFunctionIndex, attributes[i]);
  ferry_attribute_add(wrapper, LLVMAttributeFunctionIndex, "convergent");
  ferry_attribute_add(wrapper, LLVMAttributeFunctionIndex, "nounwind");
  ferry_attribute_add(wrapper, LLVMAttributeFunctionIndex, "alwaysinline");

  LLVMBuilderRef builder = wrapping->builder;
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, wrapper, ""));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  unsigned count = LLVMCountParams(body);
  FERRY_AUTO_FREE LLVMValueRef *arguments = ferry_alloc(count, sizeof(LLVMValueRef));
  for (unsigned i = 0; i < count; i++) {
    if (i < 2) {
      arguments[i] = LLVMGetParam(wrapper, i);
      continue;
    }
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), i - 2, 0);
    LLVMValueRef slot = LLVMBuildGEP2(builder, pointer, LLVMGetParam(wrapper, 2), &index, 1, "");
    arguments[i] = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(body, i)), slot, "");
  }
  LLVMValueRef call =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(body), body, arguments, count, "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(body));
  LLVMBuildRetVoid(builder);
  return wrapper;
}

/* The optimiser may have merged two regions' calls into one that chooses a body. */
static ferry_status wrap_operand(struct wrapping *wrapping, LLVMValueRef user, unsigned index) {
  LLVMValueRef body = LLVMGetOperand(user, index);
  LLVMValueRef replacement = ferry_table_get(&wrapping->done, (void *)&body, sizeof body);
  if (!replacement) {
    if (!LLVMIsAFunction(body) && !LLVMIsASelectInst(body) && !LLVMIsAPHINode(body))
      return ferry_fail(FERRY_UNSUPPORTED, "%s: cannot tell which parallel region a call starts",
                        ferry_name_of(ferry_function_of(user)));
    replacement = LLVMIsAFunction(body) ? build_wrapper(wrapping, body) : body;
    ferry_table_put(&wrapping->done, (void *)&body, sizeof body, replacement);
    if (replacement == body)
      for (int i = LLVMIsASelectInst(body) ? 1 : 0; i < LLVMGetNumOperands(body); i++)
        FERRY_TRY(wrap_operand(wrapping, body, i));
  }
  LLVMSetOperand(user, index, replacement);
  return NULL;
}

static ferry_status wrap_parallel_bodies(LLVMModuleRef module, LLVMBuilderRef builder) {
  LLVMValueRef parallel = LLVMGetNamedFunction(module, FERRY_OPENMP_PARALLEL);
  if (!parallel)
    return NULL;
  struct wrapping wrapping = {.module = module, .builder = builder};
  ferry_status status = NULL;
  for (LLVMUseRef use = LLVMGetFirstUse(parallel); use && !status; use = LLVMGetNextUse(use))
    if (LLVMIsACallInst(LLVMGetUser(use)))
      status = wrap_operand(&wrapping, LLVMGetUser(use), FERRY_PARALLEL_BODY);
  ferry_table_free(&wrapping.done);
  return status;
}

static bool demands_vectors(LLVMValueRef instruction) {
  LLVMValueRef loop =
      LLVMIsABranchInst(instruction)
          ? LLVMGetMetadata(instruction, ferry_metadata_kind(instruction, "llvm.loop"))
          : NULL;
  for (int i = 1; loop && i < LLVMGetNumOperands(loop); i++) {
    LLVMValueRef hint = LLVMGetOperand(loop, i);
    LLVMValueRef key =
        LLVMIsAMDNode(hint) && LLVMGetNumOperands(hint) ? LLVMGetOperand(hint, 0) : NULL;
    unsigned size;
    const char *text = key ? LLVMGetMDString(key, &size) : NULL;
    if (text && ferry_after_prefix(text, "llvm.loop.vectorize.enable"))
      return true;
  }
  return false;
}

/* A GPU's threads are its vector lanes. LLVM would try `simd` within each, and warn that it cannot.
 */
static void drop_simd_hints(LLVMModuleRef module) {
  ferry_value_list branches = {0};
  ferry_values_collect(module, demands_vectors, &branches);
  for (size_t i = 0; i < branches.count; i++)
    LLVMSetMetadata(branches.items[i], ferry_metadata_kind(branches.items[i], "llvm.loop"), NULL);
  free((void *)branches.items);
}

/* In a kernel that it converts to SPMD, openmp-opt lets thread 0 make each store, and puts a
 * barrier after it that takes the thread id. It puts none before, so the store can overtake other
 * warps' reads of the old value. */
static void fence_guarded_stores(struct ferry_device_link *link) {
  LLVMValueRef barrier = LLVMGetNamedFunction(link->module, "__kmpc_barrier_simple_spmd");
  for (LLVMUseRef use = barrier ? LLVMGetFirstUse(barrier) : NULL; use; use = LLVMGetNextUse(use)) {
    LLVMValueRef after = LLVMGetUser(use);
    LLVMValueRef thread = ferry_use_is_callee(use) ? LLVMGetOperand(after, 1) : NULL;
    if (!LLVMIsACallInst(thread) ||
        LLVMGetInstructionParent(thread) == LLVMGetInstructionParent(after))
      continue;
    LLVMValueRef guard = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(thread));
    LLVMValueRef previous = LLVMGetPreviousInstruction(guard);
    if (LLVMIsACallInst(previous) && LLVMGetCalledValue(previous) == barrier)
      continue;
    LLVMValueRef before = LLVMInstructionClone(after);
    LLVMSetOperand(before, 1, LLVMConstNull(LLVMTypeOf(thread)));
    ferry_builder_place(link->builder, guard);
    LLVMInsertIntoBuilder(link->builder, before);
  }
}

ferry_status ferry_openmp_prepare(struct ferry_device_link *link) {
  ferry_openmp_translate_host_addresses(link);
  FERRY_TRY(ferry_openmp_size_copyprivate(link));
  FERRY_TRY(wrap_parallel_bodies(link->module, link->builder));
  if (LLVMGetNamedFunction(link->module, "__kmpc_target_init")) {
    drop_simd_hints(link->module);
    fence_guarded_stores(link);
    ferry_openmp_specialise_kernels(link);
  }
  return NULL;
}

/* openmp-opt knows the runtime by name, and does harm inside the libraries, so they are optnone
 * while it runs. It gets pointers that advance through memory wrong, and compiled sscanf to
 * `return 0`; and it would have the runtime call each of the program's regions directly, which
 * makes all of them part of every kernel. */
static void shield_libraries(struct ferry_device_link *link, bool shield) {
  FERRY_EACH_FUNCTION (function, link->module) {
    if (LLVMIsDeclaration(function) || !ferry_library_owns(function))
      continue;
    if (shield)
      ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
    else
      ferry_attribute_remove(function, "optnone");
  }
}

/* The usual pipelines run openmp-opt again on any module with this flag. That would fold the block
 * size in the state machines that it has just built, though a block may be smaller than its bound.
 */
static void retire_module_flag(struct ferry_device_link *link) {
  static const char name[] = "llvm.module.flags", retired[] = "openmp-optimised";
  unsigned count = LLVMGetNamedMetadataNumOperands(link->module, name), size;
  FERRY_AUTO_FREE LLVMValueRef *flags = (LLVMValueRef *)ferry_alloc(count + 1, sizeof *flags);
  LLVMGetNamedMetadataOperands(link->module, name, flags);
  for (unsigned i = 0; i < count; i++)
    if (!strcmp(LLVMGetMDString(LLVMGetOperand(flags[i], 1), &size), "openmp"))
      LLVMReplaceMDNodeOperandWith(flags[i], 1,
                                   LLVMMDStringInContext2(link->context, retired, strlen(retired)));
}

ferry_status ferry_openmp_optimise(struct ferry_device_link *link) {
  shield_libraries(link, true);
  FERRY_TRY(ferry_module_run(link->module, link->machine, "openmp-opt-postlink"));
  shield_libraries(link, false);
  fence_guarded_stores(link);
  retire_module_flag(link);
  return NULL;
}
