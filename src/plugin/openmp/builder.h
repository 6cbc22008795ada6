// Builds expressions and statements for the code generator. Numbers are all `long long`.
#pragma once

#include "plugin/mend.h"

namespace ferry {

class Builder {
public:
  Builder(ASTContext &context, SourceLocation where) : context(context), where(where) {}

  Expr *number(int64_t value) const {
    return IntegerLiteral::Create(context, llvm::APInt(64, value, true), context.LongLongTy, where);
  }

  Expr *convert(Expr *value, QualType type, CastKind kind) const {
    return ImplicitCastExpr::Create(context, type, kind, value, nullptr, VK_PRValue, {});
  }

  // The value of an integer or a pointer, or the address of an array, as a number.
  Expr *as_number(Expr *value) const {
    QualType type = value->getType().getUnqualifiedType();
    if (type->isArrayType())
      return address_of(value);
    if (value->isGLValue())
      value = convert(value, type, CK_LValueToRValue);
    CastKind kind = type->isPointerType() ? CK_PointerToIntegral : CK_IntegralCast;
    return convert(value, context.LongLongTy, kind);
  }

  Expr *address_of(Expr *object) const {
    QualType pointer = context.getPointerType(object->getType());
    return as_number(unary(UO_AddrOf, object, pointer, VK_PRValue));
  }

  Expr *object_at(Expr *address, QualType type) const {
    Expr *pointer = convert(address, context.getPointerType(type), CK_IntegralToPointer);
    return unary(UO_Deref, pointer, type, VK_LValue);
  }

  // An array of bytes, for sections to be taken of.
  Expr *bytes_at(Expr *address) const {
    return object_at(address, context.getConstantArrayType(context.CharTy, llvm::APInt(64, 1),
                                                           nullptr, ArraySizeModifier::Normal, 0));
  }

  Expr *first_of(Expr *bytes) const {
    return convert(bytes, context.getPointerType(context.CharTy), CK_ArrayToPointerDecay);
  }

  Expr *section(Expr *base, Expr *first, Expr *length) const {
    return new (context) ArraySectionExpr(base, first, length, nullptr, context.ArraySectionTy,
                                          VK_LValue, OK_Ordinary, where, SourceLocation(), where);
  }

  // Clang prints list items for the runtime's messages. This is `value`, but prints as `written`.
  Expr *shown_as(Expr *written, Expr *value) const {
    return PseudoObjectExpr::Create(context, written, value, 0);
  }

  Expr *size_of(QualType type) const {
    TypeSourceInfo *source = context.getTrivialTypeSourceInfo(type, where);
    return as_number(new (context) UnaryExprOrTypeTraitExpr(UETT_SizeOf, source,
                                                            context.getSizeType(), where, where));
  }

  Expr *apply(Expr *left, BinaryOperatorKind operation, Expr *right) const {
    return binary(as_number(left), operation, as_number(right), context.LongLongTy);
  }

  Expr *assign(Expr *variable, Expr *value) const {
    QualType type = variable->getType();
    return binary(variable, BO_Assign, convert(as_number(value), type, CK_IntegralCast), type);
  }

  // A variable that belongs to no scope, so the program cannot name it.
  VarDecl *variable(StringRef name, QualType type) const {
    TranslationUnitDecl *unit = context.getTranslationUnitDecl();
    auto *result = VarDecl::Create(context, CapturedDecl::Create(context, unit, 0), where, where,
                                   &context.Idents.get(name), type, nullptr, SC_Auto);
    result->setImplicit();
    result->setIsUsed();
    result->addAttr(NoDebugAttr::CreateImplicit(context));
    return result;
  }

  Stmt *declare(VarDecl *variable, Expr *value) const {
    variable->setInit(as_number(value));
    return new (context) DeclStmt(DeclGroupRef(variable), where, where);
  }

  DeclRefExpr *refer_to(ValueDecl *variable, bool is_captured = false) const {
    return DeclRefExpr::Create(context, {}, {}, variable, is_captured, where,
                               variable->getType().getNonReferenceType(), VK_LValue);
  }

  CompoundStmt *block(ArrayRef<Stmt *> statements) const {
    return CompoundStmt::Create(context, statements, {}, where, where);
  }

  // Runs the statements, and gives the number that the last one computes.
  Expr *value_of(ArrayRef<Stmt *> statements) const {
    return new (context) StmtExpr(block(statements), context.LongLongTy, where, where, 0);
  }

  Stmt *branch(Expr *condition, Stmt *then, Stmt *otherwise) const {
    return IfStmt::Create(context, where, IfStatementKind::Ordinary, nullptr, nullptr, condition,
                          where, where, then, where, otherwise);
  }

  Stmt *loop(Stmt *start, Expr *condition, Expr *step, Stmt *body) const {
    return new (context)
        ForStmt(context, start, condition, nullptr, step, body, where, where, where);
  }

private:
  ASTContext &context;
  SourceLocation where;

  Expr *unary(UnaryOperatorKind operation, Expr *operand, QualType type, ExprValueKind kind) const {
    return UnaryOperator::Create(context, operand, operation, type, kind, OK_Ordinary, where, false,
                                 {});
  }

  Expr *binary(Expr *left, BinaryOperatorKind operation, Expr *right, QualType type) const {
    return BinaryOperator::Create(context, left, right, operation, type, VK_PRValue, OK_Ordinary,
                                  where, {});
  }
};

} // namespace ferry
