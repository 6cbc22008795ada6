/* Finishes the device half of one CUDA or HIP file, as clang left it, before any optimisation.
 *
 *   ferry-compiler cuda BITCODE [--unit=ID] [--expand-ptx] [--no-host]
 *
 * Clang always compiles as for -fgpu-rdc, so that one link can merge all files. With --unit, what
 * the file defines is made private to it. With --no-host, a program will load the code as a module,
 * and no host half will register it. */
#include "abi/cuda.h"
#include "compiler/commands.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/managed.h"
#include "compiler/ir/module.h"
#include "compiler/ir/values.h"
#include "compiler/ptx/ptx.h"
#include "support/alloc.h"
#include "support/file.h"
#include "support/options.h"
#include "support/text.h"

#include <llvm-c/Comdat.h>
#include <string.h>

/* The runtime takes a managed variable's first value from the host, and the other two only serve
 * the linkers of ROCm. */
static bool is_needless(LLVMValueRef variable) {
  const char *name = ferry_name_of(variable);
  return ferry_has_suffix(name, ".managed") || ferry_after_prefix(name, "__hip_cuid_") ||
         ferry_after_prefix(name, "__clang_gpu_used_external");
}

static void keep_only_needed(LLVMModuleRef module, LLVMValueRef list) {
  LLVMValueRef old = LLVMGetInitializer(list);
  FERRY_LIST(LLVMValueRef) kept = {0};
  for (int i = 0; i < LLVMGetNumOperands(old); i++) {
    LLVMValueRef item = LLVMGetOperand(old, i);
    if (!is_needless(LLVMIsAConstantExpr(item) ? LLVMGetOperand(item, 0) : item))
      FERRY_PUSH(&kept, item);
  }
  LLVMValueRef items = LLVMConstArray2(LLVMGetElementType(LLVMTypeOf(old)), kept.items, kept.count);
  LLVMDeleteGlobal(list);
  if (kept.count) {
    list = LLVMAddGlobal(module, LLVMTypeOf(items), "llvm.compiler.used");
    LLVMSetInitializer(list, items);
    LLVMSetLinkage(list, LLVMAppendingLinkage);
    LLVMSetSection(list, "llvm.metadata");
  }
  free(kept.items);
}

/* Clang makes a __managed__ variable a pointer, which the host's half is to set, and puts the first
 * value in NAME.managed. With no host half, that value becomes the variable itself. */
static void keep_managed_in_module(LLVMModuleRef module) {
  ferry_value_list values = {0};
  FERRY_EACH_VARIABLE (variable, module)
    if (ferry_has_suffix(ferry_name_of(variable), ".managed"))
      FERRY_PUSH(&values, variable);
  for (size_t i = 0; i < values.count; i++) {
    LLVMValueRef value = values.items[i];
    FERRY_AUTO_FREE char *name = ferry_strdup(ferry_name_of(value));
    *strrchr(name, '.') = '\0';
    LLVMValueRef pointer = LLVMGetNamedGlobal(module, name);
    LLVMSetInitializer(pointer, LLVMConstPointerCast(value, LLVMGlobalGetValueType(pointer)));
    LLVMSetGlobalConstant(pointer, true);
    LLVMSetExternallyInitialized(pointer, false);
    /* The pointer is now the needless one. */
    FERRY_AUTO_FREE char *pointers_name = ferry_format("%s.address.managed", name);
    ferry_rename(pointer, pointers_name);
    ferry_rename(value, name);
    ferry_mark_managed(value);
  }
  free((void *)values.items);
}

static void drop_needless(LLVMModuleRef module) {
  LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.compiler.used");
  if (list)
    keep_only_needed(module, list);
  FERRY_EACH_VARIABLE (variable, module)
    if (is_needless(variable))
      LLVMSetLinkage(variable, LLVMInternalLinkage);
}

/* Clang 22 renames a static variable on finding that the host uses it, and leaves the kernels that
 * it has already emitted with a declaration of the old name. */
