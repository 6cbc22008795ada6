// Mends reductions over array sections, as far as that takes the AST. The rest is in
// compiler/fixes/openmp_reduction_lengths.c.
#pragma once

#include "plugin/openmp/builder.h"
#include "plugin/openmp/directives.h"

#include <clang/Basic/TargetInfo.h>

namespace ferry {

class SectionReductions : public DirectiveMend {
public:
  // For NVIDIA, clang refuses a section of variable length, because its private copy is an array of
  // variable length. That copy will be on the heap.
  explicit SectionReductions(CompilerInstance &compiler) : DirectiveMend(compiler) {
    if (compiler.getLangOpts().OpenMPIsTargetDevice)
      compiler.getTarget().*Setting::variable_arrays = true;
  }

private:
  // Only a derived class may name the protected member.
  struct Setting : TargetInfo {
    static constexpr bool TargetInfo::*variable_arrays = &Setting::VLASupported;
  };

  void mend(OMPExecutableDirective &directive) override {
    OpenMPDirectiveKind kind = directive.getDirectiveKind();
    for (OMPClause *any : directive.clauses()) {
      auto *clause = dyn_cast<OMPReductionClause>(any);
      if (!clause)
        continue;
      if (isOpenMPTargetExecutionDirective(kind))
        for (Expr *&item : clause->varlist())
          item = with_captured_globals(item, *directive.getInnermostCapturedStmt());
      if (isOpenMPTeamsDirective(kind) && compiler.getLangOpts().OpenMPIsTargetDevice)
        for (Expr *copy : clause->privates())
          keep_on_stack(*cast<VarDecl>(cast<DeclRefExpr>(copy)->getDecl()));
    }
  }

  // A combined directive's clauses are parsed before its target region exists. So a section names
  // the host's global variable, and not the region's mapped copy of it.
  //
  // The directive's implicit map shares the nodes, and needs them as they are.
  Expr *with_captured_globals(Expr *part, const CapturedStmt &region) const {
    if (auto *name = dyn_cast_or_null<DeclRefExpr>(part)) {
      auto *variable = dyn_cast<VarDecl>(name->getDecl());
      if (!variable || !variable->hasGlobalStorage() || !region.capturesVariable(variable))
        return name;
      return Builder(context(), name->getLocation()).refer_to(variable, true);
    }
    Expr *copy = part ? shallow_copy(*part) : nullptr;
    if (!copy)
      return part;
    for (Stmt *&child : copy->children())
      child = with_captured_globals(cast_or_null<Expr>(child), region);
    return copy;
  }

  // Null for a kind of expression that is unusual in a section.
  Expr *shallow_copy(Expr &part) const {
    if (auto *section = dyn_cast<ArraySectionExpr>(&part))
      return new (context()) ArraySectionExpr(
          section->getBase(), section->getLowerBound(), section->getLength(), section->getStride(),
          part.getType(), VK_LValue, OK_Ordinary, section->getColonLocFirst(),
          section->getColonLocSecond(), section->getRBracketLoc());
    if (auto *element = dyn_cast<ArraySubscriptExpr>(&part))
      return new (context())
          ArraySubscriptExpr(element->getLHS(), element->getRHS(), part.getType(), VK_LValue,
                             OK_Ordinary, element->getRBracketLoc());
    if (auto *conversion = dyn_cast<ImplicitCastExpr>(&part))
      return Builder(context(), {})
          .convert(conversion->getSubExpr(), part.getType(), conversion->getCastKind());
    if (auto *parentheses = dyn_cast<ParenExpr>(&part))
      return new (context())
          ParenExpr(part.getBeginLoc(), part.getEndLoc(), parentheses->getSubExpr());
    auto *binary = dyn_cast<BinaryOperator>(&part);
    if (!binary || binary->isAssignmentOp())
      return nullptr;
    return BinaryOperator::Create(context(), binary->getLHS(), binary->getRHS(),
                                  binary->getOpcode(), part.getType(), part.getValueKind(),
                                  OK_Ordinary, binary->getOperatorLoc(), {});
  }

  // Clang crashes when it moves a team's copy of variable length to shared memory, which it does by
  // the copy's first declaration. This gives it a declaration of one byte to move instead.
  void keep_on_stack(VarDecl &copy) const {
    if (!copy.getType()->isVariablyModifiedType())
      return;
    copy.setPreviousDecl(Builder(context(), copy.getLocation()).variable("copy", context().CharTy));
    copy.addAttr(OMPAllocateDeclAttr::CreateImplicit(
        context(), OMPAllocateDeclAttr::OMPThreadMemAlloc, nullptr, nullptr));
  }
};

const Registration<SectionReductions> section_reductions;

} // namespace ferry
