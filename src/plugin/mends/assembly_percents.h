// In inline PTX with operands, nvcc takes `%laneid` for a register, where clang wants `%%laneid`.
// This doubles such signs in the strings on their way to the parser.
#pragma once

#include "plugin/mend.h"

#include <clang/Lex/Preprocessor.h>

namespace ferry {

class AssemblyPercents : public Mend {
public:
  using Mend::Mend;

  // The host's pass does not read the assembly of device code.
  static bool applies(const CompilerInstance &compiler) {
    return compiler.getLangOpts().CUDAIsDevice;
  }

  void lexed(Token &token) override {
    if (token.is(tok::kw_asm)) {
      is_in_assembly = true;
    } else if (!is_in_assembly) {
      return;
    } else if (token.is(tok::string_literal)) {
      double_signs(token);
    } else if (token.isOneOf(tok::colon, tok::coloncolon, tok::r_paren)) {
      // Without operands, a sign stands for itself. The parser has not read the strings yet.
      if (token.is(tok::r_paren))
        for (char *sign : added_signs)
          *sign = ' ';
      added_signs.clear();
      is_in_assembly = false;
    }
  }

private:
  bool is_in_assembly = false;
  std::vector<char *> added_signs;

  // `%n0` and `%n[name]` are operands with a modifier.
  static bool starts_name(StringRef text) {
    return text.size() > 1 && (llvm::isAlpha(text[0]) || text[0] == '_') &&
           !llvm::isDigit(text[1]) && text[1] != '[';
  }

  void double_signs(Token &token) {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    std::string given = preprocessor.getSpelling(token), text;
    std::vector<size_t> added;
    bool follows_sign = false;
    for (size_t at = 0; at < given.size(); at++) {
      bool is_sign = given[at] == '%' && !follows_sign;
      if (is_sign && starts_name(StringRef(given).substr(at + 1))) {
        added.push_back(text.size());
        text += '%';
      }
      text += given[at];
      follows_sign = is_sign;
    }
    if (added.empty())
      return;
    SourceLocation place = token.getLocation();
    token.clearFlag(Token::NeedsCleaning);
    preprocessor.CreateString(text, token, place, place);
    for (size_t at : added)
      added_signs.push_back(const_cast<char *>(token.getLiteralData()) + at);
  }
};
const Registration<AssemblyPercents> assembly_percents;

} // namespace ferry
