/* The video instructions. They work on bytes, half-words or words, in a higher precision, and
 * then saturate, accumulate or merge. */
#include "compiler/ptx/build.h"

#include <string.h>

#define TESTS "eq|ne|lt|le|gt|ge"

/* Only a shift to the left can exceed the manual's intermediate result. */
enum { INTERMEDIATE_BITS = 34 };

/* vset names only the types of its sources. */
static bool is_signed_source(const struct ptx_instruction *in, size_t index) {
  return ptx_is_signed(in->types[in->types[2] ? index : index - 1]);
}

static bool is_signed_result(const struct ptx_instruction *in) {
  return in->types[2] && ptx_is_signed(in->type);
}

/* An operand without its selector and its sign. */
static struct ptx_operand bare(const struct ptx_instruction *in, size_t index) {
  struct ptx_operand operand = *ptx_operand(in, index);
  operand.selector = NULL;
  operand.negated = false;
  return operand;
}

static LLVMValueRef read_bare(struct ptx_instruction *in, size_t index) {
  struct ptx_operand operand = bare(in, index);
  return ptx_read_operand(in, &operand, ptx_bits_type(32));
}

static void write_bare(struct ptx_instruction *in, LLVMValueRef value) {
  struct ptx_operand operand = bare(in, 0);
  ptx_write_operand(in, &operand, ptx_bits_type(32), ptx_resize(in, value, 32));
}

struct part {
  unsigned index, bits;
};

static struct part selected_part(struct ptx_instruction *in, size_t index) {
  static const struct part parts[] = {{0, 8}, {1, 8}, {2, 8}, {3, 8}, {0, 16}, {1, 16}};
  const char *selector = ptx_operand(in, index)->selector;
  int choice = selector ? ptx_index_of(selector, "b0|b1|b2|b3|h0|h1") : -1;
  if (selector && choice < 0)
    ptx_reject(in, ".%s selects no byte or half-word", selector);
  return choice < 0 ? (struct part){0, 32} : parts[choice];
}

static LLVMValueRef read_part(struct ptx_instruction *in, size_t index, unsigned bits) {
  struct part part = selected_part(in, index);
  LLVMValueRef value = ptx_part(in, read_bare(in, index), part.index, part.bits);
  return ptx_extend(in, value, bits, is_signed_source(in, index));
}

static LLVMValueRef operate(struct ptx_instruction *in, LLVMValueRef a, LLVMValueRef b) {
  static const LLVMIntPredicate tests[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT,
                                           LLVMIntSLE, LLVMIntSGT, LLVMIntSGE};
  if (ptx_is(in, "vadd|vadd2|vadd4"))
    return ptx_op(in, LLVMAdd, a, b);
  if (ptx_is(in, "vsub|vsub2|vsub4"))
    return ptx_op(in, LLVMSub, a, b);
  if (ptx_is(in, "vabsdiff|vabsdiff2|vabsdiff4"))
    return ptx_absolute(in, ptx_op(in, LLVMSub, a, b));
  if (ptx_is(in, "vmin|vmin2|vmin4"))
    return ptx_apply(in, "llvm.smin", FERRY_VALUES(a, b));
  if (ptx_is(in, "vmax|vmax2|vmax4"))
    return ptx_apply(in, "llvm.smax", FERRY_VALUES(a, b));
  if (ptx_is(in, "vavrg2|vavrg4")) {
    /* A half is rounded away from zero. */
    LLVMValueRef sum = ptx_op(in, LLVMAdd, a, b);
    LLVMValueRef up = ptx_resize(in, ptx_test(in, LLVMIntSGE, sum, 0), ptx_width(sum));
    return ptx_op_by(in, LLVMAShr, ptx_op(in, LLVMAdd, sum, up), 1);
  }
  if (ptx_is(in, "vshl|vshr")) {
    b = ptx_has(in, "clamp") ? ptx_at_most(in, b, 32) : ptx_op_by(in, LLVMAnd, b, 31);
    LLVMValueRef shifted = ptx_op(in, ptx_is(in, "vshl") ? LLVMShl : LLVMAShr, a, b);
    return ptx_extend(in, ptx_resize(in, shifted, INTERMEDIATE_BITS), ptx_width(a), true);
  }
  LLVMValueRef holds = LLVMBuildICmp(in->builder, tests[ptx_choice(in, TESTS)], a, b, "");
  return ptx_resize(in, holds, ptx_width(a));
}

static LLVMValueRef saturate_if_asked(struct ptx_instruction *in, LLVMValueRef value,
                                      unsigned bits) {
  return ptx_has(in, "sat") ? ptx_saturate(in, value, bits, is_signed_result(in)) : value;
}

static LLVMValueRef merge(struct ptx_instruction *in, LLVMValueRef value, struct part part) {
  int64_t mask = ((INT64_C(1) << part.bits) - 1) << part.index * part.bits;
  value = ptx_op_by(in, LLVMShl, ptx_resize(in, value, 32), part.index * part.bits);
  LLVMValueRef rest = ptx_op_by(in, LLVMAnd, ptx_read_word(in, 3), ~mask);
  return ptx_op(in, LLVMOr, ptx_op_by(in, LLVMAnd, value, mask), rest);
}

