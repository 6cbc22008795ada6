// Three pointers that clang 22 leaves with a value that is of no use on the device. Each is mended
// by one more item in a `map` clause.
//
// - A member that is a pointer counts as a section of length zero, so it should come to point to
//   memory that is mapped already. Clang copies the host's address.
// - With map(p[i].member), the region takes `p` by reference, but is given its value. Mapped too,
//   `p` is what it is given.
// - A member that is a reference to a pointer gets room for that pointer, but no copy of it.
#pragma once

#include "plugin/openmp/directives.h"
#include "plugin/openmp/items.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry {

class MappedPointers : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  using Components = OMPClauseMappableExprCommon::MappableExprComponentListRef;

  // The declarations that clauses name, and those that they name with nothing after them.
  llvm::DenseSet<const ValueDecl *> named, named_alone;

  void mend(OMPExecutableDirective &directive) override {
    note_names(directive);
    for (OMPClause *&clause : writable(directive.clauses())) {
      auto *map = dyn_cast<OMPMapClause>(clause);
      if (!map)
        continue;
      ClauseItems items = ClauseItems::of(*map);
      size_t count = items.names.size();
      for (auto [variable, parts, mapper] : map->component_lists()) {
        add_referenced_pointer(parts.front().getAssociatedExpression(), items);
        if (!isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
          continue;
        add_pointer_taken_by_reference(directive, variable, parts, items);
        if (!llvm::is_contained(map->getMapTypeModifiers(), OMPC_MAP_MODIFIER_present))
          add_pointer_members(directive, *map, parts, items);
      }
      if (items.names.size() > count)
        clause = items.clause_like(context(), *map);
    }
  }

  void note_names(OMPExecutableDirective &directive) {
    named.clear();
    named_alone.clear();
    for (OMPClause *clause : directive.clauses()) {
      if (auto *map = dyn_cast<OMPMapClause>(clause))
        for (auto [variable, parts, mapper] : map->component_lists())
          if (parts.size() == 1)
            named_alone.insert(variable);
      if (!clause->isImplicit())
        for (Stmt *item : clause->children())
          note_member_at_base(cast_or_null<Expr>(item));
    }
  }

  void note_member_at_base(Expr *item) {
    item = item ? item->IgnoreParenImpCasts() : nullptr;
    if (auto *member = dyn_cast_or_null<MemberExpr>(item)) {
      named.insert(member->getMemberDecl());
      note_member_at_base(member->getBase());
    } else if (auto *section = dyn_cast_or_null<ArraySectionExpr>(item)) {
      note_member_at_base(section->getBase());
    } else if (auto *element = dyn_cast_or_null<ArraySubscriptExpr>(item)) {
      note_member_at_base(element->getBase());
    }
  }

  void add_referenced_pointer(Expr *item, ClauseItems &items) const {
    auto *member = dyn_cast<MemberExpr>(item);
    if (!member || !member->getMemberDecl()->getType()->isReferenceType() ||
        !member->getType()->isPointerType())
      return;
    Builder build(context(), item->getExprLoc());
    items.add_range(build, item, build.address_of(item), build.size_of(item->getType()), nullptr);
  }

  void add_pointer_taken_by_reference(OMPExecutableDirective &directive, const ValueDecl *variable,
                                      Components parts, ClauseItems &items) {
    auto *name = dyn_cast<DeclRefExpr>(parts.back().getAssociatedExpression());
    if (!name || !name->getType()->isPointerType() || named_alone.contains(variable))
      return;
    for (const CapturedStmt::Capture &capture :
         directive.getCapturedStmt(llvm::omp::OMPD_target)->captures())
      if (capture.capturesVariable() && capture.getCapturedVar() == variable) {
        named_alone.insert(variable);
        items.add(name, nullptr, name->getDecl()).emplace_back(name, name->getDecl(), false);
      }
  }

  static bool is_pointer_member(const MemberExpr &member) {
    return isa<CXXThisExpr>(member.getBase()->IgnoreParenImpCasts()) &&
           isa<FieldDecl>(member.getMemberDecl()) && member.getType()->isObjectPointerType();
  }

  // The item is such a member, which clang has added itself, or it is the whole of *this.
  void add_pointer_members(OMPExecutableDirective &directive, OMPMapClause &map, Components parts,
                           ClauseItems &items) {
    Expr *base = parts.back().getAssociatedExpression();
    auto *added = map.isImplicit() && parts.size() == 1 ? dyn_cast<MemberExpr>(base) : nullptr;
    if (added && is_pointer_member(*added))
      add_empty_section(*added, items);
    if (!isa<CXXThisExpr>(base->IgnoreParenImpCasts()))
      return;
    walk(directive.getAssociatedStmt(), [&](Stmt *part) {
      if (auto *used = dyn_cast<MemberExpr>(part); used && is_pointer_member(*used))
        add_empty_section(*used, items);
    });
  }

  void add_empty_section(MemberExpr &member, ClauseItems &items) {
    if (!named.insert(member.getMemberDecl()).second)
      return;
    Builder build(context(), member.getExprLoc());
    Expr *pointer =
        build.convert(&member, member.getType().getUnqualifiedType(), CK_LValueToRValue);
    Expr *section = build.section(pointer, nullptr, build.number(0));
    auto &parts = items.add(section, nullptr, member.getMemberDecl());
    parts.emplace_back(section, nullptr, false);
    parts.emplace_back(&member, member.getMemberDecl(), false);
  }
};

const Registration<MappedPointers> mapped_pointers;

} // namespace ferry
