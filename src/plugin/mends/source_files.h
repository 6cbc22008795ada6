// Acts on each file as the preprocessor opens it. It closes up the chevrons of launches, which nvcc
// lets stand apart, and explains a header of a vendor's library that is not there.
#pragma once

#include "plugin/mend.h"

#include <clang/Lex/Preprocessor.h>

extern "C" {
#include "plugin/chevrons.h"
}

namespace ferry {

class SourceFiles : public Mend {
public:
  static bool applies(const CompilerInstance &) { return true; }

  explicit SourceFiles(CompilerInstance &compiler) : Mend(compiler) {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<Watcher>(*this));
    const SourceManager &sources = compiler.getSourceManager();
    join_chevrons(sources.getFileEntryRefForID(sources.getMainFileID()));
  }

private:
  struct Watcher : PPCallbacks {
    SourceFiles &mend;
    explicit Watcher(SourceFiles &mend) : mend(mend) {}

    void InclusionDirective(SourceLocation, const Token &, StringRef, bool, CharSourceRange,
                            OptionalFileEntryRef file, StringRef, StringRef, const Module *, bool,
                            SrcMgr::CharacteristicKind) override {
      mend.join_chevrons(file);
    }

    // This comes before clang's own error, after which it would print nothing more.
    bool FileNotFound(StringRef name) override {
      mend.explain_missing(name);
      return false;
    }
  };

  llvm::DenseSet<const FileEntry *> opened;

  void join_chevrons(OptionalFileEntryRef file) {
    if (!compiler.getLangOpts().CUDA || !file || !opened.insert(&file->getFileEntry()).second)
      return;
    SourceManager &sources = compiler.getSourceManager();
    std::optional<llvm::MemoryBufferRef> contents = sources.getMemoryBufferForFileOrNone(*file);
    if (!contents || !may_have_launch(contents->getBuffer()))
      return;
    std::string text = contents->getBuffer().str();
    if (ferry_chevrons_join(text.data()))
      sources.overrideFileContents(*file,
                                   llvm::MemoryBuffer::getMemBufferCopy(text, file->getName()));
  }

  // This spares nearly all headers the closer look.
  static bool may_have_launch(StringRef text) {
    return text.contains("<<<") || text.contains("< <") || text.contains("<  ") ||
           text.contains("<\t");
  }

  void explain_missing(StringRef name) const {
    static constexpr std::pair<StringRef, StringRef> rows[] = {
#define MISSING(prefix, message) {prefix, message},
#include "cuda/ferry/missing_headers.def"
#undef MISSING
    };
    for (auto [prefix, message] : rows)
      if (name.starts_with(prefix))
        return refuse({}, message);
  }
};
const Registration<SourceFiles> source_files;

} // namespace ferry
