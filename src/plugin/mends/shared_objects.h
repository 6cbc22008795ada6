// nvcc takes a __shared__ variable whose class has a constructor or a destructor, and runs neither.
// Clang refuses it. So the variable passes for a plain static one until clang has checked it.
#pragma once

#include "plugin/mend.h"

namespace ferry {

class SharedObjects : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  void declared(Decl *declaration) override {
    // One at namespace scope must be itself again before a function can use it.
    if (isa<FunctionDecl>(declaration))
      for (VarDecl *global : std::exchange(disguised_globals, {}))
        restore(global);
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || !variable->hasAttr<CUDASharedAttr>() || variable->hasExternalStorage() ||
        !may_need_code(variable->getType()))
      return;
    if (variable->isLocalVarDecl())
      variable->setStorageClass(SC_Static);
    else if (!variable->isTemplated())
      disguised_globals.push_back(variable);
    else
      return;
    variable->dropAttr<CUDASharedAttr>();
    variable->dropAttr<CUDADeviceAttr>();
    // The instances of a template get a copy of this.
    variable->addAttr(AnnotateAttr::Create(context(), mark, nullptr, 0, variable->getLocation()));
    has_disguised = true;
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *top : group)
      if (has_disguised)
        walk(top, [&](Decl *declaration) {
          if (auto *variable = dyn_cast<VarDecl>(declaration))
            restore(variable);
        });
    return true;
  }

private:
  static constexpr StringRef mark = "ferry.shared";
  std::vector<VarDecl *> disguised_globals;
  bool has_disguised = false;

  bool may_need_code(QualType type) const {
    QualType element = context().getBaseElementType(type);
    return element->isDependentType() || element->isRecordType();
  }

  static bool is_default_construction(const Expr *initialiser) {
    const auto *construction = dyn_cast<CXXConstructExpr>(initialiser->IgnoreImplicit());
    return construction && construction->getParenOrBraceRange().isInvalid() &&
           construction->getConstructor()->isDefaultConstructor();
  }

  void restore(VarDecl *variable) const {
    auto is_mark = [](const Attr *attribute) {
      const auto *annotation = dyn_cast<AnnotateAttr>(attribute);
      return annotation && annotation->getAnnotation() == mark;
    };
    if (variable->isTemplated() || !llvm::any_of(variable->attrs(), is_mark))
      return;
    llvm::erase_if(variable->getAttrs(), is_mark);
    variable->addAttr(CUDASharedAttr::Create(context(), variable->getLocation()));
    if (variable->hasInit() && !is_default_construction(variable->getInit()))
      refuse(variable->getLocation(), "initialization is not supported for __shared__ variables");
    variable->setInit(nullptr);
    variable->addAttr(NoDestroyAttr::CreateImplicit(context()));
  }
};
const Registration<SharedObjects> shared_objects;

} // namespace ferry
