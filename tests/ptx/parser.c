/* The parser gives typed operands, names the line and the cause of an error, and survives any text.
 */
#include "ptx/mutate.h"
#include "ptx/ptx.h"
#include "support/file.h"

#define HEADER ".version 7.8\n.target sm_80\n.address_size 64\n"

static struct ferry_bytes bytes_of(const char *text) {
  return (struct ferry_bytes){(const uint8_t *)text, strlen(text)};
}

static ferry_status parse_only(struct ferry_bytes text) {
  struct ptx_module module;
  ferry_status status = ferry_ptx_parse(text, &module);
  ferry_ptx_free(&module);
  return status;
}

static void operands_have_kinds(void) {
  struct ptx_module module;
  CHECK_OK(ferry_ptx_parse(
      bytes_of("\xef\xbb\xbf" HEADER ".global .u32 x[4];\r\n"
               ".entry k() { .reg .b32 %r<4000000000>; .reg .pred p;\r\n"
               "@!p op.a::b.u32 %r3999999999|p, [x+-8], {%tid.y, _}, -1.5, 0x10 * (3 - 1), L;\r\n"
               "L: { .reg .b32 %r<2>; op %r1, %r3999999999.b2; } }"),
      &module));
  CHECK(module.version == 78 && strcmp(module.target, "sm_80") == 0 && module.symbols.count == 2);
  const struct ptx_statement *statements = module.symbols.items[1]->function->statements.items;
  CHECK(statements[0].line == 6 && statements[0].guard_negated);
  CHECK(statements[0].modifier_count == 2 && strcmp(statements[0].modifiers[0], "a::b") == 0);
  const struct ptx_operand *x = statements[0].operands.items;
  CHECK(x[0].kind == PTX_PAIR && x[0].parts.items[1].symbol == statements[0].guard);
  CHECK(x[1].kind == PTX_ADDRESS && x[1].symbol->size == 16 && (int64_t)x[1].integer == -8);
  CHECK(x[2].parts.items[0].kind == PTX_SPECIAL && x[2].parts.items[1].kind == PTX_SINK);
  CHECK(x[3].kind == PTX_REAL && x[3].real == -1.5 && x[4].integer == 32);
  CHECK(x[5].symbol == statements[1].label);
  const struct ptx_operand *inner = &statements[2].operands.items[1];
  CHECK(inner->symbol == x[0].parts.items[0].symbol && strcmp(inner->selector, "b2") == 0);
  ferry_ptx_free(&module);
}

static void errors_give_line_and_cause(void) {
  static const char *const cases[][2] = {
      {".entry k() {\nbra L;\n{ L: }\n}", "line 5: L is not declared"},
      {".entry k() { .reg .b32 r<3>;\nmov.b32 r3, 0; }", "line 5: r3 is not declared"},
      {".entry k() { .reg .b32 r, r; }", "line 4: r is declared twice"},
      {".entry k() {\nret\n}", "line 6: expected a number, not '}'"},
      {".entry k() {\n", "line 5: the function from line 4 has no closing '}'"},
      {".func f() {}\n.func f() {}", "line 5: f is defined twice"},
      {".func f(.param .b32 a);\n.func f() {}", "line 5: f differs from its declaration on line 4"},
      {".global .u32 x[1] = {1, 2};", "line 4: x has too many initial values"},
      {".global .u32 x = 1 / 0;", "line 4: a constant is divided by zero"},
      {".global .align 3 .u32 x;", "line 4: the alignment 3 is not a power of two"},
      {".shared .u32 x = 1;", "line 4: only .global and .const variables have initial values"},
      {"\n/* open", "line 5: the comment has no end"},
      {"\n\n\x80", "line 6: the byte 0x80 has no place in PTX"},
  };
  for (size_t i = 0; i < FERRY_COUNT(cases); i++) {
    FERRY_AUTO_FREE char *text = ferry_format(HEADER "%s", cases[i][0]);
    CHECK_FAILS(parse_only(bytes_of(text)), FERRY_MALFORMED, cases[i][1]);
  }
}

static void limits_are_named(void) {
  static const char *const nested[][2] = {{".entry k() ", "{"},
                                          {".entry k() { op ", "{"},
                                          {".global .u32 x = ", "("},
                                          {".global .u32 x = ", "-"},
                                          {".global .u32 x = ", "1?1:"}};
  for (size_t i = 0; i < FERRY_COUNT(nested); i++) {
    struct ferry_buffer text = {0};
    ferry_buffer_printf(&text, HEADER "%s", nested[i][0]);
    for (int depth = 0; depth < 100000; depth++)
      ferry_buffer_printf(&text, "%s", nested[i][1]);
    CHECK_FAILS(parse_only(ferry_buffer_bytes(&text)), FERRY_UNSUPPORTED, "more than 200 deep");
    ferry_buffer_free(&text);
  }
  CHECK_FAILS(parse_only(bytes_of(HEADER ".global .u64 x[1 << 30][1 << 30];")), FERRY_UNSUPPORTED,
              "x is larger than 1 TiB");
  CHECK_FAILS(parse_only(bytes_of(HEADER ".global .u8 x[2][1 << 30] = {{1}, {1}};")),
              FERRY_UNSUPPORTED, "more than 256 MiB");
}

/* The copy has no NUL after it, so a read past its end is caught. */
static bool parses_or_names_a_line(const char *text, size_t size) {
  FERRY_AUTO_FREE uint8_t *copy = memcpy(ferry_alloc(FERRY_MAX(size, 1), 1), text, size);
  ferry_status status = parse_only((struct ferry_bytes){copy, size});
  if (status)
    CHECK_FAILS(status, ferry_status_code(status), "line ");
  return !status;
}

static void damage_is_survived(void) {
  enum { ROUNDS = 1500 };
  struct ferry_buffer sample = {0};
  CHECK_OK(ferry_file_read(SAMPLE, &sample));
  CHECK_OK(parse_only(ferry_buffer_bytes(&sample)));
  uint64_t seed = 1;
  int accepted = 0;
  for (int round = 0; round < ROUNDS; round++) {
    struct ferry_buffer text = mutated(&seed, &sample);
    accepted += parses_or_names_a_line(text.data, text.size);
    if (round % 4 == 0)
      parses_or_names_a_line(text.data, random_below(&seed, text.size));
    ferry_buffer_free(&text);
  }
  CHECK(accepted > ROUNDS / 50 && accepted < ROUNDS / 2);
  ferry_buffer_free(&sample);
}

int main(void) {
  operands_have_kinds();
  errors_give_line_and_cause();
  limits_are_named();
  damage_is_survived();
  return 0;
}
