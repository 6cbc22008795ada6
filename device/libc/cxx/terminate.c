/* The ways in which the C++ library ends a program. */
#include "libc/cxx/abi.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

NOINLINE void __ferry_uncaught(const char *type_name, const char *what) {
  fprintf(stderr, "terminate called after throwing an instance of '%s'\n%s%s%s", type_name,
          what ? "  what():  " : "", what ? what : "", what ? "\n" : "");
  abort();
}

enum { NAME_BYTES = 96 };

/* Spells out plain class names, and gives any other as it is. */
static const char *demangle(const char *mangled, char name[NAME_BYTES]) {
  if (!strcmp(mangled, "i"))
    return "int";
  if (!strcmp(mangled, "PKc"))
    return "char const*";
  const char *at = mangled + (*mangled == '*');
  bool nested = *at == 'N';
  at += nested;
  size_t used = 0;
  if (at[0] == 'S' && at[1] == 't') {
    used = strlen(strcpy(name, "std"));
    at += 2;
  }
  while (isdigit(*at)) {
    size_t length = 0;
    while (isdigit(*at))
      length = length * 10 + (*at++ - '0');
    if (used + length + 3 > NAME_BYTES)
      return mangled;
    if (used)
      used += strlen(strcpy(name + used, "::"));
    for (; length; length--)
      name[used++] = *at++;
  }
  name[used] = 0;
  return strcmp(at, nested ? "E" : "") ? mangled : name;
}

/* Two destructors come before `what`. */
struct exception {
  const struct {
    void *destructors[2];
    const char *(*what)(const struct exception *);
  } *vtable;
};

NOINLINE void __ferry_uncaught_object(void *object, const struct type_info *type) {
  void *base;
  const char *what = NULL;
  if (__ferry_handler_takes(&exception_type, object, type, &base))
    what = ((const struct exception *)base)->vtable->what(base);
  char name[NAME_BYTES];
  __ferry_uncaught(demangle(type->name, name), what);
}

void __ferry_end_with(const char *message) {
  fprintf(stderr, "%s\n", message);
  abort();
}

ABI(_Noreturn void __cxa_pure_virtual(void)) { __ferry_end_with("pure virtual method called"); }
ABI(_Noreturn void __cxa_deleted_virtual(void)) {
  __ferry_end_with("deleted virtual method called");
}

CXX("_ZSt21__glibcxx_assert_failPKciS0_S0_",
    _Noreturn void library_assertion(const char *file, int line, const char *function,
                                     const char *condition)) {
  __ferry_panic("%s:%d: %s: Assertion '%s' failed.\n", file, line, function, condition);
}
