// Faults of clang 22 with `declare target` variables:
//
// - A construct makes its private copy of one, but its body goes on using the global. The mend has
//   the body name the copy.
// - Clang crashes if a section of one, in a reduction, has a constant address. The mend hides that.
// - If an initialiser changes the variable's type in the IR, as `int a[100] = {1}` does, and a
//   function has used the variable by then, clang loses track of it. The mend has it written at
//   once.
#pragma once

#include "plugin/openmp/directives.h"

namespace ferry {

class DeviceGlobals : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *outer : group)
      walk(outer, [&](Decl *declaration) {
        if (auto *variable = dyn_cast<VarDecl>(declaration))
          write_at_once(*variable);
      });
    return DirectiveMend::HandleTopLevelDecl(group);
  }

private:
  using Variables = llvm::DenseSet<const Decl *>;

  // Clang does so for a variable that a directive names, which it marks with this level.
  void write_at_once(VarDecl &variable) const {
    constexpr unsigned named = -1;
    auto active = OMPDeclareTargetDeclAttr::getActiveAttr(&variable);
    if (!active || !variable.isFileVarDecl() || !variable.hasInit() || variable.isTemplated() ||
        variable.getType()->isScalarType() || (*active)->getLevel() == named)
      return;
    variable.addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
        context(), (*active)->getMapType(), (*active)->getDevType(), (*active)->getIndirectExpr(),
        (*active)->getIndirect(), named));
  }

  template <class Clause>
  static void add_globals(const OMPExecutableDirective &directive, Variables &globals) {
    for (const Clause *clause : directive.getClausesOfKind<Clause>())
      for (const Expr *item : clause->varlist())
        add_global(item, globals);
  }

  static void add_global(const Expr *item, Variables &globals) {
    auto *variable = dyn_cast_or_null<VarDecl>(item ? variable_of(item) : nullptr);
    if (variable && variable->hasGlobalStorage())
      globals.insert(variable->getCanonicalDecl());
  }

  // Those whose copy starts with no value from outside.
  static Variables fresh_globals(const OMPExecutableDirective &directive) {
    Variables globals;
    add_globals<OMPPrivateClause>(directive, globals);
    if (auto *loop = dyn_cast<OMPLoopDirective>(&directive))
      for (const Expr *counter : loop->counters())
        add_global(counter, globals);
    return globals;
  }

  void mend(OMPExecutableDirective &directive) override {
    if (!directive.hasAssociatedStmt() || !isa<CapturedStmt>(directive.getAssociatedStmt()))
      return;
    Variables copied = fresh_globals(directive), initialised;
    add_globals<OMPFirstprivateClause>(directive, initialised);
    add_globals<OMPLastprivateClause>(directive, copied);
    add_globals<OMPLinearClause>(directive, copied);
    add_globals<OMPReductionClause>(directive, copied);
    copied.insert_range(initialised);
    for (OMPClause *any : directive.clauses())
      if (auto *clause = dyn_cast<OMPReductionClause>(any))
        for (Expr *item : clause->varlist())
          hide_address(dyn_cast<ArraySectionExpr>(item));
    if (copied.empty())
      return;
    CapturedStmt &region = *directive.getInnermostCapturedStmt();
    if (isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
      for (const Decl *variable : initialised)
        if (!region.capturesVariable(cast<VarDecl>(variable)) &&
            OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(cast<VarDecl>(variable)))
          refuse_use(directive.getBeginLoc(), *cast<VarDecl>(variable));
    name_copies(region.getCapturedStmt(), copied, false);
  }

  void hide_address(ArraySectionExpr *section) const {
    const ValueDecl *array = section ? variable_of(section) : nullptr;
    if (!array || !compiler.getLangOpts().OpenMPIsTargetDevice ||
        !OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(array))
      return;
    Builder build(context(), section->getExprLoc());
    VarDecl *first = build.variable("first", context().LongLongTy);
    Stmt *declaration = build.declare(first, section->getLowerBound() ?: build.number(0));
    *std::next(section->children().begin()) =
        build.value_of({declaration, build.as_number(build.refer_to(first))});
  }

  void refuse_use(SourceLocation where, const VarDecl &variable) const {
    refuse(where, "clang 22 would use the global '" + variable.getNameAsString() +
                      "' here, and not its private copy; use a local variable for that");
  }

  // In a function of its own, such as an inner parallel region, the copy is out of reach.
  void name_copies(Stmt *statement, Variables copied, bool is_apart) {
    auto *inner = dyn_cast<OMPExecutableDirective>(statement);
    if (inner && inner->hasAssociatedStmt()) {
      for (const Decl *own : fresh_globals(*inner))
        copied.erase(own);
      OpenMPDirectiveKind kind = inner->getDirectiveKind();
      bool has_function = isOpenMPParallelDirective(kind) || isOpenMPTaskingDirective(kind) ||
                          isOpenMPTeamsDirective(kind) || isOpenMPTargetExecutionDirective(kind);
      for (OMPClause *clause : inner->clauses())
        for (Stmt *&item : clause->children())
          name_copy(item, copied, is_apart);
      return name_copies(inner->getRawStmt(), copied, is_apart || has_function);
    }
    for (Stmt *&child : statement->children())
      name_copy(child, copied, is_apart || isa<LambdaExpr>(statement));
  }

  void name_copy(Stmt *&part, const Variables &copied, bool is_apart) {
    auto *name = dyn_cast_or_null<DeclRefExpr>(part);
    if (part && !name)
      name_copies(part, copied, is_apart);
    if (!name || name->refersToEnclosingVariableOrCapture() || name->isNonOdrUse() ||
        !copied.contains(name->getDecl()->getCanonicalDecl()))
      return;
    if (is_apart)
      refuse_use(name->getLocation(), *cast<VarDecl>(name->getDecl()));
    else
      part = Builder(context(), name->getLocation()).refer_to(name->getDecl(), true);
  }
};

const Registration<DeviceGlobals> device_globals;

} // namespace ferry
