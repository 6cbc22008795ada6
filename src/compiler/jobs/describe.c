/* Adds the struct ferry_binary of abi/binary.h, by which the back end finds all else. */
#include "abi/binary.h"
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
                                    const struct ferry_kernel_plan *kernel, LLVMValueRef entry) {
  const struct ferry_outline_kernel *outlined =
      lowering->outline ? ferry_outline_kernel(lowering->outline, kernel->name) : NULL;
  return record(
      lowering,
      FERRY_VALUES(add_text(lowering, kernel->name), entry, add_text(lowering, kernel->refusal),
                   add_text(lowering, lowering->remark), add_text(lowering, kernel->pure_addresses),
                   number(lowering, kernel->dynamic_offset), number(lowering, kernel->flags),
                   number(lowering, outlined ? outlined->facts.lines_key.low : 0)));
}

static ferry_value_list describe_kernels(const struct ferry_lowering *lowering) {
  ferry_value_list kernels = {0};
  if (lowering->entry) {
    /* For debuggers and profilers. */
    FERRY_AUTO_FREE char *name = ferry_format("%s.lanes", lowering->kernel->name);
    ferry_rename(lowering->entry, name);
    FERRY_PUSH(&kernels, describe_kernel(lowering, lowering->kernel, lowering->entry));
    return kernels;
  }
  for (size_t i = 0; i < lowering->kernels.count; i++) {
    const struct ferry_kernel_plan *kernel = &lowering->kernels.items[i];
    FERRY_PUSH(&kernels, describe_kernel(lowering, kernel, kernel->function));
  }
  return kernels;
}

static ferry_status describe_exports(const struct ferry_lowering *lowering,
                                     ferry_value_list *out_exports) {
  for (size_t i = 0; lowering->holds_core && i < lowering->outline->symbols.count; i++) {
    const struct ferry_outline_symbol *symbol = &lowering->outline->symbols.items[i];
    if (symbol->role == FERRY_ROLE_SHARED)
      continue;
    FERRY_AUTO_FREE char *renamed = ferry_format("%s" FERRY_DEVICE_SUFFIX, symbol->name);
    LLVMValueRef global = ferry_find_global(lowering->module, renamed)
                              ?: ferry_find_global(lowering->module, symbol->name);
    if (!global)
      return ferry_fail(FERRY_COMPILE, "a pass has renamed or deleted %s, which kernels may need",
                        symbol->name);
    uint64_t size = 0;
    if (LLVMIsAGlobalVariable(global))
      size = LLVMABISizeOfType(lowering->gpu_layout, LLVMGlobalGetValueType(global));
    FERRY_PUSH(out_exports, record(lowering, FERRY_VALUES(add_text(lowering, symbol->name), global,
                                                          number(lowering, size))));
  }
  return NULL;
}

static void make_local(LLVMValueRef global) {
  if (!LLVMIsDeclaration(global) && !ferry_value_is_local(global) &&
      LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage)
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

ferry_status ferry_binary_describe(struct ferry_lowering *lowering) {
  FERRY_EACH_FUNCTION (function, lowering->module)
    make_local(function);
  FERRY_EACH_VARIABLE (variable, lowering->module)
    make_local(variable);
  ferry_value_list exports = {0}, imports = {0};
  ferry_status status = describe_exports(lowering, &exports);
  ferry_value_list kernels = describe_kernels(lowering);
  for (size_t i = 0; i < lowering->symbols.count; i++) {
    LLVMValueRef global = ferry_find_global(lowering->module, lowering->symbols.items[i]);
    FERRY_PUSH(&imports, add_text(lowering, ferry_lower_core_symbol(lowering, global)->name));
  }
  LLVMValueRef fields[] = {lowering->services,
                           lowering->checked ?: LLVMConstNull(lowering->pointer),
                           add_table(lowering, kernels),
                           add_table(lowering, exports),
                           add_table(lowering, imports),
                           number(lowering, kernels.count),
                           number(lowering, exports.count),
                           number(lowering, imports.count)};
  add_constant(lowering, FERRY_BINARY_SYMBOL, record(lowering, fields, FERRY_COUNT(fields)));
  return status;
}
