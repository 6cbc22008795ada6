// The host's pass gives all warnings, but it reads device code without __CUDA_ARCH__. There it
// would call a variable unused, or a return missing, that only an #if has hidden from it. So it
// gives no such warning for a device function of which the preprocessor skipped a part.
#pragma once

#include "plugin/mend.h"

#include <clang/Lex/Preprocessor.h>

namespace ferry {

class HostPassWarnings : public Mend {
public:
  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().CUDA && !compiler.getLangOpts().CUDAIsDevice;
  }

  explicit HostPassWarnings(CompilerInstance &compiler) : Mend(compiler) {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<Watcher>(seen));
    compiler.getDiagnostics().setClient(new Filter(compiler.getDiagnostics(), seen));
  }

  // The filter outlives the AST.
  ~HostPassWarnings() override { seen->device_functions.clear(); }

  void declared(Decl *declaration) override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (function && (function->hasAttr<CUDADeviceAttr>() || function->hasAttr<CUDAGlobalAttr>()) &&
        !compiler.getSourceManager().isInSystemHeader(function->getLocation()))
      seen->device_functions.push_back(function);
  }

private:
  struct Seen {
    std::vector<const FunctionDecl *> device_functions;
    std::vector<SourceLocation> skipped;

    bool is_in_partial_function(const SourceManager &sources, SourceLocation where) const {
      where = sources.getExpansionLoc(where);
      return llvm::any_of(device_functions, [&](const FunctionDecl *function) {
        SourceRange extent = sources.getExpansionRange(function->getSourceRange()).getAsRange();
        bool is_being_read = function->willHaveBody();
        auto is_inside = [&](SourceLocation place) {
          return extent.getBegin() <= place && (is_being_read || place <= extent.getEnd());
        };
        return is_inside(where) && llvm::any_of(skipped, is_inside);
      });
    }
  };

  struct Watcher : PPCallbacks {
    std::shared_ptr<Seen> seen;
    explicit Watcher(std::shared_ptr<Seen> seen) : seen(std::move(seen)) {}

    void SourceRangeSkipped(SourceRange range, SourceLocation) override {
      seen->skipped.push_back(range.getBegin());
    }
  };

  // Takes the place of the consumer that prints, and passes the rest on to it.
  class Filter : public DiagnosticConsumer {
  public:
    Filter(DiagnosticsEngine &engine, std::shared_ptr<Seen> seen)
        : printer(engine.getClient()), owned_printer(engine.takeClient()), seen(std::move(seen)) {}

    void BeginSourceFile(const LangOptions &options, const Preprocessor *preprocessor) override {
      printer->BeginSourceFile(options, preprocessor);
    }
    void EndSourceFile() override { printer->EndSourceFile(); }
    void finish() override { printer->finish(); }

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
      // The notes that follow a warning go with it.
      if (level != DiagnosticsEngine::Note)
        drops =
            level == DiagnosticsEngine::Warning && is_about_absence(diagnostic) &&
            seen->is_in_partial_function(diagnostic.getSourceManager(), diagnostic.getLocation());
      if (drops)
        return;
      DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
      printer->HandleDiagnostic(level, diagnostic);
    }

  private:
    DiagnosticConsumer *printer;
    std::unique_ptr<DiagnosticConsumer> owned_printer;
    std::shared_ptr<Seen> seen;
    bool drops = false;

    static bool is_about_absence(const Diagnostic &diagnostic) {
      static constexpr StringRef kinds[] = {"missing-noreturn", "return-type", "uninitialized",
                                            "unreachable-code", "unused-"};
      StringRef option =
          diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID());
      return llvm::any_of(kinds, [&](StringRef kind) { return option.starts_with(kind); });
    }
  };

  std::shared_ptr<Seen> seen = std::make_shared<Seen>();
};
const Registration<HostPassWarnings> host_pass_warnings;

} // namespace ferry
