/* Numbers and constant expressions. They have C's operators, on s64, u64 and f64. */
#include "ptx/parser.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

enum { WARP_SIZE = 32, SUM_PRECEDENCE = 9 };

struct constant {
  bool is_real, is_single, is_unsigned;
  uint64_t integer;
  double real;
};

static struct constant integer_of(uint64_t value, bool is_unsigned) {
  return (struct constant){.integer = value, .is_unsigned = is_unsigned};
}

static struct constant real_of(double value) {
  return (struct constant){.is_real = true, .real = value};
}

/* 0f3F800000 or 0d3FF0000000000000: the bits of a float or of a double. */
static bool read_exact_real(const char *text, struct constant *out) {
  bool is_single = text[1] == 'f' || text[1] == 'F';
  size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
  if (text[2 + digits] || digits != (is_single ? 8 : 16))
    return false;
  uint64_t bits = strtoull(text + 2, NULL, 16);
  *out = (struct constant){.is_real = true, .is_single = is_single, .integer = bits};
  float single;
  memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
  if (is_single)
    out->real = single;
  else
    memcpy(&out->real, &bits, sizeof bits);
  return true;
}

/* The program that this runs in may have a locale with a decimal comma. */
static bool read_decimal_real(const char *text, struct constant *out) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  char *end;
  *out = real_of(strtod_l(text, &end, plain));
  freelocale(plain);
  return !*end;
}

static bool read_number(const char *text, struct constant *out) {
  bool has_base = text[0] == '0' && text[1];
  if (has_base && strchr("fFdD", text[1]))
    return read_exact_real(text, out);
  bool is_hexadecimal = has_base && strchr("xX", text[1]);
  if (!is_hexadecimal && strpbrk(text, ".eE"))
    return read_decimal_real(text, out);
  bool is_binary = has_base && strchr("bB", text[1]);
  const char *digits = is_binary ? text + 2 : text;
  char *end;
  errno = 0;
  uint64_t value = strtoull(digits, &end, is_binary ? 2 : 0);
  bool has_suffix = *end == 'U';
  *out = integer_of(value, has_suffix || value > INT64_MAX);
  return !errno && end > digits && !end[has_suffix];
}

static struct constant take_number(struct ptx_parser *parser) {
  struct constant value = {0};
  FERRY_AUTO_FREE char *text = ferry_strndup(parser->token.start, parser->token.length);
  if (parser->token.kind != TOKEN_NUMBER || !read_number(text, &value))
    ptx_fail_expected(parser, "a number");
  ptx_advance(parser);
  return value;
}

static struct constant take_expression(struct ptx_parser *parser);
static struct constant take_unary(struct ptx_parser *parser);

static uint64_t need_integer(struct ptx_parser *parser, struct constant value) {
  if (value.is_real)
    ptx_fail(parser, "%g is not an integer", value.real);
  return value.is_real ? 0 : value.integer;
}

/* After "(": a cast or a subexpression. */
static struct constant take_parenthesised(struct ptx_parser *parser) {
  bool to_unsigned = ptx_accept(parser, ".u64");
  if (to_unsigned || ptx_accept(parser, ".s64")) {
    ptx_expect(parser, ")");
    return integer_of(need_integer(parser, take_unary(parser)), to_unsigned);
  }
  struct constant value = take_expression(parser);
  ptx_expect(parser, ")");
  return value;
}

static struct constant negated(struct constant value) {
  value.real = -value.real;
  value.integer = value.is_single ? value.integer ^ 0x80000000 : -value.integer;
  return value;
}

static struct constant take_unary(struct ptx_parser *parser) {
  struct constant value = {0};
  if (!ptx_nest(parser))
    return value;
  if (ptx_accept(parser, "("))
    value = take_parenthesised(parser);
  else if (ptx_accept(parser, "+"))
    value = take_unary(parser);
  else if (ptx_accept(parser, "-"))
    value = negated(take_unary(parser));
  else if (ptx_accept(parser, "!"))
    value = integer_of(!need_integer(parser, take_unary(parser)), false);
  else if (ptx_accept(parser, "~"))
    value = integer_of(~need_integer(parser, take_unary(parser)), true);
  else if (ptx_accept(parser, "WARP_SZ"))
    value = integer_of(WARP_SIZE, false);
  else
    value = take_number(parser);
  parser->nesting--;
  return value;
}

enum operation {
  OR_ELSE,
  AND_THEN,
  OR,
  XOR,
  AND,
  EQUAL,
  UNEQUAL,
  LESS,
  GREATER,
  AT_MOST,
  AT_LEAST,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  OPERATION_COUNT
};

static const struct {
  const char *mark;
  int precedence;
} operations[OPERATION_COUNT] = {
    {"||", 1},
    {"&&", 2},
    {"|", 3},
    {"^", 4},
    {"&", 5},
    {"==", 6},
    {"!=", 6},
    {"<", 7},
    {">", 7},
    {"<=", 7},
    {">=", 7},
    {"<<", 8},
    {">>", 8},
    {"+", SUM_PRECEDENCE},
    {"-", SUM_PRECEDENCE},
    {"*", 10},
    {"/", 10},
    {"%", 10},
};

