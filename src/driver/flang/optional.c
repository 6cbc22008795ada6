/* In a target region, flang takes every optional argument for present. */
#include "driver/flang/item.h"

#include <string.h>

bool ferry_flang_is_optional(const struct ferry_mlir *module, const char *value) {
  FERRY_MLIR_OPERATION(declaration);
  return ferry_mlir_read_definition(module, value, "hlfir.declare", &declaration) &&
         strstr(ferry_mlir_property(&declaration, "fortran_attrs"), "optional");
}

struct ferry_mlir_value ferry_flang_is_present(struct ferry_mlir *module, size_t line,
                                               const struct ferry_mlir_operation *user) {
  return ferry_mlir_add(module, line, 1, "fir.is_present %s : (%s) -> i1", user->operands.items[0],
                        user->types.items[0]);
}

/* Flang copies a dummy argument's descriptor if that is present, just before its first use. */
bool ferry_flang_test_presence(struct ferry_mlir *module, const struct ferry_mlir_operation *item,
                               size_t line, struct ferry_mlir_value *out_present) {
  enum { LINES_OF_THE_COPY = 7 };
  FERRY_MLIR_OPERATION(field);
  FERRY_MLIR_OPERATION(step);
  size_t use = item->line;
  if (ferry_mlir_group_size(item, FERRY_ITEM_POINTER) &&
      ferry_mlir_read_definition(module, item->operands.items[1], "fir.box_offset", &field))
    use = field.line;
  bool is_copied = false;
  for (size_t at = use; at && use - at <= LINES_OF_THE_COPY; at--) {
    if (ferry_mlir_read(module, at, "fir.store", &step))
      is_copied = !strcmp(step.operands.items[1], item->operands.items[0]);
    if (is_copied && ferry_mlir_read(module, at, "fir.is_present", &step) &&
        ferry_flang_is_optional(module, step.operands.items[0])) {
      *out_present = ferry_flang_is_present(module, line, &step);
      return true;
    }
  }
  return false;
}

struct ferry_mlir_value ferry_flang_unless_absent(struct ferry_mlir *module, size_t line,
                                                  struct ferry_mlir_value present,
                                                  const char *value, const char *type) {
  struct ferry_mlir_value absent = ferry_mlir_add(module, line, 1, "fir.absent %s", type);
  return ferry_mlir_add(module, line, 1, "arith.select %s, %s, %s : %s", present.name, value,
                        absent.name, type);
}

void ferry_flang_keep_absence(struct ferry_mlir *module, struct ferry_mlir_operation *descriptor,
                              const struct ferry_mlir_operation *data) {
  struct ferry_mlir_value present;
  if (!ferry_flang_test_presence(module, data, descriptor->line, &present))
    return;
  const char *type = descriptor->types.items[0];
  struct ferry_mlir_value chosen = ferry_flang_unless_absent(module, descriptor->line, present,
                                                             descriptor->operands.items[0], type);
  ferry_mlir_set_operand(descriptor, 0, chosen.name, type);
  ferry_mlir_write(module, descriptor);
}

bool ferry_flang_pass_by_reference(struct ferry_mlir *module, struct ferry_mlir_operation *item) {
  if (!strstr(ferry_mlir_property(item, "map_capture_type"), "ByCopy") ||
      !ferry_flang_is_optional(module, item->operands.items[0]))
    return false;
  ferry_mlir_set_property(item, "map_capture_type", "#omp<variable_capture_kind(ByRef)>");
  /* The kernel still gets a copy of its own. */
  ferry_mlir_set_property(item, "map_type", "#omp<clause_map_flags to|priv|implicit>");
  ferry_mlir_write(module, item);
  return true;
}
