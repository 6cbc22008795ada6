// std::filesystem::path, and a locale with the program's own punctuation.
#include <filesystem>
#include <iostream>
#include <sstream>

#include "compare.h"

using std::cout;
using std::filesystem::path;

static void show(const path &own, const path &other) {
  for (const path &part : own)
    cout << part << (part.has_root_directory() ? "!" : "");
  int order = own.compare(other);
  cout << ' ' << own.parent_path() << own.filename() << own.stem() << own.extension()
       << own.relative_path() << own.has_parent_path() << own.has_relative_path() << own / other
       << path(own).replace_extension("b") << path(own).replace_filename(other)
       << (order > 0) - (order < 0) << '\n';
}

struct Continental : std::numpunct<char> {
  ~Continental() override { puts("freed"); }
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3\2"; }
  std::string do_truename() const override { return "ja"; }
};

static void punctuate() {
  std::locale old = std::locale::global(std::locale(std::locale(), new Continental));
  std::stringstream stream;
  std::locale::global(old);
  stream << 4712.11 << ' ' << -123456789 << ' ' << std::boolalpha << true << ' ' << 12 << ' '
         << 1e30;
  double real = 0;
  long whole = 0;
  bool truth = false;
  stream >> real >> whole >> truth;
  cout << stream.str() << ' ' << real << ' ' << whole << ' ' << truth << '\n';
  for (const char *text : {"12.34.567", "1234567", "1.234.567", "123.4", "12.", ".123", "-1.234"}) {
    stream.clear();
    stream.str(text);
    cout << text << ' ' << !(stream >> whole) << ' ' << whole;
    stream.clear();
    stream.str(text);
    cout << ' ' << !(stream >> real) << ' ' << real << '\n';
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): an exception should end the test
int main(int, char **argv) {
  char own[8], other[8];
  for (long rounds = begin(argv); rounds--;) {
    any_text(own, sizeof own, "//a..");
    // libstdc++ keeps or drops the second slash of a root, depending on the call.
    if (strncmp(own, "//", 2) != 0)
      show(own, any_text(other, sizeof other, "/aab."));
  }
  punctuate();
}
