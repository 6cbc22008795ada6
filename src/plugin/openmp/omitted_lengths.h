// In `target update`, clang 22 often rejects an outermost length that is left out, as in a[:][2],
// and cannot parse a[1::2]. So such a length is filled in with a mark before clang parses it, and
// mends/openmp_sections.h takes the mark out again.
#pragma once

#include "plugin/openmp/tokens.h"

namespace ferry {

constexpr int64_t OMITTED_LENGTH = 0x7fffffff0ffe441;

// `inside` is what stands between one pair of square brackets.
inline void write_section(TokenWriter &out, TokenRange inside) {
  std::string mark = std::to_string(OMITTED_LENGTH);
  size_t colon = find_outermost(inside, tok::colon);
  size_t both = find_outermost(inside, tok::coloncolon);
  // Before a name, C++ reads two colons as a scope.
  bool is_scope = both + 1 < inside.size() && inside[both + 1].is(tok::identifier) &&
                  out.language().CPlusPlus &&
                  (both == 0 || inside[both - 1].isNot(tok::numeric_constant));
  if (both < inside.size() && colon == inside.size() && !is_scope) {
    out << inside.take_front(both) << ":" << mark << ":" << inside.drop_front(both + 1);
    return;
  }
  bool ends = colon + 1 == inside.size();
  bool has_step = colon + 1 < inside.size() && inside[colon + 1].is(tok::colon);
  if (has_step || ends)
    out << inside.take_front(colon + 1) << mark << inside.drop_front(colon + 1);
  else
    out << inside;
}

// Writes a clause of `target update`.
inline void write_with_lengths(TokenWriter &out, const Phrase &clause) {
  TokenRange line = clause.whole;
  if (clause.name != "to" && clause.name != "from") {
    out << line;
    return;
  }
  while (!line.empty()) {
    out << line.take_front(1);
    size_t close = line[0].is(tok::l_square) ? find_outermost(line, tok::r_square) : line.size();
    if (close == line.size()) {
      line = line.drop_front();
      continue;
    }
    write_section(out, line.slice(1, close - 1));
    line = line.drop_front(close);
  }
}

} // namespace ferry
