/* Flang lists all that a parent leads to as its members, and works out ranges from their addresses.
 * But a member that is reached through a descriptor lies in other memory. */
#include "driver/flang/item.h"

#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* A descriptor's data is the member after it, or the first one if the parent is the descriptor. */
struct family {
  struct ferry_mlir *module;
  enum ferry_flang_directive directive;
  struct ferry_mlir_operation *parent, *members;
  struct ferry_strings paths; /* each member's component numbers, such as "[1, 0]" */
};

/* The property reads "#omp<clause_map_flags to|from>". */
static void read_flags(const struct ferry_mlir_operation *item, struct ferry_strings *out_flags) {
  ferry_strings_split(out_flags, strchr(ferry_mlir_property(item, "map_type"), ' '), " |>");
}

bool ferry_flang_has_flag(const struct ferry_mlir_operation *item, const char *flag) {
  struct ferry_strings flags = {0};
  read_flags(item, &flags);
  bool has = ferry_strings_has(&flags, flag);
  ferry_strings_free(&flags);
  return has;
}

static void change_flags(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                         const char *added, const char *removed) {
  struct ferry_strings flags = {0};
  struct ferry_buffer kept = {0};
  read_flags(item, &flags);
  for (size_t i = 0; i < flags.count; i++)
    if (strcmp(flags.items[i], removed) != 0 && strcmp(flags.items[i], "none") != 0)
      ferry_buffer_printf(&kept, "|%s", flags.items[i]);
  ferry_mlir_set_property(item, "map_type", "#omp<clause_map_flags %s%s>", added,
                          ferry_buffer_text(&kept));
  ferry_mlir_write(module, item);
  ferry_strings_free(&flags);
  ferry_buffer_free(&kept);
}

static bool leads_to(const struct family *family, size_t outer, size_t inner) {
  size_t length = strlen(family->paths.items[outer]) - 1;
  return !strncmp(family->paths.items[outer], family->paths.items[inner], length) &&
         family->paths.items[inner][length] == ',';
}

static bool is_data(const struct family *family, size_t index) {
  return index < family->paths.count &&
         ferry_mlir_group_size(&family->members[index], FERRY_ITEM_POINTER);
}

/* No member has the flag `priv` otherwise. The runtime reads it as FERRY_OMP_BOUNDS_STRUCT. */
static void mark_outer_members(const struct family *family) {
  for (size_t i = 0; i < family->paths.count; i++) {
    bool is_outer = true;
    for (size_t other = 0; is_outer && other < family->paths.count; other++)
      is_outer = !leads_to(family, other, i);
    if (is_outer)
      change_flags(family->module, &family->members[i], "priv", "");
  }
}

/* Whether the program maps all of the parent. An item that it names has that name in its location.
 */
static bool is_wanted_whole(const struct family *family) {
  return ferry_flang_has_flag(family->parent, "implicit") ||
         ferry_mlir_has_named_location(family->module, family->parent);
}

/* For map(u%a), where u has a descriptor, flang copies all of u as it does its first member. */
static void spare_other_components(const struct family *family) {
  struct ferry_mlir_operation *data = &family->members[0];
  if (!is_data(family, 0) || is_wanted_whole(family))
    return;
  if (family->directive == FERRY_FLANG_UPDATE) {
    ferry_flang_empty_section(family->module, data);
    return;
  }
  change_flags(family->module, data, "storage", "from");
  change_flags(family->module, data, "storage", "always");
}

/* Whether two names, such as "u%a(1)%b" and "u%a(1)%c%d", agree up to a last component. */
static bool goes_same_way(const struct ferry_mlir_operation *one,
                          const struct ferry_mlir_operation *other) {
  const char *name = ferry_mlir_property(one, "name"), *end = strrchr(name, '%');
  const char *other_name = ferry_mlir_property(other, "name"),
             *other_end = strrchr(other_name, '%');
  return !end || !other_end ||
         !strncmp(name, other_name, FERRY_MIN(end - name, other_end - other_name) + 1);
}

/* For map(u%a(1)%b, u%a(2)%b), flang makes room for only the first of the elements on the way. */
static void make_room_for_elements(const struct family *family, size_t descriptor) {
  struct ferry_mlir_operation *data = &family->members[descriptor + 1];
  if (ferry_flang_has_flag(data, "to") || ferry_flang_has_flag(data, "from"))
    return;
  for (size_t i = 0; i < family->paths.count; i++) {
    if (leads_to(family, descriptor + 1, i) &&
        !goes_same_way(&family->members[descriptor], &family->members[i])) {
      ferry_flang_widen_section(family->module, data);
      return;
    }
  }
}

/* Flang adds each allocatable component whose name occurs in the region, with the flags of the
 * first member. With `from` alone, that would overwrite the host's data. */
