// A __managed__ variable gets its address at run time. Clang 22 takes the address for a constant,
// and crashes on an initialiser that holds it. It does know that a variable imported from a DLL has
// no constant address, so each is marked as one. compiler/fixes/managed_storage.c undoes the rest.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/ASTMutationListener.h>

namespace ferry {

class ManagedAddress : public Mend, ASTMutationListener {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  ASTMutationListener *GetASTMutationListener() override { return this; }

  // The first use comes after the checks that would refuse the mark on a definition.
  void DeclarationMarkedUsed(const Decl *declaration) override {
    if (declaration->hasAttr<HIPManagedAttr>())
      const_cast<Decl *>(declaration)->addAttr(DLLImportAttr::CreateImplicit(context()));
  }
};
const Registration<ManagedAddress> managed_address;

} // namespace ferry
