/* The exceptions that libstdc++'s headers throw through its library, and the classes of those. A
 * program that names such a class has its own definition (include/stdexcept), which then wins. */
#include "libc/cxx/abi.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Two destructors come before `what`. Nothing deletes a thrown object, so the second is not needed.
 */
struct vtable {
  long offset_to_top;
  const struct type_info *type;
  void (*destroy)(void *), (*destroy_and_delete)(void *);
  const char *(*what)(const void *);
};

/* Only logic_error, runtime_error and their kin really have the text, and free it. */
struct exception {
  const void *methods;
  char *text;
};

static void destroy(void *object) { free(((struct exception *)object)->text); }
static const char *text_of(const void *object) {
  return ((const struct exception *)object)->text ?: "";
}

NOINLINE static _Noreturn void throw_standard(const struct vtable *vtable, const char *text) {
  struct exception *object = __cxa_allocate_exception(sizeof *object);
  *object = (struct exception){&vtable->destroy, text ? strdup(text) : NULL};
  __cxa_throw(object, vtable->type, destroy);
}

struct type_info exception_type = {class_kind + 2, "St9exception"};
/* libstdc++'s handlers name this class, with which glibc cancels a thread. */
struct type_info forced_unwind_type __asm__("_ZTIN10__cxxabiv115__forced_unwindE") = {
    class_kind + 2, "N10__cxxabiv115__forced_unwindE"};

/* `length` is that of the name. None of this is const, for the reason that rtti.c gives. */
#define CLASS(length, name, base, what)                                                            \
  struct one_base_info name##_info __asm__("_ZTISt" #length #name) = {                             \
      {si_class_kind + 2, "St" #length #name}, base};                                              \
  static struct vtable name##_vtable = {0, &name##_info.type, destroy, NULL, what};

/* `helper` is the length of the name of the function that throws. */
#define PLAIN(length, helper, name, base, text)                                                    \
  static const char *name##_what(const void *object) {                                             \
    (void)object;                                                                                  \
    return text;                                                                                   \
  }                                                                                                \
  CLASS(length, name, base, name##_what)                                                           \
  CXX("_ZSt" #helper "__throw_" #name "v", _Noreturn void throw_##name(void)) {                    \
    if (!__ferry_catches)                                                                          \
      __ferry_uncaught("std::" #name, NULL);                                                       \
    throw_standard(&name##_vtable, NULL);                                                          \
  }

#define WITH_TEXT(length, helper, name, base)                                                      \
  CLASS(length, name, base, text_of)                                                               \
  CXX("_ZSt" #helper "__throw_" #name "PKc", _Noreturn void throw_##name(const char *what)) {      \
    if (!__ferry_catches)                                                                          \
      __ferry_uncaught("std::" #name, what);                                                       \
    throw_standard(&name##_vtable, what);                                                          \
  }

PLAIN(9, 17, bad_alloc, &exception_type, "std::bad_alloc")
PLAIN(20, 28, bad_array_new_length, &bad_alloc_info.type, "std::bad_array_new_length")
PLAIN(8, 16, bad_cast, &exception_type, "std::bad_cast")
PLAIN(13, 21, bad_exception, &exception_type, "std::bad_exception")
PLAIN(17, 25, bad_function_call, &exception_type, "bad_function_call")
PLAIN(10, 18, bad_typeid, &exception_type, "std::bad_typeid")
WITH_TEXT(11, 19, logic_error, &exception_type)
WITH_TEXT(12, 20, domain_error, &logic_error_info.type)
WITH_TEXT(16, 24, invalid_argument, &logic_error_info.type)
WITH_TEXT(12, 20, length_error, &logic_error_info.type)
WITH_TEXT(12, 20, out_of_range, &logic_error_info.type)
WITH_TEXT(13, 21, runtime_error, &exception_type)
WITH_TEXT(14, 22, overflow_error, &runtime_error_info.type)
WITH_TEXT(11, 19, range_error, &runtime_error_info.type)
WITH_TEXT(15, 23, underflow_error, &runtime_error_info.type)

ABI(_Noreturn void __cxa_bad_cast(void)) { throw_bad_cast(); }
ABI(_Noreturn void __cxa_bad_typeid(void)) { throw_bad_typeid(); }
ABI(_Noreturn void __cxa_throw_bad_array_new_length(void)) { throw_bad_array_new_length(); }

/* For code before C++11. Later code has its own (include/bits/ios_base.h). */
CXX("_ZSt19__throw_ios_failurePKc", _Noreturn void throw_ios_failure(const char *what)) {
  __ferry_uncaught("std::ios_failure", what);
}

CXX("_ZSt24__throw_out_of_range_fmtPKcz", _Noreturn void throw_formatted(const char *format, ...)) {
  va_list arguments;
  va_start(arguments, format);
  if (__ferry_catches) {
    char text[256];
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    throw_out_of_range(text);
  }
  /* The host formats the message, which saves the program a copy of snprintf. */
  fprintf(stderr, "%s",
          "terminate called after throwing an instance of 'std::out_of_range'\n  what():  ");
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  __ferry_end_with("");
}
