/* A matrix product is hundreds of IR instructions, and an unrolled kernel has hundreds of products.
 * So each form becomes one function. */
#include "compiler/ir/module.h"
#include "compiler/ir/simt.h"
#include "compiler/ptx/instruction.h"

/* Up to this many calls, copies cost little, and tools can give each its own source line. */
enum { FEW_CALLS = 32 };

static char *name_of(const struct ptx_statement *statement) {
  struct ferry_buffer name = {0};
  ferry_buffer_printf(&name, "ptx_%s", statement->opcode);
  for (unsigned i = 0; i < statement->modifier_count; i++)
    ferry_buffer_printf(&name, "_%s", statement->modifiers[i]);
  return name.data;
}

static void define(struct ptx_instruction *in, const struct ptx_routine *routine,
                   LLVMValueRef function) {
  LLVMSetLinkage(function, LLVMInternalLinkage);
  static const char *const attributes[] = {"convergent", "noinline", "nounwind"};
  for (size_t i = 0; i < FERRY_COUNT(attributes); i++)
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, attributes[i]);
  ferry_attribute_set_text(function, FERRY_ROUTINE_KEY, "");

  struct ptx_body body = *in->body;
  struct ptx_instruction inside = *in;
  inside.body = &body;
  inside.builder = body.builder = LLVMCreateBuilderInContext(body.context);
  body.function = function;
  LLVMPositionBuilderAtEnd(body.builder, LLVMAppendBasicBlockInContext(body.context, function, ""));
  FERRY_AUTO_FREE LLVMValueRef *inputs = ferry_alloc(LLVMCountParams(function), sizeof *inputs);
  LLVMValueRef results[PTX_MAX_ROUTINE_RESULTS];
  LLVMGetParams(function, inputs);
  routine->build(&inside, routine->context, inputs, results);
  LLVMBuildAggregateRet(body.builder, results, routine->result_count);
  LLVMDisposeBuilder(body.builder);
  in->problem = inside.problem;
}

void ptx_call_routine(struct ptx_instruction *in, const struct ptx_routine *routine,
                      LLVMValueRef *inputs, unsigned count, LLVMValueRef *out_results) {
  LLVMTypeRef fields[PTX_MAX_ROUTINE_RESULTS];
  for (unsigned i = 0; i < routine->result_count; i++)
    fields[i] = LLVMIntTypeInContext(in->body->context, routine->result_bits);
  LLVMTypeRef type = ferry_call_type(
      LLVMStructTypeInContext(in->body->context, fields, routine->result_count, false), inputs,
      count);
  FERRY_AUTO_FREE char *name = name_of(in->statement);
  LLVMValueRef function = LLVMGetNamedFunction(in->body->module, name);
  /* If the program has a function of that name, LLVM gives the new one another. */
  if (!function || !ferry_attribute_text(function, FERRY_ROUTINE_KEY)) {
    function = LLVMAddFunction(in->body->module, name, type);
    define(in, routine, function);
  }
  LLVMValueRef call = LLVMBuildCall2(in->builder, type, function, inputs, count, "");
  for (unsigned i = 0; i < routine->result_count; i++)
    out_results[i] = LLVMBuildExtractValue(in->builder, call, i, "");
}

ferry_status ptx_inline_rare_routines(LLVMModuleRef module) {
  bool any = false;
  FERRY_EACH_FUNCTION (function, module) {
    if (!ferry_attribute_text(function, FERRY_ROUTINE_KEY))
      continue;
    ferry_value_list calls = ferry_calls_of(function);
    if (calls.count <= FEW_CALLS) {
      ferry_attribute_remove(function, "noinline");
      ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
      any = true;
    }
    free((void *)calls.items);
  }
  return any ? ferry_module_run(module, NULL, "always-inline") : NULL;
}
