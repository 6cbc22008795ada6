#include "driver/flang/maps.h"

#include "driver/flang/item.h"
#include "support/alloc.h"

#include <stdlib.h>

/* A directive comes after its items, and has their members for operands too. */
static void mend_directive(struct ferry_mlir *module, size_t line, enum ferry_flang_directive kind) {
  struct ferry_strings operands = {0};
  ferry_mlir_split(strchr(module->lines.items[line], '('), &operands);
  for (size_t i = 0; i < operands.count; i++) {
    FERRY_MLIR_OPERATION(item);
    if (!ferry_mlir_read_definition(module, operands.items[i], FERRY_FLANG_ITEM, &item))
      continue;
    if (ferry_mlir_group_size(&item, FERRY_ITEM_MEMBERS))
      ferry_flang_mend_members(module, &item, kind);
    else
      ferry_flang_mend_section(module, &item, kind);
  }
  ferry_strings_free(&operands);
}

static ferry_status mend_lines(struct ferry_mlir *module, const struct ferry_table *lower_bounds) {
  static const struct {
    const char *name;
    enum ferry_flang_directive kind;
  } directives[] = {
      {"omp.target", FERRY_FLANG_MAP},           {"omp.target_enter_data", FERRY_FLANG_MAP},
      {"omp.target_data", FERRY_FLANG_MAP},      {"omp.target_exit_data", FERRY_FLANG_MAP},
      {"omp.target_update", FERRY_FLANG_UPDATE}, {"omp.declare_mapper.info", FERRY_FLANG_MAPPER},
  };
  size_t body = 0;
  for (size_t line = 0; line < module->lines.count; line++) {
    ferry_mlir_visit(module, line);
    if (!body && ferry_mlir_line_is(module, line, "builtin.module"))
      body = line + 1;
    FERRY_TRY(ferry_flang_mend_subscripts(module, line, lower_bounds));
    for (size_t i = 0; i < FERRY_COUNT(directives); i++)
      if (ferry_mlir_line_is(module, line, directives[i].name))
        mend_directive(module, line, directives[i].kind);
  }
  if (module->is_changed)
    ferry_mlir_add(module, body, 0,
                   "func.func private " FERRY_FLANG_ADD_DIMENSION FERRY_FLANG_ADD_DIMENSION_TYPE);
  return NULL;
}

ferry_status ferry_flang_mend_maps(const char *text, struct ferry_buffer *out_mended) {
  if (!strstr(text, FERRY_FLANG_ITEM))
    return NULL;
  struct ferry_mlir module;
  ferry_mlir_open(text, &module);
  struct ferry_table lower_bounds = {0};
  for (size_t line = 0; line < module.lines.count; line++) {
    ferry_mlir_visit(&module, line);
    ferry_flang_note_lower_bounds(&module, line, &lower_bounds);
  }
  ferry_status status = mend_lines(&module, &lower_bounds);
  if (module.is_changed)
    ferry_mlir_print(&module, out_mended);
  for (size_t i = 0; i < lower_bounds.capacity; i++)
    if (lower_bounds.slots[i].key)
      free(lower_bounds.slots[i].value);
  ferry_table_free(&lower_bounds);
  ferry_mlir_close(&module);
  return status;
}
