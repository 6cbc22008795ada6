// A mend corrects one fault of clang for which only the AST has the facts. Each is a header in
// mends/ that derives a class from Mend and registers it:
//
//   class Example : public Mend {
//   public:
//     using Mend::Mend;
//     static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }
//     bool HandleTopLevelDecl(DeclGroupRef group) override;
//   };
//   const Registration<Example> example;
//
// A mend sees each declaration just before the code generator does. All mends share one translation
// unit, so their names must differ.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

namespace ferry {
using namespace clang;

class Mend : public SemaConsumer {
public:
  explicit Mend(CompilerInstance &compiler) : compiler(compiler) {}

protected:
  CompilerInstance &compiler;

  ASTContext &context() const { return compiler.getASTContext(); }
  Sema &sema() const { return compiler.getSema(); }

  // Reports what cannot be mended. The message names the construct and gives a way out.
  void refuse(SourceLocation where, StringRef message) const {
    DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << message;
  }
};

// Returns a new mend, or null if this compile has no need of it.
using MendFactory = std::unique_ptr<Mend> (*)(CompilerInstance &);
void add_mend(MendFactory factory) noexcept;

template <class Kind> struct Registration {
  Registration() noexcept {
    add_mend([](CompilerInstance &compiler) -> std::unique_ptr<Mend> {
      return Kind::applies(compiler) ? std::make_unique<Kind>(compiler) : nullptr;
    });
  }
};

// Calls `visit` on a statement and then on all that it holds. This compiles many times faster than
// clang's RecursiveASTVisitor.
inline void walk(Stmt *statement, llvm::function_ref<void(Stmt *)> visit) {
  if (!statement)
    return;
  visit(statement);
  for (Stmt *child : statement->children())
    walk(child, visit);
  if (auto *captured = dyn_cast<CapturedStmt>(statement))
    walk(captured->getCapturedStmt(), visit);
}

} // namespace ferry