static void join_renamed_statics(LLVMModuleRef module) {
  FERRY_EACH_VARIABLE (variable, module) {
    const char *name = ferry_name_of(variable), *suffix = strstr(name, ".static.");
    if (!suffix || is_needless(variable))
      continue;
    LLVMValueRef old = LLVMGetNamedGlobalWithLength(module, name, suffix - name);
    if (old)
      LLVMReplaceAllUsesWith(old, LLVMConstPointerCast(variable, LLVMTypeOf(old)));
  }
}

static void rename_for_host(LLVMValueRef global, const char *unit) {
  struct ferry_buffer name = {0};
  ferry_cuda_device_name(ferry_name_of(global), unit, &name);
  ferry_rename(global, name.data);
  if (LLVMGetComdat(global))
    LLVMSetComdat(global, LLVMGetOrInsertComdat(LLVMGetGlobalParent(global), name.data));
  ferry_buffer_free(&name);
}

static bool is_strong(LLVMValueRef global) {
  return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
}

static void settle_variables(LLVMModuleRef module, const char *unit) {
  FERRY_EACH_VARIABLE (variable, module) {
    const char *name = ferry_name_of(variable);
    if (is_needless(variable))
      continue;
    if (strstr(name, ".static.")) {
      rename_for_host(variable, NULL);
    } else if (unit && is_strong(variable) && LLVMIsExternallyInitialized(variable)) {
      rename_for_host(variable, unit);
    } else if (unit && is_strong(variable)) {
      LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
  }
}

static void settle_functions(LLVMModuleRef module, bool private) {
  FERRY_EACH_FUNCTION (function, module) {
    if (ferry_value_is_kernel(function))
      rename_for_host(function, NULL);
    else if (private && is_strong(function))
      LLVMSetLinkage(function, LLVMInternalLinkage);
  }
}

/* In CUDA and HIP, clock() counts cycles. */
static void define_clock(LLVMModuleRef module) {
  LLVMValueRef clock = LLVMGetNamedFunction(module, "clock");
  if (!clock || !LLVMIsDeclaration(clock))
    return;
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, clock, ""));
  LLVMBuildRet(builder,
               ferry_build_intrinsic(builder, "llvm.readcyclecounter", NULL, NULL, NULL, 0));
  LLVMDisposeBuilder(builder);
  LLVMSetLinkage(clock, LLVMInternalLinkage);
  LLVMGlobalClearMetadata(clock);
}

/* The process ends with the job, so nothing is freed. */
static ferry_status finish(int argc, char **argv) {
  const char *unit = NULL;
  bool expands_ptx = false, has_no_host = false;
  const struct ferry_option options[] = {{"--unit", .value = &unit},
                                         {"--expand-ptx", .flag = &expands_ptx},
                                         {"--no-host", .flag = &has_no_host},
                                         {0}};
  static struct ferry_strings files;
  FERRY_TRY(ferry_options_parse(options, argc, argv, &files));
  if (files.count != 1)
    return ferry_fail(FERRY_INVALID, "ferry-compiler cuda is run by the driver");
  const char *path = files.items[0];
  struct ferry_bytes input;
  LLVMModuleRef module;
  FERRY_TRY(ferry_file_map(path, &input));
  FERRY_TRY(ferry_module_parse(LLVMContextCreate(), input, path, false, &module));
  struct ferry_buffer output = {0};
  if (has_no_host)
    keep_managed_in_module(module);
  drop_needless(module);
  join_renamed_statics(module);
  settle_variables(module, unit);
  settle_functions(module, unit);
  define_clock(module);
  FERRY_TRY(ferry_module_run(module, NULL, "always-inline,globaldce"));
  if (expands_ptx)
    FERRY_TRY(ferry_ptx_expand_for_amd(module));
  ferry_module_write(module, &output);
  return ferry_file_write(path, output.data, output.size, 0600);
}

int ferry_compiler_cuda(int argc, char **argv) { return ferry_status_report(finish(argc, argv)); }
