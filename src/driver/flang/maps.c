#include "driver/flang/maps.h"

#include "driver/flang/item.h"

/* The directive comes after its items, and the mend of a parent depends on it. */
static void mend_parents(struct ferry_mlir *module, size_t line, bool is_update) {
  const char *text = module->lines.items[line];
  struct ferry_strings operands = {0};
  ferry_mlir_split(strchr(text, '('), &operands);
  for (size_t i = 0; i < operands.count; i++) {
    FERRY_MLIR_OPERATION(item);
    if (ferry_mlir_read_definition(module, operands.items[i], FERRY_FLANG_ITEM, &item) &&
        ferry_mlir_group_size(&item, FERRY_ITEM_MEMBERS))
      ferry_flang_mend_members(module, &item, is_update);
  }
  ferry_strings_free(&operands);
}

static bool is_directive(const struct ferry_mlir *module, size_t line) {
  static const char *const names[] = {"omp.target", "omp.target_data", "omp.target_enter_data",
                                      "omp.target_exit_data", "omp.target_update"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (ferry_mlir_line_is(module, line, names[i]))
      return true;
  return false;
}

bool ferry_flang_mend_maps(const char *text, struct ferry_buffer *out_mended) {
  struct ferry_mlir module;
  ferry_mlir_open(text, &module);
  size_t body = 0;
  bool is_in_mapper = false;
  for (size_t i = 0; i < module.lines.count; i++) {
    ferry_mlir_visit(&module, i);
    FERRY_MLIR_OPERATION(item);
    if (ferry_mlir_read(&module, i, FERRY_FLANG_ITEM, &item))
      ferry_flang_mend_section(&module, &item, is_in_mapper);
    else if (is_directive(&module, i))
      mend_parents(&module, i, ferry_mlir_line_is(&module, i, "omp.target_update"));
    else if (ferry_mlir_line_is(&module, i, "omp.declare_mapper"))
      is_in_mapper = true;
    else if (ferry_mlir_line_is(&module, i, "omp.declare_mapper.info"))
      is_in_mapper = false;
    else if (ferry_mlir_line_is(&module, i, "builtin.module") && !body)
      body = i + 1;
  }
  bool is_changed = module.is_changed;
  if (is_changed)
    ferry_mlir_add(&module, body, 0,
                   "func.func private " FERRY_FLANG_ADD_DIMENSION FERRY_FLANG_ADD_DIMENSION_TYPE);
  ferry_mlir_close(&module, out_mended);
  return is_changed;
}
