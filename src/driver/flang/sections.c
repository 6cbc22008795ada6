/* Flang works out an item's address and size from its bounds, as if the array had no gaps and its
 * elements the size of their declared type. This gives the item one dimension of bytes instead. */
#include "driver/flang/item.h"

#include "support/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The operands of omp.map.bounds. Subscripts count from 0. */
enum { LOWER, UPPER, EXTENT };

struct section {
  struct ferry_mlir *module;
  struct ferry_mlir_operation *item;
  const char *extents; /* the array type from its first extent on, as in "6x?xi32>>"; or null */
  char *element;       /* its type */
  char *box_type;      /* of the descriptor, or null if there is none */
  struct ferry_mlir_value box;
  bool is_whole; /* whatever its bounds say */
};

struct range {
  struct ferry_mlir_value lower, upper, stride;
};

#define ADD(section, ...) ferry_mlir_add((section)->module, (section)->item->line, 1, __VA_ARGS__)

static char *first_parameter(const char *type) {
  struct ferry_strings parameters = {0};
  ferry_mlir_split(strchr(type, '<'), &parameters);
  char *first = ferry_strdup(parameters.items[0]);
  ferry_strings_free(&parameters);
  return first;
}

static const char *extents_of(const char *type) {
  static const char *const wrappers[] = {"!fir.ref<",  "!fir.box<", "!fir.class<",
                                         "!fir.heap<", "!fir.ptr<", NULL};
  while (ferry_has_any_prefix(type, wrappers))
    type = strchr(type, '<') + 1;
  return ferry_after_prefix(type, "!fir.array<");
}

static char *element_type(const char *type) {
  if (!ferry_after_prefix(type, "!fir.array<"))
    return ferry_strdup(type);
  FERRY_AUTO_FREE char *inside = first_parameter(type);
  return ferry_strdup(inside + strspn(inside, "0123456789?x"));
}

static bool has_strings(const struct section *section) {
  return ferry_after_prefix(section->element, "!fir.char<") != NULL;
}

static bool has_dynamic_length(const struct section *section) {
  return has_strings(section) && strchr(section->element, '?');
}

/* For an array. One of assumed rank has "*" for its extents. */
static bool has_known_size(const struct section *section) {
  if (ferry_mlir_group_size(section->item, FERRY_ITEM_BOUNDS))
    return *section->extents != '*';
  return !strchr("?*", section->extents[strspn(section->extents, "0123456789x")]);
}

/* Outside `target` and `target data`, an assumed-shape array's item has its address loaded. */
static bool find_descriptor(const struct section *section, struct ferry_mlir_operation *out_field) {
  const struct ferry_mlir_operation *item = section->item;
  FERRY_MLIR_OPERATION(load);
  const char *pointer = NULL;
  if (ferry_mlir_group_size(item, FERRY_ITEM_POINTER))
    pointer = item->operands.items[1];
  else if (ferry_mlir_read_definition(section->module, item->operands.items[0], "fir.load", &load))
    pointer = load.operands.items[0];
  return pointer &&
         ferry_mlir_read_definition(section->module, pointer, "fir.box_offset", out_field);
}

/* The address of the second element of an array at address 0. */
static struct ferry_mlir_value size_of(struct section *section, const char *type) {
  struct ferry_mlir_value null = ADD(section, "fir.zero_bits !fir.ref<!fir.array<2x%s>>", type);
  struct ferry_mlir_value one = ADD(section, "arith.constant 1 : index");
  struct ferry_mlir_value second =
      ADD(section, "fir.coordinate_of %s, %s : (!fir.ref<!fir.array<2x%s>>, index) -> !fir.ref<%s>",
          null.name, one.name, type, type);
  return ADD(section, "fir.convert %s : (!fir.ref<%s>) -> index", second.name, type);
}

/* Its operands are the address, the shape of an array, and the length of a string. */
static bool read_declaration(const struct section *section, struct ferry_mlir_operation *out) {
  return ferry_mlir_read_definition(section->module, section->item->operands.items[0],
                                    "hlfir.declare", out);
}

