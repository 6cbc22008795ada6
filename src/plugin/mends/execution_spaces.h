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

  // Only the tokens tell this early that a declaration starts with `template <>`.
  void lexed(Token &token) override {
    if (token.is(tok::greater) && previous[0] == tok::kw_template && previous[1] == tok::less)
      is_specialisation = true;
    else if (token.isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union) &&
             previous[1] == tok::greater)
      is_specialisation = false;
    previous = {previous[1], token.getKind()};
  }

  void declared(Decl *declaration) override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    bool specialises = std::exchange(is_specialisation, false);
    if (!function || function->isInvalidDecl())
      return;
    auto namesakes =
        function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName());
    if (specialises && !function->isTemplated() && follow_template(function, namesakes))
      return;
    if (llvm::all_of(namesakes, [&](NamedDecl *other) { return !differs(other, function); }))
      return;

    FunctionDecl *other = nullptr;
    for (NamedDecl *found : namesakes) {
      FunctionDecl *earlier = found->getAsFunction();
      if (!earlier || sema().IsOverload(function, earlier, false, /*ConsiderCudaAttrs=*/false))
        continue;
      if (!differs(earlier, function))
        return;
      other = earlier;
    }
    if (!other || are_overloads(other, function))
      return;
    unsigned spaces = spaces_of(other) | spaces_of(function);
    give(function, spaces);
    for (FunctionDecl *earlier : other->redecls())
      give(earlier, spaces);
  }

private:
  enum { HOST = 1, DEVICE = 2, KERNEL = 4 };

  std::array<tok::TokenKind, 2> previous = {};
  bool is_specialisation = false;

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

  static bool differs(NamedDecl *other, const FunctionDecl *function) {
    return other->getAsFunction() && spaces_of(other->getAsFunction()) != spaces_of(function);
  }

  bool is_in_library(const FunctionDecl *function) const {
    return function->isImplicit() ||
           compiler.getSourceManager().isInSystemHeader(function->getLocation());
  }

  // Code written for clang may define one function for each side, as the C library here does. Code
  // for nvcc cannot. A program never changes where a library's function runs.
  bool are_overloads(const FunctionDecl *earlier, const FunctionDecl *later) const {
    if (is_in_library(earlier) != is_in_library(later) || earlier->isImplicit())
      return true;
    bool are_opposite = (spaces_of(earlier) ^ spaces_of(later)) == (HOST | DEVICE);
    if (!are_opposite || (later->isOutOfLine() && isa<CXXMethodDecl>(later)))
      return false;
    return is_in_library(earlier) || earlier->isDefined() || later->getDeclContext()->isRecord() ||
           !compiler.getPreprocessor().isMacroDefined("__NVCC__");
  }

  // Clang finds a specialisation's template only among those with the same qualifiers. Returns
  // whether the name is that of a template.
  bool follow_template(FunctionDecl *function, DeclContextLookupResult namesakes) const {
    unsigned own = spaces_of(function), wanted = 0;
    for (NamedDecl *found : namesakes)
      if (isa<FunctionTemplateDecl>(found) && wanted != own)
        wanted = spaces_of(found->getAsFunction());
    if (wanted == (HOST | DEVICE) && own != KERNEL)
      give(function, wanted);
    return wanted != 0;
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
