/* The facets that streams use, for the "C" locale, on top of snprintf and strtod. */
#pragma once

#include <bits/ferry_numpunct.h>
#include <bits/ios_base.h>
#include <bits/streambuf_iterator.h>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwctype>
#include <limits>

namespace std {

struct ctype_base {
  typedef unsigned short mask;
  static const mask upper = 1 << 0, lower = 1 << 1, digit = 1 << 2, xdigit = 1 << 3, space = 1 << 4;
  static const mask print = 1 << 5, cntrl = 1 << 6, punct = 1 << 7, blank = 1 << 8;
  static const mask alpha = upper | lower, alnum = alpha | digit, graph = alnum | punct;
};

template <typename _Char> class __ferry_ctype : public ctype_base {
public:
  typedef _Char char_type;

  bool is(mask __mask, _Char __c) const {
    return (__mask & space && std::isspace(__c)) || (__mask & upper && std::isupper(__c)) ||
           (__mask & lower && std::islower(__c)) || (__mask & digit && std::isdigit(__c)) ||
           (__mask & xdigit && std::isxdigit(__c)) || (__mask & print && std::isprint(__c)) ||
           (__mask & cntrl && std::iscntrl(__c)) || (__mask & punct && std::ispunct(__c)) ||
           (__mask & blank && ::isblank(__c));
  }
  _Char toupper(_Char __c) const { return _Char(towupper(__c)); }
  _Char tolower(_Char __c) const { return _Char(towlower(__c)); }
  const _Char *toupper(_Char *__at, const _Char *__end) const {
    for (; __at < __end; __at++)
      *__at = toupper(*__at);
    return __end;
  }
  const _Char *tolower(_Char *__at, const _Char *__end) const {
    for (; __at < __end; __at++)
      *__at = tolower(*__at);
    return __end;
  }
  const char *widen(const char *__at, const char *__end, _Char *__out) const {
    while (__at < __end)
      *__out++ = widen(*__at++);
    return __end;
  }
  _Char widen(char __c) const { return _Char(__c); }
  char narrow(_Char __c, char __other) const { return char(__c) == __c ? char(__c) : __other; }
};

/* Programs make streams of bytes, such as basic_ostringstream<uint8_t>. */
template <typename _Char> class ctype : public __ferry_ctype<_Char> {};
template <> class ctype<char> : public __ferry_ctype<char> {};
template <> class ctype<wchar_t> : public __ferry_ctype<wchar_t> {};

#define __FERRY_CLASS_TEST(name)                                                                   \
  template <typename _Char> inline bool is##name(_Char __c, const locale &) {                      \
    return ctype<_Char>().is(ctype_base::name, __c);                                               \
  }
__FERRY_CLASS_TEST(alnum)
__FERRY_CLASS_TEST(alpha)
__FERRY_CLASS_TEST(blank)
__FERRY_CLASS_TEST(cntrl)
__FERRY_CLASS_TEST(digit)
__FERRY_CLASS_TEST(graph)
__FERRY_CLASS_TEST(lower)
__FERRY_CLASS_TEST(print)
__FERRY_CLASS_TEST(punct)
__FERRY_CLASS_TEST(space)
__FERRY_CLASS_TEST(upper)
__FERRY_CLASS_TEST(xdigit)

template <typename _Char> inline _Char toupper(_Char __c, const locale &) {
  return ctype<_Char>().toupper(__c);
}

template <typename _Char> inline _Char tolower(_Char __c, const locale &) {
  return ctype<_Char>().tolower(__c);
}

