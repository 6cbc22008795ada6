/* Two faults of `target data` with variables that have descriptors. */
#include "driver/flang/item.h"

#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The groups of the directive's operands. The region's first arguments go with the last group. */
enum { DEVICE, CONDITION, MAPS, DEVICE_ADDRESSES };

/* The attribute stands on the line that closes a variable. */
void ferry_flang_note_declared(const struct ferry_mlir *module, struct ferry_table *declared) {
  FERRY_MLIR_OPERATION(global);
  for (size_t line = 0; line < module->lines.count; line++) {
    const char *text = module->lines.items[line];
    if (ferry_mlir_line_is(module, line, "func.func"))
      ferry_mlir_operation_free(&global);
    ferry_mlir_read(module, line, "fir.global", &global);
    const char *quoted = ferry_mlir_property(&global, "sym_name");
    if (*quoted && strstr(text, "#omp.declaretarget<") && !strstr(text, "(link)"))
      ferry_table_put(declared, quoted + 1, strlen(quoted) - 2, declared);
  }
}

/* Flang attaches the data to the device's descriptor only if it does not see that the variable is
 * `declare target`. It does not look through a conversion to an integer. */
static void attach_declared_data(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                                 const struct ferry_table *declared) {
  FERRY_MLIR_OPERATION(declaration);
  FERRY_MLIR_OPERATION(address);
  if (!ferry_mlir_read_definition(module, item->operands.items[0], "hlfir.declare", &declaration) ||
      !ferry_mlir_read_definition(module, declaration.operands.items[0], "fir.address_of", &address))
    return;
  const char *name = ferry_mlir_property(&address, "symbol") + strlen("@");
  if (!ferry_table_get(declared, name, strlen(name)))
    return;
  const char *type = item->types.items[0];
  struct ferry_mlir_value number = ferry_mlir_add(
      module, item->line, 1, "fir.convert %s : (%s) -> i64", item->operands.items[0], type);
  struct ferry_mlir_value same =
      ferry_mlir_add(module, item->line, 1, "fir.convert %s : (i64) -> %s", number.name, type);
  ferry_mlir_set_operand(item, 0, same.name, type);
  ferry_mlir_write(module, item);
}

static void ask_for_address(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                            struct ferry_mlir_value address) {
  while (item->operands.count > 1)
    ferry_mlir_remove_operand(item, item->operands.count - 1);
  ferry_mlir_set_operand(item, 0, address.name, FERRY_FLANG_ADDRESS);
  ferry_mlir_set_property(item, "operandSegmentSizes", "array<i32: 1, 0, 0, 0>");
  ferry_mlir_set_property(item, "var_type", "i8");
  ferry_mlir_set_property(item, "map_type", "#omp<clause_map_flags return_param>");
  if (*ferry_mlir_property(item, "members_index"))
    ferry_mlir_set_property(item, "members_index", "[]");
  ferry_mlir_write(module, item);
}

/* Returns a reference to a copy of the descriptor, which has `address` for its data. */
static struct ferry_mlir_value copy_descriptor(struct ferry_mlir *module, size_t line,
                                               const struct ferry_mlir_operation *item,
                                               const char *address) {
  const char *box_type = ferry_mlir_property(item, "var_type"), *type = item->types.items[0];
  struct ferry_mlir_value copy = ferry_mlir_add(module, line, 1, "fir.alloca %s", box_type);
  struct ferry_mlir_value box =
      ferry_mlir_add(module, line, 1, "fir.load %s : %s", item->operands.items[0], type);
  ferry_mlir_add(module, line, 0, "fir.store %s to %s : %s", box.name, copy.name, type);
  /* The address comes first in a descriptor. */
  struct ferry_mlir_value field =
      ferry_mlir_add(module, line, 1, "fir.convert %s : (%s) -> !fir.ref<index>", copy.name, type);
  struct ferry_mlir_value number = ferry_mlir_add(
      module, line, 1, "fir.convert %s : (" FERRY_FLANG_ADDRESS ") -> index", address);
  ferry_mlir_add(module, line, 0, "fir.store %s to %s : !fir.ref<index>", number.name, field.name);
  return copy;
}

/* For use_device_addr, flang takes an address on the device for that of a descriptor, and reads it
 * on the host. Here the items ask for the data's address, and the region makes a descriptor for that.
 * `argument` is the region's, as in "%arg1: TYPE loc(...)", and `line` its first statement. */
static void describe_device_data(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                                 char **argument, size_t line) {
  FERRY_MLIR_OPERATION(data);
  if (!ferry_mlir_read_definition(module, item->operands.items[1], FERRY_FLANG_ITEM, &data) ||
      !ferry_mlir_group_size(&data, FERRY_ITEM_POINTER))
    return;
  FERRY_AUTO_FREE char *old = *argument;
  int name_length = (int)strcspn(old, ":");
  const char *type_start = old + name_length + strlen(": "), *location = strstr(old, " loc(");
  FERRY_AUTO_FREE char *type = ferry_format("%.*s", (int)(location - type_start), type_start);
  FERRY_AUTO_FREE char *address = ferry_format("%.*s.address", name_length, old);
  *argument = ferry_format("%s: " FERRY_FLANG_ADDRESS "%s", address, location);

  struct ferry_mlir_value value = copy_descriptor(module, line, item, address), present;
  if (!ferry_after_prefix(type, "!fir.ref<"))
    value = ferry_mlir_add(module, line, 1, "fir.load %s : %s", value.name, item->types.items[0]);
  if (ferry_flang_test_presence(module, &data, line, &present))
    value = ferry_flang_unless_absent(module, line, present, value.name, type);
  ferry_buffer_printf(&module->added[line], "%.*s = fir.convert %s : (%s) -> %s loc(unknown)\n",
                      name_length, old, value.name, type, type);
  ask_for_address(module, item, ferry_flang_load_address(module, &data));
  ask_for_address(module, &data, ferry_flang_load_address(module, &data));
}

void ferry_flang_mend_data_region(struct ferry_mlir *module,
                                  const struct ferry_mlir_operation *directive,
                                  const struct ferry_table *declared) {
  size_t first = ferry_mlir_group_size(directive, DEVICE) +
                 ferry_mlir_group_size(directive, CONDITION) +
                 ferry_mlir_group_size(directive, MAPS);
  size_t count = ferry_mlir_group_size(directive, DEVICE_ADDRESSES), block = directive->line + 1;
  struct ferry_strings arguments = {0};
  if (count)
    ferry_mlir_split(strchr(module->lines.items[block], '('), &arguments);
  for (size_t i = 0; i < first + count; i++) {
    FERRY_MLIR_OPERATION(item);
    if (!ferry_mlir_read_definition(module, directive->operands.items[i], FERRY_FLANG_ITEM, &item) ||
        !ferry_mlir_group_size(&item, FERRY_ITEM_MEMBERS))
      continue;
    if (i < first)
      attach_declared_data(module, &item, declared);
    else
      describe_device_data(module, &item, &arguments.items[i - first], block + 1);
  }
  if (count)
    ferry_mlir_write_block(module, block, &arguments);
  ferry_strings_free(&arguments);
}
