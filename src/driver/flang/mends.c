#include "driver/flang/mends.h"

#include "driver/flang/constructs.h"
#include "driver/flang/item.h"
#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* What the mends must know of the whole file. */
struct facts {
  struct ferry_table lower_bounds, declared;
};

/* A directive comes after its items, and has their members for operands too. */
static void mend_items(struct ferry_mlir *module, struct ferry_strings operands,
                       enum ferry_flang_directive kind) {
  for (size_t i = 0; i < operands.count; i++) {
    FERRY_MLIR_OPERATION(item);
    if (!ferry_mlir_read_definition(module, operands.items[i], FERRY_FLANG_ITEM, &item))
      continue;
    if (ferry_mlir_group_size(&item, FERRY_ITEM_MEMBERS))
      ferry_flang_mend_members(module, &item, kind);
    else if (ferry_after_prefix(ferry_mlir_property(&item, "var_type"), "!fir.box<"))
      ferry_flang_keep_absence(module, &item, &item);
    else
      ferry_flang_mend_section(module, &item, kind);
  }
}

static bool mend_capture(struct ferry_mlir *module, size_t line) {
  FERRY_MLIR_OPERATION(item);
  return ferry_mlir_read(module, line, FERRY_FLANG_ITEM, &item) &&
         ferry_flang_pass_by_reference(module, &item);
}

static ferry_status mend_lines(struct ferry_mlir *module, const struct facts *facts) {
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
    FERRY_TRY(ferry_flang_check_tasks(module, line));
    FERRY_TRY(ferry_flang_mend_subscripts(module, line, &facts->lower_bounds));
    FERRY_MLIR_OPERATION(directive);
    if (ferry_mlir_read(module, line, "omp.target_data", &directive))
      ferry_flang_mend_data_region(module, &directive, &facts->declared);
    for (size_t i = 0; i < FERRY_COUNT(directives); i++)
      if (ferry_mlir_read(module, line, directives[i].name, &directive))
        mend_items(module, directive.operands, directives[i].kind);
  }
  if (module->is_changed)
    ferry_mlir_add(module, body, 0,
                   "func.func private " FERRY_FLANG_ADD_DIMENSION FERRY_FLANG_ADD_DIMENSION_TYPE);
  return NULL;
}

ferry_status ferry_flang_mend_host(const char *text, struct ferry_buffer *out_mended,
                                   bool *out_needs_device_mend) {
  if (!strstr(text, "\"omp.target") && !strstr(text, "#omp.declaretarget<") &&
      !strstr(text, FERRY_FLANG_ITEM))
    return NULL;
  struct ferry_mlir module;
  ferry_mlir_open(text, &module);
  struct facts facts = {0};
  ferry_flang_note_declared(&module, &facts.declared);
  for (size_t line = 0; line < module.lines.count; line++) {
    ferry_mlir_visit(&module, line);
    ferry_flang_note_lower_bounds(&module, line, &facts.lower_bounds);
    *out_needs_device_mend |=
        mend_capture(&module, line) || ferry_flang_missing_barrier(&module, line);
  }
  ferry_status status = mend_lines(&module, &facts);
  if (module.is_changed)
    ferry_mlir_print(&module, out_mended);
  for (size_t i = 0; i < facts.lower_bounds.capacity; i++)
    if (facts.lower_bounds.slots[i].key)
      free(facts.lower_bounds.slots[i].value);
  ferry_table_free(&facts.lower_bounds);
  ferry_table_free(&facts.declared);
  ferry_mlir_close(&module);
  return status;
}

void ferry_flang_mend_device(const char *text, struct ferry_buffer *out_mended) {
  struct ferry_mlir module;
  ferry_mlir_open(text, &module);
  for (size_t line = 0; line < module.lines.count; line++) {
    ferry_mlir_visit(&module, line);
    mend_capture(&module, line);
    size_t after_loop = ferry_flang_missing_barrier(&module, line);
    if (after_loop)
      ferry_mlir_add(&module, after_loop, 0, "omp.barrier");
  }
  if (module.is_changed)
    ferry_mlir_print(&module, out_mended);
  ferry_mlir_close(&module);
}
