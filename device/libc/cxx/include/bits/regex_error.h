#pragma once

#include_next <bits/regex_error.h>

namespace std {

inline regex_error::regex_error(regex_constants::error_type __code)
    : regex_error(__code, "the regular expression is not valid") {}
inline regex_error::~regex_error() throw() {}

inline void __throw_regex_error(regex_constants::error_type __code __attribute__((__unused__))) {
  _GLIBCXX_THROW_OR_ABORT(regex_error(__code));
}

} // namespace std
