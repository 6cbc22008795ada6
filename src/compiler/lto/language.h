/* The link's passes for ordinary C and C++ that the GPU code generators do not take.
 * language_passes.c has their order. */
#pragma once

#include "compiler/lto/link.h"

/* language_passes.c: defines a `const bool` that the device's libc declares, if it uses it. */
void ferry_language_tell_libc(struct ferry_device_link *link, const char *name, bool value);
/* Runs function passes, also on a function that is marked not to be optimised. */
void ferry_language_run(struct ferry_device_link *link, LLVMValueRef function, const char *passes);

/* calls.c */
void ferry_call_copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index);
ferry_status ferry_calls_match(struct ferry_device_link *link);

/* constant_test.c */
ferry_status ferry_constant_test_define(struct ferry_device_link *link);

/* exceptions.c: the first asks libc for what the second calls. */
ferry_status ferry_exceptions_require_helpers(struct ferry_device_link *link);
ferry_status ferry_exceptions_lower(struct ferry_device_link *link);

/* formats.c */
ferry_status ferry_formats_match(struct ferry_device_link *link);

/* initialisers.c: completes at start-up the initialisers that PTX cannot express, and lowers the
 * lists of constructors. */
ferry_status ferry_initialisers_lower(struct ferry_device_link *link);

/* jumps.c: setjmp and longjmp. The first asks libc for what the second calls. */
ferry_status ferry_jumps_require_helpers(struct ferry_device_link *link);
ferry_status ferry_jumps_lower_to_returns(struct ferry_device_link *link);

/* legalise.c */
ferry_status ferry_legalise_names(struct ferry_device_link *link);
ferry_status ferry_legalise_gotos(struct ferry_device_link *link);
ferry_status ferry_legalise_calls(struct ferry_device_link *link);

/* thread_locals.c */
ferry_status ferry_thread_locals_lower(struct ferry_device_link *link);

/* variadic.c: the first must run before the libraries join. */
ferry_status ferry_variadic_choose_layout(struct ferry_device_link *link);
ferry_status ferry_variadic_lay_out(struct ferry_device_link *link);
