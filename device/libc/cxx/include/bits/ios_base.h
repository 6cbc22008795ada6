#pragma once

#include_next <bits/ios_base.h>

namespace std {

#if __cplusplus >= 201103L
struct __ferry_stream_category : error_category {
  const char *name() const noexcept override { return "iostream"; }
  string message(int) const override { return "iostream error"; }
};

inline const error_category &iostream_category() noexcept {
  __attribute__((__no_destroy__)) static const __ferry_stream_category __category{};
  return __category;
}

inline ios_base::failure::failure(const string &__text) : system_error(io_errc::stream, __text) {}
inline ios_base::failure::failure(const string &__text, const error_code &__code)
    : system_error(__code, __text) {}
inline ios_base::failure::failure(const char *__text, const error_code &__code)
    : system_error(__code, __text) {}
inline ios_base::failure::~failure() throw() {}
inline const char *ios_base::failure::what() const throw() { return system_error::what(); }

/* Every stream can get here, so a program that catches nothing is spared the object. */
inline void __throw_ios_failure(const char *__text) {
  if (!__ferry_catches)
    __ferry_uncaught("std::ios_failure", __text);
  _GLIBCXX_THROW_OR_ABORT(ios_base::failure(__text));
}
#endif

inline ios_base::ios_base() throw()
    : _M_precision(), _M_width(), _M_flags(), _M_exception(), _M_streambuf_state(), _M_callbacks(),
      _M_word_size(_S_local_word_size), _M_word(_M_local_word) {}

inline ios_base::~ios_base() {
  if (_M_word != _M_local_word)
    delete[] _M_word;
}

inline void ios_base::_M_init() throw() {
  _M_precision = 6;
  _M_width = 0;
  _M_flags = skipws | dec;
}

inline locale ios_base::imbue(const locale &__locale) throw() {
  locale __old = _M_ios_locale;
  _M_ios_locale = __locale;
  return __old;
}

inline bool ios_base::sync_with_stdio(bool) { return true; }

/* register_callback is not defined, so there are none. */
inline void ios_base::_M_call_callbacks(event) throw() {}
inline void ios_base::_M_dispose_callbacks() throw() {}

inline int ios_base::xalloc() throw() {
  static _Atomic_word __next;
  return __gnu_cxx::__exchange_and_add_dispatch(&__next, 1);
}

inline ios_base::_Words &ios_base::_M_grow_words(int __index, bool) {
  if (__index < 0 || __index == __INT_MAX__)
    __throw_ios_failure("ios_base::iword: no such index");
  _Words *__words = new _Words[__index + 1];
  std::copy(_M_word, _M_word + _M_word_size, __words);
  if (_M_word != _M_local_word)
    delete[] _M_word;
  _M_word = __words;
  _M_word_size = __index + 1;
  return __words[__index];
}

#if __cplusplus >= 201103L
inline void ios_base::_M_swap(ios_base &__other) noexcept {
  std::swap(_M_precision, __other._M_precision);
  std::swap(_M_width, __other._M_width);
  std::swap(_M_flags, __other._M_flags);
  std::swap(_M_exception, __other._M_exception);
  std::swap(_M_streambuf_state, __other._M_streambuf_state);
  std::swap(_M_ios_locale, __other._M_ios_locale);
  std::swap(_M_local_word, __other._M_local_word);
  std::swap(_M_word_size, __other._M_word_size);
  _Words *__mine = _M_word == _M_local_word ? __other._M_local_word : _M_word;
  _M_word = __other._M_word == __other._M_local_word ? _M_local_word : __other._M_word;
  __other._M_word = __mine;
}

/* Only a new object is moved into. The source stays usable, with its format. */
inline void ios_base::_M_move(ios_base &__other) noexcept {
  _M_precision = __other._M_precision;
  _M_flags = __other._M_flags;
  _M_swap(__other);
}
#endif

} // namespace std
