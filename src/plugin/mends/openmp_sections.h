// Clang 22 describes many sections of `target update` wrongly. It takes a[0:n][1:m] for contiguous,
// and leaves subscripts and steps out of where a strided section starts.
//
// This mend works out each item's first byte and shape. It gives them to clang as plain ranges of
// bytes, which reach the runtime as the run of items that abi/openmp.h describes.
#pragma once

#include "abi/openmp.h"
#include "plugin/openmp/builder.h"
#include "plugin/openmp/directives.h"
#include "plugin/openmp/omitted_lengths.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry {

class UpdateSections : public DirectiveMend {
public:
  using DirectiveMend::DirectiveMend;

private:
  struct Dimension {
    Expr *count, *stride;
  };

  struct Shape {
    Expr *start, *element_size;
    SmallVector<Dimension> dimensions;
  };

  // The arrays from which clang makes a clause.
  struct Items {
    SmallVector<Expr *> names, mappers;
    SmallVector<ValueDecl *> variables;
    OMPClauseMappableExprCommon::MappableExprComponentLists components;

    // Clang groups items by their variable, so each needs one of its own to stay in order.
    OMPClauseMappableExprCommon::MappableExprComponentList &add(Expr *name, Expr *mapper,
                                                                ValueDecl *variable) {
      names.push_back(name);
      mappers.push_back(mapper);
      variables.push_back(variable);
      return components.emplace_back();
    }
  };

  void mend(OMPExecutableDirective &directive) override {
    if (!isa<OMPTargetUpdateDirective>(directive))
      return;
    for (OMPClause *&clause : writable(directive.clauses())) {
      if (auto *to = dyn_cast<OMPToClause>(clause))
        clause = rewrite(to);
      else if (auto *from = dyn_cast<OMPFromClause>(clause))
        clause = rewrite(from);
    }
  }

  template <class Clause> Clause *rewrite(Clause *clause) {
    Builder build(context(), clause->getBeginLoc());
    Items items;
    for (auto [item, mapper] : llvm::zip(clause->varlist(), clause->mapperlists()))
      add_item(build, item, mapper, items);
    OMPVarListLocTy places(clause->getBeginLoc(), clause->getLParenLoc(), clause->getEndLoc());
    return Clause::Create(context(), places, items.names, items.variables, items.components,
                          items.mappers, clause->getIteratorModifier(),
                          clause->getMotionModifiers(), clause->getMotionModifiersLoc(),
                          clause->getMapperQualifierLoc(), clause->getMapperIdInfo());
  }

  void add_item(const Builder &build, Expr *item, Expr *mapper, Items &items) {
    Shape shape = shape_of(build, item);
    Expr *mark = build.number(FERRY_OMP_SECTION_MARK + (int64_t)shape.dimensions.size() + 1);
    add_range(build, item, shape.start, mark, mapper, items);
    for (Dimension dimension : shape.dimensions)
      add_range(build, item, dimension.stride, dimension.count, nullptr, items);

    // Clang prints an item for the runtime's messages. This one prints as the source has it.
    Expr *element = build.object_at(shape.element_size, context().CharTy);
    Expr *named = PseudoObjectExpr::Create(context(), item, element, 0);
    VarDecl *variable = build.variable("element", context().CharTy);
    items.add(item, nullptr, variable).emplace_back(named, variable, false);
  }

  void add_range(const Builder &build, Expr *name, Expr *start, Expr *size, Expr *mapper,
                 Items &items) {
    QualType bytes = context().getConstantArrayType(context().CharTy, llvm::APInt(64, 1), nullptr,
                                                    ArraySizeModifier::Normal, 0);
    SourceLocation where = name->getExprLoc();
    Expr *array = build.object_at(start, bytes);
    Expr *base =
        build.convert(array, context().getPointerType(context().CharTy), CK_ArrayToPointerDecay);
    auto *section = new (context())
        ArraySectionExpr(base, build.number(0), size, nullptr, context().ArraySectionTy, VK_LValue,
                         OK_Ordinary, where, SourceLocation(), where);
    VarDecl *variable = build.variable("section", bytes);
    auto &components = items.add(name, mapper, variable);
    components.emplace_back(section, nullptr, false);
    components.emplace_back(array, variable, false);
  }

  Shape shape_of(const Builder &build, Expr *item) {
    item = item->IgnoreParens();
    if (auto *section = dyn_cast<ArraySectionExpr>(item))
      return shape_of_section(build, *section);
    auto *shaping = dyn_cast<OMPArrayShapingExpr>(item);
    if (!shaping)
      return {build.address_of(item), build.size_of(item->getType()), {}};
    Expr *size = build.size_of(shaping->getBase()->getType()->getPointeeType());
    for (Expr *extent : shaping->getDimensions())
      size = build.apply(size, BO_Mul, extent);
    return {build.as_number(shaping->getBase()), size, {}};
  }

  // A subscript that follows a section is a section too, without a colon.
  Shape shape_of_section(const Builder &build, ArraySectionExpr &section) {
    QualType whole = ArraySectionExpr::getBaseOriginalType(section.getBase()).getCanonicalType();
    auto *outer = dyn_cast<ArraySectionExpr>(section.getBase()->IgnoreParenImpCasts());
    Shape shape = {};
    if (outer)
      shape = shape_of_section(build, *outer);
    else
      shape.start = build.as_number(section.getBase());
    if (outer && whole->isPointerType())
      refuse(section.getExprLoc(), "this section reaches through pointers, so it is not part of "
                                   "one array; update each row in a loop");

    QualType element = whole->isPointerType() ? whole->getPointeeType()
                                              : context().getAsArrayType(whole)->getElementType();
    shape.element_size = build.size_of(element);
    Expr *first = section.getLowerBound() ? section.getLowerBound() : build.number(0);
    shape.start = build.apply(shape.start, BO_Add, build.apply(first, BO_Mul, shape.element_size));
    if (section.getColonLocFirst().isInvalid())
      return shape;

    Expr *step = section.getStride() ? section.getStride() : build.number(1);
    auto *mark = dyn_cast_or_null<IntegerLiteral>(section.getLength());
    if (mark && mark->getValue() == OMITTED_LENGTH)
      *llvm::find(section.children(), mark) = nullptr;
    Expr *count = section.getLength();
    if (!count && !whole->isConstantArrayType() && !whole->isVariableArrayType()) {
      refuse(section.getExprLoc(), "this section needs a length, since its base has no known size");
      return shape;
    }
    if (!count) {
      Expr *extent = build.apply(build.size_of(whole), BO_Div, shape.element_size);
      Expr *rest = build.apply(extent, BO_Sub, first);
      Expr *rounding = build.apply(step, BO_Sub, build.number(1));
      count = build.apply(build.apply(rest, BO_Add, rounding), BO_Div, step);
    }
    shape.dimensions.push_back(
        {build.as_number(count), build.apply(step, BO_Mul, shape.element_size)});
    return shape;
  }
};

const Registration<UpdateSections> update_sections;

} // namespace ferry
