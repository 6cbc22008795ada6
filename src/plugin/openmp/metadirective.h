// Clang 22 chooses a metadirective's variant while it parses. It takes a `user` condition that is
// no constant for false, and tests `target_device` against the host. This file takes such selectors
// out of a `when` clause, as a condition that the program tests when it runs.
#pragma once

#include "plugin/openmp/tokens.h"

namespace ferry {

// The pragmas of the target regions that hold a metadirective.
inline llvm::DenseSet<SourceLocation> regions_with_metadirectives;

struct WhenClause {
  Tokens condition;            // empty if clang can decide all by itself
  Tokens selectors;            // what is left for clang, with each dynamic part taken as true
  bool is_only_dynamic = true; // and has no score, so the first such clause that holds wins
  const Token *construct = nullptr;
};

class WhenReader {
public:
  // `can_branch` is false where the variants cannot stand in an `if` statement.
  WhenReader(Preprocessor &preprocessor, SourceLocation where, bool can_branch)
      : condition(preprocessor, where), selectors(preprocessor, where), can_branch(can_branch) {}

  WhenClause read(const Phrase &clause) {
    size_t colon = find_outermost(clause.argument, tok::colon);
    SmallVector<Phrase> sets = split_phrases(clause.argument.take_front(colon));
    for (const Phrase &set : sets) {
      result.is_only_dynamic &= !has_word(set.argument, "score");
      if (set.name == "construct")
        result.construct = &set.whole.front();
      if (set.name == "user")
        read_user(set);
      else if (set.name == "target_device" && can_branch)
        read_target_device(set);
      else
        keep(set);
    }
    if (selectors.tokens.empty())
      selectors << "user = { condition ( 1 ) }";
    result.condition = condition.tokens;
    result.selectors = selectors.tokens;
    return result;
  }

private:
  TokenWriter condition, selectors;
  bool can_branch;
  WhenClause result;

  static TokenWriter &extend(TokenWriter &list, StringRef separator) {
    return list.tokens.empty() ? list : list << separator;
  }

  // Programs write arch(nvptx), as OpenMP's examples do, but clang knows only nvptx64.
  void keep(const Phrase &set) {
    result.is_only_dynamic = false;
    extend(selectors, ",");
    for (const Token &token : set.whole) {
      if (trait_of(token) == "nvptx")
        selectors << "nvptx64";
      else
        selectors << TokenRange(token);
    }
  }

  static StringRef trait_of(const Token &token) {
    if (token.is(tok::string_literal))
      return StringRef(token.getLiteralData(), token.getLength()).trim('"');
    return word_of(token);
  }

  void read_user(const Phrase &set) {
    SmallVector<Phrase> parts = split_phrases(set.argument);
    if (parts.size() != 1 || parts[0].name != "condition")
      return keep(set);
    TokenRange test = parts[0].argument, score;
    if (!test.empty() && word_of(test[0]) == "score") {
      score = test.take_front(find_outermost(test, tok::colon) + 1);
      test = test.drop_front(score.size());
    }
    if (llvm::none_of(test, [](const Token &token) { return token.is(tok::identifier); }))
      return keep(set);

    extend(selectors, ",") << "user = { condition (" << score;
    if (can_branch) {
      extend(condition, "&&") << "(" << test << ")";
      selectors << "1";
    } else {
      // This is an error unless the test is a constant.
      selectors << "__builtin_choose_expr ( ! (" << test << ") , 0 , 1 )";
    }
    selectors << ") }";
  }

  void read_target_device(const Phrase &set) {
    SmallVector<Phrase> parts = split_phrases(set.argument);
    auto *number = llvm::find_if(parts, [](auto &part) { return part.name == "device_num"; });
    auto ask = [&](StringRef selector, StringRef trait) {
      extend(condition, "&&") << "__extension__ ( { extern int __ferry_omp_device_has ( long , "
                                 "const char * ) __asm__ ( \"__tgt_ferry_device_has\" ) ; "
                                 "__ferry_omp_device_has ( (";
      if (number == parts.end())
        condition << "- 1";
      else
        condition << number->argument;
      condition << ") ," << ("\"" + selector + ":" + trait + "\"").str() << ") ; } )";
    };
    ask("kind", "any");
    for (const Phrase &part : parts)
      for (const Token &trait : part.argument)
        if (&part != number && trait.isNot(tok::comma))
          ask(part.name, trait_of(trait));
  }
};

} // namespace ferry
