/* Where printf's format is a constant, each integer argument gets the width and the sign that its
 * conversion reads. So printf("%d", sizeof x) works even if variadic.c must keep arguments packed.
 */
#include "compiler/lto/language.h"

#include <stdlib.h>
#include <string.h>

/* The format is the last fixed parameter of each. */
static const char *const printers[] = {"printf",   "fprintf", "sprintf",
                                       "snprintf", "dprintf", "asprintf"};

/* Null unless `pointer` is the start of a constant string. */
static const char *constant_text(LLVMValueRef pointer) {
  if (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast)
    pointer = LLVMGetOperand(pointer, 0);
  if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer) ||
      LLVMIsDeclaration(pointer))
    return NULL;
  LLVMValueRef value = LLVMGetInitializer(pointer);
  if (!LLVMIsAConstantDataArray(value) || !LLVMIsConstantString(value))
    return NULL;
  size_t length;
  const char *text = LLVMGetAsString(value, &length);
  return memchr(text, 0, length) ? text : NULL;
}

static void resize(struct ferry_device_link *link, LLVMValueRef call, unsigned index, unsigned bits,
                   bool is_signed) {
  if (index >= LLVMGetNumArgOperands(call))
    return;
  LLVMValueRef argument = LLVMGetOperand(call, index);
  if (LLVMGetTypeKind(LLVMTypeOf(argument)) != LLVMIntegerTypeKind)
    return;
  ferry_builder_place(link->builder, call);
  LLVMTypeRef type = LLVMIntTypeInContext(link->context, bits);
  if (type == LLVMTypeOf(argument))
    return;
  LLVMSetOperand(call, index, LLVMBuildIntCast2(link->builder, argument, type, is_signed, ""));
  ferry_attribute_remove_at(call, index + 1, "range");
}

static void match_format(struct ferry_device_link *link, LLVMValueRef call, unsigned index) {
  const char *at = constant_text(LLVMGetOperand(call, index++));
  while (at && (at = strchr(at, '%'))) {
    bool is_long = false;
    for (at++; *at && strchr("-+ #'.*0123456789hlqjztL", *at); at++) {
      is_long |= strchr("lqjztL", *at) != NULL;
      if (*at == '*')
        resize(link, call, index++, 32, true);
    }
    char conversion = *at;
    if (conversion == 'm')
      ferry_link_error(link, call,
                       "printf's %%m is not supported on the device; print "
                       "strerror(errno) with %%s");
    if (!conversion || !strchr("diouxXbBcpsnaAeEfFgG%", conversion))
      return; /* numbered arguments, or something unknown */
    at++;
    if (strchr("diouxXbBcp", conversion))
      resize(link, call, index, conversion == 'p' || (is_long && conversion != 'c') ? 64 : 32,
             conversion == 'd' || conversion == 'i');
    index += conversion != '%';
  }
}

ferry_status ferry_formats_match(struct ferry_device_link *link) {
  for (size_t i = 0; i < FERRY_COUNT(printers); i++) {
    LLVMValueRef printer = LLVMGetNamedFunction(link->module, printers[i]);
    if (!printer || !ferry_library_owns(printer))
      continue;
    ferry_value_list calls = ferry_calls_of(printer);
    for (size_t j = 0; j < calls.count; j++)
      match_format(link, calls.items[j], LLVMCountParams(printer) - 1);
    free((void *)calls.items);
  }
  return NULL;
}
