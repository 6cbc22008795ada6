#include "compiler/instrument/check/pass.h"

#include <string.h>

enum { ARGUMENT_LIMIT = 8 };

/* A hook that is seldom called. If it is not, the result is argument number `usual`, counted from
 * one, or zero where `usual` is 0. */
struct rare_hook {
  const char *name;
  size_t offset;
  LLVMTypeRef result;
  unsigned usual;
};

/* Defines `function(condition, ...)`, which passes the rest to the hook if the condition holds. It
 * is inlined later, which spares us splitting the blocks that are being walked. */
static void define_conditional(const struct pass *pass, LLVMValueRef function,
                               const struct rare_hook *hook) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(pass->context);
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
  LLVMValueRef call = ferry_build_hook_call(builder, pass->hooks, hook->offset, hook->result,
                                            parameters + 1, LLVMCountParams(function) - 1);
  ferry_attribute_add(call, LLVMAttributeFunctionIndex, "cold");
  bool returns = hook->result != pass->nothing;
  LLVMBuildRet(builder, returns ? call : NULL);
  LLVMPositionBuilderAtEnd(builder, done);
  if (hook->usual)
    LLVMBuildRet(builder, parameters[hook->usual]);
  else
    LLVMBuildRet(builder, returns ? LLVMConstNull(hook->result) : NULL);
  LLVMDisposeBuilder(builder);
}

/* The first argument is the condition. */
static LLVMValueRef build_conditional(struct pass *pass, struct rare_hook hook,
                                      LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef call = ferry_build_call(pass->builder, hook.name, hook.result, arguments, count);
  if (LLVMIsDeclaration(ferry_callee_of(call)))
    define_conditional(pass, ferry_callee_of(call), &hook);
  return call;
}

#define RARE_HOOK(name, result, usual)                                                             \
  (struct rare_hook) {                                                                             \
    "ferry.check." #name, offsetof(struct ferry_check_hooks, name), result, usual                  \
  }

void ferry_check_build_use(struct pass *pass, LLVMValueRef site, LLVMValueRef taint) {
  LLVMValueRef tainted = LLVMBuildIsNotNull(pass->builder, taint, "");
  build_conditional(pass, RARE_HOOK(use, pass->nothing, 0), FERRY_VALUES(tainted, site, taint));
}

LLVMValueRef ferry_check_build_unset(struct pass *pass, LLVMValueRef condition, LLVMValueRef site,
                                     LLVMValueRef object) {
  return build_conditional(pass, RARE_HOOK(unset, pass->i64, 0),
                           FERRY_VALUES(condition, site, object));
}

LLVMValueRef ferry_check_build_stray(struct pass *pass, LLVMValueRef condition,
                                     LLVMValueRef arguments[6]) {
  LLVMValueRef all[7] = {condition};
  memcpy((void *)(all + 1), (void *)arguments, 6 * sizeof *all);
  return build_conditional(pass, RARE_HOOK(stray, pass->pointer, 3), all, FERRY_COUNT(all));
}

bool ferry_check_skips(LLVMValueRef function) {
  if (LLVMIsDeclaration(function) || ferry_is_generated(function))
    return true;
  LLVMAttributeRef memory = ferry_attribute_get(function, LLVMAttributeFunctionIndex, "memory");
  return memory && LLVMGetEnumAttributeValue(memory) == 0 &&
         !ferry_attribute_get(function, LLVMAttributeFunctionIndex, "convergent") &&
         ferry_is_marked(function, FERRY_MARK_LIBRARY);
}
