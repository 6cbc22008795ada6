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

  void lexed(Token &token) override {
    if (std::exchange(has_disguised, false))
      for (auto [function, spaces] : moved)
        move_to(function, spaces);
    // Only the tokens tell this early that a declaration starts with `template <>`.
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
    if (follows_nvcc(function))
      loosen(function);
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
    if (!other)
      return;
    if (are_overloads(other, function)) {
      tighten(other);
      return tighten(function);
    }
    unsigned spaces = spaces_of(other) | spaces_of(function);
    give(function, spaces);
    for (FunctionDecl *earlier : other->redecls())
      give(earlier, spaces);
  }

private:
  enum { HOST = 1, DEVICE = 2, KERNEL = 4 };

  std::array<tok::TokenKind, 2> previous = {};
  bool is_specialisation = false;
  // Specialisations, each with where it really runs.
  std::vector<std::pair<FunctionDecl *, unsigned>> moved;
  bool has_disguised = false;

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

  bool follows_nvcc(const FunctionDecl *function) const {
    return compiler.getPreprocessor().isMacroDefined("__NVCC__") && !is_in_library(function);
  }

  // The parser has already looked at `= default` when it declares the member.
  bool is_defaulted_in_class(const FunctionDecl *function) const {
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    return method && previous[0] == tok::equal && previous[1] == tok::kw_default &&
           method->getLexicalDeclContext()->isRecord() && !method->isVirtualAsWritten() &&
           (isa<CXXConstructorDecl, CXXDestructorDecl>(method) ||
            method->getOverloadedOperator() == OO_Equal);
  }

  // nvcc ignores the qualifier of a defaulted member, and lets either side use a constexpr
  // function.
  void loosen(FunctionDecl *function) const {
    bool is_for_host = function->hasAttr<CUDAHostAttr>();
    if (is_for_host == function->hasAttr<CUDADeviceAttr>())
      return;
    if (is_defaulted_in_class(function))
      function->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
    else if (function->isConstexpr() && is_for_host)
      function->addAttr(CUDADeviceAttr::CreateImplicit(context()));
    else if (function->isConstexpr())
      function->addAttr(CUDAHostAttr::CreateImplicit(context()));
  }

  // A constexpr function that has an overload for the other side stays on its own.
  void tighten(FunctionDecl *function) const {
    unsigned own = spaces_of(function);
    bool is_stated = states<CUDAHostAttr>(function) || states<CUDADeviceAttr>(function);
    if (follows_nvcc(function) && function->isConstexpr() && is_stated)
      move_to(function, own);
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
  bool follow_template(FunctionDecl *function, DeclContextLookupResult namesakes) {
    unsigned own = spaces_of(function), wanted = 0;
    for (NamedDecl *found : namesakes)
      if (isa<FunctionTemplateDecl>(found) && wanted != own)
        wanted = spaces_of(found->getAsFunction());
    if (wanted == (HOST | DEVICE) && own != KERNEL)
      give(function, wanted);
    else if (wanted && wanted != own && !((wanted | own) & KERNEL))
      disguise(function, own, wanted);
    return wanted != 0;
  }

  // A specialisation that runs elsewhere than its template passes for one that does not, until
  // clang has matched it with the template and with its own earlier declarations.
  void disguise(FunctionDecl *function, unsigned own, unsigned of_template) {
    bool has_none = own == HOST && !function->hasAttr<CUDAHostAttr>();
    moved.push_back({function, has_none ? of_template : own});
    for (auto [other, spaces] : moved)
      if (other->getDeclName() == function->getDeclName())
        move_to(other, of_template);
    has_disguised = true;
  }

  void move_to(FunctionDecl *function, unsigned spaces) const {
    for (FunctionDecl *each : function->redecls()) {
      each->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
      if (spaces & HOST)
        state<CUDAHostAttr>(each);
      if (spaces & DEVICE)
        state<CUDADeviceAttr>(each);
    }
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
