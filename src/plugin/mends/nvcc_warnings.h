// Mistakes that nvcc only warns of, or lets pass. Clang goes on well after each of these errors.
#pragma once

#include "plugin/mend.h"

#include <clang/Basic/DiagnosticSema.h>

namespace ferry {

class NvccWarnings : public Mend {
public:
  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  explicit NvccWarnings(CompilerInstance &compiler) : Mend(compiler) {
    static constexpr diag::kind errors[] = {
        diag::err_pragma_loop_precedes_nonloop, // `#pragma unroll` before another statement
        diag::err_pragma_loop_compatibility,    // two of them before one loop
        diag::err_cuda_nonstatic_constdev,      // a local variable that is __device__ __shared__
    };
    for (diag::kind error : errors) {
      // Clang does not turn an error straight into a warning.
      compiler.getDiagnostics().setSeverity(error, diag::Severity::Ignored, {});
      compiler.getDiagnostics().setSeverity(error, diag::Severity::Warning, {});
    }
  }
};
const Registration<NvccWarnings> nvcc_warnings;

} // namespace ferry
