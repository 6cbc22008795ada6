// When a target region maps a struct, clang 22 adds a map for each member that has a mapper. It
// gets two things wrong:
//
// - If the struct is mapped implicitly, the added map names it as a captured variable. But the map
//   is evaluated outside the region, and the code generator crashes.
// - If the member is all that the struct has, the struct is not passed to the region.
#pragma once

#include "plugin/openmp/builder.h"
#include "plugin/openmp/directives.h"

namespace ferry {

class MemberMappers : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  void mend(OMPExecutableDirective &directive) override {
    for (OMPClause *clause : directive.clauses()) {
      auto *map = dyn_cast<OMPMapClause>(clause);
      if (!map || !map->isImplicit())
        continue;
      bool maps_members = false;
      for (Expr *item : map->varlist())
        walk(item, [&](Stmt *part) {
          if (auto *object = dyn_cast<OpaqueValueExpr>(part)) {
            rename(object);
            maps_members = true;
          }
        });
      if (maps_members && isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
        separate_only_members(*map);
    }
  }

  // Clang files each map under its variable. Filed under another one, the member's map no longer
  // replaces the struct's.
  void separate_only_members(OMPMapClause &map) const {
    ArrayRef<ValueDecl *> variables(map.all_decls().begin(), map.all_decls().end());
    for (ValueDecl *&variable : writable(variables)) {
      QualType type = variable ? variable->getType().getNonReferenceType() : context().VoidTy;
      const RecordDecl *record = type->getAsRecordDecl();
      if (record && record->getNumFields() == 1)
        variable = Builder(context(), variable->getLocation()).variable("member", type);
    }
  }

  // The clause holds the node in several places, and it has no setter, so it is rebuilt in place.
  void rename(OpaqueValueExpr *object) {
    auto *name = dyn_cast_or_null<DeclRefExpr>(object->getSourceExpr());
    if (!name || !name->refersToEnclosingVariableOrCapture())
      return;
    Expr *outside = as_named_outside(name);
    bool is_unique = object->isUnique();
    ::new (object)
        OpaqueValueExpr(name->getLocation(), object->getType(), VK_LValue, OK_Ordinary, outside);
    object->setIsUnique(is_unique);
  }
};

const Registration<MemberMappers> member_mappers;

} // namespace ferry
