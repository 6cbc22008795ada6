/* There is one locale, so a std::locale holds nothing, and each facet is one constant object. */
#pragma once

#include <bits/localefwd.h>
#include <ext/atomicity.h>
#include <string>

namespace std {

class locale {
public:
  /* These let headers declare facets, such as std::codecvt. None can be added to a locale. */
  class id {};
  class facet {
  protected:
    explicit facet(size_t = 0) throw() {}
    virtual ~facet() {}
    static void _S_create_c_locale(__c_locale &, const char *, __c_locale = 0);
    static void _S_destroy_c_locale(__c_locale &);
  };

  locale() {}
  explicit locale(const char *__name) {
    if (!setlocale(LC_ALL, __name))
      __throw_runtime_error("a GPU has only the \"C\" locale");
  }

  string name() const { return "C"; }
  bool operator==(const locale &) const { return true; }
  bool operator!=(const locale &) const { return false; }
  static locale global(const locale &__locale) { return __locale; }
  static locale classic() { return locale(); }
};

/* In the "C" locale, strings sort by their characters. */
template <typename _Char> class _GLIBCXX_NAMESPACE_CXX11 collate {
public:
  typedef _Char char_type;
  typedef basic_string<_Char> string_type;

  string_type transform(const _Char *__begin, const _Char *__end) const {
    return string_type(__begin, __end);
  }
  int compare(const _Char *__a, const _Char *__a_end, const _Char *__b,
              const _Char *__b_end) const {
    int __order = transform(__a, __a_end).compare(transform(__b, __b_end));
    return (__order > 0) - (__order < 0);
  }
};

template <typename _Facet> inline bool has_facet(const locale &) throw() { return true; }

template <typename _Facet> inline const _Facet &use_facet(const locale &) {
  static const _Facet __facet = _Facet();
  return __facet;
}

/* libstdc++ 13 and later ask in this way. */
template <typename _Facet> inline const _Facet *__try_use_facet(const locale &__locale) throw() {
  return &use_facet<_Facet>(__locale);
}

} // namespace std
