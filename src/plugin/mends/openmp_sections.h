// Clang 22 describes many sections of `target update` wrongly. It takes a[0:n][1:m] for contiguous,
// and leaves subscripts and steps out of where a strided section starts.
//
// This mend works out each item's first byte and shape. It gives them to clang as plain ranges of
// bytes, which reach the runtime as the run of items that abi/openmp.h describes. A `map` of
// several dimensions is narrowed to its elements in the same way.
#pragma once

#include "abi/openmp.h"
#include "plugin/openmp/builder.h"
#include "plugin/openmp/directives.h"
#include "plugin/openmp/items.h"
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

  void mend(OMPExecutableDirective &directive) override {
    for (OMPClause *&clause : writable(directive.clauses())) {
      if (auto *to = dyn_cast<OMPToClause>(clause))
        clause = rewrite(to);
      else if (auto *from = dyn_cast<OMPFromClause>(clause))
        clause = rewrite(from);
      else if (auto *map = dyn_cast<OMPMapClause>(clause))
        clause = narrow(map);
    }
  }

  OMPMapClause *narrow(OMPMapClause *clause) {
    ClauseItems items = ClauseItems::of(*clause);
    bool has_changed = false;
    for (auto &parts : items.components)
      has_changed |= narrow(parts);
    return has_changed ? items.clause_like(context(), *clause) : clause;
  }

  bool is_single(const ArraySectionExpr &section) const {
    Expr::EvalResult length;
    return section.getColonLocFirst().isInvalid() ||
           (section.getLength() && section.getLength()->EvaluateAsInt(length, context()) &&
            length.Val.getInt() == 1);
  }

  // In map(a[i:n][2:3]), clang stops at the first section. It maps whole rows, and does not attach
  // `a` if that is a pointer. The sections become one, of the bytes from the item's first element
  // to its last. `parts` starts with the whole item.
  bool narrow(OMPClauseMappableExprCommon::MappableExprComponentList &parts) {
    size_t stop = 0;
    for (size_t i = 0; i < parts.size(); i++) {
      auto *section = dyn_cast<ArraySectionExpr>(parts[i].getAssociatedExpression());
      if (!section)
        break;
      if (!is_single(*section))
        stop = i;
    }
    if (!stop)
      return false;
    Expr *item = parts[0].getAssociatedExpression();
    Builder build(context(), item->getExprLoc());
    Shape shape = shape_of(build, item);
    Expr *size = shape.element_size, *has_elements = build.number(1);
    for (Dimension dimension : shape.dimensions) {
      Expr *last = build.apply(dimension.count, BO_Sub, build.number(1));
      size = build.apply(size, BO_Add, build.apply(last, BO_Mul, dimension.stride));
      has_elements = build.apply(has_elements, BO_LAnd, dimension.count);
    }
    size = build.apply(size, BO_Mul, has_elements);
    auto &inner = *cast<ArraySectionExpr>(item);
    Expr *base = build.shown_as(inner.getBase(), build.first_of(build.bytes_at(shape.start)));
    Expr *first = inner.getLowerBound();
    if (first)
      first = build.shown_as(first, build.number(0));
    Expr *written = inner.getLength() ? inner.getLength()
                                      : build.refer_to(build.variable("...", context().IntTy));
    Expr *length = build.shown_as(written, size);
    parts[stop] = OMPClauseMappableExprCommon::MappableComponent(build.section(base, first, length),
                                                                 nullptr, false);
    parts.erase(parts.begin(), parts.begin() + (ptrdiff_t)stop);
    return true;
  }

  template <class Clause> Clause *rewrite(Clause *clause) {
    Builder build(context(), clause->getBeginLoc());
    ClauseItems items;
    for (auto [item, mapper] : llvm::zip(clause->varlist(), clause->mapperlists()))
      add_item(build, item, mapper, items);
    return items.clause_like(context(), *clause);
  }

  void add_item(const Builder &build, Expr *item, Expr *mapper, ClauseItems &items) {
    Shape shape = shape_of(build, item);
    Expr *mark = build.number(FERRY_OMP_SECTION_MARK + (int64_t)shape.dimensions.size() + 1);
    items.add_range(build, item, shape.start, mark, mapper);
    for (Dimension dimension : shape.dimensions)
      items.add_range(build, item, dimension.stride, dimension.count, nullptr);

    Expr *element = build.object_at(shape.element_size, context().CharTy);
    Expr *named = build.shown_as(item, element);
    VarDecl *variable = build.variable("element", context().CharTy);
    items.add(item, nullptr, variable).emplace_back(named, variable, false);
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
