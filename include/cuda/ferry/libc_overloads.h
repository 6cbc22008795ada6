/* The device's side of <ctype.h>, <stdio.h>, <stdlib.h>, <string.h> and <time.h>. Each function is
 * a __device__ overload of the host's and has the same symbol. The host's declarations stay as they
 * are, so programs and other headers may repeat them. */
#pragma once

/* The C headers alone, because the C++ library must find both overloads when it puts them in std.
 */
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS

#define __FERRY_LIBC(name) extern "C" __device__ decltype(name) name;
#include "libc.def"
#undef __FERRY_LIBC

extern "C" {
__device__ div_t div(int, int) noexcept;
__device__ int __printf_chk(int, const char *, ...);
__device__ int __fprintf_chk(FILE *, int, const char *, ...);
#ifdef __FERRY_DEVICE_PASS__
extern __device__ FILE *stdin, *stdout, *stderr;
#endif
}

/* C++ has two of each, for constant and other text. */
#define __FERRY_SEARCH(name, type, ...)                                                            \
  __device__ type *name(type *, __VA_ARGS__) noexcept __asm__(#name);                              \
  __device__ const type *name(const type *, __VA_ARGS__) noexcept __asm__(#name);
__FERRY_SEARCH(memchr, void, int, size_t)
__FERRY_SEARCH(memrchr, void, int, size_t)
__FERRY_SEARCH(strcasestr, char, const char *)
__FERRY_SEARCH(strchr, char, int)
__FERRY_SEARCH(strchrnul, char, int)
__FERRY_SEARCH(strpbrk, char, const char *)
__FERRY_SEARCH(strrchr, char, int)
__FERRY_SEARCH(strstr, char, const char *)
#undef __FERRY_SEARCH

/* Clang takes no __device__ overload for a builtin, and these should cost no call. */
__FERRY_DEVICE int abs(int __n) noexcept { return __builtin_abs(__n); }
__FERRY_DEVICE long labs(long __n) noexcept { return __builtin_labs(__n); }
__FERRY_DEVICE long long llabs(long long __n) noexcept { return __builtin_llabs(__n); }
__FERRY_DEVICE void *memcpy(void *__to, const void *__from, size_t __size) noexcept {
  return __builtin_memcpy(__to, __from, __size);
}
__FERRY_DEVICE void *memmove(void *__to, const void *__from, size_t __size) noexcept {
  return __builtin_memmove(__to, __from, __size);
}
__FERRY_DEVICE void *memset(void *__to, int __byte, size_t __size) noexcept {
  return __builtin_memset(__to, __byte, __size);
}