static void scalar(struct ptx_instruction *in) {
  struct part destination = selected_part(in, 0);
  bool merges = destination.bits < 32, accumulates = ptx_has(in, "add|min|max");
  if (in->operand_count != 3u + merges + accumulates)
    return ptx_reject(in, "a fourth operand goes with a second operation, or with a merge");
  LLVMValueRef result = operate(in, read_part(in, 1, 64), read_part(in, 2, 64));
  result = saturate_if_asked(in, result, destination.bits);
  if (accumulates) {
    LLVMValueRef c = ptx_extend(in, ptx_read_word(in, 3), 64, is_signed_result(in));
    if (ptx_has(in, "add"))
      result = ptx_op(in, LLVMAdd, result, c);
    else
      result =
          ptx_apply(in, ptx_has(in, "min") ? "llvm.smin" : "llvm.smax", FERRY_VALUES(result, c));
  }
  write_bare(in, merges ? merge(in, result, destination) : result);
}

static void multiply_add(struct ptx_instruction *in) {
  enum { WIDE = 128 };
  bool negates_product = ptx_operand(in, 1)->negated != ptx_operand(in, 2)->negated;
  bool negates_addend = ptx_operand(in, 3)->negated;
  bool is_signed =
      is_signed_source(in, 1) || is_signed_source(in, 2) || negates_product || negates_addend;
  LLVMValueRef result = ptx_op(in, LLVMMul, read_part(in, 1, WIDE), read_part(in, 2, WIDE));
  if (negates_product)
    result = LLVMBuildNeg(in->builder, result, "");
  LLVMValueRef addend = ptx_extend(in, read_bare(in, 3), WIDE, is_signed);
  result = ptx_op(in, negates_addend ? LLVMSub : LLVMAdd, result, addend);
  result = ptx_op_by(in, LLVMAdd, result, ptx_has(in, "po"));
  if (ptx_has(in, "shr7|shr15"))
    result = ptx_op_by(in, LLVMAShr, result, ptx_has(in, "shr7") ? 7 : 15);
  write_bare(in, ptx_has(in, "sat") ? ptx_saturate(in, result, 32, is_signed) : result);
}

/* The digits of a selector such as .b3210, highest lane first, or `usual`. */
static const char *selector_digits(struct ptx_instruction *in, size_t index, const char *usual) {
  const char *selector = ptx_operand(in, index)->selector;
  if (!selector)
    return usual;
  size_t lanes = in->detail, length = strlen(selector + 1);
  /* A destination names the lanes that it writes; a source picks among the parts of both. */
  char last_digit = (char)('0' + (index ? 2 * lanes : lanes) - 1);
  bool is_valid = *selector == (lanes == 2 ? 'h' : 'b') && (index ? length == lanes : length > 0);
  for (size_t i = 1; selector[i]; i++)
    is_valid &= selector[i] >= '0' && selector[i] <= last_digit;
  if (!is_valid)
    ptx_reject(in, ".%s is no selector for operand %zu", selector, index + 1);
  return is_valid ? selector + 1 : usual;
}

/* `detail` is the number of lanes. */
static void simd(struct ptx_instruction *in) {
  unsigned lanes = in->detail, bits = 32 / lanes;
  const char *written = selector_digits(in, 0, "3210");
  const char *picks[] = {selector_digits(in, 1, lanes == 2 ? "10" : "3210"),
                         selector_digits(in, 2, lanes == 2 ? "32" : "7654")};
  LLVMValueRef both = ptx_join(in, FERRY_VALUES(read_bare(in, 1), read_bare(in, 2)));
  LLVMValueRef c = ptx_read_word(in, 3), sum = c, merged[4];
  for (unsigned lane = 0; lane < lanes; lane++) {
    merged[lane] = ptx_part(in, c, lane, bits);
    if (!strchr(written, (int)('0' + lane)))
      continue;
    LLVMValueRef x[2];
    for (size_t i = 0; i < 2; i++) {
      x[i] = ptx_part(in, both, picks[i][lanes - 1 - lane] - '0', bits);
      x[i] = ptx_extend(in, x[i], 32, is_signed_source(in, i + 1));
    }
    LLVMValueRef result = saturate_if_asked(in, operate(in, x[0], x[1]), bits);
    merged[lane] = ptx_resize(in, result, bits);
    sum = ptx_op(in, LLVMAdd, sum, result);
  }
  write_bare(in, ptx_has(in, "add") ? sum : ptx_join(in, merged, lanes));
}

#define SOURCES "u32|s32 u32|s32 "
#define TYPES "u32|s32 " SOURCES

const struct ptx_rule ptx_video_rules[] = {
    {"vadd|vsub|vabsdiff|vmin|vmax", TYPES "sat? add|min|max?", 3, 4, scalar, 0},
    {"vshl|vshr", TYPES "sat? clamp|wrap add|min|max?", 3, 4, scalar, 0},
    {"vset", SOURCES TESTS " add|min|max?", 3, 4, scalar, 0},
    {"vmad", TYPES "po? sat? shr7|shr15?", 4, 4, multiply_add, 0},
    {"vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2", TYPES "sat|add?", 4, 4, simd, 2},
    {"vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4", TYPES "sat|add?", 4, 4, simd, 4},
    {"vset2", SOURCES TESTS " add?", 4, 4, simd, 2},
    {"vset4", SOURCES TESTS " add?", 4, 4, simd, 4},
    {0},
};
