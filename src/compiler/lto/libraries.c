/* LLVM's linker takes a `linkonce` definition only if it is needed and not already defined, and
 * reads a lazy module's function only when it takes it. So a library whose symbols are all made
 * linkonce acts as an archive with one member for each symbol. */
#include "compiler/lto/link.h"

#include "image/bitcode.h"
#include "support/file.h"
#include "support/layout.h"

#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

static LLVMTypeRef procedure_type(const struct ferry_device_link *link) {
  return LLVMFunctionType(LLVMVoidTypeInContext(link->context), NULL, 0, false);
}

static LLVMValueRef find_symbol(LLVMModuleRef module, const char *name, size_t length) {
  LLVMValueRef symbol = LLVMGetNamedFunctionWithLength(module, name, length);
  if (!symbol)
    symbol = LLVMGetNamedGlobalWithLength(module, name, length);
  return symbol ?: LLVMGetNamedGlobalAlias(module, name, length);
}

void ferry_library_require(struct ferry_device_link *link, const char *name) {
  ferry_exports_add(link, name);
  if (!find_symbol(link->module, name, strlen(name)))
    LLVMAddFunction(link->module, name, procedure_type(link));
}

ferry_status ferry_library_require_entry_points(struct ferry_device_link *link) {
  static const char *const program_kernels[] = {"_begin", "_start", "_end"};
  for (size_t i = 0; link->whole_program && i < FERRY_COUNT(program_kernels); i++)
    ferry_library_require(link, program_kernels[i]);
  for (size_t i = 0; i < link->native_needs.count; i++)
    ferry_library_require(link, link->native_needs.items[i]);
  return NULL;
}

static ferry_status is_needed(const struct ferry_device_link *link, struct ferry_bytes library,
                              bool *out_needed) {
  struct ferry_triple triple;
  struct ferry_symbols symbols = {0};
  ferry_status status = ferry_bitcode_scan(library, &triple, &symbols);
  *out_needed = false;
  for (size_t i = 0; i < symbols.count && !*out_needed; i++) {
    const struct ferry_symbol *symbol = &symbols.items[i];
    LLVMValueRef use =
        symbol->binding < FERRY_BIND_WEAK
            ? NULL
            : find_symbol(link->module, (const char *)symbol->name.data, symbol->name.size);
    *out_needed = use && !ferry_strings_has(&link->native_definitions, ferry_name_of(use)) &&
                  (LLVMIsDeclaration(use) || LLVMGetLinkage(use) == LLVMAvailableExternallyLinkage);
  }
  free(symbols.items);
  return status;
}

static void offer(LLVMValueRef global) {
  if (!LLVMIsDeclaration(global) && !ferry_value_is_local(global))
    LLVMSetLinkage(global, LLVMLinkOnceAnyLinkage);
}

static void offer_all(LLVMModuleRef library) {
  static const char *const keep_lists[] = {"llvm.used", "llvm.compiler.used"};
  for (size_t i = 0; i < FERRY_COUNT(keep_lists); i++)
    if (LLVMGetNamedGlobal(library, keep_lists[i]))
      LLVMDeleteGlobal(LLVMGetNamedGlobal(library, keep_lists[i]));
  FERRY_EACH_FUNCTION (function, library) {
    offer(function);
  }
  FERRY_EACH_VARIABLE (variable, library) {
    offer(variable);
    /* A protected variable is one that the host fills. */
    if (!LLVMIsDeclaration(variable) && LLVMGetVisibility(variable) == LLVMProtectedVisibility) {
      LLVMSetExternallyInitialized(variable, true);
      LLVMSetGlobalConstant(variable, false);
    }
  }
  for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(library); alias;
       alias = LLVMGetNextGlobalAlias(alias))
    offer(alias);
}

static void adopt(LLVMValueRef function) {
  /* With this attribute, it could be inlined only into code built with -fno-builtin. */
  LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, "no-builtins",
                                   strlen("no-builtins"));
  ferry_attribute_set_text(function, FERRY_LIBRARY_ATTRIBUTE, "");
}

/* A suffix is the one mark that outlives the splitting of a variable by the optimiser. */
static void adopt_variable(struct ferry_device_link *link, LLVMValueRef variable) {
  const char *name = ferry_name_of(variable);
  if (LLVMIsDeclaration(variable) || LLVMIsExternallyInitialized(variable) || !*name ||
      ferry_after_prefix(name, "llvm.") || ferry_table_get(&link->exports, name, strlen(name)))
    return;
  FERRY_AUTO_FREE char *marked = ferry_format("%s" FERRY_LIBRARY_SUFFIX, name);
  ferry_rename(variable, marked);
}

ferry_status ferry_library_link(struct ferry_device_link *link, const char *name) {
  FERRY_AUTO_FREE char *relative =
      ferry_format("lib/ferry/%s/%s.bc", ferry_vendor_target(link->arch.vendor), name);
  FERRY_AUTO_FREE char *path = ferry_layout_path(relative);
  struct ferry_bytes bytes;
  bool needed;
  FERRY_TRY(ferry_status_note(ferry_file_map(path, &bytes), "ferry's installation is incomplete"));
  FERRY_TRY(ferry_status_note(is_needed(link, bytes, &needed), "%s", path));
  if (!needed)
    return NULL;

  LLVMModuleRef library;
  FERRY_TRY(ferry_module_parse(link->context, bytes, name, true, &library));
  LLVMSetTarget(library, LLVMGetTarget(link->module));
  offer_all(library);
  /* The linker appends what it brings. */
  LLVMValueRef mark = LLVMAddFunction(link->module, "", procedure_type(link));
  LLVMValueRef variable_mark =
      LLVMAddGlobal(link->module, LLVMInt8TypeInContext(link->context), "");
  if (LLVMLinkModules2(link->module, library))
    return ferry_fail(FERRY_COMPILE, "%scannot link %s", ferry_buffer_text(&link->errors), path);
  for (LLVMValueRef function = mark; (function = LLVMGetNextFunction(function));)
    if (!LLVMIsDeclaration(function))
      adopt(function);
  for (LLVMValueRef variable = variable_mark; (variable = LLVMGetNextGlobal(variable));)
    adopt_variable(link, variable);
  LLVMDeleteFunction(mark);
  LLVMDeleteGlobal(variable_mark);
  return NULL;
}

bool ferry_library_owns(LLVMValueRef function) {
  return ferry_attribute_text(function, FERRY_LIBRARY_ATTRIBUTE) != NULL;
}
