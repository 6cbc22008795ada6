/* Turns a neutral module into one of the two kinds of unit in abi/lowered.h. */
#include "compiler/instrument/check.h"
#include "compiler/ir/graph.h"
#include "compiler/lanes/lanes.h"
#include "compiler/lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

/* The device link has optimised the code. This only tidies what the translation added. */
#define TIDY "function(sroa,early-cse,instsimplify,adce)"
/* Folds what a known block shape makes constant, and sees through what has been inlined. */
#define SIMPLIFY                                                                                   \
  "always-inline,globaldce,function(sroa,early-cse<memssa>,simplifycfg,"                           \
  "instcombine<no-verify-fixpoint>,correlated-propagation,loop-mssa(licm),gvn,"                    \
  "instcombine<no-verify-fixpoint>,adce,simplifycfg)"

static LLVMValueRef number(const struct ferry_lowering *lowering, uint64_t value) {
  return LLVMConstInt(lowering->i64, value, false);
}

static LLVMValueRef record(const struct ferry_lowering *lowering, LLVMValueRef *fields,
                           unsigned count) {
  return LLVMConstStructInContext(lowering->context, fields, count, false);
}

static LLVMValueRef add_constant(const struct ferry_lowering *lowering, const char *name,
                                 LLVMValueRef value) {
  LLVMValueRef variable = LLVMAddGlobal(lowering->module, LLVMTypeOf(value), name);
  LLVMSetInitializer(variable, value);
  LLVMSetGlobalConstant(variable, true);
  LLVMSetLinkage(variable, *name ? LLVMExternalLinkage : LLVMPrivateLinkage);
  return variable;
}

static LLVMValueRef add_text(const struct ferry_lowering *lowering, const char *text) {
  if (!text)
    return LLVMConstNull(lowering->pointer);
  return add_constant(lowering, "",
                      LLVMConstStringInContext2(lowering->context, text, strlen(text), false));
}

/* Consumes `items`. */
static LLVMValueRef add_table(const struct ferry_lowering *lowering, ferry_value_list items) {
  LLVMValueRef table = add_constant(lowering, "", record(lowering, items.items, items.count));
  free(items.items);
  return table;
}

static LLVMValueRef describe_kernel(const struct ferry_lowering *lowering,
                                    const struct ferry_kernel_plan *kernel) {
  ferry_value_list parameters = {0};
  for (size_t i = 0; i < kernel->parameters.count; i++)
    FERRY_PUSH(&parameters, LLVMConstInt(lowering->i32, kernel->parameters.items[i], false));
  return record(
      lowering,
      FERRY_VALUES(add_text(lowering, kernel->name), kernel->function,
                   add_text(lowering, kernel->fibers_only), add_table(lowering, parameters),
                   number(lowering, kernel->parameters.count / 2),
                   number(lowering, kernel->max_threads), number(lowering, kernel->shared_bytes),
                   number(lowering, kernel->dynamic_offset), number(lowering, kernel->flags)));
}

static LLVMValueRef describe_variable(const struct ferry_lowering *lowering,
                                      LLVMValueRef variable) {
  const char *name = ferry_name_of(variable);
  size_t suffix = ferry_has_suffix(name, FERRY_DEVICE_SUFFIX) ? strlen(FERRY_DEVICE_SUFFIX) : 0;
  FERRY_AUTO_FREE char *own_name = ferry_strndup(name, strlen(name) - suffix);
  uint64_t size = LLVMABISizeOfType(lowering->gpu_layout, LLVMGlobalGetValueType(variable));
  /* The host may write it, even if the device only reads it. */
  LLVMSetGlobalConstant(variable, false);
  return record(lowering,
                FERRY_VALUES(add_text(lowering, own_name), variable, number(lowering, size)));
}

