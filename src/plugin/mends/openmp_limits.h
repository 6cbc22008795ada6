// Refuses the OpenMP clauses that clang 22 accepts and compiles wrongly, and that no mend corrects.
// The name of this file sorts before those of the mends that replace clauses.
#pragma once

#include "plugin/openmp/directives.h"

namespace ferry {

class OpenMPLimits : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *outer : group)
      walk(outer, [&](Decl *declaration) {
        if (auto *mapper = dyn_cast<OMPDeclareMapperDecl>(declaration))
          check_branches(*mapper);
      });
    return DirectiveMend::HandleTopLevelDecl(group);
  }

private:
  // Clang writes a mapper outside any function that it knows of, and crashes at a branch.
  void check_branches(OMPDeclareMapperDecl &mapper) const {
    auto is_constant = [&](const Expr *part) {
      return part->isValueDependent() || part->isEvaluatable(context());
    };
    for (OMPClause *clause : mapper.clauselists())
      for (Stmt *item : clause->children())
        walk(item, [&](Stmt *part) {
          auto *choice = dyn_cast<AbstractConditionalOperator>(part);
          auto *test = dyn_cast<BinaryOperator>(part);
          bool branches =
              choice ? !is_constant(choice->getCond()) && !(is_constant(choice->getTrueExpr()) &&
                                                            is_constant(choice->getFalseExpr()))
                     : test && test->isLogicalOp() && !is_constant(test->getLHS());
          if (branches)
            refuse(part->getBeginLoc(), "clang 22 cannot compile '?:', '&&' or '||' in a mapper; "
                                        "call a function that does this");
        });
  }

  // Clang maps only the outer one of two references on the way to an item.
  void check_references(const OMPExecutableDirective &directive) const {
    for (const OMPMapClause *clause : directive.getClausesOfKind<OMPMapClause>())
      for (auto [variable, parts, mapper] : clause->component_lists()) {
        int references = 0;
        for (const auto &part : parts) {
          auto *member = dyn_cast<MemberExpr>(part.getAssociatedExpression());
          references += member && member->getMemberDecl()->getType()->isReferenceType();
          if (member && member->isArrow() && references < 2)
            references = 0;
        }
        if (references > 1)
          refuse(
              parts.front().getAssociatedExpression()->getExprLoc(),
              "clang 22 cannot map a reference inside an object that another reference leads to; "
              "bind it to a local reference, and use that");
      }
  }

  void mend(OMPExecutableDirective &directive) override {
    check_references(directive);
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

  // Each task evaluates the section again, but clang gives it only the variables that its body
  // uses.
  void check_bounds_are_captured(const Expr *item, const OMPExecutableDirective &loop) const {
    llvm::DenseSet<const ValueDecl *> copied;
    for (const OMPFirstprivateClause *clause : loop.getClausesOfKind<OMPFirstprivateClause>())
      for (const Expr *name : clause->varlist())
        copied.insert(variable_of(name));
    walk(const_cast<Expr *>(item), [&](Stmt *part) {
      auto *name = dyn_cast<DeclRefExpr>(part);
      auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      if (!variable || variable == variable_of(item) || name->isNonOdrUse() ||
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
        const ValueDecl *array = variable_of(item);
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
