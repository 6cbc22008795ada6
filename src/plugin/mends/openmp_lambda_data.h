// In a lambda, clang 22 loses the captured variables when it enters the body of `target data`,
// which then uses globals that hold zero. Other constructs first note where each variable is. So
// this puts one around it that does nothing else: `scope nowait`.
#pragma once

#include "plugin/openmp/directives.h"

#include <clang/AST/ASTLambda.h>

namespace ferry {

class LambdaData : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;
  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().OpenMP && !compiler.getLangOpts().OpenMPIsTargetDevice;
  }

private:
  Stmt *replace(OMPExecutableDirective &directive) override {
    if (!isa<OMPTargetDataDirective>(directive))
      return &directive;
    CapturedStmt &body = *directive.getInnermostCapturedStmt();
    if (!isLambdaCallOperator(body.getCapturedDecl()->getParent()))
      return &directive;
    SmallVector<CapturedStmt::Capture> captures;
    SmallVector<Expr *> names;
    auto note = [&](Stmt *part) {
      auto *name = dyn_cast<DeclRefExpr>(part);
      auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      if (!variable || !name->refersToEnclosingVariableOrCapture() || !variable->hasLocalStorage())
        return;
      captures.emplace_back(name->getLocation(), CapturedStmt::VCK_ByRef,
                            variable->getCanonicalDecl());
      names.push_back(name);
    };
    for (Expr *name : body.capture_inits())
      walk(name, note);
    for (OMPClause *clause : directive.clauses())
      for (Stmt *item : clause->children())
        walk(item, note);
    if (captures.empty())
      return &directive;
    auto *region = CapturedStmt::Create(context(), &directive, CR_OpenMP, captures, names,
                                        body.getCapturedDecl(),
                                        const_cast<RecordDecl *>(body.getCapturedRecordDecl()));
    OMPClause *nowait = new (context()) OMPNowaitClause();
    return OMPScopeDirective::Create(context(), directive.getBeginLoc(), directive.getEndLoc(),
                                     nowait, region);
  }
};

const Registration<LambdaData> lambda_data;

} // namespace ferry