template <typename _Char, typename _Out> class num_put {
public:
  _Out put(_Out __out, ios_base &__io, _Char __fill, bool __value) const {
    if (!(__io.flags() & ios_base::boolalpha))
      return put(__out, __io, __fill, long(__value));
    return __pad(__out, __io, __fill, __ferry_name_of(__io._M_getloc(), __value).c_str());
  }

  _Out put(_Out __out, ios_base &__io, _Char __fill, const void *__value) const {
    char __text[24];
    snprintf(__text, sizeof __text, "%#lx", reinterpret_cast<unsigned long>(__value));
    return __pad(__out, __io, __fill, __text);
  }

  _Out put(_Out __out, ios_base &__io, _Char __fill, long double __value) const {
    return put(__out, __io, __fill, double(__value));
  }

  _Out put(_Out __out, ios_base &__io, _Char __fill, double __value) const {
    ios_base::fmtflags __style = __io.flags() & ios_base::floatfield;
    char __name = __style == ios_base::fixed        ? 'f'
                  : __style == ios_base::scientific ? 'e'
                  : __style                         ? 'a'
                                                    : 'g';
    char __format[8], __room[40];
    __make_format(__format, __io.flags(), ios_base::showpoint, ".*", __name, __name != 'f');
    int __precision = __name == 'a' ? -1 : int(__io.precision());
    size_t __size = snprintf(__room, sizeof __room, __format, __precision, __value) + 1;
    if (__size <= sizeof __room)
      return __write_number(__out, __io, __fill, __room);
    string __text(__size, 0);
    snprintf(&__text[0], __size, __format, __precision, __value);
    return __write_number(__out, __io, __fill, __text.c_str());
  }

  template <typename _Integer>
  _Out put(_Out __out, ios_base &__io, _Char __fill, _Integer __value) const {
    ios_base::fmtflags __base = __io.flags() & ios_base::basefield;
    char __name = __base == ios_base::hex               ? 'x'
                  : __base == ios_base::oct             ? 'o'
                  : numeric_limits<_Integer>::is_signed ? 'd'
                                                        : 'u';
    char __format[8], __text[32];
    __make_format(__format, __io.flags(), ios_base::showbase, "l", __name, __name == 'x');
    snprintf(__text, sizeof __text, __format, long(__value));
    return __write_number(__out, __io, __fill, __text);
  }

private:
  static void __make_format(char *__at, ios_base::fmtflags __flags, ios_base::fmtflags __alternate,
                            const char *__middle, char __name, bool __has_case) {
    *__at++ = '%';
    if (__flags & ios_base::showpos)
      *__at++ = '+';
    if (__flags & __alternate)
      *__at++ = '#';
    while (*__middle)
      *__at++ = *__middle++;
    *__at++ = __has_case && __flags & ios_base::uppercase ? __name - 32 : __name;
    *__at = 0;
  }

  static _Out __write_number(_Out __out, ios_base &__io, _Char __fill, const char *__text) {
    if (const numpunct<char> *__marks = __ferry_own_numpunct(__io._M_getloc()))
      return __pad(__out, __io, __fill,
                   __marks->__punctuate(__text, __io.flags() & ios_base::hex).c_str());
    return __pad(__out, __io, __fill, __text);
  }

  static _Out __write(_Out __out, const char *__text, streamsize __size) {
    while (__size--)
      *__out++ = _Char(*__text++);
    return __out;
  }

  /* In one piece, so that threads do not mix their digits. */
  static _Out __write(ostreambuf_iterator<char> __out, const char *__text, size_t __size) {
    return __size ? __out._M_put(__text, __size) : __out;
  }

  __attribute__((__noinline__)) static _Out __pad(_Out __out, ios_base &__io, _Char __fill,
                                                  const char *__text) {
    size_t __size = strlen(__text), __head = 0;
    ios_base::fmtflags __side = __io.flags() & ios_base::adjustfield;
    if (__side == ios_base::left)
      __head = __size;
    else if (__side == ios_base::internal)
      __head = *__text == '-' || *__text == '+'            ? 1
               : *__text == '0' && (__text[1] | 32) == 'x' ? 2
                                                           : 0;
    __out = __write(__out, __text, __head);
    for (streamsize __width = __io.width(0); __width > streamsize(__size); __width--)
      *__out++ = __fill;
    return __write(__out, __text + __head, __size - __head);
  }
};

