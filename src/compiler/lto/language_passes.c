/* jobs/tables.h says when each of these tables runs. */
#include "compiler/lto/language.h"

void ferry_language_tell_libc(struct ferry_device_link *link, const char *name, bool value) {
  LLVMValueRef constant = LLVMGetNamedGlobal(link->module, name);
  if (!constant)
    return;
  LLVMSetInitializer(constant, LLVMConstInt(LLVMGlobalGetValueType(constant), value, false));
  LLVMSetGlobalConstant(constant, true);
  LLVMSetLinkage(constant, LLVMInternalLinkage);
  FERRY_AUTO_FREE char *marked = ferry_format("%s" FERRY_LIBRARY_SUFFIX, name);
  ferry_rename(constant, marked);
}

void ferry_language_run(struct ferry_device_link *link, LLVMValueRef function, const char *passes) {
  bool is_unoptimised = ferry_attribute_get(function, LLVMAttributeFunctionIndex, "optnone");
  ferry_attribute_remove(function, "optnone");
  ferry_function_run(function, link->machine, passes);
  if (is_unoptimised)
    ferry_attribute_add(function, LLVMAttributeFunctionIndex, "optnone");
}

const struct ferry_pass ferry_fixes_merged_passes[] = {
    {"lower-thread-locals", .link = ferry_thread_locals_lower},
    {"define-constant-test", .link = ferry_constant_test_define},
    {"require-exceptions", .link = ferry_exceptions_require_helpers},
    {"require-jumps", .link = ferry_jumps_require_helpers},
    {"choose-variadic-layout", .link = ferry_variadic_choose_layout},
    {0},
};

const struct ferry_pass ferry_fixes_symbol_passes[] = {
    {"legalise-symbols", .link = ferry_legalise_names},
    {0},
};

const struct ferry_pass ferry_fixes_legalise_passes[] = {
    {"legalise-builtins", .link = ferry_legalise_calls},
    {"legalise-computed-goto", .link = ferry_legalise_gotos},
    {"lower-constructors", .link = ferry_initialisers_lower},
    {"lower-exceptions", .link = ferry_exceptions_lower},
    {0},
};

const struct ferry_pass ferry_fixes_call_passes[] = {
    {"lower-jumps", .link = ferry_jumps_lower_to_returns},
    {"match-callees", .link = ferry_calls_match},
    {"match-formats", .link = ferry_formats_match},
    {"lay-out-variadic-arguments", .link = ferry_variadic_lay_out},
    {0},
};

const struct ferry_pass ferry_fixes_late_passes[] = {
    {"match-callees-again", .link = ferry_calls_match},
    {0},
};
