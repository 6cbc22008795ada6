/* Comparison and selection. */
#include "compiler/ptx/build.h"

#define INTEGER_TESTS "eq|ne|lt|le|gt|ge|lo|ls|hi|hs"
/* In the order of LLVMRealPredicate, from LLVMRealOEQ on. */
#define REAL_TESTS "eq|gt|ge|lt|le|ne|num|nan|equ|gtu|geu|ltu|leu|neu"
#define CLASSES "finite|infinite|number|notanumber|normal|subnormal"

static LLVMValueRef compare_integers(struct ptx_instruction *in, const struct ptx_type *type) {
  static const LLVMIntPredicate on_signed[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT, LLVMIntSLE,
                                               LLVMIntSGT, LLVMIntSGE, LLVMIntULT, LLVMIntULE,
                                               LLVMIntUGT, LLVMIntUGE};
  enum { FIRST_SIGNED = 2, FIRST_UNSIGNED = 6 };
  int index = ptx_choice(in, INTEGER_TESTS);
  if (!ptx_is_signed(type) && index >= FIRST_SIGNED && index < FIRST_UNSIGNED)
    index += FIRST_UNSIGNED - FIRST_SIGNED;
  return LLVMBuildICmp(in->builder, on_signed[index],
                       ptx_read_operand(in, ptx_operand(in, 1), type),
                       ptx_read_operand(in, ptx_operand(in, 2), type), "");
}

static LLVMValueRef compare(struct ptx_instruction *in, const struct ptx_type *type,
                            unsigned element) {
  if (!ptx_has(in, type->kind == PTX_FLOAT ? REAL_TESTS : INTEGER_TESTS)) {
    ptx_reject(in, "a .%s cannot be compared that way", type->name);
    return ptx_number(in, 1, false);
  }
  if (type->kind != PTX_FLOAT)
    return compare_integers(in, type);
  const struct ptx_type *element_type = ptx_element_type(type);
  LLVMValueRef a = ptx_to_real(in, ptx_read_element(in, 1, type, element), element_type);
  LLVMValueRef b = ptx_to_real(in, ptx_read_element(in, 2, type, element), element_type);
  return LLVMBuildFCmp(in->builder, LLVMRealOEQ + ptx_choice(in, REAL_TESTS), a, b, "");
}

/* A fourth operand is combined with the result. */
static LLVMValueRef combined(struct ptx_instruction *in, LLVMValueRef flag) {
  static const LLVMOpcode opcodes[] = {LLVMAnd, LLVMOr, LLVMXor};
  int index = ptx_choice(in, "and|or|xor");
  if ((index >= 0) != (in->operand_count == 4))
    ptx_reject(in, "a fourth operand goes with .and, .or or .xor");
  return index < 0 ? flag : ptx_op(in, opcodes[index], flag, ptx_read_flag(in, 3));
}

/* The second predicate is the opposite, or for a packed pair that of the high half. */
static void set_predicate(struct ptx_instruction *in) {
  LLVMValueRef first = compare(in, in->type, 0);
  LLVMValueRef second = in->type->elements == 2 ? compare(in, in->type, 1) : ptx_not(in, first);
  ptx_write_pair(in, combined(in, first), combined(in, second));
}

/* True is all ones in an integer, and 1.0 in a real. */
static void set_value(struct ptx_instruction *in) {
  unsigned count = in->types[1]->elements;
  if (in->type->kind == PTX_FLOAT && in->type->elements != count)
    return ptx_reject(in, "both types must be packed, or neither");
  LLVMValueRef truth = ptx_number(in, in->type->bits / count, -1), results[2];
  if (in->type->kind == PTX_FLOAT) {
    LLVMValueRef one = LLVMConstReal(LLVMFloatTypeInContext(in->body->context), 1);
    truth = ptx_from_real(in, one, ptx_element_type(in->type), PTX_TO_NEAREST);
  }
  for (unsigned i = 0; i < count; i++)
    results[i] =
        ptx_select(in, combined(in, compare(in, in->types[1], i)), truth, ptx_like(truth, 0));
  ptx_write(in, ptx_join(in, results, count));
}

static void select_by_predicate(struct ptx_instruction *in) {
  ptx_write(in, ptx_select(in, ptx_read_flag(in, 3), ptx_read(in, 1), ptx_read(in, 2)));
}

static void select_by_sign(struct ptx_instruction *in) {
  const struct ptx_type *type = in->types[1];
  LLVMValueRef takes_first;
  if (type->kind == PTX_FLOAT) {
    LLVMValueRef real = ptx_to_real(in, ptx_read_element(in, 3, type, 0), type);
    takes_first =
        LLVMBuildFCmp(in->builder, LLVMRealOGE, real, LLVMConstNull(LLVMTypeOf(real)), "");
  } else {
    takes_first = ptx_test(in, LLVMIntSGE, ptx_read_operand(in, ptx_operand(in, 3), type), 0);
  }
  ptx_write(in, ptx_select(in, takes_first, ptx_read(in, 1), ptx_read(in, 2)));
}

static void test_class(struct ptx_instruction *in) {
  /* The bits of llvm.is.fpclass. To PTX, zero is normal. */
  enum { NANS = 0x3, INFINITIES = 0x204, SUBNORMALS = 0x90, NORMALS = 0x168 };
  static const int classes[] = {NORMALS | SUBNORMALS,
                                INFINITIES,
                                NORMALS | SUBNORMALS | INFINITIES,
                                NANS,
                                NORMALS,
                                SUBNORMALS};
  LLVMValueRef real = ptx_to_real(in, ptx_read(in, 1), in->type);
  LLVMValueRef wanted = ptx_number(in, 32, classes[ptx_choice(in, CLASSES)]);
  ptx_write(in, ptx_apply(in, "llvm.is.fpclass", FERRY_VALUES(real, wanted)));
}

#define PLAIN "f32|f64|" PTX_WORDS "|" PTX_INTEGERS
#define NARROW PTX_HALVES "|" PTX_BFLOATS
#define COMPARISON INTEGER_TESTS "|" REAL_TESTS " and|or|xor? ftz? "

const struct ptx_rule ptx_comparison_rules[] = {
    {"setp", COMPARISON PLAIN "|" NARROW, 3, 4, set_predicate, 0},
    {"set", COMPARISON "u16|s16|u32|s32|f32|" NARROW " " PLAIN "|" NARROW, 3, 4, set_value, 0},
    {"selp", PLAIN, 4, 4, select_by_predicate, 0},
    {"slct", "ftz? " PLAIN " s32|f32", 4, 4, select_by_sign, 0},
    {"testp", CLASSES " f32|f64", 2, 2, test_class, 0},
    {0},
};
