// std::to_chars, std::from_chars, std::put_time, and std::format where libstdc++ has it.
#include <charconv>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>
#include <version>
#ifdef __cpp_lib_format
#include <chrono>
#include <format>
#endif

#include "compare.h"

using std::chars_format;
static const chars_format formats[] = {chars_format::scientific, chars_format::fixed,
                                       chars_format::general, chars_format::hex};

static void show(const char *text, std::to_chars_result result) {
  printf("%.*s|%d ", result.ec == std::errc() ? int(result.ptr - text) : 0, text, int(result.ec));
}

template <typename Real> static void print(Real value) {
  char text[400], *end = text + (below(8) ? sizeof text : below(12));
  show(text, std::to_chars(text, end, value));
  for (chars_format format : formats) {
    // The standard leaves the first hexadecimal digit of a subnormal open.
    if (format == chars_format::hex && std::fpclassify(value) == FP_SUBNORMAL)
      continue;
    show(text, std::to_chars(text, end, value, format));
    show(text, std::to_chars(text, end, value, format, int(below(40))));
  }
  puts("");
}

template <typename Real> static void scan(const std::string &text) {
  for (chars_format format : formats) {
    Real value = 7;
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format);
    printf("%a|%d|%d ", std::isnan(value) ? 1 : value, int(end - text.data()), int(error));
  }
  puts(text.c_str());
}

// NOLINTNEXTLINE(bugprone-exception-escape): an exception should end the test
int main(int, char **argv) {
  for (long rounds = begin(argv); rounds--;) {
    print(any_real());
    print(float(any_real()));
    char text[12];
    scan<double>(any_text(text, sizeof text, "00123459..e-+ x"));
#ifdef __cpp_lib_format
    double real = any_real();
    puts(std::format("{} {:+12.3e} {:#x} {:*^9} {:L}", real, real, any_integer(), text, true)
             .c_str());
#endif
  }
  time_t moment = 1234567890;
  std::cout << std::put_time(gmtime(&moment), "%F %Ey%% %OH:%M %a") << std::endl;
#ifdef __cpp_lib_format
  std::chrono::sys_seconds point{std::chrono::seconds(moment)};
  puts(std::format("{0} {0:%c %x %X %r %A %b} {1}", point, std::chrono::milliseconds(5)).c_str());
#endif
  print(0x1p-44);
  for (const char *text : {"-inf", "Infinity", "nan(a_1)", "nan(", "1e999", "1e-999", "1.8p3"}) {
    scan<double>(text);
    scan<float>(text);
  }
}
