// A program that loads a module may ask for one of its static variables by name, and set it. Clang
// sees no host code that does so, hides the variable and folds its first value into the kernels. In
// a file that becomes a module by itself, such a variable therefore loses its `static`.
#pragma once

#include "plugin/mend.h"

namespace ferry {

class NamedStatics : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) {
    return option(compiler, "named-statics").has_value();
  }

  void declared(Decl *declaration) override {
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || variable->getStorageClass() != SC_Static ||
        !variable->getDeclContext()->getRedeclContext()->isFileContext())
      return;
    bool is_on_device =
        variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDAConstantAttr>();
    if (is_on_device && !variable->isConstexpr() && !variable->getType().isConstant(context()))
      variable->setStorageClass(SC_None);
  }
};
const Registration<NamedStatics> named_statics;

} // namespace ferry