static void keep_added_component(const struct family *family, size_t descriptor) {
  struct ferry_mlir_operation *data = &family->members[descriptor + 1];
  if (ferry_has_suffix(ferry_mlir_property(&family->members[descriptor], "name"),
                       ".implicit_map\"") &&
      ferry_flang_has_flag(data, "from"))
    change_flags(family->module, data, "to", "");
}

/* Flang makes a temporary descriptor for an array component whose lower bounds are not 1, and takes
 * that for the member. Both items become the data. */
static void drop_temporary_descriptor(const struct family *family, size_t index) {
  struct ferry_mlir_operation *descriptor = &family->members[index], *data = descriptor + 1;
  if (!ferry_after_prefix(ferry_mlir_property(descriptor, "var_type"), "!fir.box<!fir.array<"))
    return;
  struct ferry_mlir_value address = ferry_flang_load_address(family->module, data->line, data);
  size_t rank = ferry_mlir_group_size(data, FERRY_ITEM_BOUNDS);
  ferry_mlir_remove_operand(data, 1);
  for (size_t i = 1; i <= rank; i++) {
    ferry_strings_add(&descriptor->operands, data->operands.items[i]);
    ferry_strings_add(&descriptor->types, data->types.items[i]);
  }
  ferry_mlir_set_property(descriptor, "var_type", "%s", ferry_mlir_property(data, "var_type"));
  ferry_mlir_set_property(descriptor, "map_type", "%s", ferry_mlir_property(data, "map_type"));
  for (struct ferry_mlir_operation *item = descriptor; item <= data; item++) {
    ferry_mlir_set_operand(item, 0, address.name, FERRY_FLANG_ADDRESS);
    ferry_mlir_set_property(item, "operandSegmentSizes", "array<i32: 1, 0, 0, %zu>", rank);
    ferry_mlir_write(family->module, item);
  }
}

/* An implicit map of a `declare target` variable has no type, as the variable is on the device. But
 * that holds only for its descriptor. */
static void copy_declared_data(const struct family *family) {
  struct ferry_mlir_operation *data = &family->members[0];
  if (is_data(family, 0) && ferry_has_suffix(ferry_mlir_property(data, "map_type"), " implicit>"))
    change_flags(family->module, data, "to|from", "");
}

static void mend_family(const struct family *family) {
  bool is_partial = !strcmp(ferry_mlir_property(family->parent, "partial_map"), "true");
  /* Once flang has added the allocatable components that a region uses, it maps nothing else. */
  if (is_partial && family->directive == FERRY_FLANG_MAP && is_wanted_whole(family)) {
    ferry_mlir_set_property(family->parent, "partial_map", "false");
    ferry_mlir_write(family->module, family->parent);
    is_partial = false;
  }
  bool has_several = family->paths.count > 1;
  if (!is_partial && family->directive == FERRY_FLANG_MAP)
    copy_declared_data(family);
  if (!is_partial && has_several)
    spare_other_components(family);
  for (size_t i = 0; i < family->paths.count; i++) {
    if (!is_data(family, i + 1))
      continue;
    make_room_for_elements(family, i);
    keep_added_component(family, i);
    ferry_flang_mend_section(family->module, &family->members[i + 1], family->directive);
    drop_temporary_descriptor(family, i);
  }
  if (family->directive == FERRY_FLANG_MAPPER)
    return;
  if (is_partial && has_several)
    mark_outer_members(family);
  /* With this modifier, as in an update, flang lists the parent whole and not round its members. */
  if (!is_partial && has_several && family->directive == FERRY_FLANG_MAP)
    change_flags(family->module, family->parent, "close", "");
  if (!is_partial && is_data(family, 0))
    ferry_flang_keep_absence(family->module, family->parent, &family->members[0]);
}

void ferry_flang_mend_members(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              enum ferry_flang_directive directive) {
  struct family family = {.module = module, .directive = directive, .parent = item};
  ferry_mlir_split(ferry_mlir_property(item, "members_index"), &family.paths);
  family.members = ferry_alloc(family.paths.count, sizeof *family.members);
  char **values = item->operands.items + 1 + ferry_mlir_group_size(item, FERRY_ITEM_POINTER);
  bool is_read = family.paths.count == ferry_mlir_group_size(item, FERRY_ITEM_MEMBERS);
  for (size_t i = 0; is_read && i < family.paths.count; i++)
    is_read = ferry_mlir_read_definition(module, values[i], FERRY_FLANG_ITEM, &family.members[i]);
  if (is_read)
    mend_family(&family);
  for (size_t i = 0; i < family.paths.count; i++)
    ferry_mlir_operation_free(&family.members[i]);
  free(family.members);
  ferry_strings_free(&family.paths);
}
