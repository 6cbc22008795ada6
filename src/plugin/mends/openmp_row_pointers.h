// A pointer to rows of variable length, as in `double (*a)[n]`, is passed to a region by value. If
// the region's main thread indexes it, clang 22 moves it to shared memory, but leaves its value
// behind. Without the mark that says how it was captured, it stays on the stack.
// compiler/fixes/openmp_shared_variables.c then moves it if other threads need it.
#pragma once

#include "plugin/openmp/directives.h"

namespace ferry {

class RowPointers : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;
  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().OpenMPIsTargetDevice;
  }

private:
  void mend(OMPExecutableDirective &directive) override {
    Stmt *inner = directive.hasAssociatedStmt() ? directive.getAssociatedStmt() : nullptr;
    while (auto *region = dyn_cast_or_null<CapturedStmt>(inner)) {
      for (auto [capture, field] :
           llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields()))
        if (capture.capturesVariableByCopy() &&
            capture.getCapturedVar()->getType()->isVariablyModifiedType())
          field->dropAttr<OMPCaptureKindAttr>();
      inner = region->getCapturedStmt();
    }
  }
};

const Registration<RowPointers> row_pointers;

} // namespace ferry