static bool is_comparison(enum operation operation) {
  return operation >= EQUAL && operation <= AT_LEAST;
}

/* A long double holds every s64, u64 and f64 exactly. */
static long double compared_value(struct constant value, bool as_unsigned) {
  if (value.is_real)
    return value.real;
  return as_unsigned ? (long double)value.integer : (long double)(int64_t)value.integer;
}

static bool compare(enum operation operation, struct constant left, struct constant right) {
  bool as_unsigned = left.is_unsigned || right.is_unsigned;
  long double a = compared_value(left, as_unsigned), b = compared_value(right, as_unsigned);
  const bool results[] = {a == b, a != b, (a < b), (a > b), a <= b, a >= b};
  return results[operation - EQUAL];
}

static double apply_to_reals(enum operation operation, double a, double b) {
  switch (operation) {
  case ADD:
    return a + b;
  case SUBTRACT:
    return a - b;
  case MULTIPLY:
    return a * b;
  default:
    return a / b;
  }
}

static struct constant apply(struct ptx_parser *parser, enum operation operation,
                             struct constant left, struct constant right) {
  if (is_comparison(operation))
    return integer_of((uint64_t)compare(operation, left, right), false);
  if (left.is_real && right.is_real && operation >= ADD && operation <= DIVIDE)
    return real_of(apply_to_reals(operation, left.real, right.real));
  uint64_t a = need_integer(parser, left), b = need_integer(parser, right);
  bool is_unsigned = left.is_unsigned || right.is_unsigned;
  if (operation >= DIVIDE && !b) {
    ptx_fail(parser, "a constant is divided by zero");
    return left;
  }
  switch (operation) {
  case OR_ELSE:
    return integer_of(a || b, false);
  case AND_THEN:
    return integer_of(a && b, false);
  case OR:
    return integer_of(a | b, true);
  case XOR:
    return integer_of(a ^ b, true);
  case AND:
    return integer_of(a & b, true);
  case SHIFT_LEFT:
    return integer_of(a << b % 64, left.is_unsigned);
  case SHIFT_RIGHT:
    return integer_of(left.is_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64),
                      left.is_unsigned);
  case ADD:
    return integer_of(a + b, is_unsigned);
  case SUBTRACT:
    return integer_of(a - b, is_unsigned);
  case MULTIPLY:
    return integer_of(a * b, is_unsigned);
  case DIVIDE:
    if (is_unsigned)
      return integer_of(a / b, true);
    /* The least s64 divided by -1 would trap. */
    return integer_of((int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b), false);
  default:
    return integer_of(a % b, false);
  }
}

/* Goes on from `left` with the operators that bind at least as tightly as `precedence`. */
static struct constant take_binary(struct ptx_parser *parser, struct constant left,
                                   int precedence) {
  while (parser->token.kind == TOKEN_MARK) {
    enum operation operation = 0;
    while (operation < OPERATION_COUNT && !ptx_at(parser, operations[operation].mark))
      operation++;
    if (operation == OPERATION_COUNT || operations[operation].precedence < precedence)
      break;
    ptx_advance(parser);
    struct constant right = take_unary(parser);
    right = take_binary(parser, right, operations[operation].precedence + 1);
    left = apply(parser, operation, left, right);
  }
  return left;
}

static struct constant take_expression(struct ptx_parser *parser) {
  struct constant value = take_binary(parser, take_unary(parser), 1);
  if (!ptx_accept(parser, "?") || !ptx_nest(parser))
    return value;
  struct constant if_true = take_expression(parser);
  ptx_expect(parser, ":");
  struct constant if_false = take_expression(parser);
  parser->nesting--;
  return need_integer(parser, value) ? if_true : if_false;
}

struct ptx_operand ptx_take_constant(struct ptx_parser *parser) {
  struct constant value = take_expression(parser);
  if (!value.is_real)
    return (struct ptx_operand){.kind = PTX_INTEGER, .integer = value.integer};
  return (struct ptx_operand){
      .kind = PTX_REAL, .real = value.real, .is_single = value.is_single, .integer = value.integer};
}

uint64_t ptx_take_integer(struct ptx_parser *parser) {
  return need_integer(parser, take_expression(parser));
}

uint64_t ptx_take_count(struct ptx_parser *parser, uint64_t limit) {
  unsigned line = parser->token.line;
  uint64_t count = need_integer(parser, take_number(parser));
  if (count <= limit)
    return count;
  ptx_fail_at(parser, line, FERRY_MALFORMED, "%llu is too large here; the limit is %llu",
              (unsigned long long)count, (unsigned long long)limit);
  return 0;
}

uint64_t ptx_take_offset(struct ptx_parser *parser) {
  if (!ptx_at(parser, "+") && !ptx_at(parser, "-"))
    return 0;
  return need_integer(parser, take_binary(parser, integer_of(0, false), SUM_PRECEDENCE));
}
