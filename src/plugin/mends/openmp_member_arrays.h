// Clang 22 applies a default mapper to a struct's member, but not to a member that is an array.
// This mend adds each such array to the clause, with its mapper. It must run before
// openmp_sections.h, and its file's name sorts so.
#pragma once

#include "plugin/openmp/builder.h"
#include "plugin/openmp/directives.h"
#include "plugin/openmp/items.h"

namespace ferry {

class MemberArrays : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  struct Array {
    CharUnits offset;
    QualType type;
    OMPDeclareMapperDecl *mapper;
  };

  SmallVector<OMPDeclareMapperDecl *> local_mappers;

  void mend_locals(DeclStmt &locals) override {
    for (Decl *declaration : locals.decls())
      if (auto *mapper = dyn_cast<OMPDeclareMapperDecl>(declaration))
        local_mappers.push_back(mapper);
  }

  void mend(OMPExecutableDirective &directive) override {
    for (OMPClause *&clause : writable(directive.clauses())) {
      if (auto *map = dyn_cast<OMPMapClause>(clause))
        clause = extend(map);
      else if (auto *to = dyn_cast<OMPToClause>(clause))
        clause = extend(to);
      else if (auto *from = dyn_cast<OMPFromClause>(clause))
        clause = extend(from);
    }
  }

  OMPDeclareMapperDecl *default_mapper(const RecordDecl &record) const {
    IdentifierInfo *name = &context().Idents.get("default");
    SmallVector<NamedDecl *> candidates(llvm::reverse(local_mappers));
    for (const DeclContext *scope = &record; scope; scope = scope->getParent())
      if (!scope->isFunctionOrMethod())
        llvm::append_range(candidates, scope->getRedeclContext()->lookup(name));
    for (NamedDecl *candidate : candidates) {
      auto *mapper = dyn_cast<OMPDeclareMapperDecl>(candidate);
      const RecordDecl *mapped = mapper ? mapper->getType()->getAsRecordDecl() : nullptr;
      if (declaresSameEntity(mapped, &record) && mapper->getIdentifier() == name)
        return mapper;
    }
    return nullptr;
  }

  // A struct that has a mapper of its own says for itself what it maps.
  void find_arrays(QualType type, CharUnits offset, SmallVectorImpl<Array> &found) const {
    const RecordDecl *record = context().getBaseElementType(type)->getAsRecordDecl();
    record = record ? record->getDefinition() : nullptr;
    if (!record || record->isUnion())
      return;
    const ConstantArrayType *array = context().getAsConstantArrayType(type);
    if (OMPDeclareMapperDecl *mapper = default_mapper(*record)) {
      if (array)
        found.push_back({offset, type, mapper});
      return;
    }
    if (!array) {
      for (const FieldDecl *field : record->fields())
        find_arrays(field->getType(),
                    offset +
                        context().toCharUnitsFromBits((int64_t)context().getFieldOffset(field)),
                    found);
      return;
    }
    // The elements have no mapper, but their members may.
    SmallVector<Array> inside;
    find_arrays(array->getElementType(), offset, inside);
    CharUnits stride = context().getTypeSizeInChars(array->getElementType());
    for (int64_t i = 0; !inside.empty() && i < array->getSExtSize(); i++)
      for (const Array &each : inside)
        found.push_back({each.offset + stride * i, each.type, each.mapper});
  }

  // The type of one element of a list item.
  QualType element_of(const Expr *item) const {
    if (const auto *section = dyn_cast<ArraySectionExpr>(item))
      return context().getBaseElementType(ArraySectionExpr::getBaseOriginalType(section));
    return context().getBaseElementType(item->getType());
  }

  template <class Clause> Clause *extend(Clause *clause) {
    IdentifierInfo *named = clause->getMapperIdInfo().getName().getAsIdentifierInfo();
    if (named && !named->isStr("default"))
      return clause;
    Builder build(context(), clause->varlist().empty() ? SourceLocation()
                                                       : (*clause->varlist_begin())->getExprLoc());
    ClauseItems items = ClauseItems::of(*clause);
    size_t written = items.names.size();
    for (Expr *item : clause->varlist()) {
      SmallVector<Array> arrays;
      item = item->IgnoreParens();
      find_arrays(element_of(item), CharUnits::Zero(), arrays);
      if (!arrays.empty() && !item->getType()->isRecordType()) {
        refuse(item->getExprLoc(), "clang 22 does not apply the mapper of an array inside these "
                                   "structs; declare a mapper for them that maps it as a section");
        continue;
      }
      for (const Array &array : arrays) {
        Expr *start = build.apply(build.address_of(as_named_outside(item)), BO_Add,
                                  build.number(array.offset.getQuantity()));
        Expr *member = build.shown_as(item, build.object_at(start, array.type));
        VarDecl *variable = build.variable("member", array.type);
        items.add(member, build.refer_to(array.mapper), variable)
            .emplace_back(member, variable, false);
      }
    }
    return items.names.size() == written ? clause : items.clause_like(context(), *clause);
  }
};

const Registration<MemberArrays> member_arrays;

} // namespace ferry
