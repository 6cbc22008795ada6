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
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

namespace ferry {
using namespace clang;

// The value of -fplugin-arg-ferry-NAME=VALUE, which is empty if it has none.
std::optional<std::string> option(const CompilerInstance &compiler, StringRef name);
void predefine(CompilerInstance &compiler, StringRef lines);

inline bool is_for_gpu(const CompilerInstance &compiler) {
  const llvm::Triple &triple = compiler.getTarget().getTriple();
  return triple.isNVPTX() || triple.isAMDGCN();
}

class Mend : public SemaConsumer {
public:
  explicit Mend(CompilerInstance &compiler) : compiler(compiler) {}

  // In CUDA and HIP, sees each function and variable as soon as it has its attributes. Clang has
  // not yet matched it with earlier declarations, nor read its body or initialiser.
  virtual void declared(Decl *) {}
  // In CUDA and HIP, sees each token as the parser first reads it.
  virtual void lexed(Token &) {}

protected:
  CompilerInstance &compiler;

  ASTContext &context() const { return compiler.getASTContext(); }
  Sema &sema() const { return compiler.getSema(); }

  // Has the source start with these lines. Call it from the constructor.
  void predefine(StringRef lines) const { ferry::predefine(compiler, lines); }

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

// Calls `visit` on a declaration and then on all that it holds, local ones included.
inline void walk(Decl *declaration, llvm::function_ref<void(Decl *)> visit) {
  visit(declaration);
  if (auto *scope = dyn_cast<DeclContext>(declaration))
    for (Decl *member : scope->decls())
      walk(member, visit);
}

} // namespace ferry
