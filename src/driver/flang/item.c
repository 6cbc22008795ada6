#include "driver/flang/item.h"

#include <string.h>

bool ferry_flang_is_optional(const struct ferry_mlir *module, const char *value) {
  FERRY_MLIR_OPERATION(declaration);
  return ferry_mlir_read_definition(module, value, "hlfir.declare", &declaration) &&
         strstr(ferry_mlir_property(&declaration, "fortran_attrs"), "optional");
}

/* Flang copies a dummy argument's descriptor if that is present, just before its first use. */
bool ferry_flang_test_presence(struct ferry_mlir *module, const struct ferry_mlir_operation *data,
                               size_t line, struct ferry_mlir_value *out_present) {
  enum { LINES_OF_THE_COPY = 7 };
  FERRY_MLIR_OPERATION(field);
  FERRY_MLIR_OPERATION(step);
  if (!ferry_mlir_read_definition(module, data->operands.items[1], "fir.box_offset", &field))
    return false;
  bool is_copied = false;
  for (size_t at = field.line; at && field.line - at <= LINES_OF_THE_COPY; at--) {
    if (ferry_mlir_read(module, at, "fir.store", &step))
      is_copied = !strcmp(step.operands.items[1], field.operands.items[0]);
    if (is_copied && ferry_mlir_read(module, at, "fir.is_present", &step) &&
        ferry_flang_is_optional(module, step.operands.items[0])) {
      *out_present = ferry_mlir_add(module, line, 1, "fir.is_present %s : (%s) -> i1",
                                    step.operands.items[0], step.types.items[0]);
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

struct ferry_mlir_value ferry_flang_load_address(struct ferry_mlir *module,
                                                 const struct ferry_mlir_operation *data) {
  struct ferry_mlir_value field =
      ferry_mlir_add(module, data->line, 1, "fir.convert %s : (%s) -> !fir.ref<index>",
                     data->operands.items[1], data->types.items[1]);
  struct ferry_mlir_value number =
      ferry_mlir_add(module, data->line, 1, "fir.load %s : !fir.ref<index>", field.name);
  return ferry_mlir_add(module, data->line, 1, "fir.convert %s : (index) -> " FERRY_FLANG_ADDRESS,
                        number.name);
}
