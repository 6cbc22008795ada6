/* The reader of MLIR's generic form: what it writes is what it read, and it survives any line. */
#include "check.h"
#include "driver/flang/mlir.h"
#include "support/alloc.h"

/* Each is one item of a list, though it holds commas, brackets, quotes or arrows. */
static const char *const values[] = {
    "i32",
    "!fir.ref<!fir.type<t{a:i32,b:!fir.char<1,?>}>>",
    "!fir.boxproc<(i32, f32) -> ()>",
    "[[0], [1, 0]]",
    "array<i32: 1, 0, 2>",
    "\"a(1, :)}> : (\"",
    "\"\\\", \\\\\"",
};

static const char *random_value(uint64_t *seed) {
  return values[random_below(seed, FERRY_COUNT(values))];
}

static void read_and_write(const char *text, struct ferry_mlir_operation *out_operation,
                           struct ferry_buffer *out_text) {
  struct ferry_mlir module;
  ferry_mlir_open(text, &module);
  for (size_t line = 0; line < module.lines.count; line++)
    ferry_mlir_visit(&module, line);
  if (ferry_mlir_read_definition(&module, "%7#1", "an.operation", out_operation)) {
    free(ferry_mlir_place(&module, out_operation));
    ferry_mlir_write(&module, out_operation);
  }
  ferry_mlir_print(&module, out_text);
  ferry_mlir_close(&module);
}

static void check_operation(uint64_t seed) {
  size_t count = random_below(&seed, 4);
  const char *property = random_value(&seed);
  struct ferry_buffer text = {0}, written = {0};
  ferry_buffer_printf(&text, "  %%7:2 = \"an.operation\"(");
  for (size_t i = 0; i < count; i++)
    ferry_buffer_printf(&text, "%s%%%zu", i ? ", " : "", i);
  ferry_buffer_printf(&text, ") <{names = %s, name = %s}> : (", random_value(&seed), property);
  for (size_t i = 0; i < count; i++)
    ferry_buffer_printf(&text, "%s%s", i ? ", " : "", random_value(&seed));
  ferry_buffer_printf(&text, ") -> (i1, i1) loc(#loc1)\n#loc1 = loc(\"a b.f90\":3:1)\n");

  FERRY_MLIR_OPERATION(operation);
  read_and_write(text.data, &operation, &written);
  CHECK(operation.operands.count == count && operation.types.count == count);
  CHECK(!strcmp(ferry_mlir_property(&operation, "name"), property));
  CHECK(!strcmp(written.data, text.data));

  static const char damage[] = "\"\\(){}<>,: \n#%";
  text.data[random_below(&seed, text.size)] = damage[random_below(&seed, sizeof damage)];
  FERRY_AUTO_FREE char *cut =
      ferry_format("%.*s", (int)random_below(&seed, 2 * text.size), text.data);
  read_and_write(cut, &operation, &written);
  ferry_buffer_free(&text);
  ferry_buffer_free(&written);
}

int main(void) {
  for (uint64_t seed = 0; seed < 20000; seed++)
    check_operation(seed);
}
