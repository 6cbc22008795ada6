// For nvcc, a function runs wherever any of its declarations says. Clang takes declarations that
// differ in __host__, __device__ or __global__ for overloads, and refuses most such pairs.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>

namespace ferry {

class ExecutionSpaces : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  void declared(Decl *declaration) override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || function->isInvalidDecl() || is_in_library(function))
      return;
    FunctionDecl *other = nullptr;
    for (NamedDecl *found :
         function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName())) {
      FunctionDecl *earlier = found->getAsFunction();
      if (!earlier || sema().IsOverload(function, earlier, false, /*ConsiderCudaAttrs=*/false))
        continue;
      if (spaces_of(earlier) == spaces_of(function))
        return;
      other = earlier;
    }
    if (!other || is_in_library(other) || are_overloads(other, function))
      return;
    unsigned spaces = spaces_of(other) | spaces_of(function);
    give(function, spaces);
    for (FunctionDecl *earlier : other->redecls())
      give(earlier, spaces);
  }

private:
  enum { HOST = 1, DEVICE = 2, KERNEL = 4 };

  template <class Space> static bool states(const FunctionDecl *function) {
    const Space *attribute = function->getAttr<Space>();
    return attribute && !attribute->isImplicit();
  }

  static unsigned spaces_of(const FunctionDecl *function) {
    if (function->hasAttr<CUDAGlobalAttr>())
      return KERNEL;
    if (!states<CUDADeviceAttr>(function))
      return HOST;
    return states<CUDAHostAttr>(function) ? HOST | DEVICE : DEVICE;
  }

  // The C and C++ libraries have a __device__ overload for many a function of the host.
  bool is_in_library(const FunctionDecl *function) const {
    return function->isImplicit() ||
           compiler.getSourceManager().isInSystemHeader(function->getLocation());
  }

  // Code written for clang may define one function for each side. Code for nvcc cannot.
  bool are_overloads(const FunctionDecl *earlier, const FunctionDecl *later) const {
    bool are_opposite = (spaces_of(earlier) ^ spaces_of(later)) == (HOST | DEVICE);
    if (!are_opposite || later->isOutOfLine())
      return false;
    return earlier->isDefined() || later->getDeclContext()->isRecord() ||
           !compiler.getPreprocessor().isMacroDefined("__NVCC__");
  }

  template <class Space> void state(FunctionDecl *function) const {
    function->dropAttr<Space>();
    function->addAttr(Space::Create(context(), function->getLocation()));
  }

  void give(FunctionDecl *function, unsigned spaces) const {
    if (spaces == (HOST | DEVICE)) {
      state<CUDAHostAttr>(function);
      state<CUDADeviceAttr>(function);
    } else if (spaces == (HOST | KERNEL) && !function->hasAttr<CUDAHostAttr>()) {
      state<CUDAGlobalAttr>(function);
    }
  }
};
const Registration<ExecutionSpaces> execution_spaces;

} // namespace ferry
