// The name of a kernel includes those of the lambdas that it is instantiated with, and clang
// numbers the lambdas of a function in order. So one that only the host's pass sees makes the host
// launch the wrong kernel. This numbers them by their place in the source instead.
#pragma once

#include "plugin/mend.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/DJB.h>

#include <map>
#include <set>

namespace ferry {

class LambdaNumbers : public Mend {
public:
  static bool applies(const CompilerInstance &compiler) {
    const LangOptions &language = compiler.getLangOpts();
    return language.CPlusPlus && (language.CUDA || language.OpenMP);
  }

  explicit LambdaNumbers(CompilerInstance &compiler) : Mend(compiler) {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<Watcher>(conditionals));
  }

  bool HandleTopLevelDecl(DeclGroupRef) override {
    renumber_new_lambdas();
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *) override { renumber_new_lambdas(); }
  void HandleTranslationUnit(ASTContext &) override { renumber_new_lambdas(); }

private:
  // From each #if to its #endif, which is invalid until it has been read.
  using Conditionals = std::map<SourceLocation, SourceLocation>;

  struct Watcher : PPCallbacks {
    Conditionals &all;
    explicit Watcher(Conditionals &all) : all(all) {}
    void If(SourceLocation at, SourceRange, ConditionValueKind) override { all[at] = {}; }
    void Ifdef(SourceLocation at, const Token &, const MacroDefinition &) override { all[at] = {}; }
    void Ifndef(SourceLocation at, const Token &, const MacroDefinition &) override {
      all[at] = {};
    }
    void Endif(SourceLocation at, SourceLocation start) override { all[start] = at; }
  };

  Conditionals conditionals;
  size_t types_seen = 0;
  std::vector<CXXRecordDecl *> unfinished;
  std::set<std::pair<const DeclContext *, unsigned>> taken;

  // A lambda is in use before the function around it is complete. It is found by its type.
  void renumber_new_lambdas() {
    for (; types_seen < context().getTypes().size(); types_seen++) {
      const auto *type = dyn_cast<RecordType>(context().getTypes()[types_seen]);
      auto *record = type && type->isCanonicalUnqualified() ? type->getAsCXXRecordDecl() : nullptr;
      if (record && record->isLambda() && !record->isDependentContext())
        unfinished.push_back(record);
    }
    std::erase_if(unfinished, [&](CXXRecordDecl *lambda) {
      if (lambda->isCompleteDefinition() && !lambda->isInvalidDecl())
        renumber(lambda);
      return lambda->isCompleteDefinition();
    });
  }

  // The conditionals that start in `function` before `place`.
  auto conditionals_before(const FunctionDecl *function, SourceLocation place) const {
    const SourceManager &sources = compiler.getSourceManager();
    SourceLocation start = function ? sources.getFileLoc(function->getLocation()) : place;
    if (sources.getFileID(start) != sources.getFileID(place) || place < start)
      start = place;
    return llvm::make_range(conditionals.lower_bound(start), conditionals.lower_bound(place));
  }

  // Tells apart the lambdas of one line: the text before this one, and the macro that holds it.
  unsigned fingerprint(const CXXRecordDecl *lambda, SourceLocation place) const {
    const SourceManager &sources = compiler.getSourceManager();
    unsigned column = sources.getSpellingColumnNumber(place) - 1;
    uint32_t hash =
        llvm::djbHash(StringRef(sources.getCharacterData(place) - column, column).trim());
    SourceLocation end = lambda->getLambdaCallOperator()->getEndLoc();
    if (end.isMacroID() && sources.isMacroBodyExpansion(end))
      hash = llvm::djbHash(compiler.getPreprocessor().getImmediateMacroName(end), hash);
    return hash;
  }

  void renumber(CXXRecordDecl *lambda) {
    const SourceManager &sources = compiler.getSourceManager();
    SourceLocation place = sources.getFileLoc(lambda->getLocation());
    const DeclContext *scope = lambda->getDeclContext();
    while (isa<CapturedDecl>(scope))
      scope = scope->getParent();
    const auto *function = dyn_cast<FunctionDecl>(scope);
    auto earlier = conditionals_before(function, place);

    // Files that other compilers build share the lambdas of inline functions. Those keep their
    // names, unless they are marked for the device or the passes may differ before them.
    CXXRecordDecl::LambdaNumbering numbering = lambda->getLambdaNumbering();
    bool is_local = numbering.HasKnownInternalLinkage || !numbering.ManglingNumber;
    const auto *device = lambda->getLambdaCallOperator()->getAttr<CUDADeviceAttr>();
    bool is_marked = device && !device->isImplicit();
    bool follows_conditional = !earlier.empty() && !sources.isInSystemHeader(place);
    if (!is_local && !(function && (is_marked || follows_conditional)))
      return;

    // Each branch of a conditional may have its own version of one lambda.
    SourceLocation anchor = place;
    for (auto [start, end] : earlier)
      if (end.isInvalid() || place < end)
        anchor = start;

    constexpr unsigned per_line = 10000;
    unsigned number =
        sources.getSpellingLineNumber(anchor) * per_line + fingerprint(lambda, place) % per_line;
    while (!taken.insert({scope, number}).second)
      number++;
    numbering.ManglingNumber = number;
    numbering.DeviceManglingNumber = 0;
    numbering.HasKnownInternalLinkage = is_local;
    lambda->setLambdaNumbering(numbering);
  }
};
const Registration<LambdaNumbers> lambda_numbers;

} // namespace ferry
