// Throws and catches in many ways, and prints what each step sees.
#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <typeinfo>
#include <vector>

struct Noisy {
  const char *name;
  explicit Noisy(const char *name) : name(name) {}
  Noisy(const Noisy &other) : name(other.name) { std::printf("copy %s\n", name); }
  ~Noisy() { std::printf("destroy %s, %d under way\n", name, std::uncaught_exceptions()); }
};

struct Left {
  long left = 1;
  virtual ~Left() = default;
};
struct Right {
  long right = 2;
};
struct Both : Left, virtual Right {};
struct Hidden : private Right {};
struct Other : Right {};
struct Twice : Other, Hidden {};

// NOLINTBEGIN: this file throws and catches badly on purpose
template <class Work> static void attempt(const char *title, Work work) {
  std::printf("%s: ", title);
  try {
    work();
    std::puts("nothing");
  } catch (const std::system_error &error) {
    std::printf("system error %d: %s\n", error.code().value(), error.what());
  } catch (const std::logic_error &error) {
    std::printf("logic error %s: %s\n", typeid(error).name(), error.what());
  } catch (const std::exception &error) {
    std::printf("%s\n", error.what());
  } catch (const Right &base) {
    std::printf("base %ld\n", base.right);
  } catch (const Right *base) {
    std::printf("pointer %ld\n", base ? base->right : -1);
  } catch (const char *text) {
    std::puts(text);
  } catch (const void *) {
    std::puts("some pointer");
  } catch (Noisy copy) {
    std::puts(copy.name);
  } catch (int number) {
    std::printf("%d\n", number);
  } catch (...) {
    std::puts("something");
  }
}

__attribute__((noinline)) static std::string descend(int depth) {
  Noisy frame("frame");
  if (!depth)
    throw 7;
  return descend(depth - 1) + "never";
}

struct Throwing {
  Noisy first{"first member"};
  int second = (throw std::range_error("from a constructor"), 0);
};

struct CatchesInside {
  ~CatchesInside() {
    attempt("in a destructor", [] { throw 2; });
  }
};

static void matching() {
  static Both both;
  static int number;
  attempt("text", [] { throw "plain text"; });
  attempt("copy", [] { throw Noisy("thrown"); });
  attempt("virtual base", [] { throw Both(); });
  attempt("private base", [] { throw Hidden(); });
  attempt("ambiguous base", [] { throw Twice(); });
  attempt("derived pointer", [] { throw &both; });
  attempt("null pointer", [] { throw static_cast<Both *>(nullptr); });
  attempt("nullptr", [] { throw nullptr; });
  attempt("int pointer", [] { throw &number; });
  attempt("no conversion", [] { throw 3L; });
}

static void unwinding() {
  attempt("frames", [] { descend(2); });
  attempt("members", [] { std::make_unique<Throwing>(); });
  attempt("nested", [] {
    CatchesInside inside;
    throw 1;
  });
  attempt("again", [] {
    try {
      throw Noisy("rethrown");
    } catch (...) {
      attempt("within", [] { throw; });
      throw;
    }
  });
  attempt("through C", [] {
    int items[] = {2, 1};
    std::qsort(items, 2, sizeof *items, [](const void *, const void *) -> int { throw 9; });
  });
  for (int round = 0; round < 2; round++)
    attempt("static", [=] {
      static int once = round ? 5 : throw 4;
      std::printf("%d ", once);
    });

  std::exception_ptr kept;
  try {
    throw std::overflow_error("kept");
  } catch (...) {
    kept = std::current_exception();
  }
  attempt("pointer", [&] { std::rethrow_exception(kept); });
  attempt("made", [] { std::rethrow_exception(std::make_exception_ptr(11)); });
  attempt("wrapped", [] {
    try {
      try {
        throw 12;
      } catch (...) {
        std::throw_with_nested(std::runtime_error("outer"));
      }
    } catch (const std::exception &outer) {
      std::rethrow_if_nested(outer);
    }
  });
}

static void library() {
  attempt("at", [] { return std::vector<int>(3).at(5); });
  attempt("stoi", [] { return std::stoi("many"); });
  attempt("reserve", [] { std::string().reserve(-1); });
  attempt("bitset", [] { return std::bitset<70>().set().to_ulong(); });
  attempt("new", [] { std::printf("%p", ::operator new(1ul << 60)); });
  attempt("function", [] { std::function<void()>()(); });
  attempt("cast", [] {
    Left left;
    return dynamic_cast<Both &>(left).right;
  });
  attempt("errno", [] { throw std::system_error(ENOENT, std::generic_category(), "file"); });
  attempt("stream", [] {
    std::istringstream text("x");
    text.exceptions(std::ios::failbit);
    int number;
    text >> number;
  });
}
// NOLINTEND

int main() {
  matching();
  unwinding();
  library();
  std::fflush(stdout);
  std::set_terminate([] { std::_Exit(std::current_exception() ? 42 : 1); });
  return []() noexcept { return std::vector<int>().at(0); }();
}
