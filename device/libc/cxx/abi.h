/* The C++ run-time library is written in C, under the names of the Itanium C++ ABI. */
#pragma once

#include "libc/internal.h"

/* Defines a function that has the symbol `mangled`. */
#define CXX(mangled, ...)                                                                          \
  __VA_ARGS__ __asm__(mangled);                                                                    \
  __VA_ARGS__

/* The start of every std::type_info. */
struct type_info {
  const void *const *vtable;
  const char *name;
};

/* The vtables that tell the kinds of std::type_info apart. A description points two entries in. */
extern const void *class_kind[3] __asm__("_ZTVN10__cxxabiv117__class_type_infoE");
extern const void *si_class_kind[3] __asm__("_ZTVN10__cxxabiv120__si_class_type_infoE");

struct one_base_info {
  struct type_info type;
  const struct type_info *base;
};

/* rtti.c: whether a handler for `wanted` takes the thrown `object`. If so, it sets `out_value` to
 * what the handler gets: the address of the base, or the converted pointer. */
bool __ferry_handler_takes(const struct type_info *wanted, void *object,
                           const struct type_info *type, void **out_value);

/* exceptions.c */
/* Whether the program has a handler of its own. The link defines it (compiler/lto/exceptions.c). */
extern const bool __ferry_catches;
void *__cxa_allocate_exception(size_t size);
_Noreturn void __cxa_throw(void *object, const struct type_info *type, void (*destroy)(void *));

/* terminate.c: these say that an exception was not caught, and abort. `what` may be null. */
_Noreturn void __ferry_uncaught(const char *type_name, const char *what);
_Noreturn void __ferry_uncaught_object(void *object, const struct type_info *type);
_Noreturn void __ferry_end_with(const char *message);

/* standard_exceptions.c */
extern struct type_info exception_type __asm__("_ZTISt9exception");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
