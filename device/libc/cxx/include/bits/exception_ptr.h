#pragma once

#include_next <bits/exception_ptr.h>

/* From device/libc/cxx/exceptions.c. Each takes or gives a thrown object. */
extern "C" {
void __ferry_hold_exception(void *) throw();
void __ferry_release_exception(void *) throw();
const std::type_info *__ferry_exception_type(void *) throw();
void *__ferry_current_exception() throw();
__attribute__((__noreturn__)) void __ferry_throw_again(void *);
}

namespace std {

inline exception_ptr::exception_ptr(void *__object) _GLIBCXX_USE_NOEXCEPT
    : _M_exception_object(__object) {
  if (__object)
    __ferry_hold_exception(__object);
}

inline const type_info *exception_ptr::__cxa_exception_type() const _GLIBCXX_USE_NOEXCEPT {
  return __ferry_exception_type(_M_exception_object);
}

inline exception_ptr current_exception() _GLIBCXX_USE_NOEXCEPT {
  return exception_ptr(__ferry_current_exception());
}

inline void rethrow_exception(exception_ptr __thrown) {
  __ferry_throw_again(__thrown._M_exception_object);
}

inline void exception_ptr::_M_addref() _GLIBCXX_USE_NOEXCEPT {
  __ferry_hold_exception(_M_exception_object);
}

inline void exception_ptr::_M_release() _GLIBCXX_USE_NOEXCEPT {
  __ferry_release_exception(_M_exception_object);
}

} // namespace std
