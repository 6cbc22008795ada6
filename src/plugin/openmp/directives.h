// The base of the mends that look at OpenMP directives after clang has checked them.
#pragma once

#include "plugin/openmp/builder.h"

#include <clang/AST/ExprOpenMP.h>
#include <clang/AST/StmtOpenMP.h>

namespace ferry {

class DirectiveMend : public Mend {
public:
  using Mend::Mend;
  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().OpenMP; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      search(declaration);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override { search(function); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override { search(variable); }

protected:
  // Called once for each directive, but not in a template before it is instantiated.
  virtual void mend(OMPExecutableDirective &) {}
  // Called after that, and after the directives inside it. Returns what takes its place.
  virtual Stmt *replace(OMPExecutableDirective &directive) { return &directive; }
  // Likewise for each declaration of local variables.
  virtual void mend_locals(DeclStmt &) {}
  // Likewise for each generic lambda. Its instances are searched as functions of their own.
  virtual void mend_generic(LambdaExpr &) {}

  // An implicit map names a variable as the region's body does, though it is evaluated outside the
  // region. This names it as code at the directive would. Other expressions stay as they are.
  Expr *as_named_outside(Expr *item) const {
    auto *name = dyn_cast<DeclRefExpr>(item);
    if (!name || !name->refersToEnclosingVariableOrCapture())
      return item;
    return Builder(context(), name->getLocation())
        .refer_to(name->getDecl(), is_captured_outside(name->getDecl()));
  }

private:
  const Stmt *enclosing =
      nullptr; // the innermost lambda or captured statement around the directive
  llvm::DenseSet<const Stmt *> seen;

  bool is_captured_outside(const ValueDecl *variable) const {
    if (auto *captured = dyn_cast_or_null<CapturedStmt>(enclosing))
      return captured->capturesVariable(cast<VarDecl>(variable));
    auto *lambda = dyn_cast_or_null<LambdaExpr>(enclosing);
    return lambda && llvm::any_of(lambda->captures(), [&](const LambdaCapture &capture) {
             return capture.capturesVariable() && capture.getCapturedVar() == variable;
           });
  }

  void search(Decl *declaration) {
    if (declaration->isTemplated() || compiler.getDiagnostics().hasErrorOccurred())
      return;
    if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
      if (function->doesThisDeclarationHaveABody())
        search(function->getBody(), nullptr);
    } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
      search(variable->getInit(), nullptr);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration)) {
      for (Decl *member : cast<DeclContext>(declaration)->decls())
        search(member);
    }
  }

  void search(Stmt *statement, const Stmt *around) {
    if (!statement)
      return;
    auto *directive = dyn_cast<OMPExecutableDirective>(statement);
    if (directive && seen.insert(directive).second) {
      enclosing = around;
      mend(*directive);
    }
    if (auto *locals = dyn_cast<DeclStmt>(statement))
      mend_locals(*locals);
    if (auto *lambda = dyn_cast<LambdaExpr>(statement)) {
      if (lambda->isGenericLambda())
        mend_generic(*lambda);
      else
        search(lambda->getBody(), lambda);
    } else if (auto *captured = dyn_cast<CapturedStmt>(statement)) {
      search(captured->getCapturedStmt(), captured);
    } else {
      for (Stmt *&child : statement->children()) {
        auto *inner = dyn_cast_or_null<OMPExecutableDirective>(child);
        bool is_new = inner && !seen.contains(inner);
        search(child, around);
        if (is_new)
          child = replace(*inner);
      }
    }
  }
};

// The variable of `a`, a[1] or a[2:3], or null.
inline const ValueDecl *variable_of(const Expr *item) {
  item = item->IgnoreParenImpCasts();
  if (auto *section = dyn_cast<ArraySectionExpr>(item))
    return variable_of(section->getBase());
  if (auto *element = dyn_cast<ArraySubscriptExpr>(item))
    return variable_of(element->getBase());
  auto *name = dyn_cast<DeclRefExpr>(item);
  return name ? name->getDecl() : nullptr;
}

// Clang hands out a directive's parts as read-only arrays, though they are its own to change.
template <class Item> MutableArrayRef<Item> writable(ArrayRef<Item> items) {
  return {const_cast<Item *>(items.data()), items.size()};
}

} // namespace ferry
