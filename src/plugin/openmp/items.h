// The arrays from which clang makes a `map`, `to` or `from` clause.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/OpenMPClause.h>

namespace ferry {

struct ClauseItems {
  SmallVector<Expr *> names, mappers;
  SmallVector<ValueDecl *> variables;
  OMPClauseMappableExprCommon::MappableExprComponentLists components;

  template <class Clause> static ClauseItems of(Clause &clause) {
    ClauseItems items;
    for (auto [name, mapper, list] :
         llvm::zip(clause.varlist(), clause.mapperlists(), clause.component_lists()))
      llvm::append_range(items.add(name, mapper, const_cast<ValueDecl *>(std::get<0>(list))),
                         std::get<1>(list));
    return items;
  }

  // Clang groups items by their variable, so each needs one of its own to stay in order.
  OMPClauseMappableExprCommon::MappableExprComponentList &add(Expr *name, Expr *mapper,
                                                              ValueDecl *variable) {
    names.push_back(name);
    mappers.push_back(mapper);
    variables.push_back(variable);
    return components.emplace_back();
  }

  // A clause of these items, with the modifiers of `model`.
  template <class Clause> Clause *clause_like(ASTContext &context, Clause &model) const {
    OMPVarListLocTy places(model.getBeginLoc(), model.getLParenLoc(), model.getEndLoc());
    if constexpr (std::is_same_v<Clause, OMPMapClause>)
      return Clause::Create(context, places, names, variables, components, mappers,
                            model.getIteratorModifier(), model.getMapTypeModifiers(),
                            model.getMapTypeModifiersLoc(), model.getMapperQualifierLoc(),
                            model.getMapperIdInfo(), model.getMapType(), model.isImplicitMapType(),
                            model.getMapLoc());
    else
      return Clause::Create(context, places, names, variables, components, mappers,
                            model.getIteratorModifier(), model.getMotionModifiers(),
                            model.getMotionModifiersLoc(), model.getMapperQualifierLoc(),
                            model.getMapperIdInfo());
  }
};

} // namespace ferry
