/* The state of a device link, and how LLVM's diagnostics reach it. */
#include "abi/openmp.h"
#include "compiler/lto/link.h"

#include <llvm-c/Support.h>
#include <string.h>

void ferry_link_error(struct ferry_device_link *link, LLVMValueRef where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  FERRY_AUTO_FREE char *text = ferry_vformat(format, arguments);
  va_end(arguments);
  FERRY_AUTO_FREE char *location = ferry_value_location(where);
  ferry_buffer_printf(&link->errors, "%s%s%s\n", location, *location ? ": " : "", text);
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
  struct ferry_device_link *link = context;
  LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(diagnostic);
  if (severity != LLVMDSError && severity != LLVMDSWarning)
    return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  int length = (int)strlen(text);
  while (length && text[length - 1] == '\n')
    length--;
  /* AMD's code generator says this only of a function that no kernel can reach. */
  bool harmless = strstr(text, "local memory global used by non-kernel function");
  /* `#pragma unroll` is a hint, which libraries such as CUB put on loops of any length. */
  harmless |= strstr(text, "loop not unrolled") != NULL;
  if (severity == LLVMDSError)
    ferry_buffer_printf(&link->errors, "%.*s\n", length, text);
  else if (!harmless)
    ferry_warn("%.*s", length, text);
  LLVMDisposeMessage(text);
}

void ferry_link_configure_llvm(const struct ferry_strings *user_options) {
  static struct ferry_strings options;
  /* That upgrade verifies each input; the merged module is verified once instead. */
  FERRY_STRINGS_ADD(&options, "ferry link -mllvm", "-disable-auto-upgrade-debug-info");
  /* There is no library to call for conversions of __int128. */
  ferry_strings_add(&options, "-expand-fp-convert-bits=64");
  ferry_strings_add(&options, FERRY_OMP_SHARED_LIMIT);
  ferry_strings_extend(&options, user_options);
  LLVMParseCommandLineOptions((int)options.count, (const char *const *)options.items, "");
}

void ferry_link_open(struct ferry_device_link *link, LLVMContextRef context) {
  link->context = context;
  link->builder = LLVMCreateBuilderInContext(context);
  /* Only LLVM's own handler can filter remarks by pass. */
  if (!link->remarks)
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, link);
}

struct ferry_pipeline ferry_link_pipeline(struct ferry_device_link *link) {
  unsigned conditions = link->arch.vendor == FERRY_AMD ? FERRY_FOR_AMD : FERRY_FOR_NVIDIA;
  if (link->level != '0')
    conditions |= FERRY_IF_OPTIMISING;
  if (link->closed_world)
    conditions |= FERRY_IF_CLOSED_WORLD;
  return (struct ferry_pipeline){.module = &link->module,
                                 .machine = &link->machine,
                                 .link = link,
                                 .conditions = conditions,
                                 .errors = &link->errors};
}
