/* There is only the "C" locale, and each of its facets is one constant object. A program may put
 * its own std::numpunct<char> in a locale, and no other facet. */
#pragma once

#include <bits/localefwd.h>
#include <ext/atomicity.h>
#include <string>

namespace std {

class locale {
public:
  class id {};
  class facet {
    friend class locale;
    mutable _Atomic_word __users;

  protected:
    /* With any count but 0, the program owns the facet. */
    explicit facet(size_t __count = 0) throw() : __users(__count != 0) {}
    virtual ~facet() {}
    /* These let headers declare facets, such as std::codecvt. */
    static void _S_create_c_locale(__c_locale &, const char *, __c_locale = 0);
    static void _S_destroy_c_locale(__c_locale &);
  };

  locale() throw() : __own(__hold(__global())) {}
  locale(const locale &__other) throw() : __own(__hold(__other.__own)) {}
  explicit locale(const char *__name) : __own() {
    if (!setlocale(LC_ALL, __name))
      __throw_runtime_error("a GPU has only the \"C\" locale");
  }
  template <typename _Facet>
  locale(const locale &__other, _Facet *__facet)
      : __own(__hold(__facet ? __facet : __other.__own)) {
    static_assert(is_base_of<numpunct<char>, _Facet>::value,
                  "on a GPU, a locale takes no facet but std::numpunct<char>");
  }
  ~locale() { __drop(__own); }

  const locale &operator=(const locale &__other) throw() {
    __hold(__other.__own);
    __drop(__own);
    __own = __other.__own;
    return *this;
  }

  string name() const { return __own ? "*" : "C"; }
  bool operator==(const locale &__other) const { return __own == __other.__own; }
  bool operator!=(const locale &__other) const { return __own != __other.__own; }
  static locale classic() { return locale(nullptr, 0); }

  static locale global(const locale &__locale) {
    locale __old(__global(), 0);
    __global() = __hold(__locale.__own);
    return __old;
  }

  /* The program's numpunct, or null. */
  const facet *__own;

private:
  /* Takes over a count of the facet's users. */
  locale(const facet *__facet, int) : __own(__facet) {}

  static const facet *&__global() {
    static const facet *__facet;
    return __facet;
  }
  static const facet *__hold(const facet *__facet) {
    if (__facet)
      __gnu_cxx::__atomic_add_dispatch(&__facet->__users, 1);
    return __facet;
  }
  static void __drop(const facet *__facet) {
    if (__facet && __gnu_cxx::__exchange_and_add_dispatch(&__facet->__users, -1) == 1)
      delete __facet;
  }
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
  __attribute__((__no_destroy__)) static const _Facet __facet{};
  return __facet;
}

/* libstdc++ 13 and later ask in this way. */
template <typename _Facet> inline const _Facet *__try_use_facet(const locale &__locale) throw() {
  return &use_facet<_Facet>(__locale);
}

} // namespace std
