// Faults of clang 22 with local variables in OpenMP's device code:
//
// - It takes an array of variable length off the stack, and then crashes as it writes the array's
//   debug information. That information is left out.
// - It makes a variable that has an allocator a single global, which all threads then share. Only
//   omp_pteam_mem_alloc and omp_cgroup_mem_alloc are meant for sharing, so other allocators are
//   dropped, as are those two where each thread must have its own copy.
// - It forgets the alignment that a variable asks for when it moves that to shared memory. An
//   annotation tells compiler/fixes/shared_alignment.c.
// - A variable that the function returns stays on the caller's stack, even if a construct shares
// it.
#pragma once

#include "plugin/openmp/directives.h"

extern "C" {
#include "compiler/fixes/fixes.h"
}

namespace ferry {

class DeviceLocals : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;
  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().OpenMPIsTargetDevice;
  }

private:
  void mend_locals(DeclStmt &locals) override {
    for (Decl *declaration : locals.decls()) {
      auto *variable = dyn_cast<VarDecl>(declaration);
      if (!variable || !variable->hasLocalStorage())
        continue;
      if (variable->getType()->isVariableArrayType())
        variable->addAttr(NoDebugAttr::CreateImplicit(context()));
      drop_allocator(*variable, true);
      if (variable->hasAttr<AlignedAttr>() && !variable->hasAttr<AnnotateAttr>())
        variable->addAttr(AnnotateAttr::CreateImplicit(
            context(),
            FERRY_ALIGNMENT_NOTE + std::to_string(context().getDeclAlign(variable).getQuantity()),
            nullptr, 0));
    }
  }

  void mend(OMPExecutableDirective &directive) override {
    OpenMPDirectiveKind kind = directive.getDirectiveKind();
    bool is_for_team = kind == llvm::omp::OMPD_target || kind == llvm::omp::OMPD_target_teams ||
                       kind == llvm::omp::OMPD_teams;
    if (auto *region = dyn_cast_or_null<CapturedStmt>(
            directive.hasAssociatedStmt() ? directive.getAssociatedStmt() : nullptr))
      for (const CapturedStmt::Capture &capture : region->captures())
        if (capture.capturesVariable() && capture.getCapturedVar()->isNRVOVariable())
          capture.getCapturedVar()->setNRVOVariable(false);
    auto mend_copies = [&](auto copies) {
      for (Expr *copy : copies)
        if (auto *name = dyn_cast_or_null<DeclRefExpr>(copy))
          drop_allocator(*cast<VarDecl>(name->getDecl()), is_for_team);
    };
    for (OMPClause *clause : directive.clauses()) {
      if (auto *plain = dyn_cast<OMPPrivateClause>(clause))
        mend_copies(plain->private_copies());
      else if (auto *first = dyn_cast<OMPFirstprivateClause>(clause))
        mend_copies(first->private_copies());
      else if (auto *last = dyn_cast<OMPLastprivateClause>(clause))
        mend_copies(last->private_copies());
      else if (auto *linear = dyn_cast<OMPLinearClause>(clause))
        mend_copies(linear->privates());
      else if (auto *reduction = dyn_cast<OMPReductionClause>(clause))
        mend_copies(reduction->privates());
    }
  }

  void drop_allocator(VarDecl &variable, bool team_may_share) const {
    const auto *request = variable.getAttr<OMPAllocateDeclAttr>();
    if (!request)
      return;
    OMPAllocateDeclAttr::AllocatorTypeTy allocator = request->getAllocatorType();
    bool is_shared = allocator == OMPAllocateDeclAttr::OMPPTeamMemAlloc ||
                     allocator == OMPAllocateDeclAttr::OMPCGroupMemAlloc;
    if (request->getAlignment())
      variable.addAttr(AlignedAttr::CreateImplicit(context(), true, request->getAlignment()));
    if (!is_shared || !team_may_share)
      variable.dropAttr<OMPAllocateDeclAttr>();
  }
};

const Registration<DeviceLocals> device_locals;

} // namespace ferry