/* Returns whether it is known. A mapper goes through elements of the declared type. */
static bool find_element_size(struct section *section, struct ferry_mlir_value *out_size) {
  if (section->box_type && !*ferry_mlir_property(section->item, "mapper_id")) {
    *out_size =
        ADD(section, "fir.box_elesize %s : (%s) -> index", section->box.name, section->box_type);
    return true;
  }
  if (!has_dynamic_length(section)) {
    *out_size = size_of(section, section->element);
    return true;
  }
  FERRY_AUTO_FREE char *kind = first_parameter(section->element);
  *out_size = ADD(section, "arith.constant %s : index", kind);
  /* A single string has bounds for its characters. */
  if (!section->extents)
    return true;
  FERRY_MLIR_OPERATION(declaration);
  if (!read_declaration(section, &declaration) || declaration.operands.count < 3)
    return false;
  struct ferry_mlir_value length = ADD(section, "fir.convert %s : (%s) -> index",
                                       declaration.operands.items[2], declaration.types.items[2]);
  *out_size = ADD(section, "arith.muli %s, %s : index", out_size->name, length.name);
  return true;
}

static struct ferry_mlir_value constant_extent(struct section *section, const char *declared) {
  return ADD(section, "arith.constant %.*s : index", (int)strcspn(declared, "x"), declared);
}

/* The bounds give a single subscript an extent of 1. The declaration has the true one. */
static struct ferry_mlir_value variable_extent(const struct section *section, size_t dimension,
                                               const char *in_bounds) {
  const struct ferry_mlir *module = section->module;
  FERRY_MLIR_OPERATION(declaration);
  FERRY_MLIR_OPERATION(shape);
  if (!read_declaration(section, &declaration) || declaration.operands.count < 2)
    return ferry_mlir_value(in_bounds);
  if (ferry_mlir_read_definition(module, declaration.operands.items[1], "fir.shape", &shape))
    return ferry_mlir_value(shape.operands.items[dimension]);
  if (ferry_mlir_read_definition(module, declaration.operands.items[1], "fir.shape_shift", &shape))
    return ferry_mlir_value(shape.operands.items[2 * dimension + 1]);
  return ferry_mlir_value(in_bounds);
}

/* Takes the stride from the descriptor, and for a whole array the subscripts too. */
static void read_descriptor(struct section *section, size_t dimension, struct range *range) {
  struct ferry_mlir_value number = ADD(section, "arith.constant %zu : index", dimension);
  struct ferry_mlir_value results =
      ferry_mlir_add(section->module, section->item->line, 3,
                     "fir.box_dims %s, %s : (%s, index) -> (index, index, index)",
                     section->box.name, number.name, section->box_type);
  FERRY_AUTO_FREE char *stride = ferry_format("%s#2", results.name);
  range->stride = ferry_mlir_value(stride);
  if (!section->is_whole)
    return;
  struct ferry_mlir_value one = ADD(section, "arith.constant 1 : index");
  range->lower = ADD(section, "arith.constant 0 : index");
  range->upper = ADD(section, "arith.subi %s#1, %s : index", results.name, one.name);
}

