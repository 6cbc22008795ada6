/* Which symbols stay visible. In a closed world those are the kernels and the variables that the
 * host can name. In an open one they are all that the user's code defines. */
#include "compiler/lto/link.h"

#include <llvm-c/Comdat.h>
#include <string.h>

void ferry_exports_add(struct ferry_device_link *link, const char *name) {
  ferry_table_put(&link->exports, name, strlen(name), link);
}

static bool host_can_name(const struct ferry_device_link *link, LLVMValueRef variable,
                          unsigned offload_kinds) {
  if (offload_kinds == FERRY_OFFLOAD_OPENMP) /* clang makes no entry for a hidden variable */
    return LLVMGetVisibility(variable) != LLVMHiddenVisibility;
  return offload_kinds || !link->whole_program ||
         LLVMGetVisibility(variable) == LLVMProtectedVisibility;
}

static bool is_definition(LLVMValueRef global) {
  return !LLVMIsDeclaration(global) && !ferry_value_is_local(global) &&
         LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

static void export(struct ferry_device_link *link, LLVMValueRef global) {
  ferry_exports_add(link, ferry_name_of(global));
  /* The merge would drop a linkonce definition that no other input uses. */
  if (LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
    LLVMSetLinkage(global, LLVMWeakODRLinkage);
}

void ferry_exports_note(struct ferry_device_link *link, LLVMModuleRef input,
                        unsigned offload_kinds) {
  FERRY_EACH_FUNCTION (function, input) {
    bool is_inline = LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage;
    if (is_definition(function) &&
        (ferry_value_is_kernel(function) || (!link->closed_world && !is_inline)))
      export(link, function);
  }
  FERRY_EACH_VARIABLE (variable, input) {
    /* Reads of shared memory that nothing wrote must survive for the checker to report. */
    if (ferry_value_space(variable) == FERRY_SHARED_SPACE && !LLVMIsDeclaration(variable))
      LLVMSetExternallyInitialized(variable, true);
    if (is_definition(variable) && ferry_value_space(variable) != FERRY_SHARED_SPACE &&
        (!link->closed_world || host_can_name(link, variable, offload_kinds)))
      export(link, variable);
  }
}

/* It stays linkonce while the optimiser runs: its value is then unknown, but it goes if unused. */
static bool is_filled_by_host(LLVMValueRef global) {
  return LLVMIsAGlobalVariable(global) && LLVMIsExternallyInitialized(global) &&
         LLVMGetLinkage(global) == LLVMLinkOnceAnyLinkage &&
         ferry_value_space(global) != FERRY_SHARED_SPACE;
}

/* The checker follows memory by these calls. While linkonce, none is inlined or reshaped. */
static bool is_allocator(LLVMValueRef global) {
  static const char *const names[] = {"malloc",
                                      "calloc",
                                      "realloc",
                                      "aligned_alloc",
                                      "posix_memalign",
                                      "memalign",
                                      "free",
                                      "malloc_usable_size",
                                      "__kmpc_alloc_shared",
                                      "__kmpc_free_shared"};
  for (size_t i = 0; i < FERRY_COUNT(names); i++)
    if (strcmp(ferry_name_of(global), names[i]) == 0)
      return LLVMIsAFunction(global) && ferry_library_owns(global);
  return false;
}

static void make_visible(LLVMValueRef global) {
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMProtectedVisibility);
}

static bool is_weak(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMWeakAnyLinkage || linkage == LLVMWeakODRLinkage ||
         linkage == LLVMCommonLinkage;
}

static void settle(struct ferry_device_link *link, LLVMValueRef global) {
  LLVMSetComdat(global, NULL);
  if (LLVMIsDeclaration(global) || ferry_value_is_local(global) || is_filled_by_host(global))
    return;
  const char *name = ferry_name_of(global);
  bool is_exported = ferry_table_get(&link->exports, name, strlen(name));
  if (is_exported && is_weak(global) && !link->closed_world)
    ferry_table_put(&link->weak_exports, name, strlen(name), link);
  if (is_exported)
    make_visible(global);
  else if (!is_allocator(global) &&
           !(link->closed_world && strcmp(name, FERRY_INDIRECT_LOOKUP) == 0))
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

ferry_status ferry_exports_internalise(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    /* The link makes kernels of its own, for constructors. */
    if (ferry_value_is_kernel(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
      ferry_exports_add(link, ferry_name_of(function));
    settle(link, function);
  }
  FERRY_EACH_VARIABLE (variable, link->module) {
    settle(link, variable);
  }
  return NULL;
}

static void restore_weak(const struct ferry_device_link *link, LLVMValueRef global) {
  const char *name = ferry_name_of(global);
  if (is_definition(global) && ferry_table_get(&link->weak_exports, name, strlen(name)))
    LLVMSetLinkage(global, LLVMWeakODRLinkage);
}

ferry_status ferry_exports_restore_weak(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module)
    restore_weak(link, function);
  FERRY_EACH_VARIABLE (variable, link->module)
    restore_weak(link, variable);
  return NULL;
}

ferry_status ferry_exports_publish(struct ferry_device_link *link) {
  FERRY_EACH_FUNCTION (function, link->module) {
    if (is_allocator(function) && LLVMGetLinkage(function) == LLVMLinkOnceAnyLinkage)
      LLVMSetLinkage(function, LLVMInternalLinkage);
  }
  FERRY_EACH_VARIABLE (variable, link->module) {
    if (!is_filled_by_host(variable))
      continue;
    make_visible(variable);
    /* Each relocatable file that prints or allocates has these. */
    const char *name = ferry_name_of(variable);
    if (!link->closed_world)
      ferry_table_put(&link->weak_exports, name, strlen(name), link);
  }
  return NULL;
}
