/* Flang lists all that a parent leads to as its members, and works out ranges from their addresses.
 * But a member that is reached through a descriptor lies in other memory. */
#include "driver/flang/item.h"

#include "support/alloc.h"

#include <stdlib.h>

/* The property reads "#omp<clause_map_flags to|from>". */
static void add_flag(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                     const char *flag) {
  const char *flags = strchr(ferry_mlir_property(item, "map_type"), ' ') + 1;
  if (!strcmp(flags, "none>"))
    ferry_mlir_set_property(item, "map_type", "#omp<clause_map_flags %s>", flag);
  else
    ferry_mlir_set_property(item, "map_type", "#omp<clause_map_flags %s|%s", flag, flags);
  ferry_mlir_write(module, item);
}

/* Each path is a list of component numbers, such as "[1, 0]". */
static bool is_inside_another(const struct ferry_strings *paths, const char *path) {
  for (size_t i = 0; i < paths->count; i++) {
    size_t length = strlen(paths->items[i]) - 1;
    if (!strncmp(path, paths->items[i], length) && path[length] == ',')
      return true;
  }
  return false;
}

/* No member has the flag `private` otherwise. The runtime reads it as FERRY_OMP_BOUNDS_STRUCT. */
static void mark_outer_members(struct ferry_mlir *module, const struct ferry_mlir_operation *item) {
  struct ferry_strings paths = {0};
  ferry_mlir_split(ferry_mlir_property(item, "members_index"), &paths);
  char **members = item->operands.items + 1 + ferry_mlir_group_size(item, FERRY_ITEM_POINTER);
  for (size_t i = 0; i < paths.count; i++) {
    FERRY_MLIR_OPERATION(member);
    if (!is_inside_another(&paths, paths.items[i]) &&
        ferry_mlir_read_definition(module, members[i], FERRY_FLANG_ITEM, &member))
      add_flag(module, &member, "priv");
  }
  ferry_strings_free(&paths);
}

/* Flang copies a dummy argument's descriptor, if that is present, and maps the copy in any case.
 * The test comes a few lines before the first use of the copy. */
static void keep_absence(struct ferry_mlir *module, struct ferry_mlir_operation *item) {
  enum { LINES_OF_THE_COPY = 7 };
  FERRY_MLIR_OPERATION(data);
  FERRY_MLIR_OPERATION(field);
  if (!ferry_mlir_read_definition(module, item->operands.items[1], FERRY_FLANG_ITEM, &data) ||
      !ferry_mlir_group_size(&data, FERRY_ITEM_POINTER) ||
      !ferry_mlir_read_definition(module, data.operands.items[1], "fir.box_offset", &field))
    return;
  bool is_copied = false;
  for (size_t line = field.line; line && field.line - line <= LINES_OF_THE_COPY; line--) {
    FERRY_MLIR_OPERATION(step);
    if (ferry_mlir_read(module, line, "fir.store", &step))
      is_copied = !strcmp(step.operands.items[1], item->operands.items[0]);
    if (!is_copied || !ferry_mlir_read(module, line, "fir.is_present", &step) ||
        !ferry_flang_is_optional(module, step.operands.items[0]))
      continue;
    const char *type = item->types.items[0];
    struct ferry_mlir_value present =
        ferry_mlir_add(module, item->line, 1, "fir.is_present %s : (%s) -> i1",
                       step.operands.items[0], step.types.items[0]);
    struct ferry_mlir_value null = ferry_mlir_add(module, item->line, 1, "fir.zero_bits %s", type);
    struct ferry_mlir_value chosen =
        ferry_mlir_add(module, item->line, 1, "arith.select %s, %s, %s : %s", present.name,
                       item->operands.items[0], null.name, type);
    free(item->operands.items[0]);
    item->operands.items[0] = ferry_strdup(chosen.name);
    ferry_mlir_write(module, item);
    return;
  }
}

void ferry_flang_mend_members(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              bool is_in_update) {
  bool is_partial = !strcmp(ferry_mlir_property(item, "partial_map"), "true");
  bool has_several = ferry_mlir_group_size(item, FERRY_ITEM_MEMBERS) > 1;
  if (is_partial && has_several)
    mark_outer_members(module, item);
  /* With this modifier, as in an update, flang lists the parent whole and not round its members. */
  if (!is_partial && has_several && !is_in_update)
    add_flag(module, item, "close");
  if (!is_partial)
    keep_absence(module, item);
}
