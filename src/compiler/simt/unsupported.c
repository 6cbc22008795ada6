/* An operation that the virtual GPU lacks must fail only the kernels that reach it. So its
 * translation is a mark: a call of a declaration that carries the message. */
#include "compiler/ir/graph.h"
#include "compiler/simt/lowering.h"

#define MARK_NAME "ferry.unsupported"
#define MESSAGE_KEY "message"

void ferry_unsupported_mark(struct ferry_lowering *lowering, LLVMValueRef call, const char *what) {
  FERRY_AUTO_FREE char *location = ferry_value_location(call);
  FERRY_AUTO_FREE char *user = ferry_value_source_name(ferry_function_of(call));
  FERRY_AUTO_FREE char *message =
      ferry_format("%s%s%s uses %s, which the virtual GPU does not support", location,
                   *location ? ": " : "", user, what);
  LLVMTypeRef type = LLVMFunctionType(lowering->nothing, NULL, 0, false);
  LLVMValueRef mark = LLVMAddFunction(lowering->module, MARK_NAME, type);
  ferry_attribute_set_text(mark, MESSAGE_KEY, message);
  ferry_builder_place(lowering->builder, call);
  LLVMBuildCall2(lowering->builder, type, mark, NULL, 0, "");
  ferry_replace(call, LLVMGetFirstUse(call) ? LLVMConstNull(LLVMTypeOf(call)) : NULL);
}

const char *ferry_unsupported_message(LLVMValueRef function) {
  if (!ferry_after_prefix(ferry_name_of(function), MARK_NAME))
    return NULL;
  return ferry_attribute_text(function, MESSAGE_KEY);
}

ferry_status ferry_unsupported_refuse_kernels(struct ferry_lowering *lowering) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  FERRY_AUTO_FREE const char **messages = (const char **)ferry_alloc(graph.count, sizeof *messages);
  bool any = false;
  FERRY_EACH_FUNCTION (function, lowering->module) {
    const char *message = ferry_unsupported_message(function);
    ferry_value_list calls = ferry_calls_of(message ? function : NULL);
    for (size_t i = 0; i < calls.count; i++) {
      size_t caller = ferry_graph_node(&graph, ferry_function_of(calls.items[i])) - graph.nodes;
      messages[caller] = messages[caller] ?: message;
      ferry_replace(calls.items[i], NULL);
      any = true;
    }
    free((void *)calls.items);
  }
  for (size_t i = 0; any && i < lowering->kernels.count; i++) {
    struct ferry_kernel_plan *kernel = &lowering->kernels.items[i];
    ferry_index_list reached = ferry_graph_reach(&graph, kernel->function);
    for (size_t j = 0; j < reached.count && !kernel->refusal; j++)
      kernel->refusal = messages[reached.items[j]];
    free(reached.items);
  }
  ferry_graph_free(&graph);
  return NULL;
}
