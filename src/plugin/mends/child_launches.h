// Clang refuses a launch in device code when it reads HIP, as it does for ferry. So the language is
// CUDA for the moment in which clang takes a launch's configuration. The launch then becomes a call
// of __ferry_launch_child (ferry/child_launches.h), which names the kernel by its symbol.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/Mangle.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaCUDA.h>

namespace ferry {

class ChildLaunches : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().HIP; }

  // The parser has read two tokens past the closing chevrons when it takes the configuration.
  //
  // It only stores the bodies inside a class, and parses them with no call of this, after it has
  // read one token past the class's closing brace. Any brace may be that one.
  void lexed(Token &token) override {
    if (tokens_as_cuda > 0) {
      tokens_as_cuda--;
      compiler.getLangOpts().HIP = tokens_as_cuda == 0;
    }
    bool follows_brace = std::exchange(last_was_brace, token.is(tok::r_brace));
    has_stored_launch = has_stored_launch && sema().CurContext->isRecord();
    if (has_stored_launch && follows_brace)
      read_as_cuda(1);
    if (token.is(tok::lesslessless) && compiler.hasSema()) {
      has_stored_launch = sema().CurContext->isRecord();
      is_in_configuration = !has_stored_launch && is_in_device_code();
    }
    if (token.is(tok::greatergreatergreater) && std::exchange(is_in_configuration, false))
      read_as_cuda(3);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    if (!has_launches || !compiler.getLangOpts().CUDAIsDevice)
      return true;
    for (Decl *top : group)
      walk(top, [&](Decl *declaration) {
        auto *function = dyn_cast<FunctionDecl>(declaration);
        if (function && function->doesThisDeclarationHaveABody() && function->getBody() &&
            !function->isTemplated())
          replace_launches(function, function->getBody());
      });
    return true;
  }

private:
  bool is_in_configuration = false, has_launches = false;
  bool has_stored_launch = false, last_was_brace = false;
  int tokens_as_cuda = 0;

  void read_as_cuda(int tokens) {
    context().setcudaLaunchDeviceDecl(find("cudaLaunchDevice").getAsSingle<FunctionDecl>());
    compiler.getLangOpts().HIP = false;
    tokens_as_cuda = tokens;
    has_launches = true;
  }

  // Clang takes a launch in a lambda without attributes for the host's, and so does this.
  bool is_in_device_code() const {
    const FunctionDecl *function = sema().getCurFunctionDecl(/*AllowLambda=*/true);
    if (!function)
      return false;
    CUDAFunctionTarget target = sema().CUDA().IdentifyTarget(function);
    if (target == CUDAFunctionTarget::HostDevice)
      return compiler.getLangOpts().CUDAIsDevice &&
             !SemaCUDA::isImplicitHostDeviceFunction(function);
    return target != CUDAFunctionTarget::Host;
  }

  LookupResult find(StringRef name, SourceLocation place = {}) const {
    LookupResult found(sema(), &context().Idents.get(name), place, Sema::LookupOrdinaryName);
    sema().LookupQualifiedName(found, context().getTranslationUnitDecl());
    return found;
  }

  // As the code generator names it, and then as abi/cuda.h does.
  std::string symbol_of(const FunctionDecl *kernel) const {
    std::unique_ptr<MangleContext> mangler(context().createMangleContext());
    std::string name;
    llvm::raw_string_ostream stream(name);
    if (mangler->shouldMangleDeclName(kernel))
      mangler->mangleName(GlobalDecl(kernel, KernelReferenceKind::Kernel), stream);
    else
      stream << kernel->getName();
    if (context().shouldExternalize(kernel))
      stream << "__intern__" << context().getCUIDHash();
    return name;
  }

  // Only the host may ever call a function that is for both sides, as with most of CUB's. So that
  // launch becomes a call which fails the link if a kernel can reach it.
  Expr *call_for_pointer(SourceLocation place) const {
    if (sema().CUDA().CurrentTarget() != CUDAFunctionTarget::HostDevice) {
      refuse(place, "device code cannot launch a kernel through a pointer; name the kernel");
      return nullptr;
    }
    LookupResult found = find("__ferry_unsupported_launch_through_a_pointer", place);
    ExprResult callee = sema().BuildDeclarationNameExpr(CXXScopeSpec(), found, /*NeedsADL=*/false);
    return sema().BuildCallExpr(nullptr, callee.get(), place, {}, place).get();
  }

  Expr *call_for(CUDAKernelCallExpr *launch) const {
    SourceLocation place = launch->getBeginLoc();
    const FunctionDecl *kernel = launch->getDirectCallee();
    if (!kernel)
      return call_for_pointer(place);
    std::string symbol = symbol_of(kernel);
    QualType text = context().getStringLiteralArrayType(context().CharTy, symbol.size());
    SmallVector<Expr *> arguments = {
        StringLiteral::Create(context(), symbol, StringLiteralKind::Ordinary, false, text, place)};
    // The first two arguments of cudaLaunchDevice are placeholders.
    llvm::append_range(arguments, llvm::drop_begin(launch->getConfig()->arguments(), 2));
    llvm::append_range(arguments, launch->arguments());
    // The arguments have their final types, but not every converted expression can be converted
    // again. So placeholders choose the function, and then give way.
    SmallVector<Expr *> placeholders = {arguments.front()};
    for (Expr *argument : llvm::drop_begin(arguments))
      placeholders.push_back(new (context()) OpaqueValueExpr(
          place, argument->getType().getUnqualifiedType(), VK_PRValue));
    LookupResult found = find("__ferry_launch_child", place);
    ExprResult callee = sema().BuildDeclarationNameExpr(CXXScopeSpec(), found, /*NeedsADL=*/false);
    ExprResult built = sema().BuildCallExpr(nullptr, callee.get(), place, placeholders, place);
    auto *call = dyn_cast_or_null<CallExpr>(built.get());
    for (unsigned i = 1; call && i < arguments.size(); i++)
      call->setArg(i, arguments[i]);
    return call;
  }

  void replace_launches(FunctionDecl *function, Stmt *parent) const {
    for (Stmt *&child : parent->children()) {
      if (!child)
        continue;
      // A lambda may be for the device where the function round it is not.
      auto *lambda = dyn_cast<LambdaExpr>(parent);
      replace_launches(lambda && child == lambda->getBody() ? lambda->getCallOperator() : function,
                       child);
      auto *launch = dyn_cast<CUDAKernelCallExpr>(child);
      if (!launch || launch->isInstantiationDependent() || !is_for_device(launch))
        continue;
      Sema::ContextRAII inside(sema(), function);
      EnterExpressionEvaluationContext evaluated(
          sema(), Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
      sema().PushFunctionScope();
      if (Expr *call = call_for(launch))
        child = call;
      sema().DiscardCleanupsInEvaluationContext();
      sema().PopFunctionScopeInfo();
    }
    if (auto *captured = dyn_cast<CapturedStmt>(parent))
      replace_launches(function, captured->getCapturedStmt());
  }

  bool is_for_device(const CUDAKernelCallExpr *launch) const {
    return launch->getConfig()->getDirectCallee() == context().getcudaLaunchDeviceDecl();
  }
};
const Registration<ChildLaunches> child_launches;

} // namespace ferry
