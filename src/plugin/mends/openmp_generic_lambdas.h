// The device's pass finds a function's target regions by searching its body. In a generic lambda it
// then meets the template and not an instance, and clang 22 crashes or uses the wrong types. This
// mend shows it the instance's body.
#pragma once

#include "plugin/openmp/directives.h"

namespace ferry {

class GenericLambdas : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;
  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().OpenMPIsTargetDevice;
  }

private:
  void mend_generic(LambdaExpr &lambda) override {
    const Stmt *region = nullptr;
    walk(lambda.getBody(), [&](Stmt *part) {
      auto *directive = dyn_cast<OMPExecutableDirective>(part);
      if (directive && isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
        region = directive;
    });
    SmallVector<FunctionDecl *> used;
    for (FunctionDecl *instance : lambda.getDependentCallOperator()->specializations())
      if (instance->isUsed())
        used.push_back(instance);
    if (!region || used.empty())
      return;
    if (used.size() == 1 && used[0]->hasBody())
      *llvm::find(lambda.children(), lambda.getBody()) = used[0]->getBody();
    else
      refuse(region->getBeginLoc(),
             "clang 22 cannot compile a target region in a generic lambda that has several "
             "instances or a declared return type; use a function template");
  }
};

const Registration<GenericLambdas> generic_lambdas;

} // namespace ferry