template <typename _Char, typename _In> class num_get {
  typedef ios_base::iostate __state;

  /* Collects the characters of one number. */
  struct __field {
    _In &__at, &__end;
    string __text;
    const numpunct<char> *__marks;
    char __point, __separator; /* 0 for no separator */
    bool __is_misgrouped;

    __field(_In &__begin, _In &__limit, ios_base &__io)
        : __at(__begin), __end(__limit), __marks(__ferry_own_numpunct(__io._M_getloc())),
          __point('.'), __separator(), __is_misgrouped() {
      if (__marks) {
        __point = __marks->decimal_point();
        __separator = __marks->grouping().empty() ? '\0' : __marks->thousands_sep();
      }
    }
    bool __skip(char __mark) {
      if (!__mark || __at == __end || *__at != _Char(__mark))
        return false;
      ++__at;
      return true;
    }
    __attribute__((__noinline__)) bool __take(const char *__set) {
      if (__at == __end || *__at <= 0 || *__at > 127 || !strchr(__set, *__at))
        return false;
      __text += char(*__at);
      ++__at;
      return true;
    }
    bool __take_all(const char *__set) {
      size_t __before = __text.size();
      while (__take(__set))
        continue;
      return __text.size() > __before;
    }
    bool __take_groups(const char *__set) {
      if (!__separator)
        return __take_all(__set);
      string __groups;
      do {
        size_t __before = __text.size();
        __take_all(__set);
        __groups.append(__text, __before, string::npos);
      } while (!__groups.empty() && __skip(__separator) && (__groups += __separator, true));
      __is_misgrouped = !__marks->__is_grouped(__groups);
      return !__groups.empty();
    }
    _In __finish(__state &__error, bool __failed) {
      __error |= __failed || __is_misgrouped ? ios_base::failbit : ios_base::goodbit;
      __error |= __at == __end ? ios_base::eofbit : ios_base::goodbit;
      return __at;
    }
  };

  template <typename _Integer>
  static _In __get_integer(_In __at, _In __end, ios_base &__io, ios_base::fmtflags __flags,
                           __state &__error, _Integer &__value) {
    __flags &= ios_base::basefield;
    int __base = __flags == ios_base::hex ? 16 : __flags == ios_base::oct ? 8 : __flags ? 10 : 0;
    __field __number(__at, __end, __io);
    bool __negative = __number.__take("+-") && __number.__text[0] == '-';
    __number.__text.clear();
    if (__base % 16 == 0 && __number.__take("0"))
      __base = __number.__take("xX") ? (__number.__text.clear(), 16) : __base ? 16 : 8;
    __number.__take_groups(__base == 16  ? "0123456789abcdefABCDEF"
                           : __base == 8 ? "01234567"
                                         : "0123456789");

    typedef numeric_limits<_Integer> __limits;
    int __saved = errno;
    errno = 0;
    unsigned long __magnitude = strtoul(__number.__text.c_str(), 0, __base);
    bool __low = __negative && __limits::is_signed;
    bool __overflow = errno || __magnitude > static_cast<unsigned long>(__limits::max()) + __low;
    errno = __saved;
    if (__overflow)
      __value = __low ? __limits::min() : __limits::max();
    else
      __value = _Integer(__negative ? -__magnitude : __magnitude);
    return __number.__finish(__error, __overflow || __number.__text.empty());
  }

  template <typename _Real>
  static _In __get_real(_In __at, _In __end, ios_base &__io, __state &__error, _Real &__value) {
    const char *__digits = "0123456789";
    __field __number(__at, __end, __io);
    __number.__take("+-");
    bool __valid = __number.__take_groups(__digits);
    if (__number.__skip(__number.__point)) {
      __number.__text += '.';
      __valid |= __number.__take_all(__digits);
    }
    if (__valid && __number.__take("eE")) {
      __number.__take("+-");
      __valid = __number.__take_all(__digits);
    }
    const char *__text = __valid ? __number.__text.c_str() : "0";
    __value = sizeof __value == sizeof(float) ? strtof(__text, 0) : _Real(strtod(__text, 0));
    if (__builtin_isinf(__value)) {
      __value = __value > 0 ? numeric_limits<_Real>::max() : -numeric_limits<_Real>::max();
      __valid = false;
    }
    return __number.__finish(__error, !__valid);
  }

public:
  template <typename _Integer>
  _In get(_In __at, _In __end, ios_base &__io, __state &__error, _Integer &__value) const {
    return __get_integer(__at, __end, __io, __io.flags(), __error, __value);
  }
  _In get(_In __at, _In __end, ios_base &__io, __state &__error, float &__value) const {
    return __get_real(__at, __end, __io, __error, __value);
  }
  _In get(_In __at, _In __end, ios_base &__io, __state &__error, double &__value) const {
    return __get_real(__at, __end, __io, __error, __value);
  }
  _In get(_In __at, _In __end, ios_base &__io, __state &__error, long double &__value) const {
    return __get_real(__at, __end, __io, __error, __value);
  }

  _In get(_In __at, _In __end, ios_base &__io, __state &__error, void *&__value) const {
    unsigned long __address;
    __at = __get_integer(__at, __end, __io, ios_base::hex, __error, __address);
    __value = reinterpret_cast<void *>(__address);
    return __at;
  }

  _In get(_In __at, _In __end, ios_base &__io, __state &__error, bool &__value) const {
    if (!(__io.flags() & ios_base::boolalpha)) {
      long __number;
      __at = get(__at, __end, __io, __error, __number);
      __value = __number;
      __error |= __number & ~1L ? ios_base::failbit : ios_base::goodbit;
      return __at;
    }
    string __yes = __ferry_name_of(__io._M_getloc(), true),
           __no = __ferry_name_of(__io._M_getloc(), false);
    bool __is_yes = __at != __end && *__at == __yes[0];
    const char *__rest = (__is_yes ? __yes : __no).c_str();
    for (; *__rest && __at != __end && *__at == *__rest; ++__at)
      __rest++;
    __value = !*__rest && __is_yes;
    __error |= !*__rest        ? ios_base::goodbit
               : __at == __end ? ios_base::failbit | ios_base::eofbit
                               : ios_base::failbit;
    return __at;
  }
};

} // namespace std
