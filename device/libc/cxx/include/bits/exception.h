#pragma once

#include_next <bits/exception.h>

inline std::exception::~exception() _GLIBCXX_NOTHROW {}
inline const char *std::exception::what() const _GLIBCXX_NOTHROW { return "std::exception"; }

/* For a class that declares only a destructor and `what`. */
#define __FERRY_PLAIN_EXCEPTION(name)                                                              \
  inline std::name::~name() _GLIBCXX_NOTHROW {}                                                    \
  inline const char *std::name::what() const _GLIBCXX_NOTHROW { return "std::" #name; }

/* From device/libc/cxx/abi.h. */
extern "C" const bool __ferry_catches;
extern "C" __attribute__((__noreturn__)) void __ferry_uncaught(const char *, const char *);
