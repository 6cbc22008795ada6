// Clang refuses thread_local, and for NVIDIA arrays of variable length, since it expects no library
// and no dynamic stack. A whole program has both (compiler/lto/thread_locals.c).
#pragma once

#include "plugin/mend.h"

namespace ferry {

class TargetLimits : public Mend {
public:
  static bool applies(const CompilerInstance &compiler) {
    const LangOptions &language = compiler.getLangOpts();
    return is_for_gpu(compiler) && !language.CUDA && !language.OpenMP;
  }

  explicit TargetLimits(CompilerInstance &compiler) : Mend(compiler) {
    compiler.getTarget().*Setting::variable_arrays = true;
    compiler.getTarget().*Setting::thread_locals = true;
  }

private:
  // Only a derived class may name the protected members.
  struct Setting : TargetInfo {
    static constexpr bool TargetInfo::*variable_arrays = &Setting::VLASupported;
    static constexpr bool TargetInfo::*thread_locals = &Setting::TLSSupported;
  };
};
const Registration<TargetLimits> target_limits;

} // namespace ferry
