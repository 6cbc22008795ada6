// A launch copies a kernel's arguments bit by bit, so both passes must lay them out alike. They do
// not if a member, or the only use of a captured variable, stands under `#ifdef __CUDA_ARCH__`.
//
// Each device pass appends to a file what its kernels read. The host's pass, which runs last,
// refuses a kernel whose arguments it would not supply.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>

namespace ferry {

class KernelArguments : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) {
    return option(compiler, "layouts").has_value();
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *top : group)
      walk(top, [&](Decl *declaration) {
        auto *function = dyn_cast<FunctionDecl>(declaration);
        if (function && function->hasAttr<CUDAGlobalAttr>() &&
            function->doesThisDeclarationHaveABody() && !function->isTemplated())
          kernels.push_back(function);
      });
    return true;
  }

  void HandleTranslationUnit(ASTContext &) override {
    if (compiler.getDiagnostics().hasErrorOccurred())
      return;
    std::string path = option(compiler, "layouts").value_or("");
    if (is_for_gpu(compiler))
      write(path);
    else
      compare(path);
  }

private:
  // A scalar or an array within an argument. The numbers count bits.
  struct Part {
    uint64_t offset = 0, size = 0;
    bool is_captured = false;
  };
  // By a path such as "2.range.first", which starts with the number of the argument.
  using Layout = llvm::StringMap<Part>;

  std::vector<const FunctionDecl *> kernels;

  std::string name_of(const FunctionDecl *kernel) const {
    std::unique_ptr<MangleContext> mangler(context().createMangleContext());
    std::string name;
    llvm::raw_string_ostream stream(name);
    mangler->mangleName(GlobalDecl(kernel, KernelReferenceKind::Kernel), stream);
    return name;
  }

  static StringRef name_of(const CXXRecordDecl *record, const FieldDecl *field) {
    if (!record->isLambda())
      return field->getName();
    const LambdaCapture *capture = record->getCapture(field->getFieldIndex());
    return capture->capturesVariable() ? capture->getCapturedVar()->getName() : "this";
  }

  void add_parts(QualType type, const std::string &path, Part where, Layout &out) const {
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record) {
      out[path] = {where.offset, type->isIncompleteType() ? 0 : context().getTypeSize(type),
                   where.is_captured};
      if (const ArrayType *array = context().getAsConstantArrayType(type))
        add_parts(array->getElementType(), path + "[0]", where, out);
      return;
    }
    const ASTRecordLayout &layout = context().getASTRecordLayout(record);
    for (auto [index, base] : llvm::enumerate(record->bases())) {
      if (base.isVirtual())
        continue;
      Part inner = where;
      inner.offset +=
          context().toBits(layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()));
      add_parts(base.getType(), path + ".base" + std::to_string(index), inner, out);
    }
    for (const FieldDecl *field : record->fields()) {
      if (!record->isLambda() &&
          (field->isUnnamedBitField() || field->getName() == "__ferry_bytes"))
        continue;
      Part inner = {where.offset + layout.getFieldOffset(field->getFieldIndex()), 0,
                    where.is_captured || record->isLambda()};
      StringRef name = name_of(record, field);
      add_parts(field->getType(), name.empty() ? path : path + "." + name.str(), inner, out);
    }
  }

  Layout layout_of(const FunctionDecl *kernel) const {
    Layout layout;
    for (auto [index, parameter] : llvm::enumerate(kernel->parameters()))
      add_parts(parameter->getType(), std::to_string(index + 1), {}, layout);
    return layout;
  }

  // A line for each kernel: its name, and then four words for each part.
  void write(const std::string &path) const {
    std::error_code error;
    llvm::raw_fd_ostream file(path, error, llvm::sys::fs::OF_Append);
    if (error)
      return refuse({}, "cannot write " + path + ": " + error.message());
    for (const FunctionDecl *kernel : kernels) {
      file << name_of(kernel);
      for (const auto &[name, part] : layout_of(kernel))
        file << ' ' << name << ' ' << part.offset << ' ' << part.size << ' ' << part.is_captured;
      file << '\n';
    }
  }

  bool supplies(const FunctionDecl *kernel, const Layout &own, StringRef name, Part wanted) const {
    if (auto found = own.find(name); found != own.end())
      return found->second.offset == wanted.offset && found->second.size == wanted.size;
    // The host may keep a member under another name, or as plain bytes.
    unsigned number = 0;
    name.consumeInteger(10, number);
    return !wanted.is_captured && number <= kernel->getNumParams() &&
           wanted.offset + wanted.size <=
               context().getTypeSize(kernel->getParamDecl(number - 1)->getType());
  }

  void compare(const FunctionDecl *kernel, StringRef parts) const {
    Layout own = layout_of(kernel);
    SmallVector<StringRef> words;
    parts.split(words, ' ');
    for (size_t i = 0; i + 3 < words.size(); i += 4) {
      Part wanted = {.is_captured = words[i + 3] == "1"};
      words[i + 1].getAsInteger(10, wanted.offset);
      words[i + 2].getAsInteger(10, wanted.size);
      if (supplies(kernel, own, words[i], wanted))
        continue;
      auto [number, member] = words[i].split('.');
      SourceLocation use = kernel->getPointOfInstantiation();
      return refuse(use.isValid() ? use : kernel->getLocation(),
                    "host and device disagree on argument " + number.str() + " of the kernel '" +
                        kernel->getNameAsString() + "', at '" + member.str() +
                        "'; declare members and use captured variables outside #if __CUDA_ARCH__");
    }
  }

  void compare(const std::string &path) const {
    // There is no file if no device pass has run.
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return;
    llvm::StringMap<const FunctionDecl *> by_name;
    for (const FunctionDecl *kernel : kernels)
      by_name[name_of(kernel)] = kernel;
    for (StringRef line : llvm::split((*file)->getBuffer(), '\n')) {
      auto [name, parts] = line.split(' ');
      if (const FunctionDecl *kernel = by_name.lookup(name))
        compare(kernel, parts);
    }
  }
};
const Registration<KernelArguments> kernel_arguments;

} // namespace ferry
