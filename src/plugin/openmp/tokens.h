// The tokens of OpenMP pragmas: taking a directive apart, and putting new ones together.
#pragma once

#include "plugin/mend.h"

#include <clang/Basic/OpenMPKinds.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Signals.h>

namespace ferry {

using Tokens = std::vector<Token>;
using TokenRange = ArrayRef<Token>;

// An identifier or a keyword; else empty.
inline StringRef word_of(const Token &token) {
  const IdentifierInfo *word = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
  return word ? word->getName() : "";
}

inline bool has_word(TokenRange tokens, StringRef word) {
  return llvm::any_of(tokens, [&](const Token &token) { return word_of(token) == word; });
}

inline int depth_change(const Token &token) {
  if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
    return 1;
  return token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ? -1 : 0;
}

// The place of the first token of this kind that is outside all brackets, or the size.
inline size_t find_outermost(TokenRange tokens, tok::TokenKind kind) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); i++) {
    depth += depth_change(tokens[i]);
    if (depth == 0 && tokens[i].is(kind))
      return i;
  }
  return tokens.size();
}

inline SmallVector<TokenRange> split_list(TokenRange list) {
  SmallVector<TokenRange> items;
  while (!list.empty()) {
    items.push_back(list.take_front(find_outermost(list, tok::comma)));
    list = list.drop_front(std::min(items.back().size() + 1, list.size()));
  }
  return items;
}

// A clause, a set of selectors or a selector: `name`, `name(argument)` or `name={argument}`.
struct Phrase {
  StringRef name;
  TokenRange argument, whole;
};

// Commas between the phrases are optional.
inline SmallVector<Phrase> split_phrases(TokenRange tokens) {
  SmallVector<Phrase> phrases;
  while (!tokens.empty()) {
    size_t open = tokens.size() > 1 && tokens[1].is(tok::equal) ? 2 : 1;
    if (tokens[0].is(tok::l_paren))
      open = 0; // the directive's own argument, as in critical(name)
    Phrase phrase = {word_of(tokens[0]), {}, tokens.take_front(1)};
    if (open < tokens.size() && depth_change(tokens[open]) > 0) {
      TokenRange rest = tokens.drop_front(open);
      size_t close = find_outermost(rest, rest[0].is(tok::l_brace) ? tok::r_brace : tok::r_paren);
      phrase.argument = rest.take_front(close).drop_front();
      phrase.whole = tokens.take_front(open + close + 1);
    }
    if (tokens[0].isNot(tok::comma))
      phrases.push_back(phrase);
    tokens = tokens.drop_front(phrase.whole.size());
  }
  return phrases;
}

// What follows `#pragma omp`.
struct Pragma {
  OpenMPDirectiveKind kind = llvm::omp::OMPD_unknown;
  TokenRange name, whole;
  SmallVector<Phrase> clauses;

  explicit Pragma(TokenRange tokens) : whole(tokens) {
    std::string words;
    for (size_t i = 0; i < tokens.size() && !word_of(tokens[i]).empty(); i++) {
      words += (i ? " " : "") + word_of(tokens[i]).str();
      OpenMPDirectiveKind named = llvm::omp::getOpenMPDirectiveKind(words);
      if (named != llvm::omp::OMPD_unknown) {
        kind = named;
        name = tokens.take_front(i + 1);
      }
    }
    clauses = split_phrases(tokens.drop_front(name.size()));
  }

  const Phrase *find(StringRef clause) const {
    auto *found = llvm::find_if(clauses, [&](const Phrase &each) { return each.name == clause; });
    return found == clauses.end() ? nullptr : found;
  }

  // Whether such a clause has the variable as an item, and not just within a section's bounds.
  bool lists(StringRef clause, StringRef variable) const {
    for (const Phrase &each : clauses) {
      int depth = 0;
      for (const Token &token : each.argument) {
        depth += depth_change(token);
        if (each.name == clause && depth == 0 && word_of(token) == variable)
          return true;
      }
    }
    return false;
  }

  Tokens without(const Phrase &clause) const {
    Tokens rest(name.begin(), name.end());
    for (const Phrase &each : clauses)
      if (each.whole.data() != clause.whole.data())
        llvm::append_range(rest, each.whole);
    return rest;
  }

