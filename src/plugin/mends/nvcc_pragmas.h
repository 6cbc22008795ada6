// nvcc's pragmas that steer its own warnings and checks. Clang would warn that it does not know
// them.
#pragma once

#include "plugin/mend.h"

#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace ferry {

class NvccPragmas : public Mend {
public:
  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  explicit NvccPragmas(CompilerInstance &compiler) : Mend(compiler) {
    // The preprocessor owns its handlers.
    for (const char *name : {"diag_default", "diag_suppress", "hd_warning_disable",
                             "nv_diag_default", "nv_diag_error", "nv_diag_once", "nv_diag_suppress",
                             "nv_diag_warning", "nv_diagnostic", "nv_exec_check_disable"})
      compiler.getPreprocessor().AddPragmaHandler(new EmptyPragmaHandler(name));
  }
};
const Registration<NvccPragmas> nvcc_pragmas;

} // namespace ferry
