// Leaves the layout of variadic arguments to the link (compiler/lto/variadic.c).
//
// Clang's own va_arg has the packed layout built in. For NVPTX it also reads a struct whole that
// was passed field by field, and is refused in CUDA and OpenMP code. This one passes a blank value
// to a function that does not exist. That shows the link the fields, and it replaces the call by
// reads.
#pragma once

#include "plugin/mend.h"

namespace ferry {

class VaArg : public Mend {
public:
  static bool applies(const CompilerInstance &compiler) { return is_for_gpu(compiler); }

  explicit VaArg(CompilerInstance &compiler) : Mend(compiler) {
    // For NVPTX, the builtin would pack its arguments.
    compiler.getLangOpts().NoBuiltinFuncs.emplace_back("printf");
    std::string linkage = compiler.getLangOpts().CPlusPlus ? "extern \"C\" " : "";
    std::string sides = compiler.getLangOpts().CUDA ? "__attribute__((host, device)) " : "";
    predefine(linkage + sides + R"(__attribute__((nothrow))
      void __ferry_va_record(void *, void *, unsigned long, ...);
      #define __builtin_va_arg(list, ...) __extension__({                                          \
        union {                                                                                    \
          char __bytes[sizeof(__VA_ARGS__)];                                                       \
          __typeof__(__VA_ARGS__) __ferry_value;                                                   \
        } __record = {{0}};                                                                        \
        __ferry_va_record((void *)&(list), &__record, sizeof(__VA_ARGS__), __record.__ferry_value);\
        __record.__ferry_value;                                                                    \
      })
    )");
  }
};
const Registration<VaArg> variadic_reads;

} // namespace ferry
