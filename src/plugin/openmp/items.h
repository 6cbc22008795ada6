// The arrays from which clang makes a `map`, `to` or `from` clause.
#pragma once

#include "plugin/openmp/builder.h"

#include <clang/AST/OpenMPClause.h>
#include <llvm/ADT/MapVector.h>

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

  // Adds `size` bytes at an address, as an item with a variable of its own.
  void add_range(const Builder &build, Expr *name, Expr *start, Expr *size, Expr *mapper) {
    Expr *array = build.bytes_at(start);
    VarDecl *variable = build.variable("section", array->getType());
    auto &parts = add(name, mapper, variable);
    parts.emplace_back(build.section(build.first_of(array), nullptr, size), nullptr, false);
    parts.emplace_back(array, variable, false);
  }

  // A clause of these items, with the modifiers of `model`.
  template <class Clause> Clause *clause_like(ASTContext &context, Clause &model) const {
    return grouped().create(context, model);
  }

private:
  // In the order that clang gives the components, which it does not give the names and mappers.
  // A target region looks a variable's mappers up as if each variable before it had one item, so
  // those with several come last.
  ClauseItems grouped() const {
    llvm::MapVector<const Decl *, SmallVector<size_t>> groups;
    for (size_t i = 0; i < variables.size(); i++)
      groups[variables[i] ? variables[i]->getCanonicalDecl() : nullptr].push_back(i);
    ClauseItems items;
    for (bool has_several : {false, true})
      for (const auto &group : groups)
        for (size_t i : group.second)
          if (has_several == (group.second.size() > 1))
            items.add(names[i], mappers[i], variables[i]) = components[i];
    return items;
  }

  template <class Clause> Clause *create(ASTContext &context, Clause &model) const {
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
