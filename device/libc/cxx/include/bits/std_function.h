#pragma once

#include_next <bits/std_function.h>

#if __cplusplus >= 201103L
inline std::bad_function_call::~bad_function_call() noexcept {}
inline const char *std::bad_function_call::what() const noexcept { return "bad_function_call"; }
#endif
