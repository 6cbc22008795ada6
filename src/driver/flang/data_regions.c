/* The faults of `target data`. */
#include "driver/flang/item.h"

#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The groups of the directive's operands. The region's arguments go with the last two. */
enum { DEVICE, CONDITION, MAPS, DEVICE_ADDRESSES, DEVICE_POINTERS };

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
      !ferry_mlir_read_definition(module, declaration.operands.items[0], "fir.address_of",
                                  &address))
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

/* The region's argument for a variable in use_device_addr or use_device_ptr. */
struct argument {
  char **text; /* as in "%arg1: TYPE loc(...)" */
  size_t line; /* of the region's first statement */
};

/* Makes the argument the device's address alone. The region then starts by putting that in a copy
 * of the variable, which is a descriptor or a c_ptr. `original` may be null for a c_ptr, and
 * `present` if the variable is not optional. */
static void rebuild_variable(struct ferry_mlir *module, const struct ferry_mlir_operation *item,
                             struct argument argument, const char *original,
                             const struct ferry_mlir_value *present) {
  FERRY_AUTO_FREE char *old = *argument.text;
  size_t line = argument.line;
  int name_length = (int)strcspn(old, ":");
  const char *type_start = old + name_length + strlen(": "), *location = strstr(old, " loc(");
  FERRY_AUTO_FREE char *type = ferry_format("%.*s", (int)(location - type_start), type_start);
  FERRY_AUTO_FREE char *address = ferry_format("%.*s.address", name_length, old);
  *argument.text = ferry_format("%s: " FERRY_FLANG_ADDRESS "%s", address, location);

  const char *reference = item->types.items[0];
  struct ferry_mlir_value copy =
      ferry_mlir_add(module, line, 1, "fir.alloca %s", ferry_mlir_property(item, "var_type"));
  if (original) {
    struct ferry_mlir_value box =
        ferry_mlir_add(module, line, 1, "fir.load %s : %s", original, reference);
    ferry_mlir_add(module, line, 0, "fir.store %s to %s : %s", box.name, copy.name, reference);
  }
  ferry_flang_store_address(module, line, address, copy.name, reference);
  if (!ferry_after_prefix(type, "!fir.ref<"))
    copy = ferry_mlir_add(module, line, 1, "fir.load %s : %s", copy.name, reference);
  if (present)
    copy = ferry_flang_unless_absent(module, line, *present, copy.name, type);
  ferry_mlir_add(module, line, 0, "%.*s = fir.convert %s : (%s) -> %s", name_length, old, copy.name,
                 type, type);
}

/* For use_device_addr, flang takes the data's address on the device for that of a descriptor, and
 * reads it on the host. */
static void translate_descriptor(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                                 struct argument argument) {
  FERRY_MLIR_OPERATION(data);
  if (!ferry_mlir_read_definition(module, item->operands.items[1], FERRY_FLANG_ITEM, &data) ||
      !ferry_mlir_group_size(&data, FERRY_ITEM_POINTER))
    return;
  struct ferry_mlir_value present;
  bool is_optional = ferry_flang_test_presence(module, &data, argument.line, &present);
  rebuild_variable(module, item, argument, item->operands.items[0], is_optional ? &present : NULL);
  ask_for_address(module, item, ferry_flang_load_address(module, data.line, &data));
  ask_for_address(module, &data, ferry_flang_load_address(module, data.line, &data));
}

/* For use_device_ptr, flang asks for the device's address of the c_ptr itself, not of its target.
 */
static void translate_pointer(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              struct argument argument) {
  const char *variable = item->operands.items[0], *type = item->types.items[0];
  bool is_optional = ferry_flang_is_optional(module, variable);
  struct ferry_mlir_value present;
  if (is_optional) {
    present = ferry_flang_is_present(module, item->line, item);
    /* In place of an absent one, anything will do that can be read. */
    struct ferry_mlir_value spare = ferry_mlir_add(module, item->line, 1, "fir.alloca %s",
                                                   ferry_mlir_property(item, "var_type"));
    struct ferry_mlir_value chosen =
        ferry_mlir_add(module, item->line, 1, "arith.select %s, %s, %s : %s", present.name,
                       variable, spare.name, type);
    ferry_mlir_set_operand(item, 0, chosen.name, type);
  }
  rebuild_variable(module, item, argument, NULL, is_optional ? &present : NULL);
  ask_for_address(module, item, ferry_flang_load_address(module, item->line, item));
}

void ferry_flang_mend_data_region(struct ferry_mlir *module, struct ferry_mlir_operation *directive,
                                  const struct ferry_table *declared) {
  size_t sizes[DEVICE_POINTERS + 1], block = directive->line + 1;
  for (size_t group = 0; group < FERRY_COUNT(sizes); group++)
    sizes[group] = ferry_mlir_group_size(directive, group);
  size_t first_address = sizes[DEVICE] + sizes[CONDITION] + sizes[MAPS];
  size_t first_pointer = first_address + sizes[DEVICE_ADDRESSES];
  struct ferry_strings arguments = {0};
  if (directive->operands.count > first_address)
    ferry_mlir_split(strchr(module->lines.items[block], '('), &arguments);
  for (size_t i = 0; i < directive->operands.count; i++) {
    FERRY_MLIR_OPERATION(item);
    if (!ferry_mlir_read_definition(module, directive->operands.items[i], FERRY_FLANG_ITEM, &item))
      continue;
    bool has_members = ferry_mlir_group_size(&item, FERRY_ITEM_MEMBERS);
    if (i < first_address) {
      if (has_members)
        attach_declared_data(module, &item, declared);
      continue;
    }
    struct argument argument = {&arguments.items[i - first_address], block + 1};
    if (has_members)
      translate_descriptor(module, &item, argument);
    else if (i >= first_pointer && !ferry_mlir_is_added(item.operands.items[0]))
      translate_pointer(module, &item, argument);
  }
  if (arguments.count)
    ferry_mlir_write_block(module, block, &arguments);
  ferry_strings_free(&arguments);
  if (!sizes[DEVICE_POINTERS])
    return;
  ferry_mlir_set_property(directive, "operandSegmentSizes", "array<i32: %zu, %zu, %zu, %zu, 0>",
                          sizes[DEVICE], sizes[CONDITION], sizes[MAPS],
                          sizes[DEVICE_ADDRESSES] + sizes[DEVICE_POINTERS]);
  ferry_mlir_write(module, directive);
}
