/* What std::put_time and std::format need to write dates, on top of strftime. */
#pragma once

#include <bits/locale_classes.h>
#include <bits/locale_facets.h>
#include <ctime>

namespace std {

template <typename _Char, typename _Out> class time_put {
public:
  typedef _Char char_type;
  typedef _Out iter_type;

  _Out put(_Out __out, ios_base &, _Char, const tm *__time, char __name,
           char __modifier = 0) const {
    const char __pattern[] = {'%', __modifier ? __modifier : __name, __modifier ? __name : '\0', 0};
    char __text[128];
    size_t __size = strftime(__text, sizeof __text, __pattern, __time);
    for (size_t __i = 0; __i < __size; __i++)
      *__out++ = _Char(__text[__i]);
    return __out;
  }

  _Out put(_Out __out, ios_base &__io, _Char __fill, const tm *__time, const _Char *__at,
           const _Char *__end) const {
    while (__at < __end) {
      if (*__at != '%') {
        *__out++ = *__at++;
        continue;
      }
      char __modifier = ++__at < __end && (*__at == 'E' || *__at == 'O') ? char(*__at++) : '\0';
      if (__at < __end)
        __out = put(__out, __io, __fill, __time, char(*__at++), __modifier);
    }
    return __out;
  }
};

/* libstdc++'s own facet for the names and patterns of dates. Only `char` has one here. */
template <typename _Char> class __timepunct;

template <> class __timepunct<char> {
  typedef const char *__text;

  template <size_t _Count> static void __give(__text *__out, const __text (&__texts)[_Count]) {
    memcpy(__out, __texts, sizeof __texts);
  }
  /* The second pattern is for an era. */
  static void __give_twice(__text *__out, __text __pattern) { __out[0] = __out[1] = __pattern; }

public:
  void _M_date_formats(__text *__out) const { __give_twice(__out, "%m/%d/%y"); }
  void _M_time_formats(__text *__out) const { __give_twice(__out, "%H:%M:%S"); }
  void _M_date_time_formats(__text *__out) const { __give_twice(__out, "%a %b %e %H:%M:%S %Y"); }
  void _M_am_pm_format(__text *__out) const { *__out = "%I:%M:%S %p"; }
  void _M_am_pm(__text *__out) const {
    static const __text __names[] = {"AM", "PM"};
    __give(__out, __names);
  }
  void _M_days(__text *__out) const {
    static const __text __names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                     "Thursday", "Friday", "Saturday"};
    __give(__out, __names);
  }
  void _M_days_abbreviated(__text *__out) const {
    static const __text __names[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    __give(__out, __names);
  }
  void _M_months(__text *__out) const {
    static const __text __names[] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
    __give(__out, __names);
  }
  void _M_months_abbreviated(__text *__out) const {
    static const __text __names[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    __give(__out, __names);
  }
};

} // namespace std
