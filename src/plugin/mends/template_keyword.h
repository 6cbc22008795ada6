// In a template, `shape<T>::fill<N>(x)` lacks the keyword `template`, so it is two comparisons.
// nvcc reads it again once it knows T, and then finds a call. Code that only nvcc has seen relies
// on that. Here such comparisons become the call. Real ones do not chain in this way.
#pragma once

#include "plugin/mend.h"

namespace ferry {

class TemplateKeyword : public Mend {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return compiler.getLangOpts().CUDA; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *top : group)
      mend_templates(top);
    return true;
  }

private:
  // The two operands of an operator, as places in the tree. Both are null for anything else.
  struct Operands {
    Stmt **left = nullptr, **right = nullptr;
  };

  void mend_templates(Decl *top) const {
    walk(top, [&](Decl *declaration) {
      if (auto *pattern = dyn_cast<TemplateDecl>(declaration);
          pattern && pattern->getTemplatedDecl())
        mend_templates(pattern->getTemplatedDecl());
      auto *function = dyn_cast<FunctionDecl>(declaration);
      if (function && function->isTemplated() && function->doesThisDeclarationHaveABody())
        walk(function->getBody(), [&](Stmt *parent) {
          for (Stmt *&child : parent->children())
            while (child && mend_call(child)) {
            }
        });
    });
  }

  // Where an overload is in sight, an operator on dependent operands is stored as a call.
  static Operands operands_of(Stmt *node, std::optional<OverloadedOperatorKind> wanted = {}) {
    OverloadedOperatorKind kind = OO_None;
    auto first = node->child_begin();
    if (auto *binary = dyn_cast<BinaryOperator>(node)) {
      kind = BinaryOperator::getOverloadedOperator(binary->getOpcode());
    } else if (auto *call = dyn_cast<CXXOperatorCallExpr>(node); call && call->isInfixBinaryOp()) {
      kind = call->getOperator();
      ++first;
    }
    if (kind == OO_None || kind != wanted.value_or(kind))
      return {};
    return {&*first, &*std::next(first)};
  }

  // The operand that is written last, such as the `c` of `a + b * -c`.
  static Stmt **last_operand(Stmt **place) {
    if (Operands operands = operands_of(*place); operands.right)
      return last_operand(operands.right);
    auto *unary = dyn_cast<UnaryOperator>(*place);
    bool has_prefix = (unary && unary->isPrefix()) || (unary && !unary->isIncrementDecrementOp()) ||
                      isa<CStyleCastExpr>(*place);
    return has_prefix ? last_operand(&*(*place)->child_begin()) : place;
  }

  static void split_at_commas(Stmt *&list, SmallVectorImpl<Stmt **> &out_items) {
    Operands comma = operands_of(list, OO_Comma);
    if (comma.left)
      split_at_commas(*comma.left, out_items);
    out_items.push_back(comma.right ? comma.right : &list);
  }

  // Null if `name` is not the dependent name of a member.
  Expr *with_arguments(Stmt *name, const TemplateArgumentListInfo &arguments) const {
    SourceLocation keyword = arguments.getLAngleLoc();
    if (auto *qualified = dyn_cast<DependentScopeDeclRefExpr>(name);
        qualified && !qualified->hasExplicitTemplateArgs())
      return DependentScopeDeclRefExpr::Create(context(), qualified->getQualifierLoc(), keyword,
                                               qualified->getNameInfo(), &arguments);
    auto *member = dyn_cast<CXXDependentScopeMemberExpr>(name);
    if (!member || member->hasExplicitTemplateArgs())
      return nullptr;
    return CXXDependentScopeMemberExpr::Create(
        context(), member->isImplicitAccess() ? nullptr : member->getBase(), member->getBaseType(),
        member->isArrow(), member->getOperatorLoc(), member->getQualifierLoc(), keyword,
        member->getFirstQualifierFoundInScope(), member->getMemberNameInfo(), &arguments);
  }

  // `f<A>(x)` is `(f < A) > (x)`, and `f<A, B>(x)` is `(f < A), (B > (x))`.
  bool mend_call(Stmt *&whole) const {
    SmallVector<Stmt **> items;
    split_at_commas(whole, items);
    Operands closing = operands_of(*items.back(), OO_Greater);
    auto *parentheses =
        closing.right ? dyn_cast<ParenExpr>(cast<Expr>(*closing.right)->IgnoreImpCasts()) : nullptr;
    if (!parentheses)
      return false;
    items.back() = closing.left;
    // The call may be the right side of an assignment, which binds less tightly than `<`.
    Stmt **start = items.front();
    while (!operands_of(*start, OO_Less).left && operands_of(*start).right)
      start = operands_of(*start).right;
    Operands opening = operands_of(*start, OO_Less);
    if (!opening.left)
      return false;

    TemplateArgumentListInfo list(cast<Expr>(*start)->getExprLoc(), parentheses->getLParen());
    for (Stmt **item : items) {
      Expr *argument = cast<Expr>(item == items.front() ? *opening.right : *item)->IgnoreImpCasts();
      list.addArgument({TemplateArgument(argument, /*IsCanonical=*/false), argument});
    }
    Stmt **name = last_operand(opening.left);
    Expr *callee = with_arguments(*name, list);
    if (!callee)
      return false;
    SmallVector<Stmt **> places;
    split_at_commas(*parentheses->child_begin(), places);
    SmallVector<Expr *> arguments;
    for (Stmt **place : places)
      arguments.push_back(cast<Expr>(*place));
    *name = CallExpr::Create(context(), callee, arguments, context().DependentTy, VK_PRValue,
                             parentheses->getRParen(), FPOptionsOverride());
    *start = *opening.left;
    whole = *items.front();
    return true;
  }
};
const Registration<TemplateKeyword> template_keyword;

} // namespace ferry
