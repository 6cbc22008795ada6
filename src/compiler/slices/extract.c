/* LLVM's linker reads a lazy module's internal function only when something needs it. So a slice is
 * what comes of linking the image, with all but the roots made internal, into an empty module. */
#include "abi/openmp.h"
#include "compiler/simt/lowering.h"
#include "compiler/slices/slices.h"

#include <llvm-c/Comdat.h>

bool ferry_slice_keeps_value(LLVMValueRef variable) {
  return LLVMIsGlobalConstant(variable) && !LLVMIsExternallyInitialized(variable);
}

LLVMValueRef ferry_slice_environment(LLVMValueRef kernel) {
  FERRY_AUTO_FREE char *name =
      ferry_format("%s" FERRY_OMP_ENVIRONMENT_SUFFIX, ferry_name_of(kernel));
  return LLVMGetNamedGlobal(LLVMGetGlobalParent(kernel), name);
}

void ferry_slice_internalise(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module) {
    LLVMSetComdat(variable, NULL);
    if (ferry_after_prefix(ferry_name_of(variable), "llvm."))
      LLVMDeleteGlobal(variable);
  }
  ferry_resolve_aliases(module);
  FERRY_EACH_FUNCTION (function, module) {
    LLVMSetComdat(function, NULL);
    if (!LLVMIsDeclaration(function))
      LLVMSetLinkage(function,
                     ferry_value_is_kernel(function) ? LLVMExternalLinkage : LLVMInternalLinkage);
  }
}

static void make_internal(LLVMValueRef global) {
  if (!LLVMIsDeclaration(global) && !ferry_value_is_local(global))
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static void make_root(LLVMValueRef global) {
  if (global && !LLVMIsDeclaration(global))
    LLVMSetLinkage(global, LLVMExternalLinkage);
}

static bool is_unique_variable(const struct ferry_outline_symbol *symbol) {
  return symbol->role == FERRY_ROLE_VARIABLE || ferry_outline_host_names(symbol);
}

/* The optimiser may rely on the value only of a constant that the host cannot write. */
static void prepare_variable(LLVMValueRef variable, const struct ferry_outline_symbol *symbol,
                             bool core) {
  bool host_can_write = ferry_outline_host_names(symbol);
  if (core) {
    if (host_can_write)
      LLVMSetGlobalConstant(variable, false);
    return;
  }
  bool keeps_value = ferry_slice_keeps_value(variable);
  if (!keeps_value)
    LLVMSetInitializer(variable, LLVMConstNull(LLVMGlobalGetValueType(variable)));
  if (!keeps_value || host_can_write)
    LLVMSetExternallyInitialized(variable, true);
}

/* The list keeps the targets in the slice, and shows the call graph that their address is taken. */
static void list_targets(LLVMModuleRef image, const struct ferry_outline *outline) {
  ferry_value_list targets = {0};
  for (size_t i = 0; i < outline->symbols.count; i++) {
    const struct ferry_outline_symbol *symbol = &outline->symbols.items[i];
    if (symbol->role == FERRY_ROLE_TARGET)
      FERRY_PUSH(&targets, LLVMGetNamedFunction(image, symbol->name));
  }
  LLVMValueRef value =
      LLVMConstStructInContext(LLVMGetModuleContext(image), targets.items, targets.count, false);
  LLVMSetInitializer(LLVMAddGlobal(image, LLVMTypeOf(value), FERRY_TARGET_LIST), value);
  free((void *)targets.items);
}

static ferry_status choose_roots(LLVMModuleRef image, const struct ferry_outline *outline,
                                 bool core, const struct ferry_strings *kernels) {
  for (size_t i = 0; i < outline->symbols.count; i++) {
    const struct ferry_outline_symbol *symbol = &outline->symbols.items[i];
    LLVMValueRef global = ferry_find_global(image, symbol->name);
    if (!global || (is_unique_variable(symbol) && !LLVMIsAGlobalVariable(global)))
      return ferry_fail(FERRY_MALFORMED, "damaged bitcode: it lacks %s", symbol->name);
    if (is_unique_variable(symbol))
      prepare_variable(global, symbol, core);
    if (core && symbol->role != FERRY_ROLE_SHARED)
      make_root(global);
  }
  bool needs_targets = core;
  for (size_t i = 0; i < kernels->count; i++) {
    const struct ferry_outline_kernel *outlined = ferry_outline_kernel(outline, kernels->items[i]);
    LLVMValueRef kernel = LLVMGetNamedFunction(image, kernels->items[i]);
    if (!outlined || !kernel)
      return ferry_fail(FERRY_NOT_FOUND, "there is no kernel %s", kernels->items[i]);
    make_root(kernel);
    make_root(ferry_slice_environment(kernel));
    needs_targets |= outlined->facts.calls_indirectly;
  }
  if (needs_targets)
    list_targets(image, outline);
  return NULL;
}

ferry_status ferry_slice_extract(struct ferry_bytes bitcode, const struct ferry_outline *outline,
                                 bool core, const struct ferry_strings *kernels,
                                 LLVMModuleRef *out_slice) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef image;
  FERRY_TRY(ferry_module_parse(context, bitcode, "the image", true, &image));
  ferry_slice_internalise(image);
  FERRY_EACH_FUNCTION (function, image)
    make_internal(function);
  FERRY_EACH_VARIABLE (variable, image)
    make_internal(variable);
  FERRY_TRY(choose_roots(image, outline, core, kernels));

  *out_slice = LLVMModuleCreateWithNameInContext("slice", context);
  FERRY_TRY(ferry_module_link(*out_slice, image));
  /* No pass may take what other binaries use too for something that only it can see. */
  for (size_t i = 0; i < outline->symbols.count; i++)
    if (outline->symbols.items[i].role != FERRY_ROLE_SHARED)
      make_root(ferry_find_global(*out_slice, outline->symbols.items[i].name));
  return NULL;
}
