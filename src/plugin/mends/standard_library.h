// Lets kernels use the C++ library's strings, containers and algorithms, by making their functions
// __host__ __device__. What those need of libstdc++.so, the device's libc has in part.
// The link reports the rest.
#pragma once

#include "plugin/mend.h"

#include <llvm/Support/Path.h>

namespace ferry {

class StandardLibrary : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  void declared(Decl *declaration) override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || function->hasAttr<CUDAHostAttr>() || function->hasAttr<CUDADeviceAttr>() ||
        function->hasAttr<CUDAGlobalAttr>() || !is_in_library(function))
      return;
    // Clang's wrapper of <bits/c++config.h> gives this one a twin for the device.
    if (function->getIdentifier() && function->getName() == "__glibcxx_assert_fail")
      return;
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    if (method && !is_plain_class(method->getParent()))
      return;
    function->addAttr(CUDAHostAttr::CreateImplicit(context()));
    function->addAttr(CUDADeviceAttr::CreateImplicit(context()));
  }

private:
  StringRef file_of(const Decl *declaration) const {
    const SourceManager &sources = compiler.getSourceManager();
    return sources.getFilename(sources.getFileLoc(declaration->getLocation()));
  }

  // A host function does not override one that is also for the device, so a class with virtual
  // functions must stay as it is. In these headers, only exceptions have any.
  bool is_plain_class(const CXXRecordDecl *record) const {
    static constexpr StringRef headers[] = {
        "aligned_buffer", "alloc",        "array",           "basic_string", "bitset",
        "char_traits",    "forward_list", "functional_hash", "hashtable",    "new_allocator",
        "node_handle",    "optional",     "predefined_ops",  "ptr_traits",   "refwrap",
        "std_function",   "stl_",         "string_",         "tuple",        "unique_ptr",
        "unordered_",     "variant"};
    StringRef name = llvm::sys::path::filename(file_of(record));
    return !record->isPolymorphic() &&
           llvm::any_of(headers, [&](StringRef start) { return name.starts_with(start); });
  }

  bool is_in_library(const FunctionDecl *function) const {
    const SourceManager &sources = compiler.getSourceManager();
    if (function->getDeclContext()->isExternCContext() ||
        !sources.isInSystemHeader(function->getLocation()))
      return false;
    const NamespaceDecl *outermost = nullptr;
    for (const DeclContext *scope = function->getDeclContext(); scope; scope = scope->getParent())
      if (const auto *space = dyn_cast<NamespaceDecl>(scope))
        outermost = space;
    // Other libraries also put functions there, such as specialisations of std::hash.
    return outermost && (outermost->getName() == "std" || outermost->getName() == "__gnu_cxx") &&
           file_of(function).contains("/c++/");
  }
};
const Registration<StandardLibrary> standard_library;

} // namespace ferry
