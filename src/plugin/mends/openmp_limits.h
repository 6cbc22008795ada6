// Refuses the OpenMP clauses that clang 22 accepts and compiles wrongly, and that no mend corrects.
// The name of this file sorts before those of the mends that replace clauses.
#pragma once

#include "plugin/openmp/directives.h"

namespace ferry {

class OpenMPLimits : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  void mend(OMPExecutableDirective &directive) override {
    check_reductions(directive);
    check_iterators<OMPMapClause>(directive);
    check_iterators<OMPToClause>(directive);
    check_iterators<OMPFromClause>(directive);
    // openmp_pragmas.h rewrites the next two, wherever it sees them in a #pragma of their own.
    for (const OMPNowaitClause *clause : directive.getClausesOfKind<OMPNowaitClause>())
      if (clause->getCondition())
        refuse(clause->getBeginLoc(), "clang 22 ignores the argument of nowait here; write the "
                                      "directive as a #pragma of its own");
    if (scans_in_target(directive))
      refuse(directive.getBeginLoc(), "clang 22 gives each thread its own buffer for this scan; "
                                      "write the directive as a #pragma of its own");
  }

  bool scans_in_target(const OMPExecutableDirective &directive) const {
    if (!compiler.getLangOpts().OpenMPIsTargetDevice || isa<OMPSimdDirective>(directive))
      return false;
    return llvm::any_of(directive.getClausesOfKind<OMPReductionClause>(), [](auto *clause) {
      return clause->getModifier() == OMPC_REDUCTION_inscan;
    });
  }

  template <class Clause> void check_iterators(OMPExecutableDirective &directive) const {
    for (OMPClause *any : directive.clauses())
      if (auto *clause = dyn_cast<Clause>(any); clause && clause->getIteratorModifier())
        refuse(clause->getBeginLoc(), "clang 22 does not iterate in this clause; put 'target enter "
                                      "data', 'exit data' or 'update' in a loop instead");
  }

  // The variable of a[1] or a[2:3], or null.
  static const ValueDecl *array_of(const Expr *item) {
    item = item->IgnoreParenImpCasts();
    if (auto *section = dyn_cast<ArraySectionExpr>(item))
      return array_of(section->getBase());
    if (auto *element = dyn_cast<ArraySubscriptExpr>(item))
      return array_of(element->getBase());
    auto *name = dyn_cast<DeclRefExpr>(item);
    return name ? name->getDecl() : nullptr;
  }

  // Each task evaluates the section again, but clang gives it only the variables that its body
  // uses.
  void check_bounds_are_captured(const Expr *item, const OMPExecutableDirective &loop) const {
    llvm::DenseSet<const ValueDecl *> copied;
    for (const OMPFirstprivateClause *clause : loop.getClausesOfKind<OMPFirstprivateClause>())
      for (const Expr *name : clause->varlist())
        copied.insert(array_of(name));
    walk(const_cast<Expr *>(item), [&](Stmt *part) {
      auto *name = dyn_cast<DeclRefExpr>(part);
      auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      if (!variable || variable == array_of(item) || name->isNonOdrUse() ||
          copied.contains(variable) || loop.getInnermostCapturedStmt()->capturesVariable(variable))
        return;
      if (variable->hasLocalStorage() || name->refersToEnclosingVariableOrCapture())
        refuse(name->getLocation(), "clang 22 does not pass this bound of a reduction to the "
                                    "tasks; add firstprivate(" +
                                        variable->getNameAsString() + ")");
    });
  }

  // A private copy stands in for the whole variable, so a second part has nowhere to go.
  void check_reductions(const OMPExecutableDirective &directive) const {
    llvm::DenseSet<const ValueDecl *> reduced;
    for (const OMPReductionClause *clause : directive.getClausesOfKind<OMPReductionClause>()) {
      for (const Expr *item : clause->varlist()) {
        if (isOpenMPTaskLoopDirective(directive.getDirectiveKind()))
          check_bounds_are_captured(item, directive);
        const ValueDecl *array = array_of(item);
        if (array && !reduced.insert(array).second)
          refuse(item->getExprLoc(),
                 "clang 22 cannot reduce two parts of '" + array->getNameAsString() +
                     "' in one construct; name one section that holds both, or use two scalars");
      }
    }
  }
};

const Registration<OpenMPLimits> openmp_limits;

} // namespace ferry
