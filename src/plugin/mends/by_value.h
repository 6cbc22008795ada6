// Shows compiler/fixes/by_value.c which classes C++ passes by address, by defining a function that
// takes one of each.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/ADT/SetVector.h>

extern "C" {
#include "compiler/fixes/fixes.h"
}

namespace ferry {

class ByValue : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().CPlusPlus && compiler.getTarget().getTriple().isNVPTX() &&
           compiler.getFrontendOpts().ProgramAction != frontend::GeneratePCH;
  }

  void HandleTranslationUnit(ASTContext &ast) override {
    if (compiler.getDiagnostics().hasErrorOccurred())
      return;
    if (ast.getExternalSource())
      load_precompiled(ast.getTranslationUnitDecl());
    llvm::SetVector<const CXXRecordDecl *> classes;
    // Looking at a type may add more, so this loop holds no iterator.
    for (size_t i = 0; i < ast.getTypes().size(); i++)
      if (const auto *function = dyn_cast<FunctionProtoType>(ast.getTypes()[i]))
        for (QualType parameter : function->getParamTypes())
          if (const CXXRecordDecl *found = passed_by_address(parameter))
            classes.insert(found);
    if (!classes.empty())
      compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(marker(classes.getArrayRef())));
  }

private:
  // Clang reads the types of a precompiled header only once something visits their declarations.
  static void load_precompiled(Decl *root) {
    walk(root, [](Decl *declaration) {
      if (auto *functions = dyn_cast<FunctionTemplateDecl>(declaration))
        functions->LoadLazySpecializations();
      auto *classes = dyn_cast<ClassTemplateDecl>(declaration);
      if (classes && classes->isCanonicalDecl())
        for (Decl *instance : llvm::to_vector(classes->specializations()))
          load_precompiled(instance);
    });
  }

  static const CXXRecordDecl *passed_by_address(QualType type) {
    const CXXRecordDecl *record = type->isDependentType() ? nullptr : type->getAsCXXRecordDecl();
    const CXXRecordDecl *definition = record ? record->getDefinition() : nullptr;
    if (!definition || definition->isInvalidDecl() || definition->canPassInRegisters())
      return nullptr;
    return definition;
  }

  FunctionDecl *marker(ArrayRef<const CXXRecordDecl *> classes) const {
    ASTContext &ast = context();
    SmallVector<QualType> types;
    for (const CXXRecordDecl *record : classes)
      types.push_back(ast.getCanonicalTagType(record));
    SourceLocation place = classes.front()->getLocation();
    // With C's linkage, clang emits the function even if one of the classes is a local one.
    auto *scope = LinkageSpecDecl::Create(ast, ast.getTranslationUnitDecl(), place, place,
                                          LinkageSpecLanguageIDs::C, true);
    auto *function =
        FunctionDecl::Create(ast, scope, place, place, &ast.Idents.get(FERRY_BY_ADDRESS_MARKER),
                             ast.getFunctionType(ast.VoidTy, types, {}), nullptr, SC_None);
    SmallVector<ParmVarDecl *> parameters;
    for (QualType type : types)
      parameters.push_back(ParmVarDecl::Create(ast, function, place, place, nullptr, type, nullptr,
                                               SC_None, nullptr));
    function->setParams(parameters);
    function->setBody(CompoundStmt::Create(ast, {}, {}, place, place));
    function->setImplicit();
    function->addAttr(NoDebugAttr::CreateImplicit(ast));
    if (compiler.getLangOpts().CUDA)
      function->addAttr(CUDADeviceAttr::CreateImplicit(ast));
    if (compiler.getLangOpts().OpenMPIsTargetDevice)
      function->addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
          ast, OMPDeclareTargetDeclAttr::MT_Enter, OMPDeclareTargetDeclAttr::DT_Any, nullptr, false,
          0));
    return function;
  }
};
const Registration<ByValue> by_value;

} // namespace ferry