/* `size` comes in as that of an element. Returns the offset of the first one. */
static struct ferry_mlir_value measure(struct section *section, struct ferry_mlir_value *size) {
  const struct ferry_strings *operands = &section->item->operands;
  size_t rank = ferry_mlir_group_size(section->item, FERRY_ITEM_BOUNDS);
  struct ferry_mlir_value offset = ADD(section, "arith.constant 0 : index");
  struct range range = {.stride = *size};
  const char *declared = section->extents;
  /* An array without bounds has a constant shape. */
  for (; !rank && declared && isdigit(*declared); declared = strchr(declared, 'x') + 1)
    *size = ADD(section, "arith.muli %s, %s : index", size->name,
                constant_extent(section, declared).name);
  for (size_t i = 0; i < rank; i++) {
    FERRY_MLIR_OPERATION(dimension);
    ferry_mlir_read_definition(section->module, operands->items[operands->count - rank + i],
                               "omp.map.bounds", &dimension);
    char *const *bounds = dimension.operands.items;
    range.lower = ferry_mlir_value(bounds[LOWER]);
    range.upper = ferry_mlir_value(bounds[UPPER]);
    if (section->box_type)
      read_descriptor(section, i, &range);
    struct ferry_mlir_value skipped =
        ADD(section, "arith.muli %s, %s : index", range.lower.name, range.stride.name);
    offset = ADD(section, "arith.addi %s, %s : index", offset.name, skipped.name);
    struct ferry_mlir_value span =
        ADD(section, "arith.subi %s, %s : index", range.upper.name, range.lower.name);
    *size =
        ADD(section,
            "fir.call " FERRY_FLANG_ADD_DIMENSION "(%s, %s, %s) : " FERRY_FLANG_ADD_DIMENSION_TYPE,
            size->name, span.name, range.stride.name);
    if (!section->box_type && declared && i + 1 < rank) {
      struct ferry_mlir_value extent = isdigit(*declared)
                                           ? constant_extent(section, declared)
                                           : variable_extent(section, i, bounds[EXTENT]);
      range.stride = ADD(section, "arith.muli %s, %s : index", range.stride.name, extent.name);
      declared = strchr(declared, 'x') + 1;
    }
  }
  return offset;
}

static void remove_bounds(struct ferry_mlir_operation *item) {
  for (size_t left = ferry_mlir_group_size(item, FERRY_ITEM_BOUNDS); left; left--)
    ferry_mlir_remove_operand(item, item->operands.count - 1);
}

static void set_bytes(struct section *section, struct ferry_mlir_value offset,
                      struct ferry_mlir_value size) {
  struct ferry_mlir_value one = ADD(section, "arith.constant 1 : index");
  struct ferry_mlir_value end = ADD(section, "arith.addi %s, %s : index", offset.name, size.name);
  struct ferry_mlir_value last = ADD(section, "arith.subi %s, %s : index", end.name, one.name);
  struct ferry_mlir_value bounds =
      ADD(section, "omp.map.bounds lower_bound(%s : index) upper_bound(%s : index)", offset.name,
          last.name);
  struct ferry_mlir_operation *item = section->item;
  remove_bounds(item);
  ferry_strings_add(&item->operands, bounds.name);
  ferry_strings_add(&item->types, "!omp.map_bounds_ty");
  ferry_mlir_set_property(item, "operandSegmentSizes", "array<i32: 1, %zu, 0, 1>",
                          ferry_mlir_group_size(item, FERRY_ITEM_POINTER));
  ferry_mlir_set_property(item, "var_type", "i8");
  ferry_mlir_write(section->module, item);
}

/* `present` is null if the variable is not optional. */
static void mend(struct section *section, const struct ferry_mlir_value *present) {
  struct ferry_mlir_value size;
  if (!find_element_size(section, &size))
    return;
  struct ferry_mlir_value offset = measure(section, &size);
  if (present) {
    struct ferry_mlir_value zero = ADD(section, "arith.constant 0 : index");
    size = ADD(section, "arith.select %s, %s, %s : index", present->name, size.name, zero.name);
  }
  set_bytes(section, offset, size);
}

static void mend_with_descriptor(struct section *section,
                                 const struct ferry_mlir_operation *field) {
  FERRY_AUTO_FREE char *box_type = first_parameter(field->types.items[0]);
  section->extents = extents_of(box_type);
  bool has_bounds = ferry_mlir_group_size(section->item, FERRY_ITEM_BOUNDS);
  bool is_string = !section->extents && !has_bounds && has_dynamic_length(section);
  if (!is_string && !(section->extents && has_known_size(section)))
    return;
  section->box_type = box_type;
  section->box = ADD(section, "fir.load %s : %s", field->operands.items[0], field->types.items[0]);
  struct ferry_mlir_operation *item = section->item;
  /* Flang's own load of the address may be moved before the store of the descriptor. */
  if (!ferry_mlir_group_size(item, FERRY_ITEM_POINTER))
    ferry_mlir_set_operand(item, 0,
                           ferry_flang_load_address(section->module, item->line, field).name,
                           FERRY_FLANG_ADDRESS);
  struct ferry_mlir_value present;
  bool is_optional = ferry_flang_test_presence(section->module, field, item->line, &present);
  mend(section, is_optional ? &present : NULL);
  section->box_type = NULL;
}

