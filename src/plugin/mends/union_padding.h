// Clang represents a union by its largest member, and for GPUs passes and returns that member's
// fields one by one. What another member keeps in the padding between them is lost.
//
// Such a union gets one more member, which takes no room and asks for no alignment in the source,
// but has the strictest alignment in the IR. Clang then represents the union by that member,
// followed by plain bytes.
#pragma once

#include "plugin/mend.h"

#include <clang/AST/ASTMutationListener.h>

namespace ferry {

class UnionPadding : public Mend, ASTMutationListener {
public:
  using Mend::Mend;

  static bool applies(const CompilerInstance &compiler) { return is_for_gpu(compiler); }

  ASTMutationListener *GetASTMutationListener() override { return this; }

  // Nothing has asked for the layout yet.
  void CompletedTagDefinition(const TagDecl *tag) override {
    auto *record = dyn_cast<RecordDecl>(const_cast<TagDecl *>(tag));
    if (!record || !record->isUnion() || record->isDependentContext() ||
        compiler.getDiagnostics().hasErrorOccurred())
      return;
    refuse_variadic_read(record);
    if (!may_lose_bytes(record))
      return;
    // Clang keeps to a first member whose null value is not all zeros. So that union, and any class
    // around it, is passed by address instead.
    if (has_member_offset(record->field_begin()->getType()))
      record->setArgPassingRestrictions(RecordArgPassingKind::CanNeverPassInRegs);
    else
      add_member(record);
  }

private:
  // Whether an object holds a pointer to a data member.
  bool has_member_offset(QualType type) const {
    type = context().getBaseElementType(type);
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition())
      return type->isMemberDataPointerType();
    auto has_one = [&](const auto &part) { return has_member_offset(part.getType()); };
    return llvm::any_of(record->bases(), has_one) ||
           llvm::any_of(llvm::make_pointee_range(record->fields()), has_one);
  }

  // va_arg.h reads into a union with a member of this name.
  void refuse_variadic_read(const RecordDecl *record) const {
    for (const FieldDecl *field : record->fields()) {
      const RecordDecl *read = field->getType()->getAsRecordDecl();
      if (read && field->getName() == "__ferry_value" &&
          read->getArgPassingRestrictions() == RecordArgPassingKind::CanNeverPassInRegs)
        refuse(field->getLocation(),
               "a union whose first member holds a pointer to a data member "
               "cannot pass through '...' on a GPU; put another member first");
    }
  }

  // The bits of an object that its scalars cover. Too few is the safe answer.
  uint64_t covered_bits(QualType type) const {
    if (const ConstantArrayType *array = context().getAsConstantArrayType(type))
      return array->getZExtSize() * covered_bits(array->getElementType());
    // A vector of three has the size of four, and a long double may have the host's.
    if (const auto *vector = type->getAs<VectorType>())
      return vector->getNumElements() * covered_bits(vector->getElementType());
    if (type->isSpecificBuiltinType(BuiltinType::LongDouble))
      return context().getTypeSize(context().DoubleTy);
    if (type->isBitIntType())
      return context().getIntWidth(type);
    const RecordDecl *record = type->getAsRecordDecl();
    if (type->isIncompleteArrayType() || (record && !record->getDefinition()))
      return 0;
    if (!record)
      return context().getTypeSize(type);
    uint64_t bits = 0;
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
      for (const CXXBaseSpecifier &base : derived->bases())
        bits += covered_bits(base.getType());
    for (const FieldDecl *field : record->fields()) {
      uint64_t own =
          field->isBitField() ? field->getBitWidthValue() : covered_bits(field->getType());
      bits = record->isUnion() ? std::max(bits, own) : bits + own;
    }
    return bits;
  }

  bool may_lose_bytes(const RecordDecl *record) const {
    unsigned members_with_data = 0;
    bool has_padding = false;
    for (const FieldDecl *field : record->fields()) {
      uint64_t bits = field->isInvalidDecl() ? 0 : covered_bits(field->getType());
      members_with_data += bits != 0;
      has_padding |= bits != 0 && bits < context().getTypeSize(field->getType());
    }
    return has_padding && members_with_data > 1;
  }

  void add_member(RecordDecl *record) const {
    constexpr unsigned strictest_alignment = 256;
    ASTContext &ast = context();
    QualType vector = ast.getExtVectorType(ast.CharTy, strictest_alignment);
    QualType type =
        ast.getConstantArrayType(vector, llvm::APInt(32, 0), nullptr, ArraySizeModifier::Normal, 0);
    SourceLocation place = record->getLocation();
    auto *member =
        FieldDecl::Create(ast, record, place, place, &ast.Idents.get("__ferry_bytes"), type,
                          ast.getTrivialTypeSourceInfo(type, place), nullptr, false, ICIS_NoInit);
    member->setImplicit();
    member->setAccess(record->field_begin()->getAccess());
    member->addAttr(PackedAttr::CreateImplicit(ast));
    record->addHiddenDecl(member);
  }
};
const Registration<UnionPadding> union_padding;

} // namespace ferry