static void make_local(LLVMValueRef global) {
  if (!LLVMIsDeclaration(global) && !ferry_value_is_local(global) &&
      LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage)
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static void make_all_local(LLVMModuleRef module) {
  FERRY_EACH_FUNCTION (function, module)
    make_local(function);
  FERRY_EACH_VARIABLE (variable, module)
    make_local(variable);
}

static ferry_status prepare_for_fibers(struct ferry_lowering *lowering) {
  ferry_lower_for_fibers(lowering);
  return ferry_module_run(lowering->module, NULL, "always-inline");
}

/* Nothing is tidied first, because that would delete faulty accesses, and variables. */
static ferry_status prepare_for_observer(struct ferry_lowering *lowering,
                                         LLVMValueRef *out_checked) {
  ferry_lower_for_fibers(lowering);
  struct ferry_check_input input = {
      lowering->module, {0}, &lowering->shared_offsets, lowering->warp_size};
  for (size_t i = 0; i < lowering->kernels.count; i++)
    FERRY_PUSH(&input.entries, lowering->kernels.items[i].function);
  ferry_status status = NULL;
  if (lowering->observer == FERRY_CHECKER)
    status = ferry_check_instrument(&input, out_checked);
  else
    ferry_check_expose_ids(&input);
  free(input.entries.items);
  return status ? status : ferry_module_run(lowering->module, NULL, "always-inline");
}

ferry_status ferry_lower_module_unit(struct ferry_lowering *lowering) {
  ferry_value_list kernels = {0}, exports = {0}, symbols = {0};
  for (size_t i = 0; i < lowering->symbols.count; i++) {
    LLVMValueRef global = ferry_find_global(lowering->module, lowering->symbols.items[i]);
    FERRY_PUSH(&symbols, global);
    if (LLVMIsAGlobalVariable(global) && !ferry_value_is_local(global))
      FERRY_PUSH(&exports, describe_variable(lowering, global));
  }
  LLVMValueRef checked = LLVMConstNull(lowering->pointer);
  if (lowering->observer) {
    FERRY_TRY(prepare_for_observer(lowering, &checked));
  } else {
    FERRY_TRY(ferry_module_run(lowering->module, lowering->machine, TIDY));
    FERRY_TRY(prepare_for_fibers(lowering));
  }
  LLVMValueRef services = ferry_lower_bind(lowering);
  make_all_local(lowering->module);
  for (size_t i = 0; i < lowering->kernels.count; i++)
    FERRY_PUSH(&kernels, describe_kernel(lowering, &lowering->kernels.items[i]));
  LLVMValueRef fields[] = {services,
                           add_table(lowering, kernels),
                           add_table(lowering, exports),
                           add_table(lowering, symbols),
                           checked,
                           number(lowering, kernels.count),
                           number(lowering, exports.count),
                           number(lowering, lowering->warp_size)};
  add_constant(lowering, FERRY_MODULE_UNIT_SYMBOL, record(lowering, fields, FERRY_COUNT(fields)));
  return NULL;
}

/* A constant keeps its value for the optimiser to see. */
static void import_variable(LLVMValueRef variable) {
  bool fixed = LLVMIsGlobalConstant(variable) && ferry_value_is_local(variable);
  if (!fixed)
    LLVMSetInitializer(variable, NULL);
  LLVMSetLinkage(variable, fixed ? LLVMAvailableExternallyLinkage : LLVMExternalLinkage);
}

static void import_function(LLVMValueRef function) {
  ferry_delete_body(function);
  /* What it does depends on the thread that it is called for. */
  ferry_attribute_remove(function, "memory");
  ferry_attribute_remove(function, "speculatable");
}

/* Calls go on to a copy that can be inlined, and pointers lead to the module unit's function. */
static void import_address(struct ferry_lowering *lowering, LLVMValueRef function) {
  ferry_value_list calls = ferry_calls_of(function);
  FERRY_AUTO_FREE char *name = ferry_strdup(ferry_name_of(function));
  ferry_rename(function, "");
  LLVMReplaceAllUsesWith(function,
                         LLVMAddFunction(lowering->module, name, LLVMGlobalGetValueType(function)));
  for (size_t i = 0; i < calls.count; i++)
    LLVMSetOperand(calls.items[i], LLVMGetNumOperands(calls.items[i]) - 1, function);
  free(calls.items);
}

static void import_symbols(struct ferry_lowering *lowering, LLVMValueRef kernel) {
  struct ferry_graph graph = ferry_graph_build(lowering->module);
  for (size_t i = 0; i < lowering->symbols.count; i++) {
    LLVMValueRef global = ferry_find_global(lowering->module, lowering->symbols.items[i]);
    const struct ferry_graph_node *node = ferry_graph_node(&graph, global);
    if (!node)
      import_variable(global);
    else if (node->library || node->recursive)
      import_function(global);
    else if (global != kernel)
      import_address(lowering, global);
  }
  ferry_graph_free(&graph);
}

static void inline_everything(LLVMModuleRef module, LLVMValueRef kernel) {
  FERRY_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    ferry_attribute_remove(function, "optnone");
    ferry_attribute_remove(function, "noinline");
    if (function == kernel)
      continue;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ferry_value_list calls = ferry_calls_of(function);
    for (size_t i = 0; i < calls.count; i++)
      ferry_attribute_remove(calls.items[i], "noinline");
    free(calls.items);
  }
}

static void fold_shape(struct ferry_lowering *lowering, enum ferry_simt_op op,
                       const uint32_t block[3]) {
  ferry_value_list calls = ferry_calls_of(ferry_simt_find(lowering->module, op));
  for (size_t i = 0; i < calls.count; i++) {
    LLVMValueRef call = calls.items[i];
    uint32_t size = block[LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))];
    if (op == FERRY_SIMT_BLOCK_SIZE || size == 1) {
      ferry_replace(call,
                    LLVMConstInt(lowering->i32, op == FERRY_SIMT_BLOCK_SIZE ? size : 0, false));
      continue;
    }
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(LLVMConstNull(lowering->i32)),
                               LLVMValueAsMetadata(LLVMConstInt(lowering->i32, size, false))};
    LLVMSetMetadata(
        call, ferry_metadata_kind(call, "range"),
        LLVMMetadataAsValue(lowering->context, LLVMMDNodeInContext2(lowering->context, range, 2)));
  }
  free(calls.items);
}

