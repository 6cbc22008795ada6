// Inside a target region, a metadirective may choose one variant for the host and another for the
// device. If their clauses name different variables, the two sides disagree on the kernel's
// arguments. The host's pass leaves the names of a region's variables in its IR, as the name of a
// global, and the device's pass refuses the region unless it finds its own there.
#pragma once

#include "plugin/openmp/directives.h"
#include "plugin/openmp/metadirective.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>

namespace ferry {

class RegionVariants : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

  void HandleTranslationUnit(ASTContext &) override {
    if (regions.empty())
      return;
    if (compiler.getLangOpts().OpenMPIsTargetDevice)
      compare_with_host();
    else
      for (const auto &region : regions)
        define_global(region.first());
  }

private:
  llvm::StringMap<SourceLocation> regions; // by the global's name

  void mend(OMPExecutableDirective &directive) override {
    SourceLocation where = directive.getBeginLoc();
    if (!isOpenMPTargetExecutionDirective(directive.getDirectiveKind()) ||
        !regions_with_metadirectives.contains(where))
      return;
    unsigned line = compiler.getSourceManager().getExpansionLineNumber(where);
    std::string name = "__ferry_region." + std::to_string(line);
    for (const auto &capture : directive.getCapturedStmt(llvm::omp::OMPD_target)->captures())
      if (capture.capturesVariable() || capture.capturesVariableByCopy())
        name += "." + capture.getCapturedVar()->getNameAsString();
    regions[name] = where;
  }

  void define_global(StringRef name) const {
    auto *global =
        VarDecl::Create(context(), context().getTranslationUnitDecl(), {}, {},
                        &context().Idents.get(name), context().CharTy, nullptr, SC_Static);
    global->addAttr(UsedAttr::CreateImplicit(context()));
    global->addAttr(NoDebugAttr::CreateImplicit(context()));
    global->addAttr(AsmLabelAttr::CreateImplicit(context(), name));
    global->setInit(new (context()) ImplicitValueInitExpr(context().CharTy));
    compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(global));
  }

  // Clang itself reports a file that is missing or damaged.
  void compare_with_host() const {
    auto bytes = llvm::MemoryBuffer::getFile(compiler.getLangOpts().OMPHostIRFile);
    if (!bytes)
      return;
    llvm::LLVMContext scratch;
    auto host = llvm::getLazyBitcodeModule(**bytes, scratch);
    if (!host)
      return llvm::consumeError(host.takeError());
    for (const auto &region : regions)
      if (!(*host)->getNamedValue(region.first()))
        refuse(region.second, "a metadirective makes this region use its variables in one order on "
                              "the host and in another on the device; have the clauses of all "
                              "variants name the same variables, in the same order");
  }
};

const Registration<RegionVariants> region_variants;

} // namespace ferry
