/* Turns a neutral module into one of the two kinds of unit in abi/lowered.h. */
#include "compiler/jobs/lower.h"

#include <stdlib.h>
#include <string.h>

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

static ferry_value_list exports, symbols;

ferry_status ferry_binary_list_symbols(struct ferry_lowering *lowering) {
  for (size_t i = 0; i < lowering->symbols.count; i++) {
    LLVMValueRef global = ferry_find_global(lowering->module, lowering->symbols.items[i]);
    FERRY_PUSH(&symbols, global);
    if (LLVMIsAGlobalVariable(global) && !ferry_value_is_local(global))
      FERRY_PUSH(&exports, describe_variable(lowering, global));
  }
  return NULL;
}

ferry_status ferry_binary_describe_module(struct ferry_lowering *lowering) {
  ferry_value_list kernels = {0};
  make_all_local(lowering->module);
  for (size_t i = 0; i < lowering->kernels.count; i++)
    FERRY_PUSH(&kernels, describe_kernel(lowering, &lowering->kernels.items[i]));
  LLVMValueRef fields[] = {lowering->services,
                           add_table(lowering, kernels),
                           add_table(lowering, exports),
                           add_table(lowering, symbols),
                           lowering->checked ?: LLVMConstNull(lowering->pointer),
                           number(lowering, kernels.count),
                           number(lowering, exports.count),
                           number(lowering, lowering->warp_size)};
  add_constant(lowering, FERRY_MODULE_UNIT_SYMBOL, record(lowering, fields, FERRY_COUNT(fields)));
  return NULL;
}

ferry_status ferry_binary_describe_lanes(struct ferry_lowering *lowering) {
  if (!lowering->entry)
    return NULL;
  make_all_local(lowering->module);
  /* For debuggers and profilers. */
  FERRY_AUTO_FREE char *name = ferry_format("%s.lanes", lowering->kernel->name);
  ferry_rename(lowering->entry, name);
  add_constant(lowering, FERRY_KERNEL_UNIT_SYMBOL,
               record(lowering, FERRY_VALUES(lowering->services, lowering->entry,
                                             add_text(lowering, lowering->remark))));
  return NULL;
}