  // A metadirective has a statement if any of its variants has one.
  bool has_statement() const {
    using namespace llvm::omp;
    if (kind == OMPD_metadirective)
      return llvm::any_of(clauses, [](auto &clause) { return variant_of(clause).has_statement(); });
    if (kind == OMPD_ordered)
      return !find("depend") && !find("doacross");
    Association association = getDirectiveAssociation(kind);
    return association == Association::Block || association == Association::LoopNest ||
           association == Association::LoopSeq;
  }

  // The directive in a clause of a metadirective.
  static Pragma variant_of(const Phrase &clause) {
    if (clause.name != "when")
      return Pragma(clause.argument);
    size_t colon = find_outermost(clause.argument, tok::colon);
    return Pragma(clause.argument.drop_front(std::min(colon + 1, clause.argument.size())));
  }
};

// Collects tokens for the parser. New ones appear to come from the pragma's line.
class TokenWriter {
public:
  Tokens tokens;

  TokenWriter(Preprocessor &preprocessor, SourceLocation where)
      : preprocessor(preprocessor), where(where) {}

  const LangOptions &language() const { return preprocessor.getLangOpts(); }

  TokenWriter &operator<<(TokenRange more) {
    llvm::append_range(tokens, more);
    return *this;
  }

  // The text has a space between any two tokens.
  TokenWriter &operator<<(StringRef text) {
    for (StringRef spelling : llvm::split(text, ' '))
      tokens.push_back(make_token(spelling));
    return *this;
  }

  void add_pragma(TokenRange line) {
    add_annotation(tok::annot_pragma_openmp, where);
    *this << line;
    add_annotation(tok::annot_pragma_openmp_end, line.empty() ? where : line.back().getEndLoc());
  }

private:
  Preprocessor &preprocessor;
  SourceLocation where;

  void add_annotation(tok::TokenKind kind, SourceLocation location) {
    Token &token = tokens.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(location);
  }

  static tok::TokenKind kind_of(StringRef spelling) {
    for (unsigned kind = 0; kind < tok::NUM_TOKENS; kind++)
      if (const char *known = tok::getPunctuatorSpelling(tok::TokenKind(kind)))
        if (spelling == known)
          return tok::TokenKind(kind);
    if (spelling[0] == '"')
      return tok::string_literal;
    return llvm::isDigit(spelling[0]) ? tok::numeric_constant : tok::raw_identifier;
  }

  Token make_token(StringRef spelling) const {
    Token token;
    token.startToken();
    token.setKind(kind_of(spelling));
    preprocessor.CreateString(spelling, token, where, where);
    if (token.is(tok::raw_identifier))
      preprocessor.LookUpIdentifierInfo(token);
    return token;
  }
};

// Reads ahead of the parser, to the end of one statement.
class StatementReader {
public:
  Tokens statement;
  Tokens beyond; // a token that was read only to see that it is no `else`

  explicit StatementReader(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void read() {
    Token first = take();
    if (first.is(tok::l_brace)) {
      read_until(tok::r_brace, 1);
    } else if (first.isOneOf(tok::kw_for, tok::kw_while, tok::kw_switch, tok::kw_if)) {
      read_until(tok::r_paren, 0);
      read();
      if (first.is(tok::kw_if) && peek().is(tok::kw_else)) {
        take();
        read();
      }
    } else if (first.is(tok::kw_do)) {
      read();
      read_until(tok::semi, 0);
    } else if (first.is(tok::annot_pragma_openmp)) {
      size_t start = statement.size();
      read_until(tok::annot_pragma_openmp_end, 0);
      if (Pragma(TokenRange(statement).drop_front(start)).has_statement())
        read();
    } else if (first.isAnnotation()) {
      read();
    } else if (!first.isOneOf(tok::semi, tok::r_brace)) {
      read_until(tok::semi, depth_change(first));
    }
  }

private:
  Preprocessor &preprocessor;

  // The preprocessor cannot go on once a pragma's handler has read the end of the source.
  const Token &peek() {
    if (beyond.empty())
      preprocessor.Lex(beyond.emplace_back());
    if (beyond.back().is(tok::eof)) {
      preprocessor.Diag(beyond.back(), diag::err_expected) << tok::r_brace;
      llvm::sys::RunInterruptHandlers();
      std::_Exit(1);
    }
    return beyond.back();
  }

  Token take() {
    statement.push_back(peek());
    beyond.clear();
    return statement.back();
  }

  void read_until(tok::TokenKind last, int depth) {
    for (;;) {
      Token token = take();
      depth += depth_change(token);
      if (depth < 0 || (depth == 0 && token.is(last)))
        return;
    }
  }
};

} // namespace ferry
