/* The one facet that a program may replace: the decimal point, and the groups of digits. */
#pragma once

#include <bits/locale_classes.h>
#include <cstring>

namespace std {

/* Copies the digits, with separators. Groups are counted from the right, and the last size repeats.
 * libstdc++'s std::format asks for this too. */
template <typename _Char>
_Char *__add_grouping(_Char *__out, _Char __separator, const char *__sizes, size_t __size_count,
                      const _Char *__at, const _Char *__end) {
  basic_string<_Char> __text(__at, __end);
  size_t __left = __text.size();
  for (size_t __group = 0; __size_count; __group += __group + 1 < __size_count) {
    signed char __size = __sizes[__group];
    if (__size <= 0 || __size == __SCHAR_MAX__ || __left <= size_t(__size))
      break;
    __text.insert(__left -= __size, 1, __separator);
  }
  return __out + __text.copy(__out, __text.size());
}

template <typename _Char> class _GLIBCXX_NAMESPACE_CXX11 numpunct : public locale::facet {
public:
  typedef _Char char_type;
  typedef basic_string<_Char> string_type;

  explicit numpunct(size_t __count = 0) : facet(__count) {}
  _Char decimal_point() const { return do_decimal_point(); }
  _Char thousands_sep() const { return do_thousands_sep(); }
  string grouping() const { return do_grouping(); }
  string_type truename() const { return do_truename(); }
  string_type falsename() const { return do_falsename(); }

  /* Rewrites a number that snprintf has written. It is virtual, so that a program without such a
   * facet links none of it. */
  virtual string __punctuate(const char *__text, bool __is_hex) const {
    size_t __head = strspn(__text, "+-");
    __head += __text[__head] == '0' && (__text[__head + 1] | 32) == 'x' ? 2 : 0;
    const char *__digits = __text + __head;
    const char *__rest =
        __digits + strspn(__digits, __is_hex ? "0123456789abcdefABCDEF" : "0123456789");
    string __sizes = grouping(), __grouped(2 * (__rest - __digits), 0);
    __grouped.resize(std::__add_grouping(&__grouped[0], char(thousands_sep()), __sizes.data(),
                                         __sizes.size(), __digits, __rest) -
                     __grouped.data());
    if (*__rest == '.')
      __grouped += (__rest++, char(decimal_point()));
    return string(__text, __head) + __grouped + __rest;
  }

  /* Whether the separators in some digits are where this facet would put them. */
  virtual bool __is_grouped(const string &__text) const {
    string __digits;
    for (size_t __at = 0; __at < __text.size(); __at++)
      if (__text[__at] != char(thousands_sep()))
        __digits += __text[__at];
    return __digits.size() == __text.size() || __punctuate(__digits.c_str(), true) == __text;
  }

protected:
  virtual _Char do_decimal_point() const { return _Char('.'); }
  virtual _Char do_thousands_sep() const { return _Char(','); }
  virtual string do_grouping() const { return string(); }
  virtual string_type do_truename() const { return __widen("true"); }
  virtual string_type do_falsename() const { return __widen("false"); }

private:
  static string_type __widen(const char *__text) {
    return string_type(__text, __text + strlen(__text));
  }
};

inline const numpunct<char> *__ferry_own_numpunct(const locale &__locale) {
  return static_cast<const numpunct<char> *>(__locale.__own);
}

template <> inline const numpunct<char> &use_facet<numpunct<char>>(const locale &__locale) {
  if (__locale.__own)
    return *__ferry_own_numpunct(__locale);
  __attribute__((__no_destroy__)) static const numpunct<char> __classic(1);
  return __classic;
}

inline string __ferry_name_of(const locale &__locale, bool __value) {
  if (const numpunct<char> *__names = __ferry_own_numpunct(__locale))
    return __value ? __names->truename() : __names->falsename();
  return __value ? "true" : "false";
}

} // namespace std
