#include "compiler/instrument/pass.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { ARGUMENT_LIMIT = 8 };

LLVMValueRef ferry_check_call_hook(struct pass *pass, LLVMTypeRef result, size_t offset,
                                   LLVMValueRef *arguments, unsigned count) {
  LLVMBuilderRef builder = pass->builder;
  LLVMValueRef hook =
      LLVMBuildLoad2(builder, pass->pointer, ferry_build_offset(builder, pass->hooks, offset), "");
  return LLVMBuildCall2(builder, ferry_call_type(result, arguments, count), hook, arguments, count,
                        "");
}

void ferry_check_after(struct pass *pass, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(pass->builder, LLVMGetNextInstruction(instruction));
  LLVMSetCurrentDebugLocation2(pass->builder, LLVMInstructionGetDebugLoc(instruction));
}

/* Defines `function(condition, ...)`, which passes the rest to a hook if the condition holds, and
 * else returns its parameter `usual`. LLVM's C API cannot split a block, but the inliner can. */
static void define_conditional(struct pass *pass, LLVMValueRef function, size_t hook, int usual) {
  struct pass inside = *pass;
  LLVMBuilderRef builder = inside.builder = LLVMCreateBuilderInContext(pass->context);
  LLVMSetLinkage(function, LLVMInternalLinkage);
  ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
  LLVMValueRef parameters[ARGUMENT_LIMIT];
  LLVMGetParams(function, parameters);
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(pass->context, function, "");
  LLVMBasicBlockRef rare = LLVMAppendBasicBlockInContext(pass->context, function, "");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(pass->context, function, "");
  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMBuildCondBr(builder, LLVMBuildFreeze(builder, parameters[0], ""), rare, done);
  LLVMPositionBuilderAtEnd(builder, rare);
  LLVMValueRef call = ferry_check_call_hook(&inside, usual ? pass->pointer : pass->nothing, hook,
                                            parameters + 1, LLVMCountParams(function) - 1);
  ferry_attribute_add(call, LLVMAttributeFunctionIndex, "cold");
  LLVMBuildRet(builder, usual ? call : NULL);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, usual ? parameters[usual] : NULL);
  LLVMDisposeBuilder(builder);
}

void ferry_check_build_use(struct pass *pass, LLVMValueRef site, LLVMValueRef taint) {
  LLVMValueRef tainted = LLVMBuildIsNotNull(pass->builder, taint, "");
  LLVMValueRef function = ferry_callee_of(ferry_build_call(
      pass->builder, "ferry.check.use", pass->nothing, FERRY_VALUES(tainted, site, taint)));
  if (LLVMIsDeclaration(function))
    define_conditional(pass, function, offsetof(struct ferry_check_hooks, use), 0);
}

LLVMValueRef ferry_check_build_stray(struct pass *pass, LLVMValueRef condition,
                                     LLVMValueRef arguments[6]) {
  LLVMValueRef all[7] = {condition};
  memcpy((void *)(all + 1), (void *)arguments, 6 * sizeof *all);
  LLVMValueRef call = ferry_build_call(pass->builder, "ferry.check.stray", pass->pointer, all, 7);
  if (LLVMIsDeclaration(ferry_callee_of(call)))
    define_conditional(pass, ferry_callee_of(call), offsetof(struct ferry_check_hooks, stray), 3);
  return call;
}

void ferry_check_mark(LLVMValueRef value, const char *mark) {
  LLVMContextRef context = LLVMGetValueContext(value);
  LLVMMetadataRef empty = LLVMMDNodeInContext2(context, NULL, 0);
  if (LLVMIsAInstruction(value))
    LLVMSetMetadata(value, ferry_metadata_kind(value, mark), LLVMMetadataAsValue(context, empty));
  else
    LLVMGlobalSetMetadata(value, ferry_metadata_kind(value, mark), empty);
}

bool ferry_check_is_marked(LLVMValueRef value, const char *mark) {
  if (LLVMIsAInstruction(value))
    return LLVMGetMetadata(value, ferry_metadata_kind(value, mark));
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(value, &count);
  bool marked = false;
  for (unsigned i = 0; i < count; i++)
    marked |= LLVMValueMetadataEntriesGetKind(entries, i) == ferry_metadata_kind(value, mark);
  LLVMDisposeValueMetadataEntries(entries);
  return marked;
}

bool ferry_check_skips(LLVMValueRef function) {
  if (LLVMIsDeclaration(function) || ferry_after_prefix(ferry_name_of(function), "ferry."))
    return true;
  LLVMAttributeRef memory = ferry_attribute_get(function, LLVMAttributeFunctionIndex, "memory");
  return memory && LLVMGetEnumAttributeValue(memory) == 0 &&
         !ferry_attribute_get(function, LLVMAttributeFunctionIndex, "convergent") &&
         ferry_check_is_marked(function, MARK_LIBRARY);
}