/* In a block of one thread there is nobody to meet. */
static void fold_meetings(struct ferry_lowering *lowering, LLVMValueRef function) {
  LLVMBuilderRef builder = lowering->builder;
  FERRY_EACH_INSTRUCTION (call, function) {
    enum ferry_simt_op op = ferry_simt_op_of(call);
    if (op != FERRY_SIMT_NONE)
      LLVMPositionBuilderBefore(builder, call);
    if (op == FERRY_SIMT_BARRIER || op == FERRY_SIMT_WARP_SYNC)
      ferry_replace(call, NULL);
    else if (op == FERRY_SIMT_BARRIER_COUNT || op == FERRY_SIMT_BALLOT)
      ferry_replace(call, LLVMBuildZExt(builder, LLVMGetOperand(call, op == FERRY_SIMT_BALLOT),
                                        LLVMTypeOf(call), ""));
    else if (op == FERRY_SIMT_MATCH)
      ferry_replace(call, number(lowering, 1));
    else if (op == FERRY_SIMT_REDUCE)
      ferry_replace(call, LLVMGetOperand(call, 1));
    else if (op == FERRY_SIMT_SHUFFLE)
      ferry_replace(call,
                    LLVMBuildSelect(builder, LLVMBuildIsNull(builder, LLVMGetOperand(call, 2), ""),
                                    LLVMGetOperand(call, 1), LLVMConstNull(lowering->i32), ""));
  }
}

/* The kernel that calls main has no debug information, so it would lose main's by inlining it. */
static LLVMMetadataRef scope_to_inherit(LLVMValueRef kernel) {
  if (LLVMGetSubprogram(kernel))
    return NULL;
  FERRY_EACH_INSTRUCTION (call, kernel)
    if (ferry_callee_of(call) && LLVMGetSubprogram(ferry_callee_of(call)))
      return LLVMGetSubprogram(ferry_callee_of(call));
  return NULL;
}

/* That is sound only if no other function has brought source lines along. */
static void inherit_scope(LLVMModuleRef module, LLVMValueRef kernel, LLVMMetadataRef scope) {
  LLVMSetSubprogram(kernel, scope);
  ferry_status unsound = ferry_module_verify(module);
  if (unsound)
    LLVMGlobalClearMetadata(kernel);
  ferry_status_free(unsound);
}

static bool is_one_thread(const uint32_t block[3]) { return block[0] * block[1] * block[2] == 1; }

ferry_status ferry_lower_specialise(struct ferry_lowering *lowering,
                                    const struct ferry_kernel_plan *kernel,
                                    const uint32_t block[3]) {
  import_symbols(lowering, kernel->function);
  inline_everything(lowering->module, kernel->function);
  fold_shape(lowering, FERRY_SIMT_BLOCK_SIZE, block);
  fold_shape(lowering, FERRY_SIMT_THREAD_ID, block);
  if (is_one_thread(block))
    FERRY_EACH_FUNCTION (function, lowering->module)
      fold_meetings(lowering, function);
  LLVMMetadataRef scope = scope_to_inherit(kernel->function);
  FERRY_TRY(ferry_module_run(lowering->module, lowering->machine, "globaldce," SIMPLIFY));
  if (scope)
    inherit_scope(lowering->module, kernel->function, scope);
  return NULL;
}

static LLVMValueRef vectorise(struct ferry_lowering *lowering, LLVMValueRef kernel,
                              const uint32_t block[3], char **out_remark) {
  struct ferry_lanes_job job = {.module = lowering->module,
                                .machine = lowering->machine,
                                .kernel = kernel,
                                .block = {block[0], block[1], block[2]},
                                .warp_size = lowering->warp_size,
                                .features = lowering->features};
  return ferry_lanes_vectorise(&job, out_remark);
}

ferry_status ferry_lower_kernel_unit(struct ferry_lowering *lowering,
                                     const struct ferry_kernel_plan *kernel,
                                     const uint32_t block[3], bool *out_built, char **out_remark) {
  *out_built = false;
  if (kernel->fibers_only && !is_one_thread(block)) {
    *out_remark = ferry_strdup(kernel->fibers_only);
    return NULL;
  }
  FERRY_TRY(ferry_lower_specialise(lowering, kernel, block));
  LLVMValueRef entry = kernel->function;
  if (is_one_thread(block)) {
    *out_remark = ferry_strdup("each block is one thread, whose own loops are vectorised");
    FERRY_TRY(ferry_module_run(lowering->module, lowering->machine, "default<O2>"));
    FERRY_TRY(prepare_for_fibers(lowering));
  } else if (!(entry = vectorise(lowering, entry, block, out_remark))) {
    return NULL;
  }
  LLVMValueRef services = ferry_lower_bind(lowering);
  make_all_local(lowering->module);
  /* For debuggers and profilers. */
  FERRY_AUTO_FREE char *name = ferry_format("%s.lanes", kernel->name);
  ferry_rename(entry, name);
  add_constant(lowering, FERRY_KERNEL_UNIT_SYMBOL,
               record(lowering, FERRY_VALUES(services, entry, add_text(lowering, *out_remark))));
  *out_built = true;
  return NULL;
}
