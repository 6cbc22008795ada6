// nvcc lets a __host__ __device__ function use host functions, since the device may never get
// there. Clang refuses that in the device's pass. Here the use is let through, and the link reports
// it if a kernel does reach it. Such a function may also throw, which stops the kernel with a
// message.
#pragma once

#include "plugin/mend.h"

#include <clang/Basic/DiagnosticSema.h>

namespace ferry {

class HostCalls : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().CUDAIsDevice;
  }

  // Clang holds its error back only in a function that it may not have to emit. So each function
  // passes for an inline one while its body is read.
  void declared(Decl *declaration) override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (function && is_for_both(function) && !function->isInlined() && !function->isTemplated() &&
        function->getLexicalDeclContext()->getRedeclContext()->isFileContext()) {
      function->setImplicitlyInline(true);
      disguised.push_back(function);
    }
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    std::erase_if(disguised, restore);
    for (Decl *top : group)
      walk(top, [&](Decl *declaration) { drop_errors(declaration); });
    return true;
  }

private:
  std::vector<FunctionDecl *> disguised;

  static bool is_for_both(const FunctionDecl *function) {
    return function->hasAttr<CUDAHostAttr>() && function->hasAttr<CUDADeviceAttr>();
  }

  // Returns false if it is too early, because the body is still being read.
  static bool restore(FunctionDecl *function) {
    if (function->willHaveBody())
      return false;
    bool is_inline = llvm::any_of(function->redecls(), [](const FunctionDecl *other) {
      bool is_defined_in_class =
          other->doesThisDeclarationHaveABody() && other->getLexicalDeclContext()->isRecord();
      return other->isInlineSpecified() || other->isConstexpr() || is_defined_in_class;
    });
    for (FunctionDecl *other : function->redecls())
      other->setImplicitlyInline(is_inline);
    return true;
  }

  void drop_errors(const Decl *declaration) const {
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !is_for_both(function))
      return;
    auto held = sema().DeviceDeferredDiags.find(function);
    if (held == sema().DeviceDeferredDiags.end())
      return;
    // The notes that follow an error go with it.
    bool drops = false;
    std::erase_if(held->second, [&](const PartialDiagnosticAt &diagnostic) {
      unsigned id = diagnostic.second.getDiagID();
      if (!compiler.getDiagnostics().getDiagnosticIDs()->isNote(id))
        drops = id == diag::err_ref_bad_target || id == diag::err_cuda_device_exceptions;
      return drops;
    });
  }
};
const Registration<HostCalls> host_calls;

} // namespace ferry
