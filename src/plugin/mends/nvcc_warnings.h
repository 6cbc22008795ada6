// Mistakes that nvcc only warns of, or lets pass.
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
    compiler.getDiagnostics().setSeverity(diag::err_deduction_guide_target_attr,
                                          diag::Severity::Ignored, {});
  }

  // A deduction guide never runs, but clang has just taken it for invalid if it is for one side.
  void declared(Decl *declaration) override {
    if (isa<CXXDeductionGuideDecl>(declaration) &&
        declaration->hasAttr<CUDAHostAttr>() != declaration->hasAttr<CUDADeviceAttr>()) {
      declaration->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
      declaration->setInvalidDecl(false);
    }
  }
};
const Registration<NvccWarnings> nvcc_warnings;

} // namespace ferry
