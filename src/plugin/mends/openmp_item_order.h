// Clang 22 groups a clause's items by their variable, but leaves their mappers in the written
// order. So in map(s.a, row, s.b), `s.b` gets the mapper of `row`. This puts all in one order. The
// name of this file sorts before those of the mends that rely on that.
#pragma once

#include "plugin/openmp/directives.h"
#include "plugin/openmp/items.h"

namespace ferry {

class ItemOrder : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  void mend(OMPExecutableDirective &directive) override {
    for (OMPClause *&clause : writable(directive.clauses())) {
      if (auto *map = dyn_cast<OMPMapClause>(clause))
        clause = in_order(*map);
      else if (auto *to = dyn_cast<OMPToClause>(clause))
        clause = in_order(*to);
      else if (auto *from = dyn_cast<OMPFromClause>(clause))
        clause = in_order(*from);
    }
  }

  template <class Clause> Clause *in_order(Clause &clause) const {
    const ClauseItems written = ClauseItems::of(clause);
    ClauseItems items = written;
    for (size_t i = 0; i < items.names.size(); i++) {
      const Expr *whole = items.components[i].front().getAssociatedExpression();
      const auto *name = llvm::find_if(written.names, [&](const Expr *candidate) {
        return candidate->IgnoreParenCasts() == whole->IgnoreParenCasts();
      });
      if (name == written.names.end())
        return &clause;
      items.names[i] = *name;
      items.mappers[i] = written.mappers[name - written.names.begin()];
    }
    return items.names == written.names ? &clause : items.clause_like(context(), clause);
  }
};

const Registration<ItemOrder> item_order;

} // namespace ferry