static bool has_subscripts(const struct ferry_mlir_operation *item) {
  return strchr(ferry_mlir_property(item, "name"), '(') != NULL;
}

static void mend_without_descriptor(struct section *section) {
  const struct ferry_mlir_operation *item = section->item;
  section->extents = extents_of(item->types.items[0]);
  bool has_bounds = ferry_mlir_group_size(item, FERRY_ITEM_BOUNDS);
  if (section->extents ? !has_known_size(section) : !has_bounds && has_dynamic_length(section))
    return;
  if (ferry_flang_is_optional(section->module, item->operands.items[0])) {
    struct ferry_mlir_value present = ferry_flang_is_present(section->module, item->line, item);
    mend(section, &present);
  } else if (section->extents && (has_subscripts(item) || has_strings(section))) {
    mend(section, NULL);
  }
}

/* In a mapper, the range of the parent ends with its last member's type. Flang takes that of
 * strings for one character. */
static void mend_in_mapper(struct section *section) {
  struct ferry_mlir_operation *item = section->item;
  if (!has_strings(section) || has_dynamic_length(section) || has_subscripts(item))
    return;
  /* Its extents, the size of a character and the length are all the numbers in the type. */
  unsigned long long size = 1;
  for (char *at = (char *)ferry_mlir_property(item, "var_type"); (at = strpbrk(at, "0123456789"));)
    size *= strtoull(at, &at, 10);
  remove_bounds(item);
  ferry_mlir_set_property(item, "operandSegmentSizes", "array<i32: 1, 0, 0, 0>");
  ferry_mlir_set_property(item, "var_type", "!fir.array<%lluxi8>", size);
  ferry_mlir_write(section->module, item);
}

static void mend_item(struct section section, bool is_in_mapper) {
  static const char *const descriptors[] = {"!fir.box<", "!fir.class<", "!fir.boxchar<", NULL};
  const struct ferry_mlir_operation *item = section.item;
  const char *type = ferry_mlir_property(item, "var_type");
  bool is_mended = ferry_mlir_is_added(item->operands.items[0]) ||
                   ferry_mlir_is_added(item->operands.items[item->operands.count - 1]);
  if (is_mended || ferry_has_any_prefix(type, descriptors) ||
      !strstr(ferry_mlir_property(item, "map_capture_type"), "ByRef"))
    return;
  FERRY_AUTO_FREE char *element = element_type(type);
  section.element = element;
  FERRY_MLIR_OPERATION(field);
  if (find_descriptor(&section, &field))
    mend_with_descriptor(&section, &field);
  else if (is_in_mapper)
    mend_in_mapper(&section);
  else
    mend_without_descriptor(&section);
}

void ferry_flang_mend_section(struct ferry_mlir *module, struct ferry_mlir_operation *item,
                              enum ferry_flang_directive directive) {
  mend_item((struct section){.module = module, .item = item}, directive == FERRY_FLANG_MAPPER);
}

void ferry_flang_widen_section(struct ferry_mlir *module, struct ferry_mlir_operation *item) {
  mend_item((struct section){.module = module, .item = item, .is_whole = true}, false);
}

void ferry_flang_empty_section(struct ferry_mlir *module, struct ferry_mlir_operation *item) {
  struct section section = {.module = module, .item = item};
  struct ferry_mlir_value zero = ADD(&section, "arith.constant 0 : index");
  set_bytes(&section, zero, zero);
}
